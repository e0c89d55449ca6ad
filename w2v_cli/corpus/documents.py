"""The one reader of documents. It looks at every input first, and then streams their text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import STANDARD_STREAM, digest_of, is_on_disk
from w2v_cli.base.reading import (
    BLOCK_BYTES,
    Source,
    codec_for,
    decoded_blocks,
    guess_encoding,
    name_of,
    open_source,
    report_undecodable,
    unknown_encoding,
    watch,
)
from w2v_cli.base.recipe import Input, Recipe, read_recipe
from w2v_cli.base.report import log, printable, progress
from w2v_cli.base.table_writer import is_table_name
from w2v_cli.corpus.columns import (
    cell_of,
    cell_text,
    find_column,
    prose_by_column,
    prose_in,
    text_columns,
)
from w2v_cli.corpus.grouping import BY_FOLDER, folder_groups, group_column, group_of
from w2v_cli.corpus.kinds import (
    Kind,
    binary_kind,
    is_other_binary,
    named_kind,
    opens_as_json,
    refuse_dump,
)
from w2v_cli.corpus.records import json_table, record_table
from w2v_cli.corpus.settings import ReadSettings
from w2v_cli.corpus.tables import (
    SURPLUS,
    Table,
    delimited_grid,
    delimiter_of,
    grid_table,
    looks_delimited,
    parquet_rows,
    workbook_tables,
)
from w2v_cli.corpus.walking import Unpacker, files_in, is_archive, is_no_document, seekable

# Small enough for the processor's cache. Korean takes fifty times as long, and gets less.
BATCH_BYTES = {"zh": BLOCK_BYTES // 2, "en": BLOCK_BYTES // 2, "ko": BLOCK_BYTES // 8}

_OPENING_BYTES = 1 << 17
_SAMPLE_CHARACTERS = 20_000
_MOST_SAMPLES = 50
_SMALL_FILE_BYTES = 4096
_MOST_BYTES_HELD = 32_000_000
_MOST_INPUTS_NAMED = 20
_MOST_FAULTS_SHOWN = 20
_TEXT_STAGES = ("extract", "convert", "segment", "phrases")


class Batch(NamedTuple):
    """Rows of one table, or the one text that is a file or a stretch of it."""

    file: str
    places: list[int]
    """Each text's row number, or its first line."""
    texts: list[str]
    are_rows: bool
    made_by: str | None = None
    """The stage that wrote the file, if w2v did."""
    groups: Sequence[str] = ()
    """With `by`, each text's."""


class FileLayout(NamedTuple):
    """What a first look tells of a file."""

    kind: Kind
    encoding: str = "utf-8"
    delimiter: str = ","


