"""`--chars`: what a word's characters say about it.

A feature (`subwords.features_of`) points where the words that hold it point. Each word then moves
toward its features, but only as far as they already agree with it: 科学家 moves toward 科, 学 and
家, while 伦敦, whose characters stand for sounds, stays. Rare words move most, and the corpus's key
words least.

That helps only if words that are spelt alike are used alike, as in any language and unlike in a
list of codes. So the vectors are asked first, and where they show no such likeness, nothing moves.
"""

from array import array
from collections import Counter
from itertools import chain

import numpy as np

from w2v_cli.base.arrays import Array, row_blocks, slices
from w2v_cli.base.compiling import compiled, inlined
from w2v_cli.base.subwords import features_of
from w2v_cli.finishing.geometry import Frequencies
from w2v_cli.vectors.matrix import unit
from w2v_cli.vectors.model_file import Features

PULL = 2.3
HALF_PULL_AT_COUNT = 400
# From no pull to all of it. Codes measure under 0.001; Chinese, Korean and English 0.05 to 0.09.
_LIKENESS_TO_PULL = 0.005, 0.02
_WORDS_THAT_PROPOSE_FEATURES = 100_000
_FEATURES_AT_MOST = 50_000


class Spellings:
    def __init__(self, words: list[str], frequencies: Frequencies) -> None:
        spelled = map(features_of, words)
        leading = [next(spelled) for _ in words[:_WORDS_THAT_PROPOSE_FEATURES]]
        common = Counter(chain.from_iterable(leading)).most_common(_FEATURES_AT_MOST)
        self._index = {name: row for row, (name, _) in enumerate(common)}
        ids, starts = array("i"), array("q", [0])
        for features in chain(leading, spelled):
            ids.extend([self._index.get(name, -1) for name in features])
            starts.append(len(ids))
        self._ids, self._starts = np.frombuffer(ids, np.int32), np.frombuffer(starts, np.int64)
        self._frequencies = frequencies

    def blend_into(self, vectors: Array, share: float = 1) -> None:
        """Moves the vectors in place, with this share of the usual pull."""
        strength = PULL * float(np.interp(self.likeness(vectors), _LIKENESS_TO_PULL, (0, share)))
        if not strength:
            return
        rarity = 1 - self._frequencies.rising(HALF_PULL_AT_COUNT)
        pulls = strength * rarity * (1 - self._frequencies.keyness)
        directions, moved = self._directions(vectors), np.empty(vectors.shape[1], np.float32)
        _pull_words(vectors, self._starts, self._ids, directions, pulls, moved)

    def likeness(self, vectors: Array) -> float:
        """How much nearer, by cosine, a word lies to those that share a feature than to any word.

        The mean cosine among n unit vectors whose sum is s is (|s|² - n) / (n² - n).
        """
        ones = np.ones(len(vectors), np.float32)
        holders = np.zeros(len(self._index), np.int64)
        for span in slices(len(self._ids), 1 << 20):  # `bincount` copies its input to int64.
            ids = self._ids[span]
            holders += np.bincount(ids[ids >= 0], minlength=len(holders))
        if not (shared := holders > 1).any():
            return 0.0
        sums, n = self._sums(vectors, ones)[shared], holders[shared]
        within = ((np.vecdot(sums, sums) - n) / (n - 1)).sum() / n.sum()
        total = np.sum([unit(vectors[block]).sum(axis=0) for block in row_blocks(vectors)], axis=0)
        return float(within - (total @ total / len(vectors) - 1) / (len(vectors) - 1))

    def features(self, vectors: Array) -> Features | None:
        names = "".join(name + "\n" for name in self._index).encode()
        return Features(names, self._directions(vectors)) if names else None

    def _directions(self, vectors: Array) -> Array:
        """The shortest words that hold a feature show best what it means, unless they are rare."""
        lengths = np.maximum(np.diff(self._starts), 1, dtype=np.float32)
        sums = self._sums(vectors, self._frequencies.reliability / lengths**2)
        sums /= np.maximum(np.sqrt(np.vecdot(sums, sums, dtype=np.float64)), 1e-30)[:, None]
        return sums

    def _sums(self, vectors: Array, weights: Array) -> Array:
        """For each feature, the weighted sum of the unit vectors of the words that hold it."""
        sums = np.zeros((len(self._index), vectors.shape[1]), np.float32)
        _add_words(vectors, self._starts, self._ids, sums, weights)
        return sums


@compiled(fastmath=True, _nrt=False)
def _add_words(vectors: Array, starts: Array, ids: Array, sums: Array, says: Array) -> None:
    for word in range(len(vectors)):
        length = np.sqrt(_dot(vectors[word], vectors[word]))
        for feature in ids[starts[word] : starts[word + 1]]:
            if feature >= 0 and length:
                _add(sums[feature], says[word] / length, vectors[word])


@compiled(fastmath=True, _nrt=False)
def _pull_words(
    vectors: Array, starts: Array, ids: Array, directions: Array, pulls: Array, moved: Array
) -> None:
    """Moves each word toward its features. `moved` is room for one vector."""
    for word in range(len(vectors)):
        vector, features = vectors[word], ids[starts[word] : starts[word + 1]]
        moved[:] = 0
        _add(moved, 1.0, vector)
        for feature in features:
            if feature >= 0:
                agreement = max(_dot(vector, directions[feature]), 0.0)
                _add(moved, pulls[word] * agreement / len(features), directions[feature])
        same_length = np.sqrt(_dot(vector, vector) / max(_dot(moved, moved), 1e-30))
        vector[:] = 0
        _add(vector, same_length, moved)


@compiled(fastmath=True, _nrt=False)
def _dot(left: Array, right: Array) -> float:
    total = np.float32(0)
    for index in range(len(left)):
        total += left[index] * right[index]
    return float(total)


@inlined
def _add(into: Array, factor: float, vector: Array) -> None:
    for index in range(len(into)):
        into[index] += np.float32(factor) * vector[index]
