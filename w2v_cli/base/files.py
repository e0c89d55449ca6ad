"""Outputs that appear whole or not at all, and never cost the user a file."""

import importlib
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from itertools import count
from pathlib import Path
from typing import BinaryIO

from w2v_cli.base.errors import W2VError
from w2v_cli.base.report import log
from w2v_cli.base.scratch import delete_folder

AnyPath = str | os.PathLike[str]
Paths = AnyPath | Iterable[AnyPath]

STANDARD_STREAM = Path("-")
CAN_REPLACE_MAPPED_FILES = os.name != "nt"
"""Windows neither replaces nor deletes a file while any program maps it."""
# At higher levels, compressing would take several times as long as making the output.
COMPRESSORS = {
    ".gz": ("gzip", {"compresslevel": 1}),
    ".bz2": ("bz2", {"compresslevel": 1}),
    ".xz": ("lzma", {"preset": 0}),
}
SIGNATURE = "Made with w2v"
"""Near the start or the end of a picture, which has no recipe beside it to show whose it is."""

_SIGNED_BYTES = 4096
_MODEL_HEADER = b'{"__metadata__":{"w2v"'
# Under these names, a file that w2v cannot show to be its own is set aside, and not refused.
_PICTURES = (".png", ".svg", ".pdf", ".html")
_STAGE_FILES = ("extracted.txt", "simplified.txt", "tokens.txt", "phrases.txt")
_LABELS = ".metadata.tsv"
_COMPANIONS = (".recipe.json", ".checkpoint", ".notes")


def as_paths(paths: Paths) -> list[Path]:
    return list(map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths))


@contextmanager
def claim(path: Path) -> Iterator[None]:
    """Keep other w2v processes from writing `path`. The claim ends with the process."""
    import filelock  # Slow to import, and queries write nothing.

    lock_path = path.with_name(f".{path.name}.lock")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(lock_path, blocking=False).acquire()
    except filelock.Timeout:
        raise W2VError(
            f"Another w2v process is writing in {path.parent} ({path.name}). "
            "Wait for it, or choose another --dir or -o."
        ) from None
    except OSError as error:
        raise _unwritable(path, error) from error
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):
                lock_path.unlink()


@contextmanager
def whole_path(
    path: Path, inputs: Iterable[Path] = (), install: Callable[[Path, Path], object] | None = None
) -> Iterator[Path]:
    """A temporary name that becomes `path` if the block ends well.

    Its folder is the caller's scratch space, removed afterwards or, after a kill, by the next run.
    `install` takes the place of the last step, which renames the draft.
    """
    check_replaceable(path, inputs)
    target = path.resolve()
    with scratch_folder(path) as scratch:
        draft = scratch / f"draft{path.suffix}"
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        (install or Path.replace)(draft, target)


@contextmanager
def scratch_folder(path: Path) -> Iterator[Path]:
    """Claims `path`, and gives an empty folder beside it for as long as the block lasts."""
    target = path.resolve()
    scratch = _scratch_of(target)
    with claim(target):
        try:
            is_fresh = delete_folder(scratch)
            scratch.mkdir(exist_ok=True)
            yield scratch if is_fresh else Path(tempfile.mkdtemp(dir=scratch))
        except OSError as error:
            raise _unwritable(path, error) from error
        finally:
            delete_folder(scratch)


