"""Grows seed words into a dictionary."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from w2v_cli import __version__
from w2v_cli.analysis.dictionaries import AnyDictionary, Dictionary, files_of, read_dictionary
from w2v_cli.analysis.embedding import frequencies
from w2v_cli.analysis.settings import ExpandSettings
from w2v_cli.base.arrays import Array
from w2v_cli.base.errors import W2VError
from w2v_cli.base.recipe import Input, Recipe
from w2v_cli.base.report import listed, log, printable
from w2v_cli.base.table_writer import write_table
from w2v_cli.text.corpus_rules import CorpusRules
from w2v_cli.text.glue import JOINABLE, is_common, is_established, tag_of
from w2v_cli.vectors.matrix import Floats, unit
from w2v_cli.vectors.model import Model
from w2v_cli.vectors.search import nearest

COLUMNS = ("category", "word", "score", "count")

# How much a word's likeness to another category counts against it.
_RIVALRY = 0.4
# A vector from this many occurrences is trusted by half.
_HALF_TRUSTED = 2
# How much its closeness to this many neighbours counts against it, where that is above the usual.
_CROWDING, _USUAL_CROWDING, _NEIGHBOURS = 0.5, 0.5, 10
# The words nearest to a category, which do not count as such neighbours.
_CORE = 30
# What a Chinese character in common with a seed is worth.
_KINSHIP = 0.04
_SPARE_CANDIDATES = 250
# The default least count is one in so many tokens, within these bounds.
_TOKENS_PER_OCCURRENCE, _LEAST_COUNTS = 200_000, (5, 100)
# jieba's tags for adverbs, prepositions, pronouns, particles, interjections and numerals.
_FUNCTION_TAGS = frozenset("dpruyem")
# A character that stands alone in less than this share of its uses is a piece of other words.
_LEAST_SHARE_ALONE = 0.5
# Adjectives need less, since 很快 counts as another word. jieba tags 员 and 很 as "other".
_LEAST_SHARES_BY_TAG = {"a": 0.1, "zg": 1.0}
# How much nearer to another category a seed must be to be worth a warning.
_STRAY_MARGIN = 0.05
_WORDS_JUDGED = 50_000
_MOST_REASONS_GIVEN = 10


class DictionaryEntry(NamedTuple):
    category: str
    word: str
    score: float | None
    """The cosine with the mean of the category's seeds. None for a seed that the model lacks."""
    occurrences: int | None


def expand(
    model: Model, seeds: AnyDictionary, output: Path | None, settings: ExpandSettings
) -> list[DictionaryEntry]:
    """Each category's seeds, and then the words that it gains, nearest first.

    A word can go only to the category whose seeds are nearest. There it is ranked by its cosine
    with them, less a part of its cosine with the runner-up. Antonyms share their contexts, so
    they are near both of two opposed categories, and that sinks them.
    """
    typed = read_dictionary(seeds, settings.encoding)
    rows = _seed_rows(model, typed)
    vectors = [
        model.matrix.unit_rows(list(dict.fromkeys(found.values()))) for found in rows.values()
    ]
    centres = unit(np.array([its_vectors.mean(axis=0) for its_vectors in vectors]))
    cosines = model.matrix.cosines(centres)
    seed_rows = [row for found in rows.values() for row in found.values()]
    leads = _leads(cosines)
    leads[seed_rows] = leads[_eligible_words(model, settings.min_count) :] = -np.inf
    homes, is_whole_word = cosines.argmax(axis=0), _word_test(model)

    def entry(at: int, category: str, word: str, row: int | None) -> DictionaryEntry:
        if row is None:
            return DictionaryEntry(category, word, None, None)
        count = None if model.counts is None else int(model.counts[row])
        return DictionaryEntry(category, model.words[row], round(float(cosines[at, row]), 4), count)

    entries: list[DictionaryEntry] = []
    for at, (category, found) in enumerate(rows.items()):
        own = np.flatnonzero((homes == at) & (leads > 0))
        kinds = {_function_of(model.words[row]) for row in found.values()} | {None}
        candidates = (
            row
            for row in own[np.argsort(-leads[own], kind="stable")].tolist()
            if is_whole_word(model.words[row]) and _function_of(model.words[row]) in kinds
        )
        pool = np.fromiter(islice(candidates, settings.topn + _SPARE_CANDIDATES), np.intp)
        if len(pool) > settings.topn:
            merits = _merits(model, pool, leads, cosines[at], typed[category])
            pool = pool[np.argsort(-merits, kind="stable")[: settings.topn]]
        grown = sorted(pool.tolist(), key=lambda row: -cosines[at, row])
        if len(grown) < settings.topn:
            log.info(printable(f"Only {len(grown):,} words are near enough to {category}."))
        entries += dict.fromkeys(entry(at, category, w, found.get(w)) for w in typed[category])
        entries += [entry(at, category, "", row) for row in grown]
        _report_strays(model, category, found, centres, list(rows))
    if output:
        inputs = [*files_of(seeds), model.path]
        made = Recipe(
            "expand", asdict(settings), {}, [*map(Input.of, inputs)], {"w2v": __version__}
        )
        write_table(output, COLUMNS, entries, made, inputs)
    return entries


