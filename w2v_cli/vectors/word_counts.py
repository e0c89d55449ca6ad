"""A model's words with their counts."""

from typing import NamedTuple

from w2v_cli.errors import W2VError
from w2v_cli.settings import check_positive
from w2v_cli.vectors.model import Model


class WordCount(NamedTuple):
    word: str
    occurrences: int | None


def vocab(model: Model, limit: int | None = None, min_count: int | None = None) -> list[WordCount]:
    """Commonest first. Imported vectors have no counts, and keep their file's order."""
    check_positive("--limit", limit)
    check_positive("--min-count", min_count)
    if model.counts is None:
        if min_count:
            raise W2VError(f"{model.path} holds no counts. Use --limit in place of --min-count.")
        return [WordCount(word, None) for word in model.words[:limit]]
    counts = model.counts[:limit].tolist()
    listed = map(WordCount, model.words, counts)
    return [entry for entry in listed if (entry.occurrences or 0) >= (min_count or 0)]
