import numpy as np
import pytest

from tests.vectors.helpers import saved, school
from w2v_cli.analysis.axes import Axis, read_axis
from w2v_cli.base.errors import W2VError


@pytest.fixture
def model():
    return saved(school(chars=True))


@pytest.mark.parametrize(
    "poles",
    [
        "男 王子 / 女 公主",
        "男 王子/女 公主",
        "男，王子／女、公主",
        " 男, 王子, 男 /\n女 公主 ",
        (["男", "王子"], ("女", "公主")),
        ["男 王子", "女 公主"],
    ],
)
def test_poles_are_read_however_they_are_typed(model, poles):
    assert read_axis(model, poles) == Axis(["男", "王子"], ["女", "公主"], [])


def test_the_direction_joins_the_means_of_unit_vectors(model):
    direction = read_axis(model, "學院 香蕉 / 男").direction(model)
    assert direction == pytest.approx(np.array([0, -2, 0, 1, 1]) / 6**0.5)


def test_a_phrase_is_cut_into_words_and_has_no_opposite(model):
    axis = read_axis(model, "王子的香蕉")
    assert axis == Axis(["王子", "香蕉"], [], [])
    assert axis.direction(model) == pytest.approx([0.5, 0.5, 0, 0, 0.5**0.5])


def test_missing_words_are_named_and_never_composed(model, caplog):
    assert model.find("学堂")
    axis = read_axis(model, "学院 学堂 km/h / 香蕉 零")
    assert axis == Axis(["学院"], ["香蕉"], ["学堂", "km/h", "零"])
    assert "first pole, as not in the model: 学堂, km/h." in caplog.text


@pytest.mark.parametrize(
    ("poles", "cause"),
    [
        ("男 /", "two poles"),
        ("男 / 女 / 香蕉", "two poles"),
        ("", "no word of the phrase"),
        ("男 / 麒麟", "second pole .*too rare"),
        ("男 AI / ai", "Both poles have ai"),
    ],
)
def test_an_axis_that_cannot_be_made_is_refused(model, poles, cause):
    with pytest.raises(W2VError, match=cause):
        read_axis(model, poles)
