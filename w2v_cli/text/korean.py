"""Korean lemmas, by MeCab or Kiwi: 학생들이 밥을 먹었다 gives 학생, 밥 and 먹다."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from w2v_cli.base.alphabets import HANGUL
from w2v_cli.base.errors import import_extra
from w2v_cli.text.characters import STAND_IN, word_pattern
from w2v_cli.text.rules import Rules

_HANGUL = re.compile(f"[{HANGUL}]+")
# Sejong tags, which both analysers use, by their first letters.
_ENDINGS = ("E", "Z")
_PARTICLES = ("J",)
_VERBS = ("V", "XSV", "XSA")
_VERB_SUFFIXES = ("XSV", "XSA")
_PLURAL = ("XSN", "들")
# Both take a Latin letter for a noun that any particle may follow, and a digit for any number.
_ANY_NOUN, _ANY_NUMBER = "X", "1"
_HANGUL_OR_FOREIGN = re.compile(f"[{HANGUL}]+|{_ANY_NOUN}")
# Added to a user word's log probability, so that it wins over its own parts.
_USER_WORD_SCORE = 10.0
# An analyser's time and memory grow faster than a line's length, so long lines go in pieces.
_PIECE = re.compile(r".{1,2000}(?:$|[.?!] )|.{1,2000} |.{1,2000}")
# MeCab writes each node as its text, its tags, and its morphemes if it has several.
_NODE_FORMAT = r'-O "" -F "%m\\t%f[0]\\t%f[7]\\s" -U "%m\\t%f[0]\\t\\s" -E ""'
_ROOT_BEFORE_SUFFIX = re.compile(r"\tXR\t (?=[^\t]*\tXS[AV])")
_NODES_REMEMBERED = 1 << 18

Morpheme = tuple[int, str, str]
"""Its place in the text, its form and its tag."""


class _KoreanSegmenter:
    def __init__(self, rules: Rules) -> None:
        self._stopwords = frozenset(rules.stopwords)
        self._drops_particles = rules.built_in_stopwords
        self._foreign = re.compile(f"({word_pattern(but=HANGUL)}|{STAND_IN})")

    def _lemmas(
        self, morphemes: list[Morpheme], words: re.Pattern[str] = _HANGUL
    ) -> Iterator[tuple[int, str]]:
        """Each word's place and its lemma, which is empty for a stopword.

        Particles go by their tag, since 은, 도 and 이 are also silver, a province and a surname.
        """
        stem = ""
        for number, (start, form, tag) in enumerate(morphemes, 1):
            form, stem = stem + form, ""
            if tag.startswith(_ENDINGS):
                continue
            following = morphemes[number][2] if number < len(morphemes) else ""
            if tag == "XR" and following.startswith(_VERB_SUFFIXES):
                stem = form  # 깨끗 is no word without its 하다.
                continue
            is_particle = tag.startswith(_PARTICLES) or (tag, form) == _PLURAL
            if tag.startswith(_VERBS):
                form += "다"
            for part in words.finditer(form):
                is_dropped = is_particle and self._drops_particles
                yield start + part.start(), "" if is_dropped else self._kept(part[0])

    def _kept(self, word: str) -> str:
        return "" if word in self._stopwords else word

    @staticmethod
    def _joined(lines: Iterable[list[str]]) -> tuple[bytes, int]:
        kept, stopwords = [], 0
        for words in lines:
            kept.append(" ".join(filter(None, words)))
            stopwords += words.count("")
        return "\n".join(kept).encode(), stopwords


class MecabSegmenter(_KoreanSegmenter):
    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self._parse = import_extra("mecab_ko", "ko", "Korean").Tagger(_NODE_FORMAT).parse
        self._lemmas_of = lru_cache(_NODES_REMEMBERED)(self._lemmas_of_node)

    def takes_word(self, word: str, frequency: int | None) -> bool:
        """Its dictionary is fixed, so it can take only the words that it has."""
        if not _HANGUL.fullmatch(word):
            return False
        nodes = self._parse(word).split("\t")
        return len(nodes) == 3 and nodes[1].startswith(("N", "M")) and "+" not in nodes[1]

    def cut(self, text: str) -> tuple[bytes, int]:
        return self._joined(map(self._words, text.replace("\0", " ").split("\n")))

    def _words(self, line: str) -> list[str]:
        parts = self._foreign.split(line)
        foreign = parts[1::2]
        parts[1::2] = (f" {_ANY_NUMBER if word[0].isdigit() else _ANY_NOUN}" for word in foreign)
        nodes = "".join(map(self._parse, _PIECE.findall("".join(parts))))
        nodes = _ROOT_BEFORE_SUFFIX.sub("\tXR\t\t", nodes)
        words = list(chain.from_iterable(map(self._lemmas_of, nodes.split(" ")[:-1])))
        at = 0
        for word in foreign:
            at = words.index(_ANY_NOUN, at)
            words[at] = self._kept(word)
        return words

    def _lemmas_of_node(self, node: str) -> list[str]:
        """The lemmas of one node, or of a root and the suffix that was joined to it."""
        fields, morphemes = iter(node.split("\t")), []
        for form, tags, expression in zip(fields, fields, fields, strict=True):
            form = form.replace(_ANY_NUMBER, _ANY_NOUN)
            if _ANY_NOUN in form:
                morphemes.append((0, form, "SL"))
            elif "+" in tags and expression:  # 갔 is 가/VV/*+았/EP/*.
                pieces = (piece.split("/") for piece in expression.split("+"))
                morphemes += [(0, piece[0], piece[1]) for piece in pieces]
            else:
                morphemes.append((0, form, tags))
        return [lemma for _, lemma in self._lemmas(morphemes, _HANGUL_OR_FOREIGN)]


class KiwiSegmenter(_KoreanSegmenter):
    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        kiwipiepy = import_extra("kiwipiepy", "ko", "Korean")
        # Its names of several words would swallow common ones. `phrases` finds those that matter.
        self._kiwi = kiwipiepy.Kiwi(num_workers=1, load_multi_dict=False, load_typo_dict=False)

    def takes_word(self, word: str, frequency: int | None) -> bool:
        if learnt := bool(_HANGUL.fullmatch(word)) and frequency != 0:
            self._kiwi.add_user_word(word, "NNP", _USER_WORD_SCORE)
        return learnt

    def cut(self, text: str) -> tuple[bytes, int]:
        return self._joined(map(self._words, text.split("\n")))

    def _words(self, line: str) -> list[str]:
        words = [(found.start(), self._kept(found[0])) for found in self._foreign.finditer(line)]
        for piece in _PIECE.finditer(line):
            found: list[Any] = self._kiwi.tokenize(piece[0].replace(STAND_IN, _ANY_NOUN))
            words += self._lemmas([(piece.start() + m.start, m.form, m.tag) for m in found])
        return [word for _, word in sorted(words, key=lambda word: word[0])]
