"""Outputs that appear whole or not at all."""

import importlib
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from w2v_cli.errors import W2VError

AnyPath = str | os.PathLike[str]
Paths = AnyPath | Iterable[AnyPath]

STANDARD_STREAM = Path("-")
# At higher levels, compressing would take several times as long as making the output.
COMPRESSORS = {
    ".gz": ("gzip", {"compresslevel": 1}),
    ".bz2": ("bz2", {"compresslevel": 1}),
    ".xz": ("lzma", {"preset": 0}),
}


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
    scratch = target.with_name(f".{target.name}.partial")
    with claim(target):
        try:
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            draft = scratch / f"draft{path.suffix}"
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            (install or Path.replace)(draft, target)
        except OSError as error:
            raise _unwritable(path, error) from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def whole_file(path: Path, inputs: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """`whole_path`, opened for writing. `-` is standard output."""
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with whole_path(path, inputs) as draft, draft.open("wb") as stream:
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


def check_replaceable(path: Path, inputs: Iterable[Path]) -> None:
    if path == STANDARD_STREAM:
        raise W2VError("This output cannot go to standard output. Name a file with -o.")
    if not path.exists():
        return
    if not path.is_file():
        raise W2VError(f"{path} is a folder or a device. Name a file with -o.")
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise W2VError(f"{path} is both an input and the output. Choose another --dir or -o.")


def _unwritable(path: Path, error: OSError) -> W2VError:
    return W2VError(
        f"Cannot write {path}: {error.strerror or error}. "
        "Make room or allow writing there, or choose another --dir or -o."
    )
