"""The one way in for users' files: decompressed, decoded, and cut into blocks of lines."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import stat
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import IO, Any, Protocol

from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import STANDARD_STREAM
from w2v_cli.base.recipe import read_recipe
from w2v_cli.base.report import log, progress

BLOCK_BYTES = 1 << 20
MOST_UNDECODABLE_SHARE = 0.01

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# The supersets of Windows' code pages.
_CODE_PAGES = {
    "zh": ("gb18030", "big5hkscs"),
    "ko": ("cp949",),
    "en": ("cp1252",),
    "ja": ("cp932",),
}
# What Windows and the web mean by these names.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "big5hkscs", "euc_kr": "cp949"}
# Windows has the euro sign where Python's codecs, and so the detector, see an error.
_WINDOWS_EUROS = {"gb18030": b"\x80", "big5hkscs": b"\xa3\xe1"}
# It is blanked in the sample where it stands beside ASCII, as no part of UTF-8 could.
_EURO = re.compile(rb"(?<=[\0-\x7f])(?:\x80|\xa3\xe1)|\xa3\xe1(?=[\0-\x7f])")
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_SAMPLE_BYTES = 4096
# Small files come by the thousand, and the detector's time grows with the sample.
_SMALL_FILES_SAMPLE_BYTES = 256
_BYTES_TO_TELL_LANGUAGES_APART = 32
# When a damaged byte rules out the right encoding, the detector names another, with less than this.
_LEAST_CONFIDENCE = 0.03
# No decoder of real text gives a lone surrogate.
_UNDECODABLE = "\udfff"
# Where to end a block, best first. The first two part no word, even in hard-wrapped text.
_PARAGRAPH_ENDS = ("。\n", "\n\n")
_BREAKS = ("\n", " ", "\t", "。", "，")
_LONGEST_PARAGRAPH = 4000
# The end of a bzip2 stream with the next one's header, and also a whole empty stream.
_BZIP2_SEAM_BITS = 112


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


@dataclass
class Source:
    """An open input. `read` gives decompressed bytes, and fewer than asked only at the end."""

    path: Path
    stream: Readable
    position: Callable[[], int] = int
    advance: Callable[[int], Any] = int
    undecodable: int = 0
    """How many characters `decoded_blocks` has replaced."""
    first_undecodable_line: int = 0
    _reported: int = 0
    _peeked: bytes = b""

    @property
    def name(self) -> str:
        return name_of(self.path)

    @property
    def plain_file(self) -> IO[bytes] | None:
        """The stream, if it reads a file that is neither compressed nor in an archive."""
        stream: Any = self.stream
        return stream if isinstance(getattr(stream, "raw", None), io.FileIO) else None

    def read(self, size: int = BLOCK_BYTES) -> bytes:
        data = self.peek(size)
        self._peeked = self._peeked[size:]
        return data

    def peek(self, size: int) -> bytes:
        """What `read` would give, left for it to give."""
        if size > len(self._peeked):
            try:
                self._peeked += self.stream.read(size - len(self._peeked))
            except (W2VError, MemoryError):
                raise
            except Exception as error:  # Each decompressor and archive has errors of its own.
                raise damaged(self.name, error) from error
            position = self.position()
            self.advance(position - self._reported)
            self._reported = position
        return self._peeked[:size]

    def preview(self) -> "Source":
        """A source whose reading leaves this one where it is."""
        return Source(self.path, _Preview(self))


@dataclass
class _Preview:
    source: Source
    offset: int = 0

    def read(self, size: int) -> bytes:
        data = self.source.peek(self.offset + size)[self.offset :]
        self.offset += len(data)
        return data


class _Concatenation(io.RawIOBase):
    """xz or bzip2 streams, end to end. The standard readers stop in silence at a damaged one."""

    def __init__(self, packed: Readable, decompressor: Callable[[], Any]) -> None:
        self._packed, self._new, self._current = packed, decompressor, decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        text = b""
        while not text:
            data = b""
            if self._current.eof:
                data = self._current.unused_data
                while not (data := data.lstrip(b"\0")):  # Streams may be padded.
                    if not (data := self._packed.read(io.DEFAULT_BUFFER_SIZE)):
                        return 0
                self._current = self._new()
            elif self._current.needs_input and not (data := self._packed.read(1 << 16)):
                raise EOFError("it ends in the middle of a stream")
            text = self._current.decompress(data, len(buffer))
        buffer[: len(text)] = text
        return len(text)


@dataclass
class _WholeBzip2:
    """indexed_bzip2's reader, which by itself skips a stream whose opening is damaged."""

    stream: Any
    file_size: int

    def read(self, size: int) -> bytes:
        data: bytes = self.stream.read(size)
        if len(data) < size:
            # Each block's first bit and first byte of text. The last entry is the file's end.
            blocks = sorted(self.stream.block_offsets().items())[:-1]
            seams = (end - bit for (bit, byte), (end, later) in pairwise(blocks) if byte == later)
            unread = 8 * self.file_size - self.stream.tell_compressed()
            if any(bits % _BZIP2_SEAM_BITS >= 8 for bits in (*seams, unread)):
                raise EOFError("one of its streams is damaged")
        return data


