"""Documents as the rows of one table, each with its own cells, for results that go row for row."""

import re
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import STANDARD_STREAM
from w2v_cli.base.reading import Source, bytes_on_disk, name_of, open_source
from w2v_cli.base.recipe import Input
from w2v_cli.base.report import progress
from w2v_cli.base.scratch import temporary_folder
from w2v_cli.corpus.columns import Row, cell_text
from w2v_cli.corpus.documents import BATCH_BYTES, Batch, Corpus, FileLayout, Notes
from w2v_cli.corpus.in_memory import is_gap, items_of, sentence_of
from w2v_cli.corpus.settings import RowSettings
from w2v_cli.corpus.tables import MOST_ROW_CHARACTERS, SURPLUS, Table

# Keys of the cells that w2v adds, which no column of the user's can have.
_FILE, _LINE = "\0file", "\0text"
_PLAIN_NUMBER = re.compile(r"-?(?=[0-9.]{1,15}\Z)(?:0|[1-9][0-9]*)(\.[0-9]+)?").fullmatch


class RowBlock(NamedTuple):
    texts: list[str]
    cells: list[Row]


class Documents(Protocol):
    @property
    def headings(self) -> dict[str, str]:
        """The heading of each key of the cells."""

    @property
    def paths(self) -> list[Path]: ...

    def recipe_inputs(self) -> list[Input]: ...

    def blocks(self, label: str) -> Iterator[RowBlock]:
        """Every row, in units of work that are the same each time."""


@contextmanager
def open_documents(
    source: Any, settings: RowSettings, lang: str, cores: int, typed: bool = False
) -> Iterator[Documents]:
    """The rows of `source`, which is a list of paths, or else texts or rows in memory.

    With `typed`, a CSV's columns of plain numbers are given as numbers.
    """
    if not (isinstance(source, list) and source and isinstance(source[0], Path)):
        yield _InMemory(source, settings.column, lang)
        return
    with ExitStack() as stack:
        files = {_as_file(path, stack): name_of(path) for path in dict.fromkeys(source)}
        yield _InFiles(files, settings, lang, cores, typed)


def _as_file(path: Path, stack: ExitStack) -> Path:
    """The path of a file with the input's content.

    A stream is copied, since the columns must be known before the first row is written.
    """
    if path != STANDARD_STREAM and (path.is_file() or path.is_dir()):
        return path
    folder = stack.enter_context(temporary_folder())
    copy = Path(folder, Path(name_of(path)).name)
    with open_source(path) as source, copy.open("wb") as file:
        shutil.copyfileobj(source, file)
    return copy


def _in_blocks(rows: Iterable[tuple[str, Row]], lang: str) -> Iterator[RowBlock]:
    block, room = RowBlock([], []), BATCH_BYTES[lang] // 3
    for text, cells in rows:
        block.texts.append(text)
        block.cells.append(cells)
        # An empty row takes memory too.
        if (room := room - len(text) - 8) <= 0:
            yield block
            block, room = RowBlock([], []), BATCH_BYTES[lang] // 3
    if block.texts:
        yield block


class _InMemory:
    def __init__(self, source: Any, column: Sequence[str], lang: str) -> None:
        self.paths: list[Path] = []
        self._lang = lang
        self._source = list(source) if isinstance(source, Iterator) else source
        self._texts = list(map(sentence_of, items_of(self._source, column)))
        if hasattr(source, "itertuples"):
            self.headings = {str(at): str(name) for at, name in enumerate(source.columns)}
        else:
            records = (row for row in self._source if isinstance(row, dict))
            self.headings = {key: str(key) for row in records for key in row} or {_LINE: "text"}

    def recipe_inputs(self) -> list[Input]:
        return []

    def blocks(self, label: str) -> Iterator[RowBlock]:
        return _in_blocks(zip(self._texts, self._cells(), strict=True), self._lang)

    def _cells(self) -> Iterator[Row]:
        if hasattr(self._source, "itertuples"):
            for row in self._source.itertuples(index=False, name=None):
                yield {str(at): cell for at, cell in enumerate(row) if not is_gap(cell)}
        elif _LINE in self.headings:
            yield from ({_LINE: text} for text in self._texts)
        else:
            yield from (row if isinstance(row, dict) else {} for row in self._source)


