from pathlib import Path

import numpy as np
import pytest

import w2v_cli
from tests.training.corpora import topic_purity, write_topics
from w2v_cli import load

MODEL = "w2v-data/model.w2v"


@pytest.fixture
def train(w2v):
    def call(*options):
        outcome = w2v("train", write_topics(), "--epochs", 5, "--sample", 0, *options)
        assert outcome.code == 0, outcome.err
        return load(MODEL)

    return call


def test_finishing_again_gives_the_vectors_that_training_gave(w2v, train):
    trained = train()
    assert w2v("finish", "--plain").code == 0
    assert w2v("finish", "-o", "again.w2v").code == 0
    again = load("again.w2v")
    assert again.vectors == pytest.approx(trained.vectors, abs=1e-4)
    assert again.recipe == trained.recipe


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_plain_vectors_are_the_input_weights(w2v, train, method):
    model = train("--model", method, "--plain")
    assert np.array_equal(model.vectors, model.file.members[method].input)
    assert model.file.features is None
    assert model.recipe.settings["plain"]


def test_a_plain_ensemble_gives_skipgram_and_each_member_as_trained(train):
    model = w2v_cli.finish(train("--model", "ensemble"), "plain.w2v", plain=True)
    assert np.array_equal(model.vectors, model.file.members["skipgram"].input)
    assert np.array_equal(load("plain.w2v", "cbow").vectors, model.file.members["cbow"].input)


def test_dim_gives_that_many_numbers_and_keeps_the_weights(w2v, train):
    train("--dim", 32)
    assert w2v("finish", "--dim", 12).code == 0
    model = load(MODEL)
    assert (model.dim, model.file.members["skipgram"].input.shape[1]) == (12, 32)
    assert topic_purity(model) > 0.95
    assert load(f"{MODEL}.previous").dim == 32


def test_dim_and_no_chars_are_kept_until_given_again(w2v, train):
    train("--dim", 16, "--no-chars")
    kept = w2v("finish", "--json").json["settings"]
    assert (kept["finished_dim"], kept["chars"]) == (16, False)
    assert w2v("finish", "--chars", "--json").json["settings"]["chars"]


def test_the_update_of_a_plain_model_is_plain(train):
    train("--plain")
    model = train("--update", MODEL)
    assert np.array_equal(model.vectors, model.file.members["skipgram"].input)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--plain --chars", "Give only one"),
        ("--plain --teacher other.w2v", "Give only one"),
        ("--plain --dim 8", "have the 16 numbers"),
        ("--dim 100", "at most --dim 16"),
        ("-m vectors.w2v", "holds only vectors"),
    ],
)
def test_what_cannot_be_done_is_refused(w2v, train, options, complaint):
    train("--dim", 16, "--model", "skipgram")
    assert w2v("export", "-o", "vectors.w2v").code == 0
    before = Path(MODEL).read_bytes()
    outcome = w2v("finish", *options.split())
    assert (outcome.code, complaint in outcome.err) == (1, True), outcome.err
    assert Path(MODEL).read_bytes() == before
