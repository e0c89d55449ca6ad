"""fastText's `.bin`, against gensim and against files that the original program wrote."""

import gzip
from pathlib import Path

import numpy as np
import pytest

from tests.vectors.helpers import random_model, refused
from w2v_cli.formats.exporting import export_vectors
from w2v_cli.formats.importing import import_vectors
from w2v_cli.vectors.model import load

# See the README there.
ORIGINALS = Path(__file__).parent / "fasttext"
SKIPGRAM = ORIGINALS / "skipgram.bin"


def printed_by_fasttext(name):
    rows = map(str.split, (ORIGINALS / f"{name}.txt").read_text("utf-8").splitlines())
    return {word: np.float32(numbers) for word, *numbers in rows}


@pytest.fixture
def gensim_fasttext():
    return pytest.importorskip("gensim.models.fasttext")


@pytest.mark.parametrize("name", ["skipgram", "classifier"])
def test_known_and_unknown_words_get_the_vectors_that_fasttext_prints(name):
    model, expected = import_vectors(ORIGINALS / f"{name}.bin", "m.w2v"), printed_by_fasttext(name)
    assert 0 < sum(word in model for word in expected) < len(expected)
    # It prints five digits.
    np.testing.assert_allclose(model[expected], list(expected.values()), rtol=1e-4, atol=1e-7)
    assert not any(word.startswith("__label__") for word in model.words)
    assert model.count("学院") == 40


def test_gensims_file_is_told_from_word2vecs_by_content(w2v, gensim_fasttext):
    lines = [["学院", "大学", "대학교", "Colleges", "𠀀𠀁", "naïve"]] * 20
    theirs = gensim_fasttext.FastText(lines, vector_size=7, min_n=2, max_n=4, bucket=500, sample=0)
    gensim_fasttext.save_facebook_model(theirs, "theirs.bin")
    Path("vectors.txt").write_bytes(gzip.compress(Path("theirs.bin").read_bytes()))
    assert w2v("import", "vectors.txt", "--json").json["settings"]["format"] == "fasttext"
    words = [*lines[0], "学堂", "대학원", "Collegial", "𠀁", "c++", "3.14"]
    np.testing.assert_allclose(load("w2v-data/model.w2v")[words], theirs.wv[words], atol=1e-6)


def test_an_export_gives_the_same_vectors_in_gensim_and_when_imported(w2v, gensim_fasttext):
    model = import_vectors(SKIPGRAM, "m.w2v")
    assert w2v("export", "-m", "m.w2v", "--format", "fasttext").code == 0
    path = "w2v-data/vectors.fasttext.bin"
    theirs, back = gensim_fasttext.load_facebook_model(path).wv, import_vectors(path, "back.w2v")
    assert theirs.index_to_key == back.words == model.words
    assert back.counts.tolist() == model.counts.tolist()
    words = [word for word in printed_by_fasttext("skipgram") if word != "</s>"]
    np.testing.assert_allclose(theirs[words], model[words], atol=1e-6)
    np.testing.assert_allclose(back[words], model[words], atol=1e-6)


def test_a_model_without_ngrams_exports_its_known_words(w2v, gensim_fasttext):
    model = random_model(30, 8)
    assert "no n-grams" in w2v("export", "-o", "v.fasttext.bin").err
    theirs = gensim_fasttext.load_facebook_vectors("v.fasttext.bin")
    assert np.array_equal(theirs[model.words], model.vectors)
    back = import_vectors("v.fasttext.bin", "back.w2v")
    assert np.array_equal(back.vectors, model.vectors) and not back.find("词语")


def test_a_limited_import_keeps_all_subwords():
    whole, few = import_vectors(SKIPGRAM, "a.w2v"), import_vectors(SKIPGRAM, "b.w2v", limit=3)
    assert few.words == whole.words[:3]
    assert np.array_equal(few[[*few.words, "学堂"]], whole[[*few.words, "学堂"]])


def test_a_limited_export_gives_away_nothing_of_the_words_left_out():
    model = import_vectors(SKIPGRAM, "m.w2v")
    size = model.row("学院") + 1
    export_vectors(model, "few.bin", "fasttext", limit=size)
    few = import_vectors("few.bin", "few.w2v")
    np.testing.assert_allclose(few.vectors, model.vectors[:size], atol=1e-6)
    assert few.find("学堂")
    assert "香蕉" in model and not few.find("香蕉")


@pytest.mark.parametrize("name", ["classifier.ftz", "pruned.ftz"])
def test_a_quantised_classifier_is_named(w2v, name):
    refused(w2v("import", ORIGINALS / name), "quantised", ".bin")


@pytest.mark.parametrize("size", [4, 50, 120, 1000, -500, -1])
def test_a_file_that_is_cut_short_is_refused(w2v, size):
    Path("cut.bin").write_bytes(SKIPGRAM.read_bytes()[:size])
    refused(w2v("import", "cut.bin"), "cut.bin is cut short")
    assert not Path("w2v-data/model.w2v").exists()


@pytest.mark.parametrize(
    ("at", "value", "cause"),
    [(4, 13, "version 13"), (8, 2**30, "header"), (40, 7, "shape"), (1000, -1, "NaN")],
)
def test_a_damaged_file_is_refused(w2v, at, value, cause):
    data = bytearray(SKIPGRAM.read_bytes())
    data[at : at + 8] = value.to_bytes(4, "little", signed=True) * 2
    Path("bad.bin").write_bytes(data)
    refused(w2v("import", "bad.bin"), cause)
