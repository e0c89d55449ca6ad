"""Folders that go when their work is done, even on Windows, which keeps a file that is mapped."""

import atexit
import gc
import shutil
import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_undeleted: set[Path] = set()


@contextmanager
def temporary_folder(parent: Path | None = None) -> Iterator[Path]:
    """A new folder for the block. If still in use then, it goes with a later one, or at exit."""
    folder = Path(tempfile.mkdtemp(prefix="w2v-", dir=parent))
    try:
        yield folder
    finally:
        _undeleted.add(folder.absolute())
        _delete_the_undeleted()


def delete_folder(folder: Path) -> bool:
    """Whether it is gone."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        release_frames(sys.exception())
        gc.collect()
        shutil.rmtree(folder, ignore_errors=True)
    return not folder.exists()


def release_frames(error: BaseException | None) -> None:
    """Lets go of the files that the functions in an error's traceback have open or mapped."""
    while error:
        traceback.clear_frames(error.__traceback__)
        error = error.__context__


@atexit.register
def _delete_the_undeleted() -> None:
    _undeleted.difference_update([each for each in _undeleted.copy() if delete_folder(each)])
