"""Exact counts and scores of neighbouring words."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from w2v_cli.base.arrays import Array
from w2v_cli.text.settings import PhraseSettings
from w2v_cli.tokens.encoding import EncodedCorpus
from w2v_cli.tokens.pairs import PairCounter, Pairs


@dataclass(frozen=True)
class Collocations:
    """Pairs of word ids, best first."""

    firsts: Array
    seconds: Array
    counts: Array
    scores: Array


def find_collocations(
    corpus: EncodedCorpus, settings: PhraseSettings, workers: int
) -> Collocations:
    eligible = _eligible_words(corpus, settings.min_count)
    counter = PairCounter(np.arange(len(eligible)), window=1, symmetric=False, threads=workers)
    found = counter.count(corpus.ids_path, partial(_above_threshold, eligible, corpus, settings))
    firsts, seconds, counts, scores = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((seconds, firsts, -scores))
    return Collocations(firsts[order], seconds[order], counts[order], scores[order])


def score(pair: Array, first: Array, second: Array, total: int, settings: PhraseSettings) -> Array:
    """A pair's score, from its count and those of its two words among `total` tokens."""
    by_chance = first / total * second
    if settings.method == "mikolov":
        return np.asarray((pair - settings.min_count) / by_chance)
    return np.asarray(np.log(pair / by_chance) / -np.log(pair / total))


def _eligible_words(corpus: EncodedCorpus, min_count: int) -> Array:
    """A flag for each word that is common enough, or for the first. Punctuation never joins."""
    common = corpus.vocabulary.words[: np.count_nonzero(corpus.counts >= min_count) or 1]
    return np.array([any(map(str.isalnum, word.decode())) for word in common])


def _above_threshold(
    eligible: Array, corpus: EncodedCorpus, settings: PhraseSettings, pairs: Pairs
) -> tuple[Array, Array, Array, Array]:
    common = np.flatnonzero(pairs.entries["count"] >= settings.min_count)
    firsts = np.repeat(pairs.words.astype(np.int32), pairs.lengths)[common]
    seconds, counts = pairs.entries["partner"][common], pairs.entries["count"][common]
    scores = score(counts, corpus.counts[firsts], corpus.counts[seconds], corpus.tokens, settings)
    good = (scores > settings.cutoff) & eligible[firsts] & eligible[seconds]
    return firsts[good], seconds[good], counts[good].astype(np.int64), scores[good]
