"""Exact counts and scores of neighbouring words, in memory that does not grow with the corpus.

Each stretch of the corpus leaves its sorted pairs on disk, and those tallies are merged one range
of keys at a time.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from w2v_cli.arrays import Array
from w2v_cli.text.settings import PhraseSettings
from w2v_cli.tokens.encoding import EncodedCorpus
from w2v_cli.tokens.vocabulary import summed

STRETCH = 1 << 21
# Multiplying by an odd number spreads the keys evenly, as the merge needs, and can be undone.
_SPREAD = 0x9E3779B97F4A7C15
_UNSPREAD = pow(_SPREAD, -1, 1 << 64)
# Each thread holds a stretch several times over.
_MOST_THREADS = 4


@dataclass(frozen=True)
class Collocations:
    """Pairs of word ids, best first."""

    firsts: Array
    seconds: Array
    counts: Array
    scores: Array


@dataclass(frozen=True)
class Tally:
    """A file of (key, count) rows by rising key, and the row at which each range of keys starts."""

    path: Path
    cuts: Array

    def read(self, key_range: int) -> tuple[Array, Array]:
        start, end = self.cuts[key_range : key_range + 2]
        numbers = np.fromfile(self.path, np.uint64, 2 * (end - start), offset=16 * start)
        return numbers[::2], numbers[1::2]


def find_collocations(
    corpus: EncodedCorpus, settings: PhraseSettings, scratch: Path, workers: int
) -> Collocations:
    eligible = _eligible_words(corpus, settings.min_count)
    starts = range(0, len(corpus.ids), STRETCH)
    # As many ranges as stretches, so that a range holds no more pairs than a stretch.
    lowest_keys = np.array([(n << 64) // len(starts) for n in range(len(starts))], np.uint64)
    with ThreadPoolExecutor(min(workers, _MOST_THREADS)) as pool:
        count = partial(_tally, corpus.ids_path, eligible, lowest_keys, scratch)
        select = partial(_above_threshold, list(pool.map(count, starts)), corpus, settings)
        found = zip(*pool.map(select, range(len(starts))), strict=True)
    firsts, seconds, counts, scores = map(np.concatenate, found)
    order = np.lexsort((seconds, firsts, -scores))
    return Collocations(firsts[order], seconds[order], counts[order], scores[order])


def score(pair: Array, first: Array, second: Array, total: int, settings: PhraseSettings) -> Array:
    """From the counts of a pair and of its two words, among `total` tokens."""
    by_chance = first / total * second
    if settings.method == "mikolov":
        return np.asarray((pair - settings.min_count) / by_chance)
    return np.asarray(np.log(pair / by_chance) / -np.log(pair / total))


def read_ids(path: Path, start: int, count: int) -> Array:
    """Read and not mapped, since mapped pages would pile up in the process's memory."""
    return np.fromfile(path, np.int32, count, offset=4 * start)


def _eligible_words(corpus: EncodedCorpus, min_count: int) -> Array:
    """One flag for each id, and a last one that LINE_END indexes. Punctuation never joins."""
    eligible = np.zeros(len(corpus.counts) + 1, bool)
    common = corpus.vocabulary.words[: np.count_nonzero(corpus.counts >= min_count)]
    eligible[: len(common)] = [any(map(str.isalnum, word.decode())) for word in common]
    return eligible


def _tally(ids_path: Path, eligible: Array, lowest_keys: Array, scratch: Path, start: int) -> Tally:
    ids = read_ids(ids_path, start, STRETCH + 1)
    wanted = eligible[ids]
    # Two neighbouring ids, read as one 64-bit number, are the pair's key.
    pairs = np.ndarray(len(ids) - 1, np.uint64, ids, strides=(4,))[wanted[:-1] & wanted[1:]]
    pairs *= np.uint64(_SPREAD)
    keys, counts = np.unique(pairs, return_counts=True)
    path = scratch / f"pairs-{start}"
    path.write_bytes(np.column_stack([keys, counts.astype(np.uint64)]).ravel().data)
    return Tally(path, np.append(np.searchsorted(keys, lowest_keys), len(keys)))


def _above_threshold(
    tallies: list[Tally], corpus: EncodedCorpus, settings: PhraseSettings, key_range: int
) -> tuple[Array, Array, Array, Array]:
    totals = zip(*summed([tally.read(key_range) for tally in tallies], 0), strict=True)
    keys, counts, _ = map(np.concatenate, totals)
    common = counts >= settings.min_count
    keys, counts = keys[common] * np.uint64(_UNSPREAD), counts[common]
    firsts, seconds = keys.view(np.int32).reshape(-1, 2).T
    scores = score(counts, corpus.counts[firsts], corpus.counts[seconds], corpus.tokens, settings)
    good = scores > settings.cutoff
    return firsts[good], seconds[good], counts[good], scores[good]
