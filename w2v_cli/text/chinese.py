"""Chinese words, by jieba's dictionary.

Only Han characters go to jieba, which would cut gödel into g, ö and del, and NBA股份 into NB,
A股 and 份. What lies between them is set aside, split by `word_pattern`, and put back.
"""

import logging
import re
import warnings
from functools import lru_cache
from typing import Any

from w2v_cli.alphabets import HAN
from w2v_cli.errors import import_extra
from w2v_cli.text.characters import COMMON_PUNCTUATION, STAND_IN, word_pattern
from w2v_cli.text.libraries import standard_jieba
from w2v_cli.text.rules import Rules
from w2v_cli.text.user_words import put_back

# jieba joins these, and leaves every other Han character alone whatever its dictionary says.
_JOINABLE = re.compile("[\u4e00-\u9fd5]+")
_FOREIGN = re.compile(f"([^{HAN} \n][^{HAN} \n]*)")
# Whole lines: enough to be worth a call, and so few that their tokens stay in the cache.
_PASSAGE = re.compile(r"(?s).{1,2000}[^\n]*\n?")
_GAP = "\x01"
# The longest Latin part of a word in jieba's dictionary, as in VISA卡.
_LONGEST_LATIN_PART = 4


class ChineseSegmenter:
    def __init__(self, rules: Rules) -> None:
        self._jieba = _load(rules)
        self._cut = self._jieba.lcut if rules.segmenter == "jieba" else self._jieba.cut
        self._knows = standard_jieba().has_word
        self._stopwords = frozenset(rules.stopwords)
        self._unwanted = dict.fromkeys([" ", *rules.stopwords, *map(str.upper, rules.stopwords)])
        self._words = re.compile(f"{word_pattern()}|{STAND_IN}").findall
        self._split_foreign = lru_cache(maxsize=1 << 16)(self._split)

    def learn(self, word: str, frequency: int | None) -> bool:
        if joinable := bool(_JOINABLE.fullmatch(word)):
            # A list's counts come from another corpus, and may be too low to keep a word whole.
            least = 0 if frequency == 0 else self._jieba.suggest_freq(word)
            self._jieba.add_word(word, max(frequency or 0, least), None)
        return joinable

    def cut(self, text: str) -> tuple[bytes, int]:
        for mark in COMMON_PUNCTUATION:
            text = text.replace(mark, " ")
        text, foreign, stopwords = self._set_foreign_aside(text)
        cut, unwanted, passages = self._cut, self._unwanted, []
        stopwords -= text.count(" ")  # Each space is a token, and unwanted.
        for passage in _PASSAGE.findall(text):
            tokens = cut(passage)
            kept = [token for token in tokens if token not in unwanted]
            stopwords += len(tokens) - len(kept)
            passages.append(" ".join(kept))
        return put_back("".join(passages).encode().lower(), _GAP, foreign), stopwords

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
        """As in T恤, IP地址 and 阿Q, which the dictionary has in capitals."""
        candidates = (letters + after[:1], letters + after[:2], before[-1:] + letters)
        return any(self._knows(word) for word in candidates if word != letters)


def _load(rules: Rules) -> Any:
    if rules.segmenter == "rjieba":
        return standard_jieba().Jieba() if rules.user_words else standard_jieba()
    with warnings.catch_warnings(action="ignore"):  # Its source predates Python 3.12.
        jieba = import_extra("jieba", "jieba", "--segmenter jieba")
    jieba.setLogLevel(logging.WARNING)
    original = jieba.Tokenizer()
    # Left to itself, it would load whatever file is named jieba.cache in the temporary folder.
    original.FREQ, original.total = original.gen_pfdict(original.get_dict_file())
    original.initialized = True
    return original
