import shutil
import weakref

import pytest

from w2v_cli.base import scratch
from w2v_cli.base.files import scratch_folder
from w2v_cli.base.scratch import temporary_folder


class Mapped:
    """Stands in for a mapped file, whose folder Windows keeps for as long as it lives."""


@pytest.fixture
def mapped(monkeypatch):
    alive, delete = weakref.WeakValueDictionary(), shutil.rmtree

    def map_in(folder):
        (folder / "ids").touch()
        return alive.setdefault(folder, Mapped())

    def as_on_windows(folder, **options):
        if not any(kept.is_relative_to(folder) for kept in alive):
            delete(folder, **options)

    monkeypatch.setattr(scratch.shutil, "rmtree", as_on_windows)
    return map_in


def test_a_folder_in_use_goes_with_the_next_one(mapped, tmp_path):
    with temporary_folder(tmp_path) as first:
        file = mapped(first)
    assert first.exists()
    del file
    with temporary_folder(tmp_path):
        pass
    assert not list(tmp_path.iterdir())


def test_an_error_does_not_keep_the_folder(mapped, tmp_path):
    def fail(folder):
        file = mapped(folder)
        raise ValueError(type(file))

    with pytest.raises(ValueError), scratch_folder(tmp_path / "model.w2v") as folder:
        fail(folder)
    assert not list(tmp_path.iterdir())


def test_what_is_left_in_use_is_not_in_the_next_runs_way(mapped, tmp_path):
    with scratch_folder(tmp_path / "model.w2v") as folder:
        file = mapped(folder)
    with scratch_folder(tmp_path / "model.w2v") as folder:
        assert file and not list(folder.iterdir())
