"""Which lines of a file of tokens make up each document, and which group that is in.

`segment` writes the index beside its output, as TOKENS.documents.notes. Like a model's notes, it
is private: it holds the groups' names.
"""

import logging
from array import array
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from w2v_cli.base.array_file import read_arrays, write_arrays
from w2v_cli.base.arrays import Array
from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import digest_of, whole_path
from w2v_cli.base.reading import open_source, text_blocks
from w2v_cli.base.recipe import Recipe, read_recipe
from w2v_cli.base.report import logging_only


class DocumentRun(NamedTuple):
    """Some rows of a table, or else one stretch of a text file, once they are tokens."""

    text_file: str | None
    lines: Sequence[int]
    groups: Sequence[str]
    """Empty without --by."""


@dataclass(frozen=True)
class DocumentIndex:
    lines: Array
    """How many each document has, in order. It may be none."""
    groups: Array
    """Each document's place in `names`. Empty without --by."""
    names: list[str]


class IndexWriter:
    def __init__(self) -> None:
        self._lines, self._groups = array("I"), array("I")
        self._numbers: dict[str, int] = {}
        self._text_file: str | None = None

    def __len__(self) -> int:
        return len(self._lines)

    def add(self, documents: DocumentRun) -> None:
        if documents.text_file is not None and documents.text_file == self._text_file:
            self._lines[-1] += documents.lines[0]
            return
        self._text_file, numbers = documents.text_file, self._numbers
        self._lines.extend(documents.lines)
        self._groups.extend([numbers.setdefault(name, len(numbers)) for name in documents.groups])

    def write(self, tokens: Path) -> None:
        """One document needs no index."""
        if len(self) < 2:
            _index_path(tokens).unlink(missing_ok=True)
            return
        arrays = {"lines": np.asarray(self._lines), "groups": np.asarray(self._groups)}
        about = Recipe("segment", {"digest": digest_of(tokens), "groups": list(self._numbers)})
        with whole_path(_index_path(tokens)) as draft:
            write_arrays(draft, arrays, about)


def read_index(tokens: Path) -> DocumentIndex | None:
    """The index of the bytes now in `tokens`, if there is one."""
    path, digest, recipe = tokens, digest_of(tokens), read_recipe(tokens)
    while recipe and recipe.stage == "phrases" and len(recipe.inputs) == 1:  # It keeps every line.
        [source] = recipe.inputs
        path, digest, recipe = tokens.parent / source.name, source.digest, source.recipe
    with suppress(OSError, W2VError):
        arrays, about, _, _ = read_arrays(_index_path(path), mapped=False)
        if about.settings["digest"] == digest:
            return DocumentIndex(arrays["lines"], arrays["groups"], about.settings["groups"])
    return None


def document_lines(files: list[Path], encoding: str | None) -> Array | None:
    """How many lines each document has. A file without an index is one, and None stands for that.

    Streams can be read only once, so with one among the files, all the text is one document.
    """
    indexes = [read_index(path) for path in files]
    if indexes == [None] or None in map(digest_of, files):
        return None
    pairs = zip(files, indexes, strict=True)
    return np.concatenate([i.lines if i else [_count_lines(path, encoding)] for path, i in pairs])


def _count_lines(path: Path, encoding: str | None) -> int:
    with logging_only(logging.ERROR), open_source(path) as source:
        return sum(text.count("\n") for text in text_blocks(source, encoding))


def lacks_index(tokens: Path) -> bool:
    """Whether `segment` has to run again for the documents in `tokens` to be known."""
    recipe = read_recipe(tokens)
    return not (recipe and recipe.counts.get("documents") == 1) and read_index(tokens) is None


def _index_path(tokens: Path) -> Path:
    return tokens.with_name(f"{tokens.name}.documents.notes")
