"""The one way in for users' files: decompressed, decoded, and cut into blocks of lines."""

import bz2
import codecs
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from w2v_cli.errors import W2VError
from w2v_cli.files import STANDARD_STREAM
from w2v_cli.recipe import read_recipe
from w2v_cli.report import log, progress

Encoding = str | tuple[str, ...] | None
"""The encoding, or those that it is detected among, or None for all the usual ones."""

BLOCK_BYTES = 1 << 20
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("gb18030", "big5hkscs", "cp949"),
)
# Where to cut a line that is longer than a block, best first.
_BREAKS = tuple(mark.encode() for mark in ("\n", " ", "\t", "。", "，"))


@dataclass
class Source:
    """An open input. `read` gives decompressed bytes, and fewer than asked only at the end."""

    path: Path
    stream: IO[bytes]
    position: Callable[[], int]
    advance: Callable[[int], Any]
    _reported: int = 0

    @property
    def name(self) -> str:
        return "standard input" if self.path == STANDARD_STREAM else str(self.path)

    def read(self, size: int = BLOCK_BYTES) -> bytes:
        try:
            data = self.stream.read(size)
        except (OSError, EOFError, ValueError, RuntimeError, lzma.LZMAError, zlib.error) as error:
            raise W2VError(
                f"{self.name} is cut short or corrupt ({str(error).strip()}). "
                "Download or copy it again."
            ) from error
        position = self.position()
        self.advance(position - self._reported)
        self._reported = position
        return data


def check_inputs(paths: Iterable[Path]) -> None:
    for path in paths:
        if path != STANDARD_STREAM and not path.exists():
            raise W2VError(f"{path} does not exist. Check the name and the folder.")
        if path != STANDARD_STREAM and path.is_dir():
            raise W2VError(f"{path} is a folder. Name the files in it, as in {path / '*.txt'}.")


@contextmanager
def open_source(
    path: Path, threads: int = 1, advance: Callable[[int], Any] = int
) -> Iterator[Source]:
    """Open a plain, gzip, bzip2 or xz file, or `-`. `advance` hears of bytes read from disk."""
    check_inputs([path])
    with ExitStack() as stack:
        try:
            raw: Any = sys.stdin.buffer
            if path != STANDARD_STREAM:
                raw = stack.enter_context(path.open("rb"))
            magic = raw.peek(6)
        except OSError as error:
            raise W2VError(f"Cannot read {path}: {error.strerror}.") from error
        on_disk = path != STANDARD_STREAM and path.is_file()
        position = raw.tell if on_disk else int
        stream = raw
        if magic.startswith(b"\x1f\x8b"):
            stream = stack.enter_context(gzip.open(raw))
        elif magic.startswith(b"\xfd7zXZ"):
            stream = stack.enter_context(lzma.open(raw))
        elif magic.startswith(b"BZh") and magic[3:4].isdigit() and not on_disk:
            stream = stack.enter_context(bz2.open(raw))
        elif magic.startswith(b"BZh") and magic[3:4].isdigit():
            import indexed_bzip2

            stream = stack.enter_context(indexed_bzip2.open(raw.fileno(), threads))
            position = lambda: stream.tell_compressed() // 8  # noqa: E731
        yield Source(path, stream, position, advance)


def open_sources(paths: list[Path], label: str, threads: int = 1) -> Generator[Source]:
    """Each input in turn, open while it is the current one, under one progress bar."""
    check_inputs(paths)
    total = sum(path.stat().st_size for path in paths if path.is_file())
    with progress(label, total or None, "B") as bar:
        for path in paths:
            with open_source(path, threads, bar.update) as source:
                yield source


def text_blocks(
    source: Source, encoding: Encoding = None, size: int = BLOCK_BYTES
) -> Iterator[bytes]:
    """Valid UTF-8 with `\\n` line ends and no BOM, in blocks of about `size` bytes.

    A block ends with a newline unless a longer line goes on in the next one.
    """
    rest = b""
    ended = True
    for data in _as_utf8(source, encoding, size):
        data = rest + data
        cut = len(data)
        for mark in _BREAKS:
            if (found := data.rfind(mark)) >= 0:
                cut = found + len(mark)
                break
        if len(data) < size and not data.endswith(b"\n", 0, cut):
            cut = 0
        rest = data[cut:]
        if cut:
            ended = data.endswith(b"\n", 0, cut)
            yield data[:cut]
    if rest or not ended:
        yield rest + b"\n"


def corpus_blocks(source: Source, encoding: str | None, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    """`text_blocks`, for the stages that would take a dump's markup for words."""
    for number, block in enumerate(text_blocks(source, encoding, size)):
        if number == 0 and (b"<mediawiki " in block[:200] or block.startswith(b'{"index":{')):
            raise W2VError(f"{source.name} is a Wikipedia dump. Run `w2v extract` on it first.")
        yield block


def read_lines(path: Path, encoding: Encoding = None) -> list[str]:
    """All the lines of a small file, such as a word list."""
    with open_source(path) as source:
        return b"".join(text_blocks(source, encoding)).decode().split("\n")[:-1]


def _as_utf8(source: Source, encoding: Encoding, size: int) -> Iterator[bytes]:
    data = source.read(max(size, BLOCK_BYTES))
    # A stage's output is UTF-8, whatever --encoding says of the files beside it.
    encoding = "utf-8" if read_recipe(source.path) else encoding
    try:
        if not (encoding and isinstance(encoding, str)):
            encoding = detect_encoding(data, source.name, encoding or _ENCODINGS)
        "".encode(encoding)  # Refuses the codecs that are not text encodings, too.
        decoder = codecs.getincrementaldecoder(encoding)()
    except (LookupError, ValueError):
        name = encoding[0] if isinstance(encoding, tuple) else encoding
        raise W2VError(f"--encoding {name} is not known. Try gbk, big5 or cp949.") from None
    newlines = io.IncrementalNewlineDecoder(decoder, translate=True)
    lines_read = 0
    while True:
        try:
            block = newlines.decode(data, final=not data).replace("\ufeff", "").encode()
        except UnicodeError as error:
            before = data[: getattr(error, "start", 0)]
            line = lines_read + before.count(b"\n") + 1
            raise W2VError(
                f"{source.name}, line {line}, is not valid {encoding}. "
                "Name the file's encoding with --encoding, or save it as UTF-8."
            ) from None
        lines_read += block.count(b"\n")
        yield block
        if not data:
            return
        data = source.read(size)


def detect_encoding(head: bytes, name: str, candidates: Sequence[str] = _ENCODINGS) -> str:
    import chardet

    found = chardet.detect(
        head,
        max_bytes=BLOCK_BYTES,
        include_encodings=candidates,
        no_match_encoding=candidates[0],
        compat_names=False,
    )["encoding"]
    if found is None:
        raise W2VError(f"{name} is not a text file. Save it as plain text, or give --encoding.")
    if candidates is _ENCODINGS and not found.startswith("utf-8"):
        log.warning("Reading %s as %s; --encoding overrides this.", name, found)
    return found
