"""Filling a batch: which neighbours each example has, and the rows that stand for its words.

A mask has a row for each word and a column for each example, with 1 where the example has the word.
Each `add_` function returns how many rows the side then has.
"""

from typing import Any, NamedTuple

from w2v_cli.base.compiling import inlined
from w2v_cli.training.kernels.hot_rows import ThreadView, address_in
from w2v_cli.training.kernels.memory import LANES, Buffer, Tile
from w2v_cli.training.kernels.simd import (
    height,
    keep_rolled,
    lane_places,
    lanes_equal,
    load,
    store,
    where_less,
)
from w2v_cli.training.kernels.step import Side


class Pieces(NamedTuple):
    """Word k is the rows `rows[starts[k] : starts[k + 1]]`, each with a sign.

    For fastText they are its own input row and its n-grams'. For hierarchical softmax they are the
    inner nodes on its way down the Huffman tree, with +1 or -1 for the turn at each.
    """

    starts: Buffer
    rows: Buffer
    signs: Buffer


class Words(NamedTuple):
    ids: Buffer
    size: int
    mask: Buffer


@inlined
def mark_neighbours(near: Words, tile: Tile, start: int, left: Any, ranks: tuple[Any, Any]) -> None:
    """Fills the mask of neighbours.

    Those whose rank among an example's neighbours, from the left, is in a range.

    The first word is `start` places from the first example. `left` and `ranks` have a lane for each
    example, as `load_for_each` gives them.
    """
    row, example = lane_places(tile)
    offset = start + row - example
    for at in range(0, near.size * height(tile), LANES):
        keep_rolled()
        rank = where_less(0, offset, offset - 1, where_less(offset, 0, offset, -1 - left)) + left
        store(near.mask, at, where_less(rank, ranks[0], 0, where_less(rank, ranks[1], 1, 0)))
        offset = offset + LANES // height(tile)


@inlined
def mark_centres(centres: Words, tile: Tile, has_neighbours: Any) -> None:
    row, example = lane_places(tile)
    for at in range(0, height(tile) ** 2, LANES):
        own = where_less(row, example, 0, where_less(example, row, 0, has_neighbours))
        store(centres.mask, at, own)
        row = row + LANES // height(tile)


@inlined
def add_words(
    side: Side, matrix: ThreadView, words: Words, tile: Tile, pieces: Pieces | None
) -> int:
    """Lists the words' rows, or those of their pieces, with their weights.

    numba compiles only the branch that the type of `pieces` leads to.
    """
    columns, at = height(tile), 0
    if pieces is None:
        for at in range(0, words.size * columns, LANES):
            keep_rolled()
            store(side.weights, at, load(words.mask, at))
        return add_addresses(side.addresses, 0, matrix, words.ids, 0, words.size)
    for index in range(words.size):
        keep_rolled()
        start, end = pieces.starts[words.ids[index]], pieces.starts[words.ids[index] + 1]
        mask = load(words.mask, index * columns)
        if columns == 1 and not words.mask[index]:
            continue
        for piece in range(start, end):
            keep_rolled()
            side.addresses[at] = address_in(matrix, pieces.rows[piece])
            store(side.weights, at * columns, pieces.signs[piece] * mask)
            at += 1
    return at


@inlined
def add_noise(
    side: Side,
    matrix: ThreadView,
    true: Words,
    tile: Tile,
    noise: Words,
    true_counts: Any,
    share: float,
) -> int:
    """Negative sampling: after the true words come noise words that all of them share.

    Each weighs `share` against each true word, which makes the expected gradient word2vec's.
    """
    columns = height(tile)
    for at in range(0, noise.size * columns, LANES):
        keep_rolled()
        store(side.weights, true.size * columns + at, -share * true_counts)
    # A noise word does not count against a true word that equals it.
    for first in range(0, noise.size, LANES):
        for index in range(true.size):
            keep_rolled()
            if lanes_equal(load(noise.ids, first), true.ids[index]):
                for number in range(first, min(first + LANES, noise.size)):
                    keep_rolled()
                    at = (true.size + number) * columns
                    for column in range(columns * (noise.ids[number] == true.ids[index])):
                        side.weights[at + column] += share * true.mask[index * columns + column]
    return add_addresses(side.addresses, true.size, matrix, noise.ids, 0, noise.size)


@inlined
def add_addresses(
    into: Buffer, at: int, matrix: ThreadView, rows: Buffer, start: int, end: int
) -> int:
    for index in range(start, end):
        keep_rolled()
        into[at] = address_in(matrix, rows[index])
        at += 1
    return at