class Corpus:
    """The documents in files, folders and archives. `survey` comes before `read`.

    Folders are read without the files and folders in `leave_out`. `by` is a column, or "folder".
    """

    def __init__(
        self,
        inputs: list[Path],
        settings: ReadSettings,
        leave_out: Sequence[Path] = (),
        by: str | None = None,
    ) -> None:
        self.named, self.settings, self.by = inputs, settings, by
        self.folders: dict[str, str] = {}
        """Each file's group, if that is its folder."""
        self._by_column = None if by == BY_FOLDER else by
        self.files: list[Path] = []
        self.recipes: dict[Path, Recipe] = {}
        """Of the files that w2v wrote."""
        self.samples: dict[str, str] = {}
        """The opening text of the first few files."""
        self._named, self._lang = frozenset(inputs), "zh"
        self._held: dict[Path, bytes] = {}
        self._digests_held: dict[Path, str] = {}
        self._held_bytes = 0
        self._layouts: dict[str, FileLayout] = {}
        self._columns: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._streams: dict[Path, tuple[Source, ExitStack]] = {}
        if settings.encoding:
            codec_for(settings.encoding)
        for path in inputs:
            if path != STANDARD_STREAM and path.is_dir():
                own: set[Path] = set()
                self.files += files_in(path, leave_out, own)
            else:
                own = {path}
                self.files.append(path)
            self.recipes |= {file: recipe for file in own if (recipe := _text_recipe(file))}
        self.check_unchanged = watch(self.files)

    @property
    def name(self) -> str:
        return _listed([name_of(path) for path in self.named])

    def is_utf8_text(self, path: Path) -> bool:
        """Whether `survey` took this file for lines of text in UTF-8."""
        return self._layouts.get(str(path)) == FileLayout("text")

    def recipe_inputs(self) -> list[Input]:
        """The files, or if there are many, one entry for all that have no recipe."""
        if len(self.files) <= _MOST_INPUTS_NAMED:
            return list(map(Input.of, self.files))
        digests = [self._digests_held.get(path) or digest_of(path) for path in self.files]
        digest = None if None in digests else xxhash.xxh3_128_hexdigest(str(digests).encode())
        others = Input(f"{len(self.files) - len(self.recipes):,} files", digest)
        return [*map(Input.of, self.recipes), others]

    def survey(self, lang: str = "zh", threads: int = 1) -> "Notes":
        """Settle each file's kind, encoding and column, and name all that cannot be read.

        `lang` decides among the encodings of a file that is too short to tell.
        """
        self._lang = lang
        faults: list[str] = []
        notes = Notes()
        # One file needs no bar, and `examples` has no time to import one.
        for path in _under_a_bar(self.files) if len(self.files) > 1 else self.files:
            try:
                for source, zipped in self._sources_to_survey(path, threads):
                    try:
                        self._look_at(source, zipped, notes)
                    except W2VError as error:
                        faults.append(str(error))
            except W2VError as error:
                faults.append(str(error))
        faults = list(dict.fromkeys(faults))
        if len(faults) > 1:
            more = len(faults) - _MOST_FAULTS_SHOWN
            rest = f"\n... and {more:,} more." if more > 0 else ""
            listed = "\n".join(faults[:_MOST_FAULTS_SHOWN])
            raise W2VError(f"{len(faults):,} files cannot be read.\n{listed}{rest}")
        if faults:
            raise W2VError(faults[0])
        if self.settings.column and all(one.kind == "text" for one in self._layouts.values()):
            raise W2VError(f"{self.name} holds no table with that column. Leave out --column.")
        if self.by == BY_FOLDER:
            self.folders = folder_groups(self._layouts)
        return notes

    def read(
        self, files: list[Path], threads: int = 1, advance: Callable[[int], Any] = int
    ) -> Generator[Batch]:
        """The text of these of `self.files`, in batches of about `BATCH_BYTES` at most."""
        size = BATCH_BYTES[self._lang]
        undecodable, places = 0, []
        rows: Counter[str] = Counter()
        for path in files:
            made_by = self.recipes[path].stage if path in self.recipes else None
            if (content := self._held.get(path)) is not None:
                advance(len(content))
                whole = Batch(str(path), [1], [content.decode()], False, made_by)
                yield from self._in_folder(name_of(path), [whole])
                continue
            with self._open(path, threads, advance) as outermost:
                for source, _ in Unpacker(outermost).files():
                    if not (layout := self._layouts.get(source.name)):
                        continue
                    if layout.kind == "text":
                        batches = _stretches(source, layout.encoding, size, made_by)
                        yield from self._in_folder(source.name, batches)
                    else:
                        with self._text_tables(source, layout, Notes()) as tables:
                            for table, columns in tables:
                                by = self._group_column(table, columns)
                                batches = _row_batches(table, columns, by, layout, size, rows)
                                yield from self._in_folder(source.name, batches)
                    if source.undecodable:
                        undecodable += source.undecodable
                        places.append((source.name, source.first_undecodable_line))
        report_undecodable(places, undecodable)
        if rows["empty"]:
            say = log.warning if 2 * rows["empty"] > rows["all"] else log.info
            say(f"{rows['empty']:,} of {rows['all']:,} rows have no text.")

    def _in_folder(self, file: str, batches: Iterable[Batch]) -> Iterable[Batch]:
        if not self.folders:
            return batches
        return (one._replace(groups=[self.folders[file]] * len(one.texts)) for one in batches)

    def _group_column(self, table: Table, text_columns: tuple[str, ...]) -> str | None:
        if self._by_column is None:
            return None
        return group_column(table, self._by_column, text_columns)

    @contextmanager
    def _open(self, path: Path, threads: int, advance: Callable[[int], Any]) -> Iterator[Source]:
        if path in self._streams:
            source, closing = self._streams.pop(path)
            with closing:
                yield source
        else:
            with open_source(path, threads, advance) as source:
                yield source

    def _sources_to_survey(self, path: Path, threads: int) -> Iterator[tuple[Source, str | None]]:
        """A stream can be read only once, so it stays open, and is only previewed."""
        with ExitStack() as stack:
            source = stack.enter_context(open_source(path, threads))
            if is_on_disk(path):
                yield from Unpacker(source).files()
                return
            if is_archive(source) or binary_kind(source):
                raise W2VError(
                    f"{source.name} is a stream that holds an archive or a binary table. "
                    "Save it as a file, and name that."
                )
            self._streams[path] = source, stack.pop_all()
        yield source.preview(), None

    def _look_at(self, source: Source, zipped: str | None, notes: "Notes") -> None:
        came_along = source.path not in self._named
        if came_along and is_no_document(source.path.name):
            notes.left_out.append(source.name)
            return
        if kind := binary_kind(source, zipped):
            layout, opening = FileLayout(kind), ""
        elif came_along and is_other_binary(source):
            notes.left_out.append(source.name)
            return
        elif encoding := self._encoding_of(source):
            preview = source.preview()
            opening = next(decoded_blocks(preview, encoding, _OPENING_BYTES), "")
            layout = self._layout_of(source, encoding, opening)
            if layout.kind == "text" and source.plain_file and not preview.undecodable:
                self._hold_if_small(source, opening)
            if encoding != "utf-8" and not self.settings.encoding:
                notes.encodings[encoding].append(source.name)
        else:
            raise unknown_encoding(source.peek(BLOCK_BYTES), source.name)
        if layout.kind != "text":
            with self._text_tables(source, layout, notes) as tables:
                opening = "\n".join(
                    cell_text(cell_of(row, columns[0]))
                    for table, columns in tables
                    for row in table.sample
                )
                for table, columns in tables:
                    self._group_column(table, columns)
        elif self._by_column is not None:
            raise W2VError(
                f"{source.name} is no table, so it has no column {self._by_column}. "
                "To make a group of each subfolder, give --by folder."
            )
        self._layouts[source.name] = layout
        notes.files += 1
        if len(self.samples) < _MOST_SAMPLES:
            self.samples[source.name] = opening[:_SAMPLE_CHARACTERS]

    def _hold_if_small(self, source: Source, text: str) -> None:
        """Keeps a small file's text, since opening it again would take longer than cutting it."""
        size = len(content := source.peek(_SMALL_FILE_BYTES))
        if size < _SMALL_FILE_BYTES and self._held_bytes < _MOST_BYTES_HELD:
            self._held[source.path] = text.encode()
            self._held_bytes += size
            self._digests_held[source.path] = xxhash.xxh3_128_hexdigest(content)

    def _encoding_of(self, source: Source) -> str | None:
        if source.path in self.recipes:
            return "utf-8"  # A stage's output, whatever --encoding says of the files beside it.
        return self.settings.encoding or guess_encoding(source.peek(BLOCK_BYTES), self._lang)

    def _layout_of(self, source: Source, encoding: str, opening: str) -> FileLayout:
        refuse_dump(source.name, opening)
        wanted = self.settings.column
        if source.path in self.recipes or (self.settings.raw and not wanted):
            return FileLayout("text", encoding)
        named = named_kind(source.path)
        if named == "json" or (named != "delimited" and opens_as_json(source, opening)):
            return FileLayout("json", encoding)
        if named == "delimited" or looks_delimited(opening, wanted):
            return FileLayout("delimited", encoding, delimiter_of(opening))
        return FileLayout("text", encoding)

    @contextmanager
    def _text_tables(
        self, source: Source, layout: FileLayout, notes: "Notes"
    ) -> Iterator[list[tuple[Table, tuple[str, ...]]]]:
        """The file's table with its columns of text. Of a workbook, all sheets that have them."""
        wanted = self.settings.column
        with _tables(source, layout, wanted) as tables:
            if not (tables := [table for table in tables if table.sample and table.columns]):
                yield []
                return
            main = tables[0] if len(tables) == 1 else max(tables, key=self._merit)
            # Parts of one table get one answer, however little text a part has.
            key = tuple(main.columns) if main.has_header else (main.name,)
            if key not in self._columns:
                self._columns[key] = text_columns(main.name, main.columns, main.sample, wanted)
            columns = self._columns[key]
            if not wanted and len(main.columns) > 1:
                notes.columns[columns[0]].append(main.name)
            alike = [table for table in tables if set(columns) <= set(table.columns)]
            notes.left_out += [table.name for table in tables if table not in alike]
            yield [(table, columns) for table in alike]

    def _merit(self, sheet: Table) -> tuple[bool, int]:
        has_wanted = all(find_column(sheet.columns, name) for name in self.settings.column)
        return has_wanted, max(prose_by_column(sheet.columns, sheet.sample).values())


