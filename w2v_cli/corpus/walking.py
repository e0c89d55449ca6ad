"""Finds the files in folders and archives, and opens them one after another."""

import os
import re
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import natural_order, recipe_path
from w2v_cli.base.reading import Readable, Source, damaged, decompressed, guess_encoding
from w2v_cli.base.recipe import read_recipe
from w2v_cli.base.report import human_bytes
from w2v_cli.base.workdir import DEFAULT_FOLDER

MOST_NESTED_ARCHIVES = 3
# Real text packs to between a half and a tenth of its size.
MOST_EXPANSION = 200
BYTES_ALWAYS_UNPACKED = 256_000_000

_ARCHIVE_ERRORS = (
    *(zipfile.BadZipFile, tarfile.TarError),
    *(EOFError, NotImplementedError, OSError, ValueError),
)
_UTF8_NAME_FLAG = 0x800
_ZIP_MAGIC = b"PK\3\4", b"PK\5\6"
_RECIPE_SUFFIX = recipe_path(Path("_")).name[1:]
_UNSEEN_NAMES = frozenset({"__MACOSX", "Thumbs.db", "desktop.ini", DEFAULT_FOLDER.name})
_OWN_ENDING = re.compile(r"\.(?:recipe\.json|w2v|notes|checkpoint|previous|(?:earlier|new)-\d+)$")
_NO_DOCUMENT = re.compile(
    r"(?:readme|licen[cs]e|copying|_success|.*(?:md5|sha\d+)sums)(?:[-_.](?:zh|cn|en))?(?:\.md|\.txt)?$"
    r"|.*\.(?:jpe?g|png|gif|bmp|webp|svg|ico|mp[34]|wav|css|js|py|ipynb|sh|bat|exe|url|lnk)$",
    re.IGNORECASE,
)
# Zip files that are one document, each known by a member.
_ZIPPED_KINDS = {
    "xl/workbook.xml": "workbook",
    "xl/workbook.bin": "workbook",
    "word/document.xml": "word",
    "ppt/presentation.xml": "slides",
    "META-INF/container.xml": "epub",
    "content.xml": "opendocument",
}


def is_hidden(name: str) -> bool:
    """Whether a file or folder is one that a system or w2v keeps beside the user's own."""
    return name.startswith((".", "~$")) or name in _UNSEEN_NAMES or bool(_OWN_ENDING.search(name))


def is_no_document(name: str) -> bool:
    """Whether a file in a folder or archive is a picture, a README or the like."""
    return bool(_NO_DOCUMENT.match(name))


def is_archive(source: Source) -> bool:
    magic = source.peek(263)
    return magic.startswith(_ZIP_MAGIC) or magic[257:] in (b"ustar\0", b"ustar ")


def files_in(folder: Path, leave_out: Iterable[Path], own: set[Path]) -> Iterator[Path]:
    """At any depth, in natural order, without w2v's tokens. Adds w2v's other texts to `own`."""
    unwanted = {_identity(path) for path in leave_out if path.exists()} - {_identity(folder)}
    unwanted_names = {path.name for path in leave_out}

    def walk(folder: Path) -> Iterator[Path]:
        if (identity := _identity(folder)) in unwanted:
            return
        unwanted.add(identity)  # A link may lead here again.
        entries = {entry.name: entry for entry in os.scandir(folder)}
        for name in sorted(entries, key=natural_order):
            if is_hidden(name):
                continue
            path, entry = folder / name, entries[name]
            if entry.is_dir():
                yield from walk(path)
            elif not entry.is_file() and (not entry.is_symlink() or path.exists()):
                continue  # A pipe or a device. A broken link stays, to be reported.
            elif name in unwanted_names and _identity(path) in unwanted:
                continue
            elif name + _RECIPE_SUFFIX not in entries or not (recipe := read_recipe(path)):
                yield path
            elif recipe.stage in ("extract", "convert"):
                own.add(path)
                yield path

    try:
        yield from walk(folder)
    except OSError as error:
        raise W2VError(f"Cannot read {error.filename}: {error.strerror}.") from error


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


@contextmanager
def seekable(source: Source) -> Iterator[IO[bytes]]:
    """The file itself if it lies unpacked on disk, or else a temporary copy."""
    if file := source.plain_file:
        file.seek(0)
        yield file
    else:
        with tempfile.TemporaryFile(prefix="w2v-") as copy:
            shutil.copyfileobj(source, copy)
            copy.seek(0)
            yield copy


