import shutil
import signal
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import w2v_cli
from tests.training.corpora import topic_purity, write_topics
from w2v_cli.tokens import pairs
from w2v_cli.tokens.encoding import encode_files
from w2v_cli.training.glove import engine
from w2v_cli.training.glove.cells import CELL, write_cells
from w2v_cli.training.plan import make_plan
from w2v_cli.vectors.model import load

MODEL = Path("w2v-data/model.w2v")
GLOVE = ["train", "topics.txt", "--model", "glove"]
FIXED = {"model": "glove", "deterministic": False, "device": "cpu"}


@pytest.fixture(autouse=True)
def topics(in_empty_folder):
    write_topics()


def test_the_cells_are_the_lower_half_of_the_count_matrix(monkeypatch):
    monkeypatch.setattr(pairs, "ENTRIES_AT_ONCE", 50)
    corpus = encode_files([Path("topics.txt")], Path(), 1)
    lines, matrix = corpus.ids.reshape(-1, 13)[:, :-1], np.zeros((48, 48))
    for distance in (1, 2, 3):
        np.add.at(matrix, (lines[:, :-distance], lines[:, distance:]), 1 / distance)
    written = write_cells(corpus, make_plan(FIXED | {"window": 3}, 1), Path("cells"), 2)
    cells, found = np.fromfile(written.path, CELL), np.zeros_like(matrix)
    np.add.at(found, (cells["word"], cells["partner"]), np.exp(cells["log_count"]))
    np.testing.assert_allclose(found, np.tril(matrix + matrix.T), rtol=1e-5)
    assert written.bounds[-1] == len(cells) and np.diff(written.bounds).all()


@pytest.mark.parametrize("options", [["--no-chars"], ["--plain"], ["--dim", 300, "--workers", 3]])
def test_planted_topics_are_learnt(w2v, options):
    # GloVe learns nothing from pairs that never meet, so topics must meet, if seldom.
    Path("topics.txt").write_text(Path("topics.txt").read_text().replace("\n", " "))
    losses = w2v(*GLOVE, *options, "--json").json["counts"]["losses"]["glove"]
    assert losses[-1] < losses[0] / 2
    assert topic_purity(load(MODEL)) > 0.99
    assert sorted(path.name for path in MODEL.parent.iterdir()) == [MODEL.name, "notes"]


@pytest.mark.parametrize("lr", [0.05, 50])
def test_pairs_that_all_share_a_word_do_not_diverge(w2v, lr):
    Path("topics.txt").write_text("".join(f"label w{number}\n" for number in range(300)) * 30)
    losses = w2v(*GLOVE, "--lr", lr, "--plain", "--json").json["counts"]["losses"]["glove"]
    assert losses[-1] < 1e-3


def test_plain_vectors_are_word_plus_context_as_stanfords_are():
    model = w2v_cli.train("topics.txt", "plain.w2v", model="glove", x_max=5, epochs=3, plain=True)
    weights = model.file.members["glove"]
    np.testing.assert_array_equal(model.vectors, weights.input + weights.output)
    settings = model.recipe.settings
    assert settings["x_max"] == 5 and not {"loss", "negative", "sample"} & settings.keys()


def test_an_interrupted_run_resumes_to_the_same_bits_on_any_workers(w2v, monkeypatch):
    command = [*GLOVE, "--deterministic", "--epochs", 4]
    rounds, train = iter(range(100)), engine.GloveEngine.train

    def interrupting(self, spans):
        if spans["rate"].any() and next(rounds) == 9:
            signal.raise_signal(signal.SIGINT)
        return train(self, spans)

    with monkeypatch.context() as patch:
        patch.setattr(engine.GloveEngine, "train", interrupting)
        patch.setattr(engine.GloveEngine, "spans_per_round", 1)
        outcome = w2v(*command, "--workers", 1)
    assert outcome.code == 130 and "--resume" in outcome.err
    assert [path.name for path in MODEL.parent.iterdir()] == ["model.w2v.checkpoint"]
    assert "saved with --x-max" in w2v(*command, "--resume", "--x-max", 77).err
    outcome = w2v(*command, "--resume", "--workers", 3)
    assert outcome.code == 0 and "epoch 1/4" not in outcome.err
    resumed = MODEL.read_bytes()
    assert w2v(*command).code == 0 and MODEL.read_bytes() == resumed
    assert w2v(*command, "--seed", 2).code == 0 and MODEL.read_bytes() != resumed


@pytest.mark.parametrize(
    "options",
    [
        ["--loss", "negative"],
        ["--negative", 5],
        ["--sample", 0],
        ["--buckets", 10],
        ["--ray", "local"],
        ["--device", "cuda"],
    ],
)
def test_what_glove_lacks_is_refused_before_any_work(w2v, options):
    outcome = w2v("run", *GLOVE[1:], *options)
    assert outcome.code == 1 and f"--model glove does not take {options[0]}" in outcome.err
    assert not MODEL.parent.exists()


def test_an_update_is_refused_and_so_is_x_max_for_word2vec(w2v):
    assert w2v(*GLOVE, "--epochs", 1).code == 0
    assert "glove does not take --update" in w2v("train", "topics.txt", "--update", MODEL).err
    assert "--x-max, which is for glove" in w2v("train", "topics.txt", "--x-max", 5).err


def test_a_disk_too_small_for_the_pairs_is_refused_before_counting(w2v, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10_000))
    monkeypatch.setattr(engine, "write_cells", pytest.fail)
    outcome = w2v(*GLOVE, "--dim", 4)
    assert outcome.code == 1 and "Lower --window" in outcome.err


def test_a_corpus_with_nothing_to_fit_is_refused_and_one_pair_is_enough(w2v):
    for text in ("a\nb\nc\n", "a b\nc\n"):
        Path("topics.txt").write_text(text)
        assert "together twice" in w2v(*GLOVE).err and not list(MODEL.parent.iterdir())
    Path("topics.txt").write_text("a b\nb a\nc\n")
    assert w2v(*GLOVE).code == 0 and len(load(MODEL)) == 3


def test_defaults_follow_the_corpus():
    small, large = (make_plan(FIXED, tokens) for tokens in (10**4, 10**9))
    assert small.epochs > large.epochs and small.x_max < large.x_max
    assert small.min_count < large.min_count
