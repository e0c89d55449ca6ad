import math

import numpy as np
import pytest

from tests.views.helpers import MATHS, MUSIC
from w2v_cli.base.errors import W2VError
from w2v_cli.views.word_map import map_analogy, map_words, project


def groups(word_map):
    return {point.word: point.group for point in word_map.points}


def test_projection_is_the_top_two_eigenvectors_of_the_covariance():
    vectors = np.random.default_rng(0).normal(size=(30, 8)).astype(np.float32) + 5
    values, axes = np.linalg.eigh(np.cov(vectors.T))
    places, kept = project(vectors)
    expected = (vectors - vectors.mean(axis=0)) @ axes[:, [-1, -2]]
    assert abs(places) == pytest.approx(abs(expected), abs=1e-4)
    assert kept == pytest.approx(values[-2:].sum() / values.sum())
    assert project(-vectors)[0] == pytest.approx(places)


@pytest.mark.parametrize("vectors", [[[1, 0]], [[1, 0], [1, 0]], [[1], [-1], [1]]])
def test_projection_with_fewer_than_two_directions(vectors):
    places, kept = project(np.array(vectors, np.float32))
    assert places.shape == (len(vectors), 2)
    assert np.isfinite(places).all() and kept == 1


def test_three_words_keep_their_cosine_distances(model):
    a, b, _ = map_words(model, ["王子", "男", "数学"]).points
    distance = math.dist((a.x, a.y), (b.x, b.y))
    assert distance == pytest.approx(math.sqrt(2 - 2 * model.similarity("王子", "男")), abs=1e-5)


def test_neighbours_take_their_words_colour(model):
    word_map = map_words(model, ["数学", "音乐"], neighbours=4)
    assert [point.word for point in word_map.points if point.asked] == ["数学", "音乐"]
    assert len(word_map.points) == 10
    assert all(word in [MATHS, MUSIC][group] for word, group in groups(word_map).items())


def test_a_shared_neighbour_appears_once_in_the_nearer_colour(model):
    word_map = map_words(model, ["数学", "音乐"], neighbours=1000)
    assert len(word_map.points) == len(model)
    assert [groups(word_map)[word] for word in ("函数", "钢琴")] == [0, 1]


def test_spellings_of_one_word_are_one_point(model):
    assert list(groups(map_words(model, ["學院", "学院", "音乐", "音乐"]))) == ["学院", "音乐"]


def test_unknown_words_and_zero_vectors_are_left_out(model):
    word_map = map_words(model, ["数学", "香蕉", "零", "", "王子 - 香蕉", "王子 - 男 + 女"])
    assert list(groups(word_map)) == ["数学", "王子 - 男 + 女"]
    assert list(word_map.left_out) == ["香蕉", "零", "", "王子 - 香蕉"]
    assert "zero vector" in word_map.left_out["零"]


def test_an_unknown_word_does_not_shift_the_pairs(model):
    word_map = map_words(model, ["男", "女", "香蕉", "数学", "王子", "公主"], arrows=True)
    assert word_map.arrows == [("男", "女"), ("王子", "公主")]
    assert groups(word_map) == {"男": 0, "女": 0, "数学": 1, "王子": 2, "公主": 2}


def test_analogy_arrows_point_the_same_way(model):
    words = ["王子", "男", "女"]
    word_map = map_analogy(model, words, model.analogy(*words, topn=1))
    assert word_map.arrows == [("男", "王子"), ("女", "公主")]
    at = {point.word: np.array([point.x, point.y]) for point in word_map.points}
    assert (at["王子"] - at["男"]) @ (at["公主"] - at["女"]) > 0


def test_too_many_words_are_refused(model):
    with pytest.raises(W2VError, match="at most 2,000 words, not 2,001"):
        map_words(model, [str(number) for number in range(2001)])
