"""What a model's replicates say of a finding: an interval for a number, recurrence for a list.

A replicate is the model trained again, with another seed, on a random half of its documents. A half
is twice as noisy as the whole, in variance, but two halves have half their text in common. So a
measure varies among replicates as it would among whole corpora like this one, and with n of them
the interval is

    the model's measure ± t(n - 1) · the standard deviation of the replicates' measures

Their mean is not used, since cosines shift with the amount of text.
"""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from w2v_cli.base.report import logging_only
from w2v_cli.base.significance import t_quantile
from w2v_cli.vectors.lexicon import UnknownWord

if TYPE_CHECKING:
    from w2v_cli.vectors.model import Model, Neighbour

CONFIDENCE = 0.9


class Interval(NamedTuple):
    """Two floats, or two arrays for a measure that gives an array."""

    low: Any
    high: Any


def interval_of(model: "Model", measure: Callable[["Model"], Any]) -> Interval | None:
    if not model.replicates:
        return None
    with logging_only(logging.ERROR):
        value = np.asarray(measure(model), np.float64)
        try:
            again = np.array(list(map(measure, model.replicates)), np.float64)
        except UnknownWord:  # Replicates compose no vectors from characters.
            return None
    margin = t_quantile((1 - CONFIDENCE) / 2, len(again) - 1) * np.std(again, axis=0, ddof=1)
    low, high = value - margin, value + margin
    return Interval(low, high) if value.ndim else Interval(float(low), float(high))


def recurrences_of(
    model: "Model",
    queries: Sequence[str],
    answers: Sequence[Sequence["Neighbour"]],
    min_count: int | None,
    context: str | None = None,
) -> list[list[int] | None]:
    """For each neighbour in each answer, how many replicates have it in an answer as long."""
    if not model.replicates:
        return [None] * len(queries)
    totals: dict[int, list[int]] = {}
    topn = max(map(len, answers), default=0) or 1
    for replicate in model.replicates:
        asked = {}
        for place, text in enumerate(queries):
            with logging_only(logging.ERROR), suppress(UnknownWord):
                asked[place] = replicate.query(text, context=context)
        found = replicate.most_similar_batch(asked.values(), topn=topn, min_count=min_count)
        for place, neighbours in zip(asked, found, strict=True):
            own = answers[place]
            again = {word for word, _ in neighbours[: len(own)]}
            so_far = zip(totals.get(place, [0] * len(own)), own, strict=True)
            totals[place] = [total + (word in again) for total, (word, _) in so_far]
    return [totals.get(place) for place in range(len(queries))]
