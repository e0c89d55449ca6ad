"""What a model's replicates say of a finding: an interval for a number, recurrence for a list.

A replicate is the model trained again, with another seed, on a random half of its documents. Its
measure differs from the model's about as the model's would differ from the average over many
corpora like this one. So with n replicates, the interval is

    measure ± t(n) · root mean square of (replicate's measure - model's measure)

The differences are taken from the model, and not from the replicates' own mean. That counts the
luck of the model's own seed, and any trend of the measure with the amount of text.
"""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from w2v_cli.report import logging_only
from w2v_cli.significance import t_quantile
from w2v_cli.vectors.lexicon import UnknownWord

if TYPE_CHECKING:
    from w2v_cli.vectors.model import Model, Neighbour

CONFIDENCE = 0.9


class Interval(NamedTuple):
    """Two floats, or two arrays for a measure that gives an array."""

    low: Any
    high: Any


def interval_of(model: "Model", measure: Callable[["Model"], Any]) -> Interval | None:
    try:
        with logging_only(logging.ERROR):
            again = [measure(replicate) for replicate in model.replicates]
            value = np.asarray(measure(model), np.float64) if again else None
    except UnknownWord:  # Replicates compose no vectors from characters.
        return None
    if value is None:
        return None
    spread = np.sqrt(np.mean((np.array(again) - value) ** 2, axis=0))
    margin = t_quantile((1 - CONFIDENCE) / 2, len(again)) * spread
    low, high = value - margin, value + margin
    return Interval(low, high) if value.ndim else Interval(float(low), float(high))


def recurrences_of(
    model: "Model",
    queries: Sequence[str],
    answers: Sequence[Sequence["Neighbour"]],
    min_count: int | None,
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
                asked[place] = replicate.query(text)
        found = replicate.most_similar_batch(asked.values(), topn=topn, min_count=min_count)
        for place, neighbours in zip(asked, found, strict=True):
            own = answers[place]
            again = {word for word, _ in neighbours[: len(own)]}
            so_far = zip(totals.get(place, [0] * len(own)), own, strict=True)
            totals[place] = [total + (word in again) for total, (word, _) in so_far]
    return [totals.get(place) for place in range(len(queries))]
