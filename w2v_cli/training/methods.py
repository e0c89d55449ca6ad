"""The training methods: which options each one takes, and their defaults for a corpus's size."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from w2v_cli.base.errors import W2VError
from w2v_cli.base.settings import flag_for

DEFAULT_MODEL = "ensemble"
_OPTIONS_OF_ALL = ("model", "deterministic", "device")


@dataclass(frozen=True)
class Method:
    name: str
    defaults: Callable[[int], dict[str, Any]]
    """For a corpus of so many tokens. It has a key for each option that the method takes."""
    abilities: tuple[str, ...] = ()
    """Which of --update, --ray, --device cuda and --loss softmax it works with."""

    @property
    def options(self) -> tuple[str, ...]:
        return *_OPTIONS_OF_ALL, *self.defaults(1)


def _word2vec_defaults(tokens: int) -> dict[str, Any]:
    sample = _by_size(tokens, {1e2: 0.1, 3e6: 2e-4, 3e7: 7e-5, 1e9: 1e-5})
    return {
        "loss": "negative",
        "dim": 100,
        "window": 5,
        "negative": 10,
        "sample": float(f"{sample:.0e}"),
        "min_count": round(_by_size(tokens, {1e4: 1, 1e6: 5, 2e8: 5, 1e9: 10})),
        "epochs": round(_by_size(tokens, {1e2: 100, 1e5: 30, 3e6: 12, 3e7: 12, 1e9: 5})),
        "lr": 0.05,
        "seed": 1,
    }


def _ensemble_defaults(tokens: int) -> dict[str, Any]:
    # Two members even out each other's noise, so on a large corpus each can stop sooner.
    epochs = round(_by_size(tokens, {1e2: 100, 1e5: 30, 3e6: 11, 3e7: 10, 1e9: 4}))
    return _word2vec_defaults(tokens) | {"epochs": epochs}


def _glove_defaults(tokens: int) -> dict[str, Any]:
    word2vec = _word2vec_defaults(tokens)
    return {name: word2vec[name] for name in ("dim", "min_count", "lr", "seed")} | {
        "window": 15,
        "epochs": round(_by_size(tokens, {1e2: 100, 1e5: 30, 3e6: 15, 3e7: 10})),
        # The values of Stanford's demo, on 17 million tokens, and of the paper, on billions.
        "x_max": float(round(_by_size(tokens, {3e7: 10, 1e9: 100}))),
    }


def _fasttext_defaults(tokens: int) -> dict[str, Any]:
    # Most buckets stay empty, so that n-grams seldom collide. An export has to hold them all.
    buckets = _by_size(tokens, {1e2: 1e4, 1e4: 1e5, 1e6: 1e6, 1e7: 2e6})
    hashing = {"min_n": None, "max_n": None, "buckets": int(float(f"{buckets:.0e}"))}
    return _word2vec_defaults(tokens) | hashing


WORD2VEC = Method(
    "word2vec", _word2vec_defaults, ("--update", "--ray", "--device cuda", "--loss softmax")
)

METHODS = {
    "skipgram": WORD2VEC,
    "cbow": WORD2VEC,
    "ensemble": replace(WORD2VEC, defaults=_ensemble_defaults),
    "glove": Method("glove", _glove_defaults),
    "fasttext": Method("fasttext", _fasttext_defaults),
}
"""By the value of --model."""


def check_takes(model: str, options: Iterable[str], abilities: Iterable[str]) -> None:
    """Refuses the first of these that the model's method lacks."""
    method = METHODS[model]
    for name in options:
        if name not in method.options:
            takers = [other for other in METHODS if name in METHODS[other].options]
            raise _lacking(model, flag_for(name), takers)
    for flag in abilities:
        if flag not in method.abilities:
            takers = [other for other in METHODS if flag in METHODS[other].abilities]
            raise _lacking(model, flag, takers)


def _lacking(model: str, flag: str, takers: list[str]) -> W2VError:
    return W2VError(f"--model {model} does not take {flag}, which is for {', '.join(takers)}.")


def _by_size(tokens: int, table: dict[float, float]) -> float:
    """Between the sizes in the table, a straight line on logarithmic axes."""
    sizes, values = np.log(list(table)), np.log(list(table.values()))
    return math.exp(np.interp(math.log(max(tokens, 1)), sizes, values))
