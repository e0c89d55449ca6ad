"""On any input the cleaner returns tidy lines, after work in proportion to the input."""

import random
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.wiki.helpers import cleaned

FRAGMENTS = [
    *("{{", "}}", "{{{", "}}}", "{{lang|en|", "{{convert|", "{{NoteTA|", "{{#if:", "{{date|", "|"),
    *("[[", "]]", "[", "]", "[[File:", "[[en:", "[[:", "[http://a ", "http://", "\n{|", "\n|}"),
    *("-{", "}-", "-{H|", "-{-|", "zh-cn:", "zh-tw:", "=>", ";", "=", "\n==", "==\n", "\n*", "\n "),
    *("<ref>", "</ref>", "<ref ", "<!--", "-->", "<nowiki>", "</nowiki>", "<math>", "</math>"),
    *("<table>", "</table>", "<b ", "<br", "<", ">", "&", "&#", "&#xD800;", "''", "__", "\\"),
    *("（", "）", "(", "《", "》", "，", "：", "。", " ", "\n", "\r", "甲", "a", "1", "参考"),
]
markup = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=60).map("".join)
sentences = st.text("天地玄黄宇宙洪荒0123abc", min_size=1).map(lambda words: f"据说{words}了。")


@given(markup, st.sampled_from(["zh", "en", "ko"]))
def test_any_input_gives_tidy_lines(wikitext, language):
    text = cleaned(wikitext, language)
    assert text.encode().decode().splitlines() == (text.split("\n") if text else [])
    assert all(line and line == line.strip() for line in text.splitlines())


@given(st.lists(sentences, min_size=1))
def test_prose_is_left_alone(paragraphs):
    assert cleaned("\n\n".join(paragraphs)) == "\n".join(paragraphs)


@given(st.lists(st.sampled_from(["{{甲|", "[[", "[[File:", "\n{|", "-{", "<ref>"])), sentences)
def test_what_is_left_open_spares_the_next_paragraph(openers, sentence):
    assert cleaned("".join(openers) + "\n\n" + sentence).endswith(sentence)


def steps_to_clean(wikitext):
    steps = 0

    def count(frame, event, argument):
        nonlocal steps
        steps += 1
        return count

    cleaned(wikitext)  # Fills the caches.
    before = sys.gettrace()
    sys.settrace(count)
    try:
        cleaned(wikitext)
    finally:
        sys.settrace(before)
    return steps


@pytest.mark.parametrize("seed", range(60))
def test_python_steps_grow_linearly(seed):
    chance = random.Random(seed)
    opening, closing = ("".join(chance.choices(FRAGMENTS, k=3)) for _ in range(2))
    small, large = (steps_to_clean(opening * n + "甲" + closing * n) for n in (100, 400))
    assert large <= 4.5 * small


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        *((mark, "") for mark in ("{{", "[[", "\n{|", "-{", "<ref>", "<math>", "<ref ", "<b a=")),
        *((mark, "") for mark in ("[[File:a|", "[http://a ", "（", "，", "=", " ", "&#", "{{{")),
        *(("{{small|甲", "}}"), ("[[甲|", "]]"), ("\n{|", "\n|}"), ("-{甲", "}-"), ("（", "）")),
        *(("-{H|甲=>zh-cn:乙}-甲", ""), ("<table>", "</table>"), ("\n==甲", "")),
        ("<ref name=a/b>", "<ref>"),
    ],
)
def test_huge_runs_of_markup_end(opening, closing):
    """Steps inside a pattern cannot be counted, but at this size their square would never end."""
    repeats = 500_000 // len(opening + closing)
    assert cleaned(f"开头。\n\n{opening * repeats}{closing * repeats}\n\n结尾。").endswith("结尾。")