def _under_a_bar(files: list[Path]) -> Iterator[Path]:
    with progress("look", len(files), " files") as bar:
        for path in files:
            yield path
            bar.update()


def _text_recipe(path: Path) -> Recipe | None:
    """The recipe of a text that w2v wrote. Its tables have none here, and are read as any other."""
    recipe = read_recipe(path)
    return None if recipe and is_table_name(path) and recipe.stage not in _TEXT_STAGES else recipe


@contextmanager
def _tables(source: Source, layout: FileLayout, wanted: Sequence[str]) -> Iterator[list[Table]]:
    name = source.name
    if layout.kind == "json":
        try:
            yield [json_table(name, decoded_blocks(source, layout.encoding), wanted)]
        except RecursionError:
            raise W2VError(f"{name} is nested too deeply. Save its texts as a flat list.") from None
    elif layout.kind == "delimited":
        blocks = decoded_blocks(source, layout.encoding)
        yield [grid_table(name, delimited_grid(name, blocks, layout.delimiter), wanted)]
    else:
        with seekable(source) as file:
            if layout.kind == "workbook":
                yield workbook_tables(name, file, wanted)
            else:
                yield [record_table(name, parquet_rows(name, file), wanted)]


def _stretches(source: Source, encoding: str, size: int, made_by: str | None) -> Iterator[Batch]:
    line, texts = 1, decoded_blocks(source, encoding, size)
    for text in chain([next(texts, "")], texts):  # An empty file is a document too.
        yield Batch(source.name, [line], [text], False, made_by)
        line += text.count("\n")


