"""Korean lemmas, by Kiwi: 학생들이 밥을 먹었다 gives 학생, 밥 and 먹다."""

import re
from collections.abc import Iterator
from typing import Any

from w2v_cli.alphabets import HANGUL
from w2v_cli.errors import import_extra
from w2v_cli.text.characters import STAND_IN, word_pattern
from w2v_cli.text.rules import Rules

_HANGUL = re.compile(f"[{HANGUL}]+")
# Kiwi's tags, by their first letters.
_ENDINGS = ("E", "Z")
_PARTICLES = ("J",)
_VERBS = ("V", "XSV", "XSA")
_VERB_SUFFIXES = ("XSV", "XSA")
_PLURAL = ("XSN", "들")
# Kiwi takes a Latin letter for a noun that any particle may follow.
_ANY_NOUN = "X"
# Added to a user word's log probability, so that it wins over its own parts.
_USER_WORD_SCORE = 10.0
# Kiwi's time and memory grow faster than a line's length, so long lines go in pieces.
_PIECE = re.compile(r".{1,2000}(?:$|[.?!] )|.{1,2000} |.{1,2000}")


class KoreanSegmenter:
    def __init__(self, rules: Rules) -> None:
        kiwipiepy = import_extra("kiwipiepy", "ko", "Korean")
        # Its names of several words would swallow common ones. `phrases` finds those that matter.
        self._kiwi = kiwipiepy.Kiwi(num_workers=1, load_multi_dict=False, load_typo_dict=False)
        self._stopwords = frozenset(rules.stopwords)
        self._drops_particles = rules.built_in_stopwords
        self._foreign = re.compile(f"{word_pattern(but=HANGUL)}|{STAND_IN}").finditer

    def learn(self, word: str, frequency: int | None) -> bool:
        if learnt := bool(_HANGUL.fullmatch(word)) and frequency != 0:
            self._kiwi.add_user_word(word, "NNP", _USER_WORD_SCORE)
        return learnt

    def cut(self, text: str) -> tuple[bytes, int]:
        lines, stopwords = [], 0
        for line in text.split("\n"):
            words = [(found.start(), found[0], False) for found in self._foreign(line)]
            for piece in _PIECE.finditer(line):
                words += self._lemmas(piece[0], piece.start())
            words.sort(key=lambda word: word[0])
            kept = [
                word
                for _, word, is_particle in words
                if word not in self._stopwords and not (is_particle and self._drops_particles)
            ]
            stopwords += len(words) - len(kept)
            lines.append(" ".join(kept))
        return "\n".join(lines).encode(), stopwords

    def _lemmas(self, text: str, offset: int) -> Iterator[tuple[int, str, bool]]:
        """Each Korean word's place, its lemma, and whether it is a particle.

        Particles go by their tag, since 은, 도 and 이 are also silver, a province and a surname.
        """
        morphemes: list[Any] = self._kiwi.tokenize(text.replace(STAND_IN, _ANY_NOUN))
        stem = ""
        for morpheme, following in zip(morphemes, [*morphemes[1:], None], strict=False):
            form, tag = stem + morpheme.form, morpheme.tag
            stem = ""
            if tag.startswith(_ENDINGS):
                continue
            if tag == "XR" and following and following.tag.startswith(_VERB_SUFFIXES):
                stem = form  # 깨끗 is no word without its 하다.
                continue
            is_particle = tag.startswith(_PARTICLES) or (tag, form) == _PLURAL
            if tag.startswith(_VERBS):
                form += "다"
            for part in _HANGUL.finditer(form):
                yield offset + morpheme.start + part.start(), part[0], is_particle
