"""Takes apart the tokens in which jieba has glued a word to its neighbour.

Its HMM guesses at words wherever single characters are left over, and so makes 对祥子 and 以大.
Its dictionary was gathered from novels, and holds thousands of entries such as 令狐冲笑.
"""

import re
from collections.abc import Collection
from functools import lru_cache

from w2v_cli.text.libraries import standard_jieba

# Function words of one character, sorted by where in a name or term they hardly ever stand.
# The particles and pronouns stand nowhere in one.
PARTICLES = frozenset("的了着吗呢吧啊呀啦嘛么是很我你您他她它这不没")
_AT_NEITHER_END = PARTICLES | frozenset(
    "在与及和或而但却并也都就还又才便已被把对从给将以等之那地得说问到去有要会能可为所其"
)
NO_WORD_STARTS_WITH = _AT_NEITHER_END | frozenset(
    "向于由让使用往跟比自因若则即亦仍只太更最较挺再别未成一越该此每各某哪谁怎啥个们过来里时后中上下"
)
NO_WORD_ENDS_WITH = _AT_NEITHER_END | frozenset(
    "道则许余们个些点过来出起进回住完上下中里内时后前于向让用太更最较再只一"
)
SURNAMES = frozenset(
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖萧田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚"
    "卢姜崔钟谭陆汪范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫阎段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤"
)
# As in 加夫里, 于洪洋 and 王恩来.
_ALSO_IN_NAMES = frozenset("里那得来中比若才能可为其之进于向内成则许余")
# What is named after a person, as in 孔明灯.
_SUFFIXES = frozenset("寺庙墓祠陵府宗朝军阵灯传书诗")

JOINABLE = re.compile("[\u4e00-\u9fd5]+")
"""What jieba joins. It leaves every other Han character alone, whatever its dictionary says."""

# 看一看, 慢慢, 干干净净 and 走来走去 are forms of one word.
_REDUPLICATED = re.compile(r"(.)一?\1|(.)\2(.)\3|(.)来\4去")
# What people do in novels. No real word is a name and one of these, let alone several.
_DEEDS = "笑见听叹忙怒惊喜忽知"
_LEAST_DEEDS = 3
_PERSON_TAGS = ("nr", "nrfg", "nrt")
# Nouns, names, abbreviations, attributes and verbal nouns.
_NOMINAL_TAGS = ("n", "j", "b", "vn", "an")
# Frequencies in jieba's dictionary: about its first 1,000 characters and 7,000 longer words.
_COMMON_CHARACTER, _COMMON_WORD = 3000, 800
_ESTABLISHED = 50


@lru_cache(maxsize=1 << 16)
def tag_of(word: str) -> str:
    """The part of speech of a word of jieba's dictionary, or "" for any other."""
    jieba = standard_jieba()
    tagged: list[tuple[str, str]] = jieba.tag(word, False) if jieba.has_word(word) else []
    return tagged[0][1] if len(tagged) == 1 else ""


def is_person(word: str) -> bool:
    return tag_of(word) in _PERSON_TAGS


def is_nominal(word: str) -> bool:
    return tag_of(word).startswith(_NOMINAL_TAGS)


def is_established(word: str) -> bool:
    """Whether it is a word of the dictionary, whose rarest short entries are pieces of others."""
    return bool(standard_jieba().has_word(word)) and (len(word) > 3 or _is_sure(word))


def _is_sure(entry: str) -> bool:
    return bool(standard_jieba().suggest_freq(entry) >= _ESTABLISHED)


def is_common(word: str) -> bool:
    least = _COMMON_CHARACTER if len(word) == 1 else _COMMON_WORD
    return bool(standard_jieba().suggest_freq(word) >= least)


class Glue:
    """Finds the seams in glued tokens. `words` are the listed and learnt ones, and stay whole.

    `loose_characters` are words by themselves in the corpus. None leaves alone all tokens
    but those that hold one of `words`.
    """

    def __init__(self, words: Collection[str], loose_characters: Collection[str] | None) -> None:
        self._words = words
        self._loose = None if loose_characters is None else frozenset(loose_characters)
        self._loose_verbs = {word for word in self._loose or () if tag_of(word) in ("v", "d", "p")}
        self._knows = standard_jieba().has_word
        self._is_idle = not words and loose_characters is None

    def apart(self, token: str) -> str:
        """A token of jieba's with a space between its words, if it has several."""
        if self._is_idle or len(token) < 2 or token in self._words:
            return token
        if not self._knows(token):
            seam = self._seam_of_guess(token)
        else:
            seam = len(token) > 2 and self._seam_of_entry(token)
        return f"{self.apart(token[:seam])} {self.apart(token[seam:])}" if seam else token

    def _seam_of_entry(self, entry: str) -> int:
        """Where a name ends or starts in an entry of the dictionary, or 0 for a real word."""
        name, last = entry[:-1], entry[-1]
        if name in self._words:
            if _has_glued_entries(name) or (last in NO_WORD_ENDS_WITH and is_person(entry)):
                return len(name)
        elif self._loose is not None and self._knows(name) and _has_glued_entries(name):
            return 0 if last in _SUFFIXES else len(name)
        name, rest = entry[:-2], entry[-2:]
        if name in self._words and _has_glued_entries(name) and is_person(entry):
            return len(name) if self._knows(rest) and not is_nominal(rest) else 0
        if self._loose is not None and len(entry) == 4 and _is_verb_phrase(entry):
            return 2
        first, name = entry[0], entry[1:]
        if name in self._words and is_person(entry):
            return int(first in NO_WORD_STARTS_WITH - SURNAMES or _has_glued_entries(name))
        return 0

    def _seam_of_guess(self, guess: str) -> int:
        """Where a word of its own starts or ends in a guess of the HMM, or 0 if none does."""
        if self._loose is None:
            return 0
        first, last = guess[0], guess[-1]
        is_phrase = self._loose.issuperset(guess) or (
            len(guess) == 2 and not self._loose_verbs.isdisjoint(guess)
        )
        if (is_phrase and first not in SURNAMES) or (
            first in NO_WORD_STARTS_WITH and not self._may_be_name(first, guess[1:])
        ):
            seam = 1
        elif last in NO_WORD_ENDS_WITH and not self._may_be_name(last, guess[:-1]):
            seam = len(guess) - 1
        else:
            seam = max(0, *map(guess.find, "的了着")) if len(guess) > 2 else 0
        return seam if seam and not _REDUPLICATED.fullmatch(guess) else 0

    def _may_be_name(self, edge: str, rest: str) -> bool:
        return edge in _ALSO_IN_NAMES and len(rest) > 1 and not self._knows(rest)


def _is_verb_phrase(entry: str) -> bool:
    """Whether it is two everyday words that the dictionary has hardly seen together: 导致系统."""
    verb, rest = entry[:2], entry[2:]
    return tag_of(verb) == "v" and is_common(verb) and is_common(rest) and not _is_sure(entry)


def is_glued_entry(entry: str) -> bool:
    """Whether it is one of the dictionary's many entries that add a character to one name."""
    return len(entry) > 2 and _has_glued_entries(entry[:-1])


@lru_cache(maxsize=1 << 16)
def _has_glued_entries(name: str) -> bool:
    return sum(map(standard_jieba().has_word, map(name.__add__, _DEEDS))) >= _LEAST_DEEDS