def _seed_rows(model: Model, typed: Dictionary) -> dict[str, dict[str, int]]:
    """Each category's seeds that have a vector, with their rows. Names those that have none."""
    rows: dict[str, dict[str, int]] = {category: {} for category in typed}
    homes: dict[int, str] = {}
    missing = []
    for category, words in typed.items():
        for word in words:
            if (row := model.row(word)) is None or not model.matrix.norms[row]:
                missing.append(word)
            elif homes.setdefault(row, category) != category:
                both = f"{word} is a seed of both {homes[row]} and {category}."
                raise W2VError(printable(f"{both} Keep it in only one."))
            else:
                rows[category][word] = row
        if not rows[category]:
            why = model.why_missing(words[0]) or "Choose others."
            raise W2VError(
                printable(f"The model has no seed of {category} ({listed(words)}). {why}")
            )
    if missing:
        log.warning(
            "These seeds stay in the dictionary, but have no vector to grow from: %s.",
            printable(listed(missing, 100)),
        )
        for reason in filter(None, map(model.why_missing, missing[:_MOST_REASONS_GIVEN])):
            log.info("  %s", printable(str(reason)))
    return rows


def _leads(cosines: Floats) -> Array:
    """Each word's cosine with its nearest category, less a part of that with the runner-up."""
    ranked = np.sort(cosines, axis=0)
    return np.asarray(ranked[-1] - _RIVALRY * ranked[:-1].max(axis=0, initial=0))


def _merits(model: Model, rows: Array, leads: Array, cosines: Floats, seeds: list[str]) -> Array:
    """The claims of these words to a category, with which all words have these `cosines`.

    裤子 is near the words for looks, but far nearer to other clothes. So, as in CSLS (Conneau et
    al. 2018), a word pays for the closeness of its neighbours outside the category's core.
    """
    core = np.argsort(-cosines)[:_CORE]
    others, closeness = nearest(model.matrix, model.matrix.unit_rows(rows), _CORE + _NEIGHBOURS + 1)
    is_outside = ~np.isin(others, core) & (others != rows[:, None])
    is_counted = is_outside & (is_outside.cumsum(axis=1) <= _NEIGHBOURS)
    crowding = (closeness * is_counted).sum(axis=1) / _NEIGHBOURS
    characters = set(filter(JOINABLE.fullmatch, "".join(seeds)))
    is_akin = np.array([not characters.isdisjoint(model.words[row]) for row in rows])
    merits: Array = leads[rows] + _CROWDING * (_USUAL_CROWDING - crowding) + _KINSHIP * is_akin
    counts = None if model.counts is None else model.counts[rows]
    return merits if counts is None else merits * counts / (counts + _HALF_TRUSTED)


def _eligible_words(model: Model, min_count: int | None) -> int:
    """How many of the first rows are common enough to be added."""
    if min_count or model.counts is None:
        return model.words_seen(min_count)
    usual = np.clip(model.counts.sum() // _TOKENS_PER_OCCURRENCE, *_LEAST_COUNTS)
    return int(np.count_nonzero(model.counts >= usual))


def _function_of(word: str) -> str | None:
    """The kind of a number or a function word, which only a seed of that kind lets in."""
    if not any(map(str.isalpha, word)):
        return "m"
    tag = tag_of(word)[:1] if JOINABLE.fullmatch(word) and is_common(word) else ""
    return tag if tag in _FUNCTION_TAGS else None


def _word_test(model: Model) -> Callable[[str], bool]:
    """Tells words from fragments, such as the 员 of 送货员, or 满意哦 with its particle."""
    rules = CorpusRules.from_recipe(model.recipe).rules
    stopwords = frozenset(rules.stopwords)
    words, counts = model.words[:_WORDS_JUDGED], frequencies(model)[:_WORDS_JUDGED].tolist()
    alone, uses = dict(zip(words, counts, strict=True)), defaultdict[str, float](float)
    for word, count in alone.items():
        for character in word:
            uses[character] += count

    def is_whole_word(word: str) -> bool:
        if word in rules.user_words or word in rules.learnt_words:
            return True
        if not JOINABLE.fullmatch(word):
            return len(word) > 1 or not word.isascii()
        if len(word) == 1:
            least = _LEAST_SHARES_BY_TAG.get(tag_of(word), _LEAST_SHARE_ALONE)
            return bool(alone.get(word, 0) > least * uses[word])
        return is_established(word) or stopwords.isdisjoint((word[0], word[-1]))

    return is_whole_word


def _report_strays(
    model: Model, category: str, seeds: dict[str, int], centres: Floats, categories: list[str]
) -> None:
    """Names each seed that is far from the others of its category, or nearer another's."""
    words = {row: word for word, row in seeds.items()}
    if len(words) < 3:
        return
    vectors = model.matrix.unit_rows(list(words))
    to_fellows = np.einsum("ij,ij->i", vectors, unit(vectors.sum(axis=0) - vectors))
    to_rivals = vectors @ centres.T
    to_rivals[:, categories.index(category)] = -1
    usual = np.median(to_fellows)
    for word, own, others in zip(words.values(), to_fellows, to_rivals, strict=True):
        if others.max() > own + _STRAY_MARGIN:
            rival = categories[others.argmax()]
            fault = f"is nearer to {rival} ({others.max():.2f}) than to the other seeds ({own:.2f})"
        elif own < usual / 2:
            fault = f"is far from the other seeds ({own:.2f}, where {usual:.2f} is usual)"
        else:
            continue
        log.warning(printable(f"The seed {word} of {category} {fault}."))
