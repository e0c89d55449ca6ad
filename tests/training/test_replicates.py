from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import w2v_cli
from tests.training.corpora import topic_purity, write_topics
from tests.vectors.helpers import model_of, random_model, refused, saved
from w2v_cli.base.recipe import Recipe
from w2v_cli.training import replicates
from w2v_cli.training.methods import METHODS
from w2v_cli.vectors.alignment import model_rotation
from w2v_cli.vectors.model import load
from w2v_cli.vectors.model_file import Features, Replicates, row_norms

QUICK = "--epochs", 5, "--workers", 1
MODEL = Path("w2v-data/model.w2v")


@pytest.fixture
def model(w2v):
    assert w2v("train", write_topics(), *QUICK, "--replicates", 3).code == 0
    return load(MODEL)


def with_cosines(own, *again):
    """A model in which a and b have the first cosine, and in each replicate one of the others."""
    vectors = np.array([[[1, 0], [c, (1 - c * c) ** 0.5], [0.55, -0.835]] for c in (own, *again)])
    halves = np.rint(127 * vectors[1:]).astype(np.int8)
    stored = Replicates(halves, np.stack(list(map(row_norms, halves))), np.ones(3, np.float32))
    plain = model_of("abc", vectors[0], "plain.w2v", np.array([9, 8, 7]))
    return saved(replace(plain.file, replicates=stored))


def test_an_interval_worked_by_hand(w2v):
    # The deviation is 0.1, and t is 2.92 for two degrees of freedom.
    model = with_cosines(0.6, 0.4, 0.5, 0.6)
    assert model.similarity_interval("a", "b") == pytest.approx((0.308, 0.892), abs=0.01)
    assert w2v("similarity", "a", "b").out.startswith("0.6000  (90% interval: 0.3")
    assert w2v("similarity", "a", "b", "--json").json["interval"][1] == pytest.approx(0.89, 0.01)
    low, high = model.interval(lambda each: [each.similarity("a", word) for word in "bc"])
    assert high - low == pytest.approx([0.584, 0], abs=0.02)
    assert with_cosines(0.95, 0.4, 0.9).similarity_interval("a", "b").high == 1


def test_recurrence_worked_by_hand(w2v):
    model = with_cosines(0.6, 0.4, 0.5, 0.6)
    assert model.recurrence("a", model.most_similar("a", topn=1)) == [1]
    assert w2v("similar", "a", "-n", 1).out.split()[-4:] == ["b", "0.6000", "8", "1/3"]
    [row] = w2v("similar", "a", "-n", 1, "--min-count", 8, "--json").json
    assert (row["recurs"], row["replicates"]) == (3, 3)


def test_without_replicates_nothing_is_claimed(w2v):
    model = model_of("ab", [[1, 0], [1, 1]])
    assert model.similarity_interval("a", "b") is None
    assert model.recurrence("a", model.most_similar("a")) is None
    assert "interval" not in w2v("similarity", "a", "b", "--json").json


def test_replicates_learn_the_same_things_in_the_same_space_and_stay_small(model):
    assert len(model.replicates) == 3
    for replicate in model.replicates:
        assert topic_purity(replicate) > 0.95
        assert model.most_similar(replicate["t2w0"], topn=1)[0].word.startswith("t2")
    assert model.file.replicates.vectors.nbytes == 3 * model.vectors.nbytes / 4
    assert model.similarity_interval("t0w0", "t0w1").low > model.similarity("t0w0", "t1w1")


def test_a_rotation_leaves_the_mark_of_frequency_last():
    file = replace(
        random_model(50, 4).file, recipe=Recipe("train", counts={"frequency_mark": True})
    )
    other, rows = replace(file, vectors=file.vectors[:, [3, 0, 1, 2]]), np.arange(50)
    rotation = model_rotation(file, rows, other, rows)
    assert rotation[3].tolist() == rotation[:, 3].tolist() == [0, 0, 0, 1]


def test_replicates_leave_the_model_itself_as_it_was_and_follow_the_seed():
    options = {"epochs": 2, "deterministic": True}
    plain, first, second = (
        w2v_cli.train(write_topics(), replicates=count, **options) for count in (0, 2, 2)
    )
    np.testing.assert_array_equal(plain.vectors, first.vectors)
    np.testing.assert_array_equal(first.file.replicates.vectors, second.file.replicates.vectors)


def test_a_finding_that_rests_on_one_document_is_uncertain():
    """Resampled by lines, each half would have the pair, and the interval would be narrow."""
    Path("in").mkdir()
    for number in range(60):
        write_topics(f"in/{number}.txt", lines=10, seed=number)
    Path("in/once.txt").write_text("lone pair t0w0 t0w1\n" * 40)
    model = w2v_cli.run("in", lang="en", epochs=5, replicates=8, workers=1, chars=False)
    lone, common = (
        model.similarity_interval(*pair) for pair in (["lone", "pair"], model.words[:2])
    )
    assert lone.high - lone.low > 0.5 > common.high - common.low


def test_a_composed_word_has_no_interval_and_an_unknown_one_is_an_error(w2v):
    features = Features("学\n堂\n".encode(), np.ones((2, 2), np.float32))
    file = with_cosines(0.6, 0.4, 0.5).file
    saved(replace(file, words=b"apple\nb\nc\n", features=features), "new.w2v").path.replace(MODEL)
    answer = w2v("similarity", "apple", "学堂", "--json").json
    assert answer["composed"] == ["学堂"] and "interval" not in answer
    with pytest.raises(w2v_cli.UnknownWord):
        load(MODEL).similarity_interval("apple", "麒麟")


@pytest.mark.parametrize("options", [*(["--model", name] for name in METHODS), ["--plain"]])
def test_every_method_has_replicates(w2v, options):
    command = "train", write_topics(), "--epochs", 15, "--workers", 1, "--replicates", 2
    assert w2v(*command, *options).code == 0
    assert min(map(topic_purity, load(MODEL).replicates)) > 0.6


def test_what_cannot_be_resampled_is_refused(w2v, model):
    refused(w2v("train", "topics.txt", "--replicates", 1), "2 or more")
    refused(w2v("train", "topics.txt", "--replicates", 2, "--update", MODEL), "--update")
    refused(w2v("train", write_topics("few.txt", 20), "--replicates", 2), "1,000 tokens")


def test_replicates_never_outlive_the_vectors_that_they_measure(w2v, model):
    refused(w2v("finish", "--no-chars"), "replicates", "-o")
    assert w2v("finish", "--no-chars", "-o", "new.w2v").code == 0
    assert w2v("train", "topics.txt", *QUICK, "--update", MODEL, "-o", "more.w2v").code == 0
    for other in (load("new.w2v"), load("more.w2v")):
        assert not other.replicates and "replicates" not in other.recipe.settings
    assert len(load(MODEL).replicates) == 3


def test_a_stop_among_the_replicates_keeps_the_training(w2v, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    command = "train", write_topics(), *QUICK, "--replicates", 2
    with monkeypatch.context() as patch:
        patch.setattr(replicates, "random_half", stop)
        assert "--resume" in w2v(*command).err
    outcome = w2v(*command, "--resume")
    assert "epoch 1/" not in outcome.err and len(load(MODEL).replicates) == 2