def name_of(path: Path) -> str:
    return "standard input" if path == STANDARD_STREAM else str(path)


def damaged(name: str, error: object) -> W2VError:
    return W2VError(
        f"{name} is cut short or corrupt ({str(error).strip()}). Download or copy it again."
    )


def check_inputs(paths: Iterable[Path]) -> None:
    for path in paths:
        if path != STANDARD_STREAM and not path.exists():
            raise W2VError(f"{path} does not exist. Check the name and the folder.")
        if path != STANDARD_STREAM and path.is_dir():
            raise W2VError(f"{path} is a folder. Name the files in it, as in {path / '*.txt'}.")


def watch(paths: Sequence[Path]) -> Callable[[], None]:
    """A check that fails once a file has been written to: what was read of it may be any part."""
    return partial(_check_versions, paths, list(map(_version, paths)))


def _check_versions(paths: Sequence[Path], versions: list[int | None]) -> None:
    for path, version in zip(paths, versions, strict=True):
        if version != _version(path):
            raise W2VError(f"{path} changed while it was read. Run this again once it is whole.")


def _version(path: Path) -> int | None:
    status = _file_status(path)
    return hash((status.st_ino, status.st_size, status.st_mtime_ns)) if status else None


def _file_status(path: Path) -> os.stat_result | None:
    """The status of a file, or None for a stream and for what is not there."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status if stat.S_ISREG(status.st_mode) else None


@contextmanager
def open_source(
    path: Path, threads: int = 1, advance: Callable[[int], Any] = int
) -> Iterator[Source]:
    """Open a plain, gzip, bzip2 or xz file, or `-`. `advance` hears of bytes read from disk."""
    with ExitStack() as stack:
        try:
            is_named = path != STANDARD_STREAM
            raw: Any = stack.enter_context(path.open("rb")) if is_named else sys.stdin.buffer
            magic = raw.peek(10)
        except OSError as error:
            check_inputs([path])
            raise W2VError(f"Cannot read {path}: {error.strerror}.") from error
        on_disk = is_named and raw.seekable()
        if on_disk and _is_bzip2(magic) and threads > 1:
            import indexed_bzip2

            reader = stack.enter_context(indexed_bzip2.open(raw.fileno(), threads))
            whole = _WholeBzip2(reader, os.fstat(raw.fileno()).st_size)
            yield Source(path, whole, lambda: reader.tell_compressed() // 8, advance)
        else:
            yield Source(path, decompressed(raw, magic), raw.tell if on_disk else int, advance)


def decompressed(packed: Any, magic: bytes) -> Readable:
    """`packed` itself, unless it opens with the `magic` of gzip, bzip2 or xz."""
    if magic.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=packed, mode="rb")
    if magic.startswith(b"\xfd7zXZ"):
        return io.BufferedReader(_Concatenation(packed, lzma.LZMADecompressor))
    if _is_bzip2(magic):
        return io.BufferedReader(_Concatenation(packed, bz2.BZ2Decompressor))
    return packed  # type: ignore[no-any-return]


def _is_bzip2(magic: bytes) -> bool:
    return magic.startswith(b"BZh") and magic[3:4].isdigit()


def open_sources(paths: list[Path], label: str, threads: int = 1) -> Generator[Source]:
    """Each input in turn, open while it is the current one, under one progress bar."""
    check_inputs(paths)
    check_unchanged = watch(paths)
    with progress(label, bytes_on_disk(paths) or None, "B") as bar:
        for path in paths:
            with open_source(path, threads, bar.update) as source:
                yield source
    check_unchanged()


def bytes_on_disk(paths: Iterable[Path]) -> int:
    return sum(status.st_size for status in map(_file_status, paths) if status)


def guess_encoding(head: bytes, lang: str | None = None) -> str | None:
    """The encoding of a file that opens with `head`, or None if the detector cannot tell.

    A file of a few words fits several languages' encodings, so there only `lang`'s are offered.
    """
    import chardet

    start = 0 if head.isascii() else next(_NOT_ASCII.finditer(head)).start() & ~1
    size = _SAMPLE_BYTES if len(head) > _SAMPLE_BYTES else _SMALL_FILES_SAMPLE_BYTES
    is_short = len(head) < _BYTES_TO_TELL_LANGUAGES_APART
    languages = [lang] if is_short and lang in _CODE_PAGES else _CODE_PAGES
    found = chardet.detect(
        _EURO.sub(lambda euro: b" " * len(euro[0]), head[start : start + size + 1]),
        max_bytes=size,
        include_encodings=[*_UNICODE, *(page for key in languages for page in _CODE_PAGES[key])],
        no_match_encoding=None,
        compat_names=False,
    )
    encoding = found["encoding"] if found["confidence"] >= _LEAST_CONFIDENCE else None
    return "utf-8" if encoding in ("ascii", "utf-8-sig") else encoding


def detect_encoding(head: bytes, name: str, lang: str | None = None) -> str:
    """`guess_encoding`, which tells the user of anything but UTF-8."""
    found = guess_encoding(head, lang)
    if found is None:
        raise unknown_encoding(head, name)
    if found != "utf-8":
        log.warning("Reading %s as %s; --encoding overrides this.", name, found)
    return found


def unknown_encoding(head: bytes, name: str) -> W2VError:
    if b"\0" in head:
        return W2VError(f"{name} is not a text file. Save it as plain text, or give --encoding.")
    return W2VError(
        f"The encoding of {name} cannot be told; one damaged byte near its start is enough for "
        "that. Name it, as in --encoding gbk, big5, cp949 or utf-8."
    )


def codec_for(encoding: str) -> str:
    try:
        "".encode(encoding)  # Refuses the codecs that are not text encodings, too.
        name = codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise W2VError(f"--encoding {encoding} is not known. Try gbk, big5 or cp949.") from None
    return _SUPERSETS.get(name, name)


def _mark_undecodable(error: Any) -> tuple[str, int]:
    euro = _WINDOWS_EUROS.get(error.encoding)
    if euro and error.object.startswith(euro, error.start):
        return "€", error.start + len(euro)
    return _UNDECODABLE, error.end


codecs.register_error("w2v", _mark_undecodable)


def decoded_blocks(source: Source, encoding: str, size: int = BLOCK_BYTES) -> Iterator[str]:
    """Text with `\\n` line ends and no BOM, from about `size` bytes at a time.

    A block ends with a newline unless a longer line goes on in the next one. What cannot be
    decoded becomes U+FFFD and is counted in `source`, up to one character or the stated share.
    """
    decoder = codecs.getincrementaldecoder(codec_for(encoding))("w2v")
    newlines = io.IncrementalNewlineDecoder(decoder, translate=True)
    rest, lines, characters, is_last, line_ended = "", 0, 0, False, True
    while not is_last:
        data = source.read(size)
        is_last = len(data) < size
        try:
            text = newlines.decode(data, is_last).replace("\ufeff", "")
        except UnicodeError:  # UTF-16 without the mark that gives its byte order.
            raise _undecodable(source, encoding, 1) from None
        characters += len(text)
        if (first := text.find(_UNDECODABLE)) >= 0:
            line = source.first_undecodable_line or lines + text.count("\n", 0, first) + 1
            source.first_undecodable_line = line
            source.undecodable += text.count(_UNDECODABLE)
            if source.undecodable > max(1, MOST_UNDECODABLE_SHARE * characters):
                raise _undecodable(source, encoding, line)
            text = text.replace(_UNDECODABLE, "\ufffd")
        lines += text.count("\n")
        text = rest + text
        if is_last and not (text.endswith("\n") if text else line_ended):
            text += "\n"
        cut = len(text) if is_last else _end_of_block(text)
        rest = text[cut:]
        if cut:
            line_ended = text[cut - 1] == "\n"
            yield text[:cut]


def _end_of_block(text: str) -> int:
    for marks, start in ((_PARAGRAPH_ENDS, -_LONGEST_PARAGRAPH), (_BREAKS, 0)):
        for mark in marks:
            if (found := text.rfind(mark, start)) >= 0:
                return found + len(mark)
    return len(text)


def _undecodable(source: Source, encoding: str, line: int) -> W2VError:
    return W2VError(
        f"{source.name} is not {encoding}: over {MOST_UNDECODABLE_SHARE:.0%} of it cannot be "
        f"decoded, first in line {line:,}. "
        "Name its encoding, as in --encoding gbk, or save it as UTF-8."
    )


def report_undecodable(places: Sequence[tuple[str, int]], characters: int) -> None:
    """Warns of damaged files. `places` has each one's name, and the line of its first fault."""
    if places:
        listed = "; ".join(f"{name}, line {line:,}" for name, line in places[:3])
        more = f"; and in {len(places) - 3:,} more files" if len(places) > 3 else ""
        log.warning(
            f"Replaced {characters:,} character(s) that could not be decoded, "
            f"first in {listed}{more}."
        )


