"""Corpora that are Python objects: lists, generators, and the Series and DataFrames of pandas."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from numbers import Number
from typing import Any

from w2v_cli.base.errors import W2VError
from w2v_cli.base.report import log, printable
from w2v_cli.corpus.columns import cell_of, cell_text, text_columns
from w2v_cli.corpus.records import record_table


def is_gap(item: object) -> bool:
    """Whether it is None, NaN, or one of the missing values of pandas."""
    is_nan = isinstance(item, Number) and item != item
    return item is None or is_nan or type(item).__name__ in ("NAType", "NaTType")


def items_of(corpus: Any, wanted: Sequence[str]) -> Iterator[Any]:
    """One item for each row. Of a DataFrame or of dicts, that is the cell with the text."""
    if hasattr(corpus, "itertuples"):
        names = list(map(str, corpus.columns))
        cells = corpus.itertuples(index=False, name=None)
        corpus = (dict(zip(names, row, strict=True)) for row in cells)
    elif isinstance(corpus, Mapping | bytes) or not isinstance(corpus, Iterable):
        raise W2VError(
            f"A corpus of type {type(corpus).__name__} cannot be read. "
            "Give files, sentences, lists of tokens, or a DataFrame."
        )
    items = iter(corpus)
    first = list(islice(items, 1))
    if not first or not isinstance(first[0], Mapping):
        return chain(first, items)
    rows = (dict(row) if isinstance(row, Mapping) else {} for row in chain(first, items))
    table = record_table("The table", rows, wanted)
    columns = text_columns(table.name, table.columns, table.sample, wanted)
    if not wanted and len(table.columns) > 1:
        log.warning("Reading column %s; column= overrides this.", printable(columns[0]))
    if len(columns) == 1:
        return (cell_of(row, columns[0]) for _, row in table.rows)
    return (cell_text([cell_of(row, column) for column in columns]) for _, row in table.rows)


def sentence_of(item: object) -> str:
    """An item's text. A gap is empty, and a number is text too: a review may be just 666."""
    if isinstance(item, str):
        return item
    if is_gap(item) or isinstance(item, Number):
        return cell_text(item)
    raise W2VError(
        f"The corpus mixes raw sentences with items of type {type(item).__name__}. Give one kind."
    )