def _row_batches(
    table: Table,
    columns: tuple[str, ...],
    by: str | None,
    layout: FileLayout,
    size: int,
    rows: Counter[str],
) -> Iterator[Batch]:
    """Every row has a text, if only an empty one. `rows` counts them."""
    first, *others = columns
    is_delimited = layout.kind == "delimited"
    places: list[int] = []
    texts: list[str] = []
    groups: list[str] = []
    room = size // 3

    def batch() -> Batch:
        rows.update(all=len(texts), empty=texts.count(""))
        return Batch(table.name, places, texts, True, groups=groups)

    for number, row in table.rows:
        if first in row:
            text = cell_text(row[first])
        elif is_delimited and len(row) == 1 and prose_in(row.values()):
            [text] = row.values()  # A text that was not quoted goes on in the next line.
        else:
            text = cell_text(cell_of(row, first))
        if others:
            text = cell_text([text, *(cell_of(row, column) for column in others)])
        if SURPLUS in row:
            text = _with_surplus(text, table, columns, number, layout.delimiter, row[SURPLUS])
        places.append(number)
        texts.append(text)
        if by is not None:
            groups.append(group_of(row, by))
        room -= len(text) + 1
        if room <= 0:
            yield batch()
            places, texts, groups, room = [], [], [], size // 3
    if texts:
        yield batch()


def _with_surplus(
    text: str, table: Table, columns: tuple[str, ...], line: int, delimiter: str, cells: list[Any]
) -> str:
    """Unquoted text may hold the delimiter. Only in the last column is it clear where it ends."""
    if table.columns[-1] not in columns:
        raise W2VError(
            f"{table.name}, line {line:,}, has {len(table.columns) + len(cells)} cells, and the "
            f"table has {len(table.columns)} columns. Put its text in double quotes."
        )
    return delimiter.join([text, *map(cell_text, cells)])


class Notes:
    """What the user is told of the inputs: a line for each kind of thing, however many files."""

    def __init__(self) -> None:
        self.encodings: dict[str, list[str]] = defaultdict(list)
        self.columns: dict[str, list[str]] = defaultdict(list)
        self.left_out: list[str] = []
        self.files = 0

    def report(self) -> None:
        if self.files > 1:
            log.info(f"Reading {self.files:,} files.")
        if self.encodings:
            read = (f"{_listed(names)} as {name}" for name, names in self.encodings.items())
            log.warning(printable(f"Reading {'; '.join(read)}; --encoding overrides this."))
        if self.columns:
            read = (f"column {name} of {_listed(names)}" for name, names in self.columns.items())
            log.warning(printable(f"Reading {'; '.join(read)}; --column overrides this."))
        if self.left_out:
            log.warning(printable(f"Left out, as no part of the text: {_listed(self.left_out)}."))


def _listed(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1:,} more"
