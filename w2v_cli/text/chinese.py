"""Chinese words, by jieba's dictionary.

Only Han characters go to jieba, which would cut gödel into g, ö and del, and NBA股份 into NB,
A股 and 份. What lies between them is set aside, split by `word_pattern`, and put back.
"""

import logging
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from w2v_cli.base.alphabets import HAN
from w2v_cli.base.errors import import_extra
from w2v_cli.text.characters import COMMON_PUNCTUATION, STAND_IN, word_pattern
from w2v_cli.text.glue import JOINABLE, Glue
from w2v_cli.text.libraries import standard_jieba
from w2v_cli.text.regional import REGIONAL_WORDS, mainland_spelling
from w2v_cli.text.rewriting import Rewriter
from w2v_cli.text.rules import Rules
from w2v_cli.text.user_words import put_back

_FOREIGN = re.compile(f"([^{HAN} \n][^{HAN} \n]*)")
# Whole lines: enough to be worth a call, and so few that their tokens stay in the cache.
_PASSAGE = re.compile(r"(?s).{1,2000}[^\n]*\n?")
_GAP = "\x01"
# A frequency that beats a name's glued entries in jieba's dictionary, and few real words.
_STRONG = 10_000
# A long user dictionary shares this out, or it would drown jieba's own.
_STRONG_IN_ALL = 6_000_000
# The longest Latin part of a word in jieba's dictionary, as in VISA卡.
_LONGEST_LATIN_PART = 4


class ChineseSegmenter:
    def __init__(self, rules: Rules) -> None:
        self._jieba = _jieba_with(rules.segmenter, _added_words(rules))
        self._cut = self._jieba.lcut if rules.segmenter == "jieba" else self._jieba.cut
        self._knows = standard_jieba().has_word
        self._stopwords = frozenset(rules.stopwords)
        self._listed = {word for word, frequency in rules.user_words.items() if frequency != 0}
        whole = rules.learnt_words.keys() | (self._listed if rules.holds_user_words else ())
        self._glue = Glue(whole, rules.loose_characters)
        rule = self._respelt if rules.merges_regional else self._glue.apart
        self._rewrite = Rewriter(rule, self._stopwords | {word.upper() for word in rules.stopwords})
        self._words = re.compile(f"{word_pattern()}|{STAND_IN}").findall
        self._split_foreign = lru_cache(maxsize=1 << 16)(self._split)

    def takes_word(self, word: str, frequency: int | None) -> bool:
        """The dictionary has the rules' words already."""
        return bool(JOINABLE.fullmatch(word))

    def cut(self, text: str) -> tuple[bytes, int]:
        for mark in COMMON_PUNCTUATION:
            text = text.replace(mark, " ")
        text, foreign, stopwords = self._set_foreign_aside(text)
        tokens = " ".join([" ".join(self._cut(passage)) for passage in _PASSAGE.findall(text)])
        output, dropped = self._rewrite(tokens)
        return put_back(output.lower(), _GAP, foreign), stopwords + dropped

    def _respelt(self, token: str) -> str:
        words = self._glue.apart(token).split(" ")
        return " ".join(
            [word if word in self._listed else mainland_spelling(word) for word in words]
        )

    def dictionary_words(self, text: str) -> Iterator[list[str]]:
        """Each passage's tokens, punctuation included, without the guesses of jieba's HMM."""
        return (self._cut(passage, False) for passage in _PASSAGE.findall(text))

    def _set_foreign_aside(self, text: str) -> tuple[str, list[bytes], int]:
        pieces = _FOREIGN.split(text)
        foreign, stopwords = [], 0
        for at in range(1, len(pieces), 2):
            run = pieces[at]
            words, dropped, short = self._split_foreign(run)
            if short and self._is_part_of_word(pieces[at - 1], run.upper(), pieces[at + 1]):
                pieces[at] = run.upper()
                continue
            stopwords += dropped
            pieces[at] = _GAP if words else " "
            if words:
                foreign.append(words)
        return "".join(pieces), foreign, stopwords

    def _split(self, run: str) -> tuple[bytes, int, bool]:
        words = self._words(run)
        kept = [word for word in words if word not in self._stopwords]
        short = len(run) <= _LONGEST_LATIN_PART and run.isascii() and run.isalnum()
        return " ".join(kept).encode(), len(words) - len(kept), short and not run.isdigit()

    def _is_part_of_word(self, before: str, letters: str, after: str) -> bool:
        """Whether they belong to a word such as T恤, which the dictionary has in capitals."""
        candidates = (letters + after[:1], letters + after[:2], before[-1:] + letters)
        return any(self._knows(word) for word in candidates if word != letters)


def _added_words(rules: Rules) -> tuple[tuple[str, int], ...]:
    """Each with its frequency. The shortest come first, so that longer ones are weighed by them."""
    words = dict(rules.learnt_words)
    if rules.merges_regional:  # Shorter ones could be the start of another name.
        spellings = (*REGIONAL_WORDS, *REGIONAL_WORDS.values())
        words = {word: 1 for word in spellings if len(word) > 2} | words
    words = {word: min(frequency, _STRONG) for word, frequency in words.items()}
    least = min(_STRONG, _STRONG_IN_ALL // max(1, len(rules.user_words)))
    for word, frequency in rules.user_words.items():
        is_held = rules.holds_user_words and frequency != 0 and len(word) > 1
        words[word] = 0 if frequency == 0 else max(frequency or 1, least * is_held)
    return tuple((word, words[word]) for word in filter(JOINABLE.fullmatch, sorted(words, key=len)))


@lru_cache(maxsize=2)  # Loading one takes as long as cutting 5,000 reviews.
def _jieba_with(segmenter: str, words: tuple[tuple[str, int], ...]) -> Any:
    if segmenter == "rjieba" and not words:
        return standard_jieba()
    jieba = standard_jieba().Jieba() if segmenter == "rjieba" else _original_jieba()
    for word, frequency in words:
        # A count from another corpus may be too low to keep a word whole.
        jieba.add_word(word, frequency and max(frequency, jieba.suggest_freq(word)), None)
    return jieba


def _original_jieba() -> Any:
    with warnings.catch_warnings(action="ignore"):  # Its source predates Python 3.12.
        jieba = import_extra("jieba", "jieba", "--segmenter jieba")
    jieba.setLogLevel(logging.WARNING)
    original = jieba.Tokenizer()
    # Left to itself, it would load whatever file is named jieba.cache in the temporary folder.
    original.FREQ, original.total = original.gen_pfdict(original.get_dict_file())
    original.initialized = True
    return original
