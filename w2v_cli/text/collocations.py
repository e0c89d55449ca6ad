"""Exact counts and scores of neighbouring words, in memory that does not grow with the corpus.

Each stretch of the corpus leaves its sorted pairs on disk, and those tallies are merged one range
of keys at a time.
"""

from collections.abc import Iterator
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


def find_collocations(
    corpus: EncodedCorpus, settings: PhraseSettings, scratch: Path, workers: int
) -> Collocations:
    eligible = _eligible_words(corpus, settings.min_count)
    with ThreadPoolExecutor(min(workers, _MOST_THREADS)) as pool:
        tally = partial(_tally, corpus.ids_path, eligible, scratch)
        paths = list(pool.map(tally, range(0, len(corpus.ids), STRETCH)))
    found = zip(*_above_threshold(paths, corpus, settings), strict=True)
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


def _tally(ids_path: Path, eligible: Array, scratch: Path, start: int) -> Path:
    ids = read_ids(ids_path, start, STRETCH + 1)
    wanted = eligible[ids]
    # Two neighbouring ids, read as one 64-bit number, are the pair's key.
    pairs = np.ndarray(len(ids) - 1, np.uint64, ids, strides=(4,))[wanted[:-1] & wanted[1:]]
    pairs *= np.uint64(_SPREAD)
    keys, counts = np.unique(pairs, return_counts=True)
    path = scratch / f"pairs-{start}.npy"
    np.save(path, np.stack([keys, counts.astype(np.uint64)]))
    return path


def _above_threshold(
    paths: list[Path], corpus: EncodedCorpus, settings: PhraseSettings
) -> Iterator[tuple[Array, Array, Array, Array]]:
    tallies = [np.load(path, mmap_mode="r") for path in paths]
    for keys, counts, _ in summed([(keys, counts) for keys, counts in tallies], 0):
        common = counts >= settings.min_count
        keys, counts = keys[common] * np.uint64(_UNSPREAD), counts[common]
        firsts, seconds = keys.view(np.int32).reshape(-1, 2).T
        scores = score(
            counts, corpus.counts[firsts], corpus.counts[seconds], corpus.tokens, settings
        )
        good = scores > settings.cutoff
        yield firsts[good], seconds[good], counts[good], scores[good]
