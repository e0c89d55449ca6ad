"""Filling a batch: an example's sources, and the targets that each loss gives it.

Each function appends from the index `at`, and returns the next free one.
"""

from typing import NamedTuple

from w2v_cli.training.kernels.memory import LANES, Buffer
from w2v_cli.training.kernels.simd import inlined, keep_rolled, load, spread, store, where_equal
from w2v_cli.training.kernels.step import Batch


class Paths(NamedTuple):
    """Each word's way down the Huffman tree: inner nodes, and +1 or -1 for the turn at each."""

    starts: Buffer
    nodes: Buffer
    turns: Buffer


class Subwords(NamedTuple):
    """For fastText, the input rows whose mean stands for each word: its own, and its n-grams'."""

    starts: Buffer
    rows: Buffer


@inlined
def append(into: Buffer, at: int, values: Buffer, start: int, end: int) -> int:
    """Copies whole vectors, so both buffers need `LANES` entries to spare."""
    for offset in range(0, end - start, LANES):
        keep_rolled()
        store(into, at + offset, load(values, start + offset))
    return at + max(end - start, 0)


@inlined
def add_sources(batch: Batch, at: int, words: Buffer, count: int, subwords: Subwords | None) -> int:
    """numba compiles only the branch that the type of `subwords` leads to."""
    if subwords is None:
        return append(batch.sources, at, words, 0, count)
    for index in range(count):
        keep_rolled()
        start, end = subwords.starts[words[index]], subwords.starts[words[index] + 1]
        at = append(batch.sources, at, subwords.rows, start, end)
    return at


@inlined
def add_paths(batch: Batch, at: int, words: Buffer, count: int, paths: Paths) -> int:
    """Hierarchical softmax: predicting a word is one yes-or-no decision at each node."""
    for index in range(count):
        keep_rolled()
        start, end = paths.starts[words[index]], paths.starts[words[index] + 1]
        append(batch.weights, at, paths.turns, start, end)
        at = append(batch.targets, at, paths.nodes, start, end)
    return at


@inlined
def add_contrast(
    batch: Batch, at: int, words: Buffer, count: int, noise: Buffer, drawn: int, negative: int
) -> int:
    """Negative sampling: up to `LANES` true words against noise words that they all share.

    Weights make the noise worth `negative` words for each true one, so the expected gradient is
    that of word2vec. A noise word does not count against a true word that equals it.
    """
    store(batch.weights, at, spread(1))
    store(batch.targets, at, load(words, 0))
    at += count
    share = negative / drawn
    for offset in range(0, drawn, LANES):
        keep_rolled()
        ids, weights = load(noise, offset), spread(0)
        for index in range(count):
            keep_rolled()
            weights = where_equal(ids, words[index], weights, weights - share)
        store(batch.targets, at + offset, ids)
        store(batch.weights, at + offset, weights)
    return at + drawn
