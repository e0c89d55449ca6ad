"""Vectors for words that are too rare to train, induced from the known words around them.

A known word's row is roughly the mean row of its contexts plus a constant, which is measured on
known words and applied to the others. Fitting a whole linear map in its place did no better.
"""

import numpy as np
from numba import njit

from w2v_cli.arrays import Array, row_blocks
from w2v_cli.tokens.scanning import LINE_END

_WINDOW = 5
_OCCURRENCES_USED = 20
_EXAMPLES_AT_MOST = 5000


def blend_in_contexts(matrix: Array, ids: Array, known: Array, shares: Array) -> None:
    """Move each row by its share of the way to what its contexts in `ids` suggest.

    `known` weighs each word as a context, and is zero unless its row can be relied on.
    """
    examples = np.flatnonzero(known)
    examples = examples[:: 1 + len(examples) // _EXAMPLES_AT_MOST]
    examples, means = _context_means(matrix, ids, known, examples)
    offset = (matrix[examples] - means).sum(axis=0) / max(len(examples), 1)
    words, means = _context_means(matrix, ids, known, np.flatnonzero(shares))
    for block in row_blocks(means):
        rows = words[block]
        matrix[rows] += shares[rows, None] * (means[block] + offset - matrix[rows])


def _context_means(matrix: Array, ids: Array, known: Array, words: Array) -> tuple[Array, Array]:
    """Those of `words` that stand near a known word, and the weighted mean row of such words."""
    slots = np.full(len(matrix), -1, np.int32)
    slots[words] = np.arange(len(words))
    sums = np.zeros((len(words), matrix.shape[1]), np.float32)
    totals = np.zeros(len(words), np.float32)
    _add_contexts(matrix, ids, known, slots, sums, totals)
    found = totals > 0
    return words[found], sums[found] / totals[found, None]


@njit(cache=True, fastmath=True)
def _add_contexts(
    matrix: Array, ids: Array, known: Array, slots: Array, sums: Array, totals: Array
) -> None:
    seen = np.zeros(len(totals), np.int32)
    for position, word in enumerate(ids):
        slot = -1 if word == LINE_END else slots[word]
        if slot < 0 or seen[slot] == _OCCURRENCES_USED:
            continue
        seen[slot] += 1
        for side in (-1, 1):
            for distance in range(1, _WINDOW + 1):
                at = position + side * distance
                if not 0 <= at < len(ids) or ids[at] == LINE_END:
                    break
                weight = np.float32(known[ids[at]] * (_WINDOW + 1 - distance))
                totals[slot] += weight
                for column in range(sums.shape[1]):
                    sums[slot, column] += weight * matrix[ids[at], column]
