"""Whether a word's share of the text differs between two corpora.

The log-likelihood ratio G² allows for unequal sizes, but takes every use for a draw of its own.
Words come in bursts: one report on a typhoon names it thirty times. So G² is divided by the word's
dispersion over documents, which replicates record, as in a quasi-Poisson model.
"""

from dataclasses import dataclass

import numpy as np

from w2v_cli.base.arrays import Array, word_hashes
from w2v_cli.vectors.model import Model


@dataclass(frozen=True)
class Usage:
    """How often one corpus has each of a list of words."""

    least: Array
    most: Array
    """These differ for a word under --min-count, if the model's notes are not at hand."""
    dispersions: Array
    tokens: int

    def count(self, word: int) -> int | None:
        return int(self.least[word]) if self.least[word] == self.most[word] else None


def usage_of(model: Model, rows: Array, words: list[str]) -> Usage | None:
    """The model's counts of `words`, if it has any. `rows` has its row for each, or -1."""
    if model.counts is None:
        return None
    file, has = model.file, rows >= 0
    least = np.where(has, model.counts[rows], 0)
    # An export may have been cut short, so only its rarest word tells what it lacks.
    cut = model.recipe.settings.get("min_count") if model.recipe.stage == "train" else None
    most = np.where(has, least, cut - 1 if cut else model.counts.min())
    if file.rare and file.knows_rare_words:
        missing = np.flatnonzero(~has)
        hashes = word_hashes(words[word].encode() for word in missing.tolist())
        rare = np.isin(hashes, file.rare.hashes)
        least[missing[rare]] = file.rare.counts[file.rare.hashes.searchsorted(hashes[rare])]
        most = least
    dispersions = np.ones(len(rows))
    if file.replicates:
        dispersions[has] = file.replicates.dispersions[rows[has]]
    tokens = model.recipe.tokens_trained or int(model.counts.sum())
    return Usage(least, most, dispersions, tokens)


def frequency_scores(first: Usage, second: Usage, words: Array) -> Array:
    """How much each word's frequency differs.

    In standard deviations, and above 0 where the second corpus has a word more often.

    Of a count that is not known exactly, the value that differs least from the other is taken.
    """
    ratio = second.tokens / first.tokens
    a = np.clip(second.least[words] / ratio, first.least[words], first.most[words])
    b = np.clip(a * ratio, second.least[words], second.most[words])
    expected = (a + b) / (1 + ratio)
    g_squared = 2 * (_times_log(a, expected) + _times_log(b, expected * ratio))
    dispersions = (a * first.dispersions[words] + b * second.dispersions[words]) / (a + b)
    sizes = np.sqrt(np.maximum(g_squared, 0) / np.maximum(dispersions, 1))
    return np.asarray(np.sign(b - a * ratio) * sizes)


def _times_log(counts: Array, expected: Array) -> Array:
    return np.asarray(counts * np.log(np.where(counts > 0, counts / expected, 1)))
