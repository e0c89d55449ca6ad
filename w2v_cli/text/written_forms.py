"""From a token back to how a text may write it: 学院 as 學院, nba as ＮＢＡ, 먹다 as 먹었다.

The patterns are generous. Only the tokeniser can say whether a match really is the token.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain, compress
from operator import ne

from w2v_cli.base.alphabets import HANGUL
from w2v_cli.corpus.sifting import Spelling
from w2v_cli.text.characters import normalise
from w2v_cli.text.libraries import opencc_converter
from w2v_cli.text.regional import regional_spellings
from w2v_cli.text.rules import Rules

_HAN = range(0x3400, 0xA000)
# Capitals, look-alike marks, radicals, compatibility ideographs and full-width forms.
_FOLDED = (
    *(range(0x41, 0x530), range(0x1E00, 0x2220), range(0x2E80, 0x2FE0), range(0x30FB, 0x30FC)),
    *(range(0xF900, 0xFB00), range(0xFF00, 0xFF66)),
)
# Characters that are simplified only inside certain words, each before what it then becomes.
_IN_SOME_WORDS = "著着 瞭了 藉借 覆复 沈沉 哩里 坏坯 鍊链 么幺 俱具 鍾锺 彷仿 鉅钜 畫划 衹只 甦苏"
# What may stand inside a word: a tag, the break of a wrapped line, or an invisible character.
_SEAM = r"(?:<[^<>]{1,80}>|amp;|-? *\n\s*+|[\xad\u200c-\u200f\u2060\ufe00-\ufe0f])*"
_ENTITY = r"&#?\w{1,8};"
# Stopwords and punctuation, which were gone by the time that a phrase was joined.
_INSIDE_PHRASE = r"[\s\S]{0,30}?"
_LATIN = "[A-Za-z0-9]"
# A pattern that opens with one character is searched ten times as fast as one with a choice.
_MOST_OPENINGS_APART = 8

# The vowels that a Korean stem's vowel may turn into, in Unicode's order: 하 → 해, 보 → 봐.
_CONTRACTIONS = {0: [1], 2: [3], 4: [1], 6: [7], 8: [9], 11: [10], 13: [14, 4], 18: [0, 4], 20: [6]}
_VOWELS, _FINALS = 21, 28
_FINALS_THAT_CHANGE = (0, 7, 8, 17, 19, 27)  # None, ㄷ, ㄹ, ㅂ, ㅅ and ㅎ.
_KOREAN_WORD = re.compile(f"[{HANGUL}]+")


class WrittenForms:
    def __init__(self, token: str, rules: Rules) -> None:
        words = [word for word in token.split("_") if word] or [token]
        first, *rest = (list(_patterns(word, rules)) for word in words)
        tail = "".join(f"(?>{_INSIDE_PHRASE}{_any_of(patterns)})" for patterns in rest)
        self.patterns = [re.compile(pattern + tail) for pattern in first]
        """Between them, they match every place where a text may hold the token."""
        self.spellings = [
            spelling if len(spelling[0]) <= _MOST_OPENINGS_APART else []
            for _, spelling in _spellings(max(words, key=len), rules)
        ]
        """Of its longest word, for a quick look at a text's bytes."""


def _patterns(word: str, rules: Rules) -> Iterator[str]:
    """One for each way that the word may open."""
    for plain, spelling in _spellings(word, rules):
        first, *rest = ([re.escape(way) for way in ways] for ways in spelling)
        start = f"(?<!{_LATIN}.)" if re.match(_LATIN, plain) else ""
        end = f"(?!{_LATIN})" if re.match(_LATIN, plain[-1]) else ""
        tail = "".join(_SEAM + _any_of([*ways, _ENTITY]) for ways in rest) + end
        for opening in first if len(first) <= _MOST_OPENINGS_APART else [_any_of(first)]:
            yield opening + start + tail
        yield _ENTITY + tail


def _any_of(patterns: list[str]) -> str:
    return f"(?:{'|'.join(patterns)})"


def _spellings(word: str, rules: Rules) -> Iterator[tuple[str, Spelling]]:
    for plain in [word, *(regional_spellings(word) if rules.merges_regional else ())]:
        is_korean = rules.lang == "ko" and _KOREAN_WORD.fullmatch(plain)
        places = _inflected(plain) if is_korean else list(plain)
        yield plain, [_ways_to_write(place, rules.conversion) for place in places]


def _ways_to_write(characters: str, conversion: str | None) -> list[str]:
    sources = _sources(conversion)
    ways = {way for one in characters for way in (one, *sources.get(one, ()))}
    return sorted(ways | {unicodedata.normalize("NFD", way) for way in ways}, reverse=True)


@cache
def _sources(conversion: str | None) -> dict[str, list[str]]:
    """For each character, the others that converting and normalising turn into it."""
    pairs = _changed_by(normalise, chain(*_FOLDED))
    if conversion:
        pairs += _changed_by(opencc_converter(conversion), _HAN)
        pairs += re.findall(r"(\S)(\S)", _IN_SOME_WORDS)
    sources = defaultdict(list)
    for written, read in pairs:
        sources[read].append(written)
    return sources


def _changed_by(change: Callable[[str], str], codes: Iterable[int]) -> list[tuple[str, str]]:
    written = list(map(chr, codes))
    read = change("\n".join(written)).split("\n")
    return list(compress(zip(written, read, strict=True), map(ne, written, read)))


def _inflected(lemma: str) -> list[str]:
    """The syllables that may stand in each place of a Korean word, as far as its stem goes."""
    if len(lemma) < 2 or not lemma.endswith("다"):
        return [*lemma[:-1], _with_endings(lemma[-1], contracts=False)]
    *start, last = list(lemma[:-1])
    if start and last == "르":  # 모르다 → 몰라.
        start[-1] = _with_endings(start[-1], contracts=False)
    return [*start, _with_endings(last, contracts=True)]


def _with_endings(syllable: str, contracts: bool) -> str:
    """What a syllable may become when a particle or an ending melts into it: 가 → 간, 돕 → 도."""
    opening, final = divmod(ord(syllable) - 0xAC00, _FINALS)
    if final not in (_FINALS_THAT_CHANGE if contracts else (0, 19)):
        return syllable
    consonant, vowel = divmod(opening, _VOWELS)
    vowels = [vowel, *(_CONTRACTIONS.get(vowel, ()) if contracts else ())]
    starts = (0xAC00 + (consonant * _VOWELS + one) * _FINALS for one in vowels)
    return "".join(chr(start + ending) for start in starts for ending in range(_FINALS))
