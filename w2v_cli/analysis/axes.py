"""Axes of meaning, such as `好 不错 / 差 失望`: how they are written, and where they point."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from w2v_cli.base.errors import W2VError
from w2v_cli.base.report import listed, log, printable
from w2v_cli.vectors.matrix import Floats, unit
from w2v_cli.vectors.model import Model

Sides = str | Iterable[str | Iterable[str]]
"""Two sets of words, as `"A B / C D"` or `(["A", "B"], ["C", "D"])`."""

_SPACED_SLASH = re.compile(r"(?<!\S)[/／](?!\S)")
_SLASH = re.compile("[/／]")
_BETWEEN_WORDS = re.compile(r"[\s，、；;]+|,(?!\d\d\d)")


class Axis(NamedTuple):
    """The words of each pole, as the model spells them. A lone phrase has no `negative` pole."""

    positive: list[str]
    negative: list[str]
    missing: list[str]
    """The words that were asked for, and that the model lacks."""

    def direction(self, model: Model) -> Floats:
        """A unit vector, from the mean of the negative pole's unit vectors to the positive's."""
        difference = unit(model[self.positive]).mean(axis=0)
        if self.negative:
            difference -= unit(model[self.negative]).mean(axis=0)
        if np.linalg.norm(difference) < 1e-6:
            raise W2VError("The axis's words cancel out, so it points nowhere. Choose others.")
        return unit(difference)


def read_axis(model: Model, poles: Sides) -> Axis:
    """The axis between two poles, or towards one phrase. Warns of the words that it leaves out."""
    if isinstance(poles, str) and not has_slash(poles):
        found, missing = known_words(model, _words_of_phrase(model, poles), "the phrase")
        return Axis(found, [], missing)
    return Axis(*known_sides(model, poles, "pole"))


def known_sides(model: Model, sides: Sides, noun: str) -> tuple[list[str], list[str], list[str]]:
    """The model's words on each side, and then the missing ones. `noun` is what a side is."""
    parts = list(_split_at_slash(sides) if isinstance(sides, str) else sides)
    lists = [words_in(part) if isinstance(part, str) else list(part) for part in parts]
    if len(lists) != 2 or not all(lists):
        raise W2VError(f'Give two {noun}s with a slash between them, as in "好 不错 / 差 失望".')
    first, missing = known_words(model, lists[0], f"the first {noun}")
    second, more_missing = known_words(model, lists[1], f"the second {noun}")
    if shared := [word for word in first if word in second]:
        raise W2VError(f"Both {noun}s have {listed(shared)}. Keep each word in only one.")
    return first, second, missing + more_missing


def known_words(model: Model, words: Iterable[str], place: str) -> tuple[list[str], list[str]]:
    """The words that have a vector, each once and as the model spells it, and those that have none.

    No vector is composed here: 不好吃 would be made of 好吃, and land at the wrong pole.
    """
    found: dict[str, None] = {}
    missing = []
    for word in dict.fromkeys(words):
        if word in model and (entry := model.entry(word)).vector.any():
            found[entry.word] = None
        else:
            missing.append(word)
    if not found:
        why = model.why_missing(missing[0]) if missing else None
        named = f" ({listed(missing)})" if missing else ""
        raise W2VError(f"The model has no word of {place}{named}. {why or 'Choose others.'}")
    if missing:
        log.warning("Left out of %s, as not in the model: %s.", place, printable(listed(missing)))
    return list(found), missing


def words_in(text: str) -> list[str]:
    """The words of a list that was typed with spaces or commas."""
    return [word for word in _BETWEEN_WORDS.split(text) if word]


def has_slash(text: str) -> bool:
    return bool(_SLASH.search(text))


def _split_at_slash(text: str) -> list[str]:
    """The sides of `text`.

    Beside a slash with spaces around it, one without them belongs to a word, such as km/h.
    """
    return (_SPACED_SLASH if _SPACED_SLASH.search(text) else _SLASH).split(text)


def _words_of_phrase(model: Model, phrase: str) -> list[str]:
    typed = words_in(phrase)
    return typed if all(word in model for word in typed) else model.tokenize(phrase) or typed
