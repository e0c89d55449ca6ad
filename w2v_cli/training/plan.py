"""Every setting decided: the user's, then an updated model's, then those that suit the corpus."""

from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from w2v_cli.base.errors import W2VError
from w2v_cli.base.recipe import Recipe
from w2v_cli.base.settings import flag_for
from w2v_cli.training.methods import DEFAULT_MODEL, METHODS, Method
from w2v_cli.training.settings import Device, Loss, ModelName, TrainSettings

_FIXED_BY_THE_WEIGHTS = ("model", "loss", "dim")


@dataclass(frozen=True, kw_only=True)
class Plan:
    """All that shapes the weights, besides the text. Defaults stand in for what a method lacks."""

    model: ModelName
    loss: Loss = "negative"
    dim: int
    window: int
    negative: int = 0
    sample: float = 0
    min_count: int
    epochs: int
    lr: float
    x_max: float = 0
    min_n: int | None = None
    max_n: int | None = None
    buckets: int = 0
    seed: int
    deterministic: bool
    device: Device

    @property
    def members(self) -> tuple[str, ...]:
        return ("skipgram", "cbow") if self.model == "ensemble" else (self.model,)

    @property
    def method(self) -> Method:
        return METHODS[self.model]

    def settings(self) -> dict[str, Any]:
        """Those that the method takes, as recipes and checkpoints hold them."""
        return {name: value for name, value in asdict(self).items() if name in self.method.options}

    def describe(self) -> str:
        unsaid = {"seed", "deterministic", "device"}
        if self.loss != "negative":
            unsaid.add("negative")
        said = {name: value for name, value in self.settings().items() if name not in unsaid}
        return " ".join(f"{flag_for(n)} {value}" for n, value in said.items() if value is not None)


def given_settings(settings: TrainSettings, updated: Recipe | None) -> dict[str, Any]:
    """What the user has chosen, now or for the model that is being updated."""
    names = [field.name for field in fields(Plan)]
    given = {name: value for name in names if (value := getattr(settings, name)) is not None}
    # numpy's numbers are welcome in the Python API, but JSON does not take them.
    given = {name: np.asarray(value).item() for name, value in given.items()}
    if updated is None:
        # Plain vectors come from one network, so a second would be trained for nothing.
        return ({"model": "skipgram"} if settings.plain else {}) | given
    stored = _defaults(updated.settings, updated.counts["tokens"]) | updated.settings
    for name in _FIXED_BY_THE_WEIGHTS:
        if name in stored and given.setdefault(name, stored[name]) != stored[name]:
            raise W2VError(
                f"{settings.update} has --{name} {stored[name]}, which --update cannot "
                f"change to {given[name]}. Leave out --{name}."
            )
    kept = [name for name in updated.counts.get("given", ()) if name in names]
    return {name: stored[name] for name in kept} | given


def make_plan(given: dict[str, Any], tokens: int) -> Plan:
    return Plan(**_defaults(given, tokens) | given)


def _defaults(given: dict[str, Any], tokens: int) -> dict[str, Any]:
    model = given.get("model", DEFAULT_MODEL)
    return {"model": model, **METHODS[model].defaults(tokens)}
