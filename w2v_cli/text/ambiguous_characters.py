"""The characters that belong to both scripts, which `t2s` cannot spell from its tables alone.

It leaves 看著 and 位於伦敦, and it damages simplified text: 打坏 → 打坯, 乾清宫 → 干清宫.
"""

import math
import re
from functools import cache, lru_cache
from itertools import accumulate, compress
from typing import NamedTuple

from w2v_cli.base.alphabets import HAN
from w2v_cli.text.libraries import opencc_converter, standard_jieba
from w2v_cli.text.settings import SIMPLIFY

AMBIGUOUS = (
    "著"
    "乾於昇徵蒐脩祕麽氾釐剋吒薹谿扞陞袷濛劄苧"  # Changed by t2s, except in some of its phrases.
    "坏覆沈藉瞭哩"  # Changed only in its phrases.
)
# Grammatical words, which stay only inside a name such as 於梨华.
_NEARLY_ALWAYS = {"於": "于", "麽": "么"}
_LEADING_HAN = re.compile(f"[{HAN}]*")
_RARE_HAN = "\u3400-\u4dbf\uf900-\ufaff\U00020000-\U0003ffff"
_WORD_REACH = 6
_SENTENCE_REACH = 20
_LOG_WORDS_IN_DICTIONARY = math.log(60e6)
# What follows an author's name and 著: 鲁迅著，… or 著《呐喊》, 著有…, 著的书.
_AFTER_AUTHOR = re.compile(r"[有的于]|[^\w“「\"]|$")
# jieba's tags, by their first letters.
_VERB_LIKE = ("v", "p", "a", "z")
_NEVER_BEFORE_PARTICLE = ("r", "t")
_NAMES = ("nr", "nt")


class Position(NamedTuple):
    """A position in one line, and in what `t2s` made of that line."""

    text: str
    converted: str
    at: int

    def neighbours(self) -> tuple[str, str]:
        """The converted Han characters just before and after."""
        before = self.converted[max(self.at - _WORD_REACH, 0) : self.at]
        after = self.converted[self.at + 1 : self.at + 1 + _WORD_REACH]
        return _leading_han(before[::-1])[::-1], _leading_han(after)

    def in_traditional_text(self) -> bool:
        start, end = max(self.at - _SENTENCE_REACH, 0), self.at + _SENTENCE_REACH
        return bool(traditional_character().search(self.text, start, end))


class Reading(NamedTuple):
    """How jieba's dictionary reads a few characters, given one spelling of the ambiguous one."""

    likelihood: float
    word: str

    @property
    def in_word(self) -> bool:
        return len(self.word) > 1


@cache
def traditional_character(or_else: str = "") -> re.Pattern[str]:
    """Matches what `t2s` changes beyond doubt, and, unexamined, the rare Han characters."""
    common = [
        character for character in map(chr, range(0x4E00, 0xA000)) if character not in AMBIGUOUS
    ]
    converted = opencc_converter(SIMPLIFY)(" ".join(common)).split()
    changed = "".join(compress(common, map(str.__ne__, common, converted)))
    return re.compile(f"[{changed}{or_else}{_RARE_HAN}]")


def spell(place: Position) -> str:
    """The simplified spelling of the character at `place`."""
    written, proposed = place.text[place.at], place.converted[place.at]
    if written == "著":
        return "着" if _is_zhe(place) else "著"
    if written in _NEARLY_ALWAYS:
        return written if _in_name(place) else _NEARLY_ALWAYS[written]
    if written == proposed:
        return written
    before, after = place.neighbours()
    if _made_by_opencc(before, written, after):
        return written
    kept, changed = _read(before, written, after), _read(before, proposed, after)
    if kept.in_word and kept.likelihood > changed.likelihood:
        return written
    if changed.in_word or place.in_traditional_text():
        return proposed
    return written


def _is_zhe(place: Position) -> bool:
    """Whether this 著 is to be spelt 着.

    Taiwan writes both zhù (著作, 显著) and zhe, zhuó or zháo (看着, 着手) as 著.
    """
    before, after = place.neighbours()
    zhu, zhe = _read(before, "著", after), _read(before, "着", after)
    if zhu.in_word and zhu.word.replace("著", "着") in zhe.word:
        # The dictionary also holds misspellings, such as 显着 and 成效卓着.
        return _log_probability(zhu.word.replace("著", "着")) > _log_probability(zhu.word)
    if zhu.likelihood > zhe.likelihood:
        return False
    return zhe.in_word or _is_particle(place, before)


def _is_particle(place: Position, before: str) -> bool:
    """Whether a 著 that is part of no word ends a verb, and does not mean "wrote"."""
    if not before or before[-1] in "所曾并又而的":
        return False
    tag = standard_jieba().tag(before)[-1][1]
    if _AFTER_AUTHOR.match(place.converted, place.at + 1):
        return bool(tag.startswith(_VERB_LIKE))
    if tag.startswith(_NAMES):  # The dictionary takes many verbs for names.
        return place.in_traditional_text()
    return not tag.startswith(_NEVER_BEFORE_PARTICLE)


def _in_name(place: Position) -> bool:
    text, converted, at = place
    if converted[at] == text[at] != opencc_converter(SIMPLIFY)(text[at : at + _WORD_REACH])[0]:
        return True  # As in 樊於期. OpenCC's names that start with it also catch 位於倫敦.
    known = standard_jieba().has_word
    near = (converted[at - 1 : at] or " ") + text[at] + converted[at + 1 : at + 3]
    if not any(map(known, (near[:2], near[:3], near[1:3], near[1:]))):
        return False
    before, after = place.neighbours()
    kept, changed = _read(before, text[at], after), _read(before, _NEARLY_ALWAYS[text[at]], after)
    return kept.in_word and kept.likelihood > changed.likelihood


def _made_by_opencc(before: str, character: str, after: str) -> bool:
    """Whether `t2s` itself would write this, as it writes 萧乾 for 蕭乾 and 打坏 for 打壞."""
    traditional = opencc_converter("s2t")(before + character + after)
    return opencc_converter(SIMPLIFY)(traditional)[len(before) :].startswith(character)


def _read(before: str, character: str, after: str) -> Reading:
    words = standard_jieba().cut(before + character + after, False)
    likelihood = sum(map(_log_probability, words))
    ends = accumulate(map(len, words))
    word = next(word for word, end in zip(words, ends, strict=True) if end > len(before))
    return Reading(likelihood, word)


@lru_cache(maxsize=1 << 16)
def _log_probability(word: str) -> float:
    # For a word that the dictionary would cut whole, this is its own frequency.
    return math.log(standard_jieba().suggest_freq(word) or 1) - _LOG_WORDS_IN_DICTIONARY


def _leading_han(text: str) -> str:
    found = _LEADING_HAN.match(text)
    return found[0] if found else ""
