"""fastText (Bojanowski et al. 2017): skip-gram, where a word is the mean of several input rows.

They are its own row, and the buckets of its character n-grams, which it shares with other words.
Only the buckets that some word uses get a row, so the others cost no memory and stay at zero.
"""

import re
from dataclasses import dataclass, replace

import numpy as np

from w2v_cli.base.alphabets import HAN, HANGUL
from w2v_cli.base.arrays import Array, slices
from w2v_cli.tokens.vocabulary import Vocabulary
from w2v_cli.training.network import Network
from w2v_cli.training.plan import Plan
from w2v_cli.training.sampling import keep_probabilities, uses_of_rows
from w2v_cli.vectors.hashed_ngrams import NgramTable, hash_ngrams, sums_of_rows

# A Han character or a Hangul syllable says as much as several letters.
LENGTHS_BY_SCRIPT = {HAN: (1, 2), HANGUL: (1, 3)}
LENGTHS_FOR_LETTERS = 3, 6
MOST_REPEATS = 2
"""How often one bucket counts in a word. It takes a step each time, so hahaha… would overshoot."""


@dataclass(frozen=True, kw_only=True)
class SubwordNetwork(Network):
    """fastText's weights.

    Words and buckets lie mixed in `inputs`, the most used first: threads copy those.
    """

    starts: Array
    rows: Array
    """Word k is the mean of the inputs at `rows[starts[k] : starts[k + 1]]`."""
    bucket_rows: Array
    """The row of each bucket in `ngrams.stored`."""

    def without_padding(self, dim: int) -> Network:
        """With each word's mean as its input, and the buckets in a table of their own."""
        packed = super().without_padding(dim)
        inputs, sizes = packed.inputs, np.diff(self.starts)
        means = np.empty((len(sizes), dim), np.float32)
        for span in slices(len(sizes)):
            sums = sums_of_rows(inputs, self.rows[self.starts[span.start] :], sizes[span])
            means[span] = sums / np.float32(sizes[span, None])
        assert self.ngrams
        ngrams = replace(self.ngrams, vectors=inputs[self.bucket_rows])
        return Network(means, packed.outputs, ngrams=ngrams)


def fresh_subword_network(vocabulary: Vocabulary, plan: Plan) -> SubwordNetwork:
    words, counts = vocabulary.words, vocabulary.counts
    lengths = ngram_lengths(words, plan.min_n, plan.max_n)
    sizes, buckets = _buckets_of(words, lengths, plan.buckets)
    is_used = np.zeros(plan.buckets, bool)
    is_used[buckets] = True
    stored = np.flatnonzero(is_used).astype(np.uint32)
    # At first a word's own row has its number, and the buckets' rows follow.
    rows = (len(words) - 1 + is_used.cumsum(dtype=np.int32))[buckets]
    rows = np.insert(rows, np.cumsum(sizes) - sizes, np.arange(len(words)))
    starts = np.cumsum(np.append(0, 1 + sizes))
    uses = uses_of_rows(counts * keep_probabilities(counts, plan.sample), starts, rows)
    places = np.empty(len(uses), np.int32)
    places[np.argsort(-uses, kind="stable")] = np.arange(len(uses))
    shortest, longest = int(lengths.min()), int(lengths.max())
    fresh = Network.fresh(len(places), plan)
    return SubwordNetwork(
        fresh.inputs,
        fresh.outputs[: len(words)],
        ngrams=NgramTable(shortest, longest, plan.buckets, stored, np.empty(0)),
        starts=starts,
        rows=places[rows],
        bucket_rows=places[len(words) :],
    )


def ngram_lengths(words: list[bytes], shortest: int | None, longest: int | None) -> Array:
    """Each word's shortest and longest n-gram: as given, or else as suits its script."""
    lengths = np.full((len(words), 2), LENGTHS_FOR_LETTERS)
    texts = list(map(bytes.decode, words))
    for characters, suited in LENGTHS_BY_SCRIPT.items():
        found = map(re.compile(f"[{characters}]").search, texts)
        lengths[np.fromiter(map(bool, found), bool)] = suited
    if shortest:
        lengths[:, 0] = shortest
    if longest:
        lengths[:, 1] = longest
    return lengths.clip(shortest or 1, longest)


def _buckets_of(words: list[bytes], lengths: Array, buckets: int) -> tuple[Array, Array]:
    """How many n-grams each word has, and the buckets of all of them in turn."""
    sizes, blocks = [], []
    for span in slices(len(words)):
        shortest, longest = lengths[span].T
        owners, found, hashes = hash_ngrams(words[span], shortest.min(), longest.max())
        suits = (shortest[owners] <= found) & (found <= longest[owners])
        pairs = np.sort(owners[suits] * buckets + hashes[suits] % np.uint32(buckets))
        excess = pairs[MOST_REPEATS:] == pairs[:-MOST_REPEATS]
        owners, used = np.divmod(np.delete(pairs, MOST_REPEATS + np.flatnonzero(excess)), buckets)
        sizes.append(np.bincount(owners, minlength=len(shortest)))
        blocks.append(used.astype(np.int32))
    return np.concatenate(sizes), np.concatenate(blocks)
