import os
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from tests.vectors.helpers import MEANINGS, MODEL, PARTS, model_of, refused, saved, school
from w2v_cli.base import array_file
from w2v_cli.base.errors import W2VError
from w2v_cli.vectors import model_file
from w2v_cli.vectors.model import load
from w2v_cli.vectors.model_file import read_model, write_model

# Written by the first release. Never write these again: every release must open them whole.
STORED = Path(__file__).parent / "format-1"
VECTORS = np.array(list(MEANINGS.values()), np.float32)


def test_format_1_opens_whole():
    file, model = read_model(STORED / "ensemble.w2v"), load(STORED / "ensemble.w2v")
    assert model.words == list(MEANINGS)
    assert np.array_equal(model.vectors, VECTORS)
    assert model.counts.tolist() == list(range(13_000, 0, -1000))
    assert np.array_equal(file.members["skipgram"].input, VECTORS + 1)
    assert np.array_equal(file.members["cbow"].output, VECTORS + 4)
    assert np.array_equal(load(STORED / "ensemble.w2v", "cbow").vectors, VECTORS + 5)
    assert file.features.vectors.tolist() == list(PARTS.values())
    assert model["学堂"].tolist() == [0, 0, 0, 1, 0.5]
    assert model.why_missing("麒麟").occurrences == 3
    assert model.why_missing("的").reason == "stopword"
    assert [recipe.stage for recipe in model.recipe.chain()] == ["train", "segment"]
    assert model.recipe.counts["losses"]["cbow"] == [1.5, 1.125]


@pytest.mark.parametrize("precision", ["int8", "float16"])
def test_quantized_format_1_opens_whole(precision):
    model = load(STORED / f"{precision}.w2v")
    assert model.words == list(MEANINGS)
    assert np.allclose(model.vectors, VECTORS, atol=0.02)
    assert model.analogy("王子", "男", "女")[0].word == "公主"


def test_safetensors_reads_the_file_and_equal_models_have_equal_bytes():
    saved(school(chars=True)).save("copy.w2v")
    assert np.array_equal(load_file("copy.w2v")["vectors"], VECTORS)
    assert Path("copy.w2v").read_bytes() == MODEL.read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no umask")
@pytest.mark.parametrize("umask", [0o022, 0o077, 0o002])
def test_the_umask_is_honoured(umask):
    before = os.umask(umask)
    try:
        saved(school())
    finally:
        os.umask(before)
    assert MODEL.stat().st_mode & 0o777 == 0o666 & ~umask
    assert sorted(path.name for path in MODEL.parent.iterdir()) == [MODEL.name, "notes"]


def test_writing_copies_no_matrix():
    vectors = np.ones((100_000, 50), np.float32)
    file = model_file.ModelFile(b"a\n" * len(vectors), vectors, school().recipe)
    tracemalloc.start()
    write_model(Path("large.w2v"), file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < vectors.nbytes / 3


def test_nan_is_never_saved():
    with pytest.raises(W2VError, match="NaN"):
        model_of(["a"], [[np.nan]])
    assert not MODEL.exists()


def test_a_newer_format_asks_for_an_upgrade(w2v, monkeypatch):
    monkeypatch.setattr(array_file, "FORMAT_VERSION", 2)
    saved(school())
    monkeypatch.setattr(array_file, "FORMAT_VERSION", 1)
    refused(w2v("similar", "男"), "format 2", "Upgrade")


def test_missing_and_foreign_files_are_named(w2v):
    refused(w2v("similar", "男"), "no model", "w2v train")
    Path("empty").touch()
    Path("text").write_text("2 2\na 1 2\nb 3 4\n")
    save_file({"weights": VECTORS}, "other")
    for name in ("empty", "text", "other"):
        refused(w2v("similar", "男", "-m", name), "not a w2v model", "w2v import")


def test_arrays_that_do_not_fit_are_refused():
    with pytest.raises(W2VError, match="do not fit"):
        saved(replace(school(), words=b"one\n"))


def test_no_cut_and_no_changed_byte_goes_unnoticed():
    whole = (STORED / "ensemble.w2v").read_bytes()
    for at in range(0, len(whole), 7):
        changed = whole[:at] + bytes([whole[at] ^ 0x10]) + whole[at + 1 :]
        for index, data in enumerate((whole[:at], changed)):
            path = Path(f"{at}-{index}.w2v")
            path.write_bytes(data)
            with pytest.raises(W2VError):
                read_model(path)


@pytest.mark.parametrize(
    "command",
    ["similar 学院", "similar 大学", "vector 大学", "evaluate", "export", "info"],
)
def test_commands_notice_a_changed_vector(w2v, command):
    saved(school())
    row, other = (np.array([0, 0, 0, 4, x], np.float32).tobytes() for x in (3, 1))
    Path("bad.w2v").write_bytes(MODEL.read_bytes().replace(row, other))
    refused(w2v(*command.split(), "-m", "bad.w2v"), "bad.w2v is damaged")
