"""Vectors for words that are too rare to train, induced from the known words around them.

A known word's row is roughly a linear function of the mean row of its contexts. That function is
fitted on known words and applied to the others ("à la carte" embedding, Khodak et al. 2018).
"""

import numpy as np
from numba import njit

from w2v_cli.arrays import Array, row_blocks
from w2v_cli.tokens.scanning import LINE_END

_WINDOW = 5
_OCCURRENCES_USED = 20
_EXAMPLES_AT_MOST = 20_000
# As if so many more examples had shown that a row is the mean of its contexts, plus a constant.
_RIDGE = 100


def blend_in_contexts(matrix: Array, ids: Array, known: Array, words: Array, shares: Array) -> None:
    """Move each of the rows `words` by its share of the way to what its contexts suggest.

    `known` weighs each word as a context, and is zero unless its row can be relied on.
    """
    examples = np.flatnonzero(known)
    examples = examples[:: 1 + len(examples) // _EXAMPLES_AT_MOST]
    examples, means = _context_means(matrix, ids, known, examples)
    if not len(examples):
        return
    share_of = np.zeros(len(matrix), np.float32)
    share_of[words] = shares
    gaps, centre = matrix[examples] - means, means.mean(axis=0)
    means -= centre
    scatter = (means.T @ means).astype(np.float64)
    scatter += np.eye(len(scatter)) * (_RIDGE * np.mean(means**2) + 1e-12)
    slopes, offset = np.linalg.solve(scatter, means.T @ gaps), gaps.mean(axis=0)

    words, means = _context_means(matrix, ids, known, words)
    for block in row_blocks(means):
        rows, induced = words[block], means[block] + offset + (means[block] - centre) @ slopes
        matrix[rows] += share_of[rows, None] * (induced - matrix[rows])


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
