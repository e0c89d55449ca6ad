"""The characters that belong to both scripts, which `t2s` cannot spell from its tables alone.

It leaves 看著 and 位於伦敦, and it damages simplified text: 打坏 → 打坯, 乾清宫 → 干清宫.
"""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from w2v_cli.text.characters import HAN
from w2v_cli.text.libraries import opencc_converter, standard_jieba
from w2v_cli.text.settings import SIMPLIFY

DOUBTFUL = (
    "著"
    "乾於昇徵蒐脩祕麽氾釐剋吒薹谿扞陞袷濛劄苧"  # Changed by t2s, except in some of its phrases.
    "坏覆沈藉瞭哩"  # Changed only in its phrases.
)
_WITHOUT_DOUBTFUL = dict.fromkeys(map(ord, DOUBTFUL))
# Grammatical words, which stay only inside a name such as 於梨华.
_NEARLY_ALWAYS = {"於": "于", "麽": "么"}
_LEADING_HAN = re.compile(f"[{HAN}]*")
_WORD_REACH = 6
_SENTENCE_REACH = 20
_LOG_WORDS_IN_DICTIONARY = math.log(60e6)
# jieba's tags for names, times, numerals and pronouns. The particle 着 never follows those.
_NOT_A_VERB = ("nr", "ns", "nt", "nz", "t", "m", "r", "u")


class Place(NamedTuple):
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
        start = max(start, self.text.rfind("\n", start, self.at))
        sentence = self.text[start:end].lstrip("\n").partition("\n")[0]
        certain = sentence.translate(_WITHOUT_DOUBTFUL)
        return opencc_converter(SIMPLIFY)(certain) != certain


class Reading(NamedTuple):
    """How jieba's dictionary reads a few characters, given one spelling of the doubtful one."""

    likelihood: float
    in_word: bool
    previous_word: str


def spell(place: Place) -> str:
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


def _is_zhe(place: Place) -> bool:
    """Taiwan writes both zhù (著作, 显著) and zhe, zhuó or zháo (看着, 着手) as 著."""
    before, after = place.neighbours()
    zhu, zhe = _read(before, "著", after), _read(before, "着", after)
    if zhe.in_word:
        return zhe.likelihood > zhu.likelihood
    if zhu.in_word and not (zhe.likelihood > zhu.likelihood and place.in_traditional_text()):
        return False
    return _takes_particle(zhe.previous_word, place)


def _takes_particle(word: str, place: Place) -> bool:
    if not word or word == "所":
        return False
    tag = standard_jieba().tag(word, False)[-1][1]
    if tag.startswith(("v", "p")):
        return True
    return place.in_traditional_text() and not tag.startswith(_NOT_A_VERB)


def _in_name(place: Place) -> bool:
    text, converted, at = place
    known = standard_jieba().has_word
    near = converted[max(at - 1, 0) : at] + text[at] + converted[at + 1 : at + 3]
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
    end, previous = 0, ""
    for word in words:
        end += len(word)
        if end > len(before):
            break
        previous = word
    return Reading(likelihood, len(word) > 1, previous)


@lru_cache(maxsize=1 << 16)
def _log_probability(word: str) -> float:
    # For a word that the dictionary would cut whole, this is its own frequency.
    return math.log(standard_jieba().suggest_freq(word) or 1) - _LOG_WORDS_IN_DICTIONARY


def _leading_han(text: str) -> str:
    found = _LEADING_HAN.match(text)
    return found[0] if found else ""