class _InFiles(Corpus):
    """Notes each table's columns while it is surveyed, and each row's cells while it is read."""

    def __init__(
        self, names: dict[Path, str], settings: RowSettings, lang: str, cores: int, typed: bool
    ) -> None:
        """`names` has each input's name, which for the copy of a stream is not its path."""
        paths, self._names = list(names), {str(path): name for path, name in names.items()}
        super().__init__(paths, settings)
        self.paths, self._cores, self._typed = [*paths, *self.files], cores, typed
        self._own_headings: dict[str, str] = {}
        self._tables: set[str] = set()
        self._cells: deque[Row] | None = None
        self.survey(lang, cores).report()
        texts = sum(layout.kind == "text" for layout in self._layouts.values())
        is_alone = list(self._layouts) == list(map(str, paths[:1]))
        self._per = settings.per or ("line" if is_alone else "file")
        is_by_file = texts and self._per == "file"
        self.headings = {_FILE: "file"} if is_by_file or texts + len(self._tables) > 1 else {}
        self.headings |= self._own_headings | ({_LINE: "text"} if texts and not is_by_file else {})

    def blocks(self, label: str) -> Iterator[RowBlock]:
        with progress(label, bytes_on_disk(self.files) or None, "B") as bar:
            batches = self.read(self.files, self._cores, bar.update)
            blocks = _in_blocks(chain.from_iterable(self._rows_of(batches)), self._lang)
            if (first := next(blocks, None)) is None:
                raise W2VError(f"{self.name} holds no rows. Name a file that does.")
            yield from chain([first], blocks)
        self.check_unchanged()

    def _rows_of(self, batches: Iterable[Batch]) -> Iterator[Iterable[tuple[str, Row]]]:
        self._cells = noted = deque[Row]()
        for (file, are_rows), parts in groupby(batches, lambda batch: (batch.file, batch.are_rows)):
            name = self._names.get(file, file)
            if are_rows:
                for batch in parts:
                    yield zip(batch.texts, [noted.popleft() for _ in batch.texts], strict=True)
            elif self._per == "line":
                yield ((line, {_FILE: name, _LINE: line}) for line in _lines(name, parts))
            else:
                text = ""
                for batch in parts:
                    text = _within_limit(name, text + batch.texts[0])
                yield [(text, {_FILE: name})]

    @contextmanager
    def _text_tables(
        self, source: Source, layout: FileLayout, notes: Notes
    ) -> Iterator[list[tuple[Table, tuple[str, ...]]]]:
        with super()._text_tables(source, layout, notes) as tables:
            for table, columns in tables:
                if self._cells is None:
                    self._note_columns(table, layout)
                else:
                    mend = _mender(table, columns, layout, self._typed)
                    table.rows = self._noting(table.name, table.rows, mend, self._cells)
            yield tables

    def _note_columns(self, table: Table, layout: FileLayout) -> None:
        self._tables.add(table.name)
        if table.headings:
            self._own_headings |= dict(zip(table.columns, table.headings, strict=True))
        else:
            # A JSON record may bring a new field at any point.
            rows = (row for _, row in table.rows) if layout.kind == "json" else table.sample
            self._own_headings |= {key: key for key in dict.fromkeys(chain.from_iterable(rows))}

    def _noting(
        self,
        name: str,
        rows: Iterator[tuple[int, Row]],
        mend: Callable[[Row], Row],
        noted: deque[Row],
    ) -> Iterator[tuple[int, Row]]:
        has_file, name = _FILE in self.headings, self._names.get(name, name)
        for numbered in rows:
            cells = mend(numbered[1])
            noted.append(cells | {_FILE: name} if has_file else cells)
            yield numbered


def _mender(
    table: Table, text_columns: tuple[str, ...], layout: FileLayout, typed: bool
) -> Callable[[Row], Row]:
    """Gives a row's cells as their author saw them."""
    if layout.kind == "workbook":  # It holds every number as a float.
        return lambda row: {key: _whole_if_it_is(cell) for key, cell in row.items()}
    numeric = [
        column
        for column in (table.columns if typed and layout.kind == "delimited" else ())
        if column not in text_columns
        and all(
            map(_PLAIN_NUMBER, filter(None, (cell_text(row.get(column)) for row in table.sample)))
        )
    ]

    def mend(row: Row) -> Row:
        if SURPLUS in row:
            last = table.columns[-1]
            row = row | {last: layout.delimiter.join(map(str, [row[last], *row[SURPLUS]]))}
        for column in numeric:
            if found := _PLAIN_NUMBER(row.get(column, "")):
                row = row | {column: (float if found[1] else int)(found[0])}
        return row

    return mend


def _whole_if_it_is(cell: Any) -> Any:
    return int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 2**53 else cell


def _lines(file: str, stretches: Iterable[Batch]) -> Iterator[str]:
    rest = ""
    for stretch in stretches:
        *lines, rest = _within_limit(file, rest + stretch.texts[0]).split("\n")
        yield from lines


def _within_limit(file: str, text: str) -> str:
    if len(text) > MOST_ROW_CHARACTERS:
        raise W2VError(
            f"{file} would make a row of over {MOST_ROW_CHARACTERS:,} characters. "
            "Give --per line, or split it."
        )
    return text
