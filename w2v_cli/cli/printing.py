"""Results, on standard output or in a table."""

import json
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from w2v_cli.base.recipe import Recipe
from w2v_cli.base.report import printable
from w2v_cli.cli.parameters import Option

TableOutput = Annotated[
    Path | None, Option("-o", "--output", help="Save the result as .csv, .tsv or .xlsx.")
]


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False))


def print_json_list(parts: Iterable[list[Any]]) -> None:
    """One list, printed as its parts arrive."""
    opening = "["
    for part in filter(None, parts):
        print(opening + json.dumps(part, ensure_ascii=False)[1:-1], end="")
        opening = ",\n"
    print("[]" if opening == "[" else "]")


def print_recipe(recipe: Recipe, as_json: bool) -> None:
    if as_json:
        print_json(recipe.as_dict())


def print_table(rows: Sequence[Sequence[str]], alignments: str) -> None:
    """`alignments` has `<` or `>` for each column; columns past its end go to the right."""
    cells = [[_measured(cell) for cell in row] for row in rows]
    widths = [max(width for _, width in column) for column in zip(*cells, strict=True)]
    columns = list(zip(widths, alignments.ljust(len(widths), ">"), strict=True))
    lines = (
        "  ".join(
            text + " " * (room - width) if side == "<" else " " * (room - width) + text
            for (text, width), (room, side) in zip(row, columns, strict=True)
        ).rstrip(" ")
        for row in cells
    )
    print("\n".join(lines))


def save_table(
    path: Path,
    command: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    inputs: Sequence[Path],
) -> None:
    from numpy import float32

    from w2v_cli.base.table_writer import write_table

    # Scores are float32, whose `str` has no more digits than they do.
    rounded = ([float(str(float32(c))) if isinstance(c, float) else c for c in row] for row in rows)
    write_table(path, columns, rounded, Recipe(command), inputs)


def count_text(count: int | None) -> str:
    return "-" if count is None else f"{count:,}"


@lru_cache(maxsize=1 << 16)
def _measured(cell: str) -> tuple[str, int]:
    """The text to print, and the columns it fills. wcwidth would add a tenth to a cold query."""
    text = printable(cell)
    if text.isascii():
        return text, len(text)
    spacing = [c for c in text if unicodedata.category(c) not in ("Mn", "Me")]
    return text, sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in spacing)
