from pathlib import Path

import numpy as np
import pytest

from tests.vectors.helpers import MODEL, model_of, random_model, refused, saved, school
from w2v_cli.base.errors import W2VError
from w2v_cli.formats import exporting
from w2v_cli.formats.exporting import export_vectors
from w2v_cli.formats.importing import import_vectors
from w2v_cli.vectors.model import load


@pytest.fixture
def model():
    return random_model(300, 64)


@pytest.fixture
def keyed_vectors():
    return pytest.importorskip("gensim.models").KeyedVectors


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("v.txt", {}),
        ("v.txt.gz", {}),
        ("v.bin", {"binary": True}),
        ("v.bin.bz2", {"binary": True}),
        ("v.glove.txt", {"no_header": True}),
    ],
)
def test_gensim_and_import_read_back_every_bit(w2v, model, keyed_vectors, name, options):
    assert w2v("export", "-o", name, "--limit", 200).code == 0
    keyed, back = keyed_vectors.load_word2vec_format(name, **options), import_vectors(name, "b.w2v")
    assert keyed.index_to_key == back.words == model.words[:200]
    assert np.array_equal(keyed.vectors, model.vectors[:200])
    assert np.array_equal(back.vectors, model.vectors[:200])


def test_gensims_own_format(w2v, model, keyed_vectors):
    w2v("export", "--format", "gensim")
    keyed = keyed_vectors.load("w2v-data/vectors.kv")
    assert keyed.most_similar("词7")[0][0] == model.most_similar("词7")[0].word
    assert keyed.get_vecattr("词7", "count") == 293


def test_numpy_and_projector(w2v, model):
    w2v("export", "-o", "v.npz")
    w2v("export", "-o", "v.tsv")
    with np.load("v.npz", allow_pickle=False) as arrays:
        assert arrays["words"].tolist() == model.words
        assert np.array_equal(arrays["vectors"], model.vectors)
        assert np.array_equal(arrays["counts"], model.counts)
    assert np.array_equal(np.loadtxt("v.tsv", np.float32, delimiter="\t"), model.vectors)
    labels = Path("v.metadata.tsv").read_text("utf-8").splitlines()
    assert labels[:2] == ["word\tcount", "词0\t300"] and len(labels) == 301


def test_projector_labels_are_kept_once_the_user_has_edited_them(w2v, model):
    for _ in range(2):
        assert w2v("export", "-o", "v.tsv").code == 0
    assert not list(Path().glob("*.earlier-*"))
    Path("v.metadata.tsv").write_text("word\tmy category\n")
    assert w2v("export", "-o", "v.tsv").code == 0
    assert Path("v.metadata.tsv.earlier-1").read_text() == "word\tmy category\n"


def test_large_and_small_models_get_the_same_text(w2v, model, monkeypatch):
    plain = w2v("export", "-o", "-").out
    monkeypatch.setattr(exporting, "NUMBERS_WORTH_COMPILING", 0)
    assert plain.startswith("300 64\n词0 ") and w2v("export", "-o", "-").out == plain


def test_spaces_in_words_do_not_break_the_format(w2v):
    model_of(["a b", "a_b", " "], [[1], [2], [3]])
    done = w2v("export", "-o", "-")
    assert done.out == "3 1\na_b_ 1\na_b 2\n_ 3\n" and "for a space" in done.err


@pytest.mark.parametrize(
    ("precision", "share", "error"), [("float16", 0.6, 1e-3), ("int8", 0.35, 1e-2)]
)
def test_quantized_models_are_smaller_and_answer_alike(model, precision, share, error):
    export_vectors(model, "small.w2v", quantize=precision)
    small = load("small.w2v")
    assert small.path.stat().st_size < share * MODEL.stat().st_size
    assert np.allclose(small.vectors, model.vectors, atol=3 * error)
    exact = dict(model.most_similar("词1", topn=999))
    assert dict(small.most_similar("词1", topn=999)) == pytest.approx(exact, abs=error)
    batch = small.most_similar_batch(model.words[:9], topn=999)
    assert dict(batch[1]) == pytest.approx(exact, abs=error)
    export_vectors(small, "smaller.w2v", limit=9)
    assert np.array_equal(load("smaller.w2v").vectors, small.vectors[:9])


def test_a_query_only_model_keeps_its_corpus_rules_but_no_weights():
    model = saved(school(chars=True))
    export_vectors(model, "whole.w2v")
    export_vectors(model, "small.w2v", limit=4, quantize="int8")
    whole, small = load("whole.w2v"), load("small.w2v")
    assert not whole.file.members and whole.find("学堂")
    assert small.why_missing("的").reason == "stopword"
    assert small.why_missing("香蕉").reason == "absent"
    assert small.count("學院") == 11_000


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-o v.txt --quantize int8", "--quantize"),
        ("--limit 0", "--limit"),
        (f"-o {MODEL}", "both an input and the output"),
        ("-o v.w2v.gz", "cannot be compressed"),
        ("--format projector -o -", "two files"),
        ("-o - --json", "standard output"),
    ],
)
def test_impossible_options(w2v, model, options, cause):
    refused(w2v("export", *options.split()), cause)


def test_one_long_word_does_not_swell_an_npz_file():
    words = ["长" * 1000, *(f"词{n}" for n in range(5000))]
    export_vectors(model_of(words, np.ones((len(words), 4))), "v.npz")
    assert Path("v.npz").stat().st_size < 2 * MODEL.stat().st_size
    with np.load("v.npz", allow_pickle=False) as arrays:
        assert arrays["words"].tolist() == words


def test_an_exports_recipe_holds_no_word_that_it_leaves_out():
    export_vectors(saved(school()), "v.txt", limit=3)
    assert "学的" not in Path("v.txt.recipe.json").read_text("utf-8")


@pytest.mark.parametrize("output", ["copy.w2v", "copy.txt"])
def test_a_flipped_bit_is_not_copied(w2v, model, output):
    data = bytearray(MODEL.read_bytes())
    data[data.index(model.vectors[7].tobytes()) + 3] ^= 0x80  # A sign, so the length is the same.
    Path("flipped.w2v").write_bytes(data)
    refused(w2v("export", "-m", "flipped.w2v", "-o", output), "damaged")
    with pytest.raises(W2VError, match="damaged"):
        load("flipped.w2v").save("copy.w2v")
    assert not list(Path().glob("copy*"))
