from pathlib import Path

import numpy as np
import pytest

import w2v_cli
from tests.training.corpora import TOPICS, WORDS_PER_TOPIC, write_topics
from tests.vectors.helpers import model_of
from w2v_cli.finishing.geometry import Frequencies
from w2v_cli.finishing.teaching import taught
from w2v_cli.vectors.matrix import unit

GROUPS, SIZE = 20, 30
GROUP_OF = np.arange(GROUPS).repeat(SIZE)


def around_groups(groups, seed):
    generator = np.random.default_rng(seed)
    centres = unit(generator.standard_normal((GROUPS, 32)))
    return unit(centres[groups] + 0.05 * generator.standard_normal((len(groups), 32)))


def group_found(count, corpus_says, teacher_says):
    """Where the first word ends up, when the two agree on all the others."""
    own = around_groups(np.r_[corpus_says, GROUP_OF[1:]], 0)
    teachers = around_groups(np.r_[teacher_says or 0, GROUP_OF[1:]], 1)
    teachers[0] *= teacher_says is not None
    counts = np.r_[count, np.full(len(own) - 1, 20)]
    vectors = taught(own, teachers, Frequencies(counts, 10**6), Path("teacher"))(slice(None))
    return GROUP_OF[1:][np.argmax(vectors[1:] @ vectors[0])]


def test_the_teacher_places_a_word_that_the_corpus_hardly_saw():
    assert group_found(1, corpus_says=3, teacher_says=7) == 7


@pytest.mark.parametrize("count", [100, 5000])
def test_the_corpus_places_a_word_that_it_knows_and_the_teacher_misreads(count):
    assert group_found(count, corpus_says=3, teacher_says=7) == 3


def test_the_corpus_places_a_word_that_the_teacher_lacks():
    assert group_found(1, corpus_says=3, teacher_says=None) == 3


@pytest.fixture
def teacher():
    """Knows the topics, and that `seldom` is of the fourth."""
    words = [f"t{topic}w{word}" for topic in range(TOPICS) for word in range(WORDS_PER_TOPIC)]
    vectors = np.eye(TOPICS)[[*np.arange(TOPICS).repeat(WORDS_PER_TOPIC), 4]]
    Path("private-folder").mkdir()
    model_of([*words, "seldom"], vectors, "private-folder/teacher.w2v")
    return Path("private-folder/teacher.w2v")


@pytest.fixture
def corpus():
    with Path(write_topics()).open("a") as stream:
        stream.write("seldom t0w1 t1w1 t2w2\n")
    return "topics.txt"


OPTIONS = {"model": "skipgram", "dim": 8, "epochs": 5, "sample": 0, "min_count": 1}


def test_a_stored_model_teaches_and_leaves_no_path_behind(teacher, corpus):
    alone = w2v_cli.train(corpus, "alone.w2v", **OPTIONS)
    model = w2v_cli.train(corpus, "taught.w2v", teacher=teacher, **OPTIONS)
    assert model.dim == 8
    assert not alone.most_similar("seldom")[0].word.startswith("t4")
    assert model.most_similar("seldom")[0].word.startswith("t4")
    shared = Path("taught.w2v").read_bytes()
    assert b"a local .w2v model" in shared and b"private-folder" not in shared
    assert model.recipe.settings["teacher_digest"].encode() not in shared


@pytest.mark.parametrize("command", ["finish", "train topics.txt --update w2v-data/model.w2v"])
def test_a_teacher_is_never_taken_from_the_recipe(w2v, teacher, corpus, command):
    w2v_cli.train(corpus, "w2v-data/model.w2v", teacher=teacher, **OPTIONS)
    outcome = w2v(*command.split(), "--json")
    assert outcome.json["settings"]["teacher"] is None
    assert "give --teacher again" in outcome.err


def test_a_teacher_of_other_words_is_refused(w2v, corpus):
    w2v_cli.train(corpus, "w2v-data/model.w2v", **OPTIONS)
    model_of(["学院", "大学"], np.eye(2), "other.w2v")
    assert "knows none" in w2v("finish", "--teacher", "other.w2v").err


@pytest.mark.parametrize("name", ["gone.w2v", "./gone", "private-folder/gone"])
def test_a_mistyped_path_is_refused_before_any_work(w2v, teacher, corpus, name):
    outcome = w2v("run", corpus, "--teacher", name)
    assert outcome.code == 1 and "There is no teacher" in outcome.err
    assert not Path("w2v-data/tokens.txt").exists()
