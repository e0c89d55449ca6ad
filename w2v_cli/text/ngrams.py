"""Counts of runs of tokens (n-grams), with their cohesion and the variety of their neighbours."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from w2v_cli.base.arrays import Array

# The ids of what joins nothing: punctuation or a line's end, and a number or a Latin word.
BREAK, FOREIGN = 0, 1
_POSITION_BITS = 24
MOST_TOKENS = 1 << _POSITION_BITS


class Ngram(NamedTuple):
    ids: list[int]
    occurrences: int
    heads: list[int]
    """For each seam, the count of all that stands before it."""
    tails: list[int]
    """For each seam, the count of all that stands after it."""
    variety: float
    """The entropy of its neighbours (branching entropy) in nats, on the poorer side."""
    share_at_an_edge: float
    """How often its neighbour is a token at which a word surely ends, on the poorer side."""


def ngrams(
    ids: Array, joins: Array, edges: Array, longest: int, min_count: int, min_cohesion: float
) -> Iterator[Ngram]:
    """The runs of two tokens and more, shortest first. `ids` starts and ends with a `BREAK`.

    `joins` flags the ids that may be in a run, and `edges` those at which a word surely ends.
    A run's cohesion is that of its weakest seam. A seam's is the share of the uses of its rarer
    side that are in this run.
    """
    # For each length, the count of the run that starts at each position, or 0 if it is rare.
    counts = {1: (np.bincount(ids, minlength=len(joins)) * joins).astype(np.int32)[ids]}
    starts = np.flatnonzero(counts[1] >= min_count)
    runs = ids[starts].astype(np.int64)
    kinds = int(ids.max()) + 1
    for length in range(2, longest + 1):
        extends = counts[length - 1][starts + 1] >= min_count
        starts = starts[extends]
        starts, sizes = _grouped(runs[extends] * kinds + ids[starts + length - 1], starts)
        starts, sizes = starts[np.repeat(sizes >= min_count, sizes)], sizes[sizes >= min_count]
        if not len(sizes):
            return
        runs = np.repeat(np.arange(len(sizes)), sizes)
        counts[length] = np.zeros(len(ids), np.int32)
        counts[length][starts] = sizes[runs]

        first = starts[np.cumsum(sizes) - sizes]
        heads = np.column_stack([counts[seam][first] for seam in range(1, length)])
        tails = np.column_stack([counts[length - seam][first + seam] for seam in range(1, length)])
        wanted = sizes >= min_cohesion * np.minimum(heads, tails).max(axis=1)
        its_runs, its_starts = runs[wanted[runs]], starts[wanted[runs]]
        sides = ids[its_starts - 1], ids[its_starts + length]
        variety = np.minimum(*(_entropy(its_runs, side, sizes) for side in sides))
        at_edge = np.minimum(*(np.bincount(its_runs, edges[side], len(sizes)) for side in sides))
        tokens = ids[first[:, None] + np.arange(length)]
        columns = (tokens, sizes, heads, tails, variety, at_edge / sizes)
        yield from map(Ngram, *(column[wanted].tolist() for column in columns))


def _grouped(keys: Array, positions: Array) -> tuple[Array, Array]:
    """The positions in the order of their keys, and how many each key has.

    Sorting both in one number is several times as fast as `argsort`.
    """
    if len(keys) and keys.max() >> (63 - _POSITION_BITS):
        keys = np.unique(keys, return_inverse=True)[1]
    packed = keys << _POSITION_BITS | positions
    packed.sort()
    changes = np.flatnonzero(np.diff(packed >> _POSITION_BITS, prepend=-1, append=-1))
    return packed & (MOST_TOKENS - 1), np.diff(changes)


def _entropy(runs: Array, neighbours: Array, sizes: Array) -> Array:
    """For each run. Every `BREAK` counts as another neighbour, since a word may end at any."""
    pairs, counts = np.unique((runs << 32 | neighbours)[neighbours != BREAK], return_counts=True)
    repeats = np.bincount(pairs >> 32, counts * np.log(counts), len(sizes))
    return np.asarray(np.log(sizes) - repeats / sizes)
