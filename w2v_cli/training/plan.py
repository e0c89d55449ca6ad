"""Every setting decided: the user's, then an updated model's, then those that suit the corpus."""

import math
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from w2v_cli.errors import W2VError
from w2v_cli.recipe import Recipe
from w2v_cli.training.settings import Device, Loss, ModelName, TrainSettings

_FIXED_BY_THE_WEIGHTS = ("model", "loss", "dim")


@dataclass(frozen=True, kw_only=True)
class Plan:
    """All that shapes the weights, besides the text."""

    model: ModelName
    loss: Loss
    dim: int
    window: int
    negative: int
    sample: float
    min_count: int
    epochs: int
    lr: float
    seed: int
    deterministic: bool
    device: Device

    @property
    def members(self) -> tuple[str, ...]:
        return ("skipgram", "cbow") if self.model == "ensemble" else (self.model,)

    def describe(self) -> str:
        names = [
            "model",
            "loss",
            "dim",
            "window",
            "negative",
            "sample",
            "min_count",
            "epochs",
            "lr",
        ]
        if self.loss != "negative":
            names.remove("negative")
        return " ".join(f"--{name.replace('_', '-')} {getattr(self, name)}" for name in names)


def given_settings(settings: TrainSettings, updated: Recipe | None) -> dict[str, Any]:
    """What the user has chosen, now or for the model that is being updated."""
    names = [field.name for field in fields(Plan)]
    given = {name: value for name in names if (value := getattr(settings, name)) is not None}
    # numpy's numbers are welcome in the Python API, but JSON does not take them.
    given = {name: np.asarray(value).item() for name, value in given.items()}
    if updated is None:
        return given
    stored = _suited_to(updated.counts["tokens"]) | updated.settings
    for name in _FIXED_BY_THE_WEIGHTS:
        if given.setdefault(name, stored[name]) != stored[name]:
            raise W2VError(
                f"{settings.update} has --{name} {stored[name]}, which --update cannot "
                f"change to {given[name]}. Leave out --{name}."
            )
    kept = [name for name in updated.counts.get("given", ()) if name in names]
    return {name: stored[name] for name in kept} | given


def make_plan(given: dict[str, Any], tokens: int) -> Plan:
    return Plan(**_suited_to(max(tokens, 1)) | given)


def _suited_to(tokens: int) -> dict[str, Any]:
    def by_size(table: dict[float, float]) -> float:
        """Between the sizes in the table, a straight line on logarithmic axes."""
        sizes, values = np.log(list(table)), np.log(list(table.values()))
        return math.exp(np.interp(math.log(tokens), sizes, values))

    return {
        "model": "skipgram",
        "loss": "negative",
        "dim": 100,
        "window": 5,
        "negative": 10,
        "sample": float(f"{by_size({1e2: 0.1, 3e6: 2e-4, 3e7: 7e-5, 1e9: 1e-5}):.0e}"),
        "min_count": round(by_size({1e4: 1, 1e6: 5, 2e8: 5, 1e9: 10})),
        "epochs": round(by_size({1e2: 100, 1e5: 30, 3e6: 12, 3e7: 12, 1e9: 5})),
        "lr": 0.05,
        "seed": 1,
    }