@contextmanager
def whole_file(path: Path, inputs: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """`whole_path`, opened for writing. `-` is standard output."""
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        check_replaceable(path, inputs, model=False)
        install = partial(_replace_or_set_aside, path)
        with whole_path(path, inputs, install) as draft, draft.open("wb") as stream:
            yield stream


@contextmanager
def compressing(file: BinaryIO, path: Path) -> Iterator[BinaryIO]:
    """A stream into `file`, compressed if the suffix of `path` says so."""
    if path.suffix not in COMPRESSORS:
        yield file
        return
    module, speed = COMPRESSORS[path.suffix]
    with importlib.import_module(module).open(file, "wb", **speed) as stream:
        yield stream


def check_replaceable(path: Path, inputs: Iterable[Path], model: bool | None = None) -> None:
    """Refuse an input, a file that w2v did not write, and one of the other kind than `model`."""
    if path == STANDARD_STREAM:
        raise W2VError("This output cannot go to standard output. Name a file with -o.")
    if not path.exists():
        return
    if not path.is_file():
        raise W2VError(f"{path} is a folder or a device. Name a file with -o.")
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise W2VError(f"{path} is both an input and the output. Choose another --dir or -o.")
    if not path.stat().st_size or path.name.endswith(_COMPANIONS):
        return
    is_model = _MODEL_HEADER in _ends_of(path)[:64] or (
        path.suffix == ".w2v" and not recipe_path(path).is_file()
    )
    expected = path.name.lower().endswith((*_PICTURES, _LABELS)) or path.name in _STAGE_FILES
    if not (is_model or expected or recipe_path(path).is_file()):
        what = "exists, and no recipe beside it says that w2v wrote it"
    elif model not in (None, is_model):
        what = "is a model" if is_model else "exists, and is not a model"
    else:
        return
    raise W2VError(f"{path} {what}. Name another file with -o, or delete that one first.")


def remove(path: Path) -> None:
    """Delete an output, and whatever a writer of it that was killed has left behind."""
    with suppress(W2VError), claim(target := path.resolve()):
        delete_folder(_scratch_of(target))
    path.unlink(missing_ok=True)


def natural_order(name: str) -> list[str]:
    """A key that sorts 2.txt before 10.txt."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def version_of(path: Path) -> tuple[int, ...]:
    """Changes whenever the file is written to or replaced."""
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def recipe_path(path: Path) -> Path:
    return path.with_name(path.name + ".recipe.json")


def free_name(path: Path, label: str) -> Path:
    """The first of NAME.LABEL-1, NAME.LABEL-2 and so on that is not taken."""
    names = (path.with_name(f"{path.name}.{label}-{number}") for number in count(1))
    return next(name for name in names if not name.exists())


def duplicate(source: Path, copy: Path) -> None:
    try:
        os.link(source, copy)  # Takes neither time nor room.
    except OSError:
        shutil.copy2(source, copy)


def is_on_disk(path: Path) -> bool:
    """Whether it is a file, which unlike a stream can be read twice."""
    return path != STANDARD_STREAM and path.is_file()


def digest_of(path: Path) -> str | None:
    """A hash of the whole file, or None for a stream."""
    return _digest(path, version_of(path)) if is_on_disk(path) else None


@lru_cache(maxsize=4096)
def _digest(path: Path, version: tuple[int, ...]) -> str:
    import xxhash

    digest = xxhash.xxh3_128()
    with path.open("rb", buffering=0) as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def _scratch_of(target: Path) -> Path:
    return target.with_name(f".{target.name}.partial")


def _replace_or_set_aside(path: Path, draft: Path, target: Path) -> None:
    if target.exists() and not _is_as_written(path):
        duplicate(target, aside := free_name(target, "earlier"))
        log.warning("The earlier %s may hold work of yours, so it is kept as %s.", path, aside.name)
    draft.replace(target)


def _is_as_written(path: Path) -> bool:
    if not path.stat().st_size or path.name.endswith(_COMPANIONS):
        return True
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        return bool(json.loads(recipe_path(path).read_bytes())["digest"] == digest_of(path))
    return SIGNATURE.encode() in _ends_of(path)


def _ends_of(path: Path) -> bytes:
    with path.open("rb") as stream:
        head = stream.read(_SIGNED_BYTES)
        stream.seek(max(len(head), path.stat().st_size - _SIGNED_BYTES))
        return head + stream.read()


def _unwritable(path: Path, error: OSError) -> W2VError:
    return W2VError(
        f"Cannot write {path}: {error.strerror or error}. "
        "Make room or allow writing there, or choose another --dir or -o."
    )
