from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pytest

import w2v_cli
from tests.training.corpora import topic_purity, write_topics
from w2v_cli import load
from w2v_cli.base.recipe import Recipe
from w2v_cli.finishing.finish import finish
from w2v_cli.finishing.settings import FinishSettings
from w2v_cli.vectors.matrix import unit
from w2v_cli.vectors.model_file import Member, ModelFile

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


def test_plain_trains_only_skipgram(train):
    assert list(train("--plain").file.members) == ["skipgram"]


def test_the_default_is_both_members_side_by_side_unless_dim_is_given(train):
    model = train()
    assert (model.dim, list(model.file.members)) == (200, ["skipgram", "cbow"])
    assert [train("--dim", dim).dim for dim in (1, 33)] == [1, 33]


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


def test_the_recipe_says_whether_the_last_number_marks_frequency(train):
    model = train("--dim", 32)
    for options, marked in [({"plain": True}, False), ({}, True), ({"dim": 31}, False)]:
        again = w2v_cli.finish(model, "again.w2v", **options)
        assert again.recipe.counts["frequency_mark"] is marked
        for vectors in (again.vectors, load("again.w2v", "cbow").vectors):
            assert (np.diff(vectors[:, -1]) <= 0).all() == marked


def test_run_only_finishes_anew_if_the_weights_are_up_to_date(w2v):
    command = "run", write_topics(), "--lang", "en", "--epochs", 2
    assert ": epoch" in w2v(*command, "--no-chars").err
    again = w2v(*command)
    assert again.code == 0 and ": epoch" not in again.err
    assert load(MODEL).recipe.settings["chars"]
    assert "finish:" not in w2v(*command).err


def finished(weights, counts, tokens=10**7):
    words = "".join(f"w{number}\n" for number in range(len(counts))).encode()
    member = Member(weights.astype(np.float32), np.zeros(weights.shape, np.float32))
    recipe = Recipe("train", counts={"tokens": tokens})
    model = ModelFile(words, member.input, recipe, counts, {"skipgram": member})
    return unit(finish(model, FinishSettings(), Path(mkdtemp(dir=".")), 1).vectors)


@pytest.fixture
def weights():
    """Of uneven strengths in the 40 directions."""
    return np.random.default_rng(0).standard_normal((4000, 40)) * np.linspace(2, 0.5, 40)


def test_rare_words_do_not_crowd_the_neighbours_of_common_ones(weights):
    counts = np.repeat([1000, 5], [1000, 3000])
    vectors = finished(weights, counts)
    nearest = np.argsort(-vectors[:1000] @ vectors.T)[:, 1:11]
    assert np.mean(counts[nearest] == 5) < 0.4  # Three quarters by chance.


def test_min_count_hardly_moves_the_words_that_stay(weights):
    counts = np.repeat([1000, 1], [1000, 3000])
    weights[1000:] += 0.5  # The rare tail lies apart, as it does after training.
    with_tail, without = finished(weights, counts), finished(weights[:1000], counts[:1000])
    assert np.vecdot(with_tail[:1000], without).mean() > 0.98


def test_slightly_other_weights_give_vectors_in_the_same_space(weights):
    counts = np.full(len(weights), 100)
    moved = weights + 0.05 * np.random.default_rng(1).standard_normal(weights.shape)
    assert np.vecdot(finished(weights, counts), finished(moved, counts)).mean() > 0.98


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
