"""A model's words with their counts."""

from collections import Counter
from collections.abc import Container, Iterable
from itertools import islice, repeat
from pathlib import Path
from typing import NamedTuple

from w2v_cli.base.errors import W2VError
from w2v_cli.base.recipe import Recipe, read_recipe
from w2v_cli.base.settings import check_positive
from w2v_cli.vectors.model import Model


class WordCount(NamedTuple):
    word: str
    occurrences: int | None


def vocab(
    model: Model, limit: int | None = None, min_count: int | None = None, new: bool = False
) -> list[WordCount]:
    """The words with their counts.

    Commonest first. Imported vectors have no counts, and keep their file's order.

    `new` lists only the words that `segment` learnt from the corpus.
    """
    if model.counts is None and min_count:
        raise W2VError(f"{model.path} holds no counts. Use --limit in place of --min-count.")
    counts = repeat(None) if model.counts is None else model.counts.tolist()
    entries: Iterable[WordCount] = map(WordCount, model.words, counts)
    if new:
        learnt = _learnt_words(model.recipe)
        entries = (entry for entry in entries if entry.word in learnt)
    return _commonest(entries, limit, min_count)


def new_words_in(tokens: Path, limit: int | None, min_count: int | None) -> list[WordCount]:
    """As `vocab` with `new`, for a file that `segment` wrote."""
    from w2v_cli.base.reading import open_source, text_blocks

    learnt, counts = _learnt_words(read_recipe(tokens)), Counter[str]()
    with open_source(tokens) as source:
        for block in text_blocks(source, "utf-8"):
            counts.update(filter(learnt.__contains__, block.split()))
    return _commonest(map(WordCount._make, counts.most_common()), limit, min_count)


def _learnt_words(recipe: Recipe | None) -> Container[str]:
    segmenting = recipe.find("segment") if recipe else None
    words: dict[str, int] = segmenting.counts.get("learnt_words", {}) if segmenting else {}
    return words


def _commonest(
    entries: Iterable[WordCount], limit: int | None, min_count: int | None
) -> list[WordCount]:
    check_positive("--limit", limit)
    check_positive("--min-count", min_count)
    return [
        entry for entry in islice(entries, limit) if (entry.occurrences or 0) >= (min_count or 0)
    ]
