import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.views.helpers import overlaps
from w2v_cli.views.loss_picture import draw_losses
from w2v_cli.views.map_picture import draw_map, label_of
from w2v_cli.views.word_map import Point, WordMap

coordinates = st.sampled_from([0.0, 0.01]) | st.floats(-1, 1)


def picture_of(places, words=None, arrows=(), size=(880, 640)):
    words = words or [f"词{index}" for index in range(len(places))]
    points = [
        Point(word, x, y, 0, index % 5 == 0, False)
        for index, (word, (x, y)) in enumerate(zip(words, places, strict=True))
    ]
    return draw_map(WordMap(points, list(arrows), 0.5), len, *size)


def box_of(text):
    width = len(text.text) * text.size
    left = text.x - width * {"start": 0, "middle": 0.5, "end": 1}[text.align]
    return left, text.y - text.size / 2, left + width, text.y + text.size / 2


def check_legible(picture):
    boxes = [box_of(text) for text in picture.texts if text.word]
    assert len(boxes) == len(picture.dots)
    assert not overlaps(boxes)
    for left, top, right, bottom in boxes:
        assert 0 <= left < right <= picture.width and 0 <= top < bottom <= picture.height
        assert not any(left < dot.x < right and top < dot.y < bottom for dot in picture.dots)


@settings(max_examples=30)
@given(
    st.lists(st.tuples(coordinates, coordinates, st.integers(0, 50)), min_size=1, max_size=30),
    st.sampled_from([(880, 640), (340, 460)]),
)
def test_labels_cover_nothing_and_stay_on_the_sheet(rows, size):
    words = [str(index) + "词" * length for index, (_, _, length) in enumerate(rows)]
    check_legible(picture_of([row[:2] for row in rows], words, size=size))


def test_a_heap_of_words_on_one_spot_gets_leader_lines():
    picture = picture_of([(0, 0)] * 150)
    check_legible(picture)
    assert len(picture.lines) > 140


def test_a_lone_label_sits_beside_its_dot():
    picture = picture_of([(0, 0), (1, 1)])
    dot, text = picture.dots[0], picture.texts[0]
    assert 0 < text.x - dot.x < 15 and abs(text.y - dot.y) < 3
    assert not picture.lines


def test_both_axes_have_one_scale():
    corner, across, down = (dot[:2] for dot in picture_of([(0, 0), (0.4, 0), (0, 0.1)]).dots)
    assert math.dist(corner, across) == pytest.approx(4 * math.dist(corner, down))


def test_an_arrows_head_is_at_the_second_word():
    picture = picture_of([(0, 0), (1, 0)], ["from", "to"], [("from", "to")])
    head = picture.lines[1]
    assert all(math.dist(place, picture.dots[1][:2]) < 20 for place in head.places)


def test_labels_show_what_cannot_be_seen():
    assert [label_of(word) for word in ("a\x1bb", "\u3000", "学院")] == [
        r"a\x1bb",
        r"'\u3000'",
        "学院",
    ]


@pytest.mark.parametrize(
    "curve", [[2.5], [0.0, 0.0], [3.0, 2.0, 1.9], [0.3001, 0.3], [900 / n for n in range(1, 200)]]
)
def test_the_loss_curve_agrees_with_its_axis(curve):
    picture = draw_losses({"cbow": curve})
    (low, bottom), *_, (high, top) = [
        (float(t.text), t.y) for t in picture.texts if t.align == "end"
    ]
    heights = [y for _, y in picture.lines[-1].places]
    assert [low + (high - low) * (bottom - y) / (bottom - top) for y in heights] == pytest.approx(
        curve
    )
    assert low <= min(curve) and max(curve) <= high
