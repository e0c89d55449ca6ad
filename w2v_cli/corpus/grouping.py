"""`--by`: the group that each document belongs to, from a column or from its folder."""

import os
import unicodedata
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from w2v_cli.base.errors import W2VError
from w2v_cli.base.report import printable
from w2v_cli.corpus.columns import Row, cell_of, cell_text, find_column
from w2v_cli.corpus.tables import Table

BY_FOLDER = "folder"
NO_GROUP = ""
_MOST_COLUMNS_LISTED = 30


def folder_groups(files: Iterable[str]) -> dict[str, str]:
    """Each file's subfolder in the innermost folder that holds them all. An archive is a folder.

    So news/2023/may/1.md and news/2024/1.md are in 2023 and 2024, and news/index.md is in none.
    """
    # Not `resolve`: a link belongs to the folder that it is in.
    folders = {file: Path(os.path.abspath(file)).parent.parts for file in files}  # noqa: PTH100
    levels = zip(*folders.values(), strict=False)
    depth = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    groups = {file: _tidied("".join(parts[depth : depth + 1])) for file, parts in folders.items()}
    if len({*groups.values()} - {NO_GROUP}) < 2:
        raise W2VError(
            "--by folder needs files in at least two folders that lie side by side, as in "
            "news/2023 and news/2024. Move them so, or name a table's column with --by."
        )
    return groups


def group_column(table: Table, by: str, text_columns: tuple[str, ...]) -> str:
    column = find_column(table.columns, by)
    if column is None:
        listed = printable(", ".join(table.columns[:_MOST_COLUMNS_LISTED]))
        raise W2VError(f"{table.name} has no column {by} for --by. It has: {listed}.")
    if column in text_columns:
        raise W2VError(f"Column {by} of {table.name} is the text. Name another with --by.")
    return column


def group_of(row: Row, column: str) -> str:
    return _tidied(cell_text(cell_of(row, column)))


def _tidied(value: str) -> str:
    """A group's name.

    Values that look the same are the same. So is 2023.0, as pandas saves a column with gaps.
    """
    value = unicodedata.normalize("NFC", " ".join(value.encode(errors="replace").decode().split()))
    return value.removesuffix(".0") if value.removesuffix(".0").lstrip("-").isdigit() else value