class Unpacker:
    """Opens what one file on disk holds, within the limits on nesting and on unpacked size."""

    def __init__(self, outermost: Source) -> None:
        self._outermost = outermost
        self._unpacked = 0

    def files(self) -> Iterator[tuple[Source, str | None]]:
        """Each innermost file, with its kind if it is a zip file that is one document."""
        source = self._outermost
        if not source.plain_file:
            source.stream = _Metered(source.stream, self._count)
        return self._open(source, 0)

    def _open(self, source: Source, depth: int) -> Iterator[tuple[Source, str | None]]:
        if not is_archive(source):
            yield source, None
            return
        is_zip = source.peek(4) in _ZIP_MAGIC
        try:
            yield from self._zipped(source, depth) if is_zip else self._tarred(source, depth)
        except _ARCHIVE_ERRORS as error:
            raise damaged(source.name, error) from error

    def _zipped(self, source: Source, depth: int) -> Iterator[tuple[Source, str | None]]:
        with seekable(source) as file, zipfile.ZipFile(file) as archive:
            members = _by_name(archive.infolist())
            self._count(sum(member.file_size for member in members.values()))
            if kind := next((_ZIPPED_KINDS[name] for name in _ZIPPED_KINDS if name in members), ""):
                file.seek(0)
                yield Source(source.path, file), kind
                return
            for name in sorted(members, key=natural_order):
                member = members[name]
                if member.is_dir():
                    continue
                try:
                    stream = archive.open(member)
                except RuntimeError:
                    raise W2VError(
                        f"{source.name} has a password, or is packed by a rare method. "
                        "Unpack it, and name the folder."
                    ) from None
                with stream:
                    yield from self._member(source, name, stream, depth)
                source.advance(member.compress_size)

    def _tarred(self, source: Source, depth: int) -> Iterator[tuple[Source, str | None]]:
        with tarfile.open(fileobj=source, mode="r|") as archive:  # type: ignore[call-overload]
            while member := archive.next():
                archive.members.clear()  # It would keep every member.
                if member.issparse():  # Its holes are unpacked without being read.
                    self._count(member.size)
                if member.isfile():
                    self._count(0, ahead=member.size)
                    yield from self._member(source, member.name, archive.extractfile(member), depth)
            # tarfile takes a damaged or missing header for the end, which is a run of zeros.
            rest = archive.fileobj.read(tarfile.BLOCKSIZE)
            if not rest:
                raise EOFError("it has no end mark")
            while rest:
                if rest.strip(b"\0"):
                    raise EOFError("a header is damaged")
                rest = archive.fileobj.read(tarfile.RECORDSIZE)

    def _member(
        self, archive: Source, name: str, stream: Readable, depth: int
    ) -> Iterator[tuple[Source, str | None]]:
        if depth == MOST_NESTED_ARCHIVES:
            raise W2VError(
                f"{archive.name} lies inside {depth} other archives, and w2v opens no more. "
                "Unpack the outer ones, and name the folder."
            )
        parts = [part for part in name.split("/") if part not in ("", ".", "..")]
        if any(map(is_hidden, parts)):
            return
        member = Source(archive.path.joinpath(*parts), stream)
        unpacked = decompressed(member, member.peek(10))
        if unpacked is not member:
            member = Source(member.path, _Metered(unpacked, self._count))
        yield from self._open(member, depth + 1)

    def _count(self, size: int, ahead: int = 0) -> None:
        self._unpacked += size
        path = self._outermost.path
        if self._unpacked + ahead > BYTES_ALWAYS_UNPACKED and path.is_file():
            most = max(BYTES_ALWAYS_UNPACKED, MOST_EXPANSION * path.stat().st_size)
            if self._unpacked + ahead > most:
                raise W2VError(
                    f"{path} unpacks to over {human_bytes(most)}, more than {MOST_EXPANSION} "
                    "times its size. If it really is text, unpack it first."
                )


def _by_name(members: list[zipfile.ZipInfo]) -> dict[str, zipfile.ZipInfo]:
    """A zip file's members, by their true names.

    Windows writes names in its own code page, and `zipfile` reads those as code page 437.
    """
    unmarked = {
        member: member.filename.encode("cp437", "replace")
        for member in members
        if not member.flag_bits & _UTF8_NAME_FLAG
    }
    encoding = guess_encoding(b" ".join(unmarked.values()), "zh") or "cp437"
    names = {member: name.decode(encoding, "surrogateescape") for member, name in unmarked.items()}
    return {names.get(member, member.filename): member for member in members}


@dataclass
class _Metered:
    stream: Readable
    count: Callable[[int], None]

    def read(self, size: int) -> bytes:
        data = self.stream.read(size)
        self.count(len(data))
        return data
