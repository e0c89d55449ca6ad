"""The rows of another tool's vector file, a block at a time."""

import codecs
import re
import string
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from w2v_cli.base.errors import W2VError
from w2v_cli.base.reading import Source
from w2v_cli.formats.layout import Layout, is_number, recognise
from w2v_cli.formats.vector_tables import Table, table_in
from w2v_cli.vectors.matrix import Floats

VectorBlock = tuple[list[bytes], Floats]

LONGEST_ROW = 4 << 20
# Plain Python gets through this much text in the time that numba takes to load.
BYTES_WORTH_COMPILING = 32 << 20
# The end of `大学 0.5`, a row with a number too many, but not of `Windows 7`.
_STRAY_NUMBER = re.compile(rb"(?i) (?:0|-\d+|[-+]?(?:\d*\.\d+|\d+(?=e))(?:e[-+]?\d+)?)$")


def read_rows(source: Source, limit: int | None) -> tuple[Layout, Iterator[VectorBlock]]:
    """The file's words and vectors, in blocks.

    Words come undecoded, since some tools cut them in the middle of a character.
    """
    chunks = _chunks(source)
    head = next(chunks, b"").removeprefix(codecs.BOM_UTF8)
    table = table_in(head, source.name)
    layout = Layout(False, table.dim, None, table.header) if table else recognise(head, source.name)
    chunks = chain([head[len(layout.header) :]], chunks)
    if layout.binary:
        blocks = _binary_blocks(chunks, layout, source.name, limit)
    else:
        size = source.path.stat().st_size if source.path.is_file() and not limit else 0
        blocks = _text_blocks(chunks, layout, table, source.name, limit, size)
    return layout, blocks


def _chunks(source: Source) -> Iterator[bytes]:
    head = source.read()
    chunks = chain([head], iter(source.read, b""))
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return (text.encode() for text in codecs.iterdecode(chunks, "utf-16", "replace"))
    if b"\n" not in head and re.match(rb"[^\0]+?[ \t,;][-+.e\d]+ *\r", head):
        return (chunk.replace(b"\r", b"\n") for chunk in chunks)
    return chunks


def _binary_blocks(
    chunks: Iterable[bytes], layout: Layout, name: str, limit: int | None
) -> Iterator[VectorBlock]:
    width, rest, done = 4 * layout.dim, b"", 0
    for chunk in chunks:
        data, at = rest + chunk, 0
        words, rows = [], []
        # A word starts after an optional newline, and has at least one byte, be it a space.
        while (
            0 < (space := data.find(b" ", at + 1 + data.startswith(b"\n", at))) < len(data) - width
        ):
            words.append(data[at:space].removeprefix(b"\n"))
            at = space + 1 + width
            rows.append(data[space + 1 : at])
        rest = _bounded(data[at:], name)
        vectors = np.frombuffer(b"".join(rows), "<f4").reshape(-1, layout.dim)
        words, vectors = words[: limit and limit - done], vectors[: limit and limit - done]
        broken = ~np.isfinite(vectors).all(axis=1)
        broken |= np.array([b"\n" in word or b"\0" in word for word in words], bool)
        if broken.any():
            raise W2VError(
                f"{name}, row {done + int(broken.argmax()) + 1:,}, holds NaN or is not a word and "
                f"{layout.dim} numbers. Download the file again, or check its header."
            )
        yield words, vectors
        if (done := done + len(words)) == limit:
            return
    if rest.strip():
        promise = f" of the {layout.promised:,} that its header promises" if layout.promised else ""
        raise W2VError(f"{name} is cut short after {done:,} rows{promise}. Download it again.")


def _text_blocks(
    chunks: Iterable[bytes],
    layout: Layout,
    table: Table | None,
    name: str,
    limit: int | None,
    size: int,
) -> Iterator[VectorBlock]:
    lines_done, done, seen = layout.header.count(b"\n"), 0, 0
    blank = (string.whitespace + (table.delimiter if table else "")).encode()
    for block in _whole_lines(chunks, name):
        block = block.replace(b"\t", b" ") if layout.tabs else block
        seen += len(block)
        found: list[bytes | None] = []
        if max(size, seen) > BYTES_WORTH_COMPILING:
            from w2v_cli.formats.number_kernels import parse_rows

            found, vectors = parse_rows(table.spaced(block) if table else block, layout.dim)
        words = [word for word in found if word]
        if found and len(words) == len(found) and np.isfinite(vectors).all():
            lines_done += len(found)
        else:
            words, rows = [], []
            for index, line in enumerate(block.split(b"\n")[:-1]):
                lines_done += 1
                if len(words) + done == limit or not line.strip(blank):
                    continue
                if found and (word := found[index]) and np.isfinite(vectors[index]).all():
                    row = vectors[index]
                else:
                    place = f"{name}, line {lines_done},"
                    fields = table.cells(line) if table else _fields(line, layout.dim, place)
                    word, row = _word_and_vector(fields, layout.dim, place)
                words.append(word)
                rows.append(row)
            vectors = np.array(rows, np.float32).reshape(-1, layout.dim)
        words = words[: limit and limit - done]
        yield words, vectors[: len(words)]
        if (done := done + len(words)) == limit:
            return


def _fields(line: bytes, dim: int, place: str) -> list[bytes]:
    """A line's word and numbers.

    Only ASCII spaces separate, and the last `dim` fields are the vector.
    """
    fields = line.rstrip(b" \r").rsplit(b" ", dim)
    while b"" in fields[1:]:
        fields = [fields[0], *filter(None, fields[1:])]
        fields[:1] = fields[0].rstrip(b" ").rsplit(b" ", dim + 1 - len(fields))
    word = fields[0].strip(b" ") or b" "
    if _STRAY_NUMBER.search(word):
        raise W2VError(
            f"{place} has more than the {dim} numbers that a word needs. Mend or remove the line. "
            "If the first number belongs to the word, join the two with _."
        )
    return [word, *fields[1:]]


def _word_and_vector(fields: list[bytes], dim: int, place: str) -> tuple[bytes, Floats]:
    try:
        with np.errstate(over="ignore"):
            vector = np.array(list(map(float, fields[1:])), np.float32)
    except ValueError:
        vector = np.empty(0, np.float32)
    if len(vector) != dim:
        numbers = sum(map(is_number, fields[1:]))
        share = "more than" if len(fields) > dim + 1 else f"{numbers} of"
        raise W2VError(
            f"{place} has {share} the {dim} numbers that a word needs. "
            "Mend or remove the line, or download the file again."
        )
    if not np.isfinite(vector).all():
        raise W2VError(f"{place} holds NaN or infinity. Mend or remove the line.")
    if not fields[0]:
        raise W2VError(f"{place} has no word. Mend or remove the line.")
    return fields[0], vector


def _whole_lines(chunks: Iterable[bytes], name: str) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        lines, newline, last = chunk.rpartition(b"\n")
        if newline:
            yield b"".join((rest, lines, newline))
        rest = last if newline else _bounded(rest + last, name)
    if rest:
        yield rest + b"\n"


def _bounded(unfinished: bytes, name: str) -> bytes:
    if len(unfinished) > LONGEST_ROW:
        raise W2VError(f"{name} has a row of over 4 MB, so it is damaged or not a vector file.")
    return unfinished