def text_blocks(source: Source, encoding: str | None = None) -> Iterator[str]:
    """`decoded_blocks` of a file that stands alone: the user hears of its encoding and faults."""
    if read_recipe(source.path):
        encoding = "utf-8"  # A stage's output, whatever --encoding says of the files beside it.
    encoding = encoding or detect_encoding(source.peek(BLOCK_BYTES), source.name)
    yield from _blocks_and_faults(source, encoding)


def _blocks_and_faults(source: Source, encoding: str) -> Iterator[str]:
    """`decoded_blocks`, and then a warning of what could not be decoded."""
    yield from decoded_blocks(source, encoding)
    if source.undecodable:
        report_undecodable([(source.name, source.first_undecodable_line)], source.undecodable)


def word_list_text(source: Source, encoding: str | None, lang: str) -> str:
    """All of a list of words. `encoding` is the corpus's, and a list beside it may be UTF-8."""
    head = source.peek(BLOCK_BYTES)
    if not encoding:
        encoding = detect_encoding(head, source.name, lang)
    else:
        given, found = codec_for(encoding), guess_encoding(head, lang) or ""
        encoding = found if found.startswith("utf") else given
    # People edit these, so a recipe beside one is no guide to it.
    return "".join(_blocks_and_faults(source, encoding))


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    """All the lines of a small file."""
    with open_source(path) as source:
        return "".join(text_blocks(source, encoding)).split("\n")[:-1]
