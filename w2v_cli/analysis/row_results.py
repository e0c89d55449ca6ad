"""Writes results beside the rows that they are for, as `score` and `embed` both do."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import chain, repeat, starmap
from pathlib import Path
from typing import Any

import numpy as np

from w2v_cli import __version__
from w2v_cli.base.arrays import Array
from w2v_cli.base.recipe import Input, Recipe
from w2v_cli.base.report import log, printable
from w2v_cli.base.table_writer import write_table
from w2v_cli.corpus.columns import Row
from w2v_cli.corpus.rows import Documents
from w2v_cli.corpus.settings import RowSettings
from w2v_cli.vectors.model import Model

_SIGNIFICANT_DIGITS = 6


def recipe_of(
    stage: str, model: Model, documents: Documents, reading: RowSettings, **settings: Any
) -> Recipe:
    inputs = [*documents.recipe_inputs(), Input.of(model.path)]
    return Recipe(stage, asdict(reading) | settings, {}, inputs, {"w2v": __version__})


def write_rows(
    output: Path,
    documents: Documents,
    columns: Sequence[str],
    blocks: Iterable[tuple[list[Row], Array]],
    recipe: Recipe,
    inputs: list[Path],
) -> None:
    """The documents' own cells, and then each block's values under `columns`. NaN is empty."""
    keys, headings = list(documents.headings), list(documents.headings.values())
    for column in columns:
        headings.append(free_heading(column, headings))

    def rows_of(cells: list[Row], values: Array) -> Iterator[tuple[Any, ...]]:
        own = (map(dict.get, cells, repeat(key)) for key in keys)
        return zip(*own, *map(_as_cells, values.T), strict=True)

    rows = chain.from_iterable(starmap(rows_of, blocks))
    write_table(output, headings, rows, recipe, inputs + documents.paths)


def free_heading(wanted: str, taken: Sequence[str]) -> str:
    heading, number = wanted, 1
    while heading in taken:
        number += 1
        heading = f"{wanted}_{number}"
    if heading != wanted:
        log.warning(printable(f"There is a column {wanted} already, so the new one is {heading}."))
    return heading


def _as_cells(values: Array) -> list[Any]:
    """Whole numbers as they are, and the others to a few significant digits."""
    is_gap = np.isnan(values)
    values = np.where(is_gap, 0, values).astype(np.float64)
    is_whole = values == np.rint(values)
    magnitudes = np.ceil(np.log10(np.abs(np.where(is_whole, 1, values))))
    scales = 10 ** (_SIGNIFICANT_DIGITS - magnitudes)
    cells = (np.rint(values * scales) / scales).astype(object)
    cells[is_whole], cells[is_gap] = values[is_whole].astype(np.int64), None
    return cells.tolist()  # type: ignore[no-any-return]


def report_empty(stage: str, rows: int, empty: int, outcome: str) -> None:
    note = f"; {empty:,} have no word that the model knows, and {outcome}" if empty else ""
    say = log.warning if 2 * empty > rows else log.info
    say(f"{stage}: {rows:,} rows{note}.")
