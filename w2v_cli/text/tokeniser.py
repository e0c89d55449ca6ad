"""Text to tokens, in memory: convert, normalise, segment, and drop what is not wanted."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any, Protocol

from w2v_cli.base.stage import Piece
from w2v_cli.text.characters import STAND_IN, normalise
from w2v_cli.text.chinese import ChineseSegmenter
from w2v_cli.text.english import EnglishSegmenter
from w2v_cli.text.korean import KiwiSegmenter, MecabSegmenter
from w2v_cli.text.list_checks import check_lists
from w2v_cli.text.rules import MAX_TOKEN_BYTES, Rules
from w2v_cli.text.settings import SegmentSettings
from w2v_cli.text.user_words import UserWords, put_back
from w2v_cli.tokens.lengths import without_long_tokens


class Segmenter(Protocol):
    def takes_word(self, word: str, frequency: int | None) -> bool:
        """Whether its dictionary holds this user word, which it adds there if it can."""

    def cut(self, text: str) -> tuple[bytes, int]:
        """Normalised lines to UTF-8 lines of tokens, and the number of stopwords left out.

        Each `STAND_IN` comes through as a token. A line may start or end with a space.
        """


_SEGMENTERS: dict[str, Callable[[Rules], Segmenter]] = {
    "rjieba": ChineseSegmenter,
    "jieba": ChineseSegmenter,
    "mecab": MecabSegmenter,
    "kiwi": KiwiSegmenter,
}


class Tokeniser:
    """Cuts text by one set of rules, whose user words no other tokeniser sees."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._stopwords = frozenset(rules.stopwords)
        kind = EnglishSegmenter if rules.lang == "en" else _SEGMENTERS[rules.segmenter]
        self._segmenter = kind(rules)
        self._user_words = UserWords(
            word
            for word, frequency in rules.user_words.items()
            if not self._segmenter.takes_word(word, frequency) and frequency != 0
        )

    def __reduce__(self) -> tuple[type["Tokeniser"], tuple[Rules]]:
        return Tokeniser, (self.rules,)  # The segmenters themselves cannot be pickled.

    @classmethod
    def of(cls, settings: SegmentSettings) -> "Tokeniser":
        rules = Rules.of(settings)
        lists = rules.read_lists(settings)
        tokeniser = cls(rules.with_lists(lists))
        check_lists(lists, tokeniser.tokens_of_each)
        return tokeniser

    def tokens(self, text: str) -> list[str]:
        return self.piece(self._normalised(text)).text.decode().split()

    def tokens_of_each(self, texts: Iterable[str]) -> list[list[str]]:
        """As `tokens` on each text, and faster when they are many and short."""
        lines = [text.replace("\n", " ") for text in texts]
        text, _ = self._cut(self._normalised("\n".join(lines)))
        return [line.split() for line in text.decode().split("\n")] if lines else []

    def tokens_of_documents(self, documents: Any, column: Sequence[str] = ()) -> list[list[str]]:
        """One list for each string or row, cleaned as `segment` cleans a table's."""
        from w2v_cli.corpus.in_memory import items_of, sentence_of

        lines = self._clean_lines(map(sentence_of, items_of(documents, column)))
        return self.tokens_of_each(lines.split("\n")[:-1])

    def clauses_of(self, texts: Iterable[str]) -> tuple[bytes, list[int]]:
        """The same tokens with a line for each clause, and how many clauses each text has."""
        from w2v_cli.text.clauses import in_clauses

        text, counts = in_clauses(self._normalised(self._clean_lines(texts)), self.rules)
        return self._cut(text)[0], counts

    def piece(self, text: str, starts: Sequence[int] = ()) -> Piece:
        """Converted and normalised text to lines of tokens, without the lines that have none.

        Given the line at which each document `starts`, its `documents` are the lines left of each.
        """
        output, counts = self._cut(text)
        every = list(map(bytes.strip, output.split(b"\n")))
        lines = list(filter(None, every))
        output = b"\n".join([*lines, b""])
        counts.update(lines=len(lines), tokens=len(lines) + output.count(b" "))
        bounds = pairwise([*starts, len(every)])
        return Piece(output, counts, [b - a - every[a:b].count(b"") for a, b in bounds])

    def _clean_lines(self, texts: Iterable[str]) -> str:
        from w2v_cli.text.cleaning import as_lines, cleaned

        return as_lines(texts if self.rules.raw else map(cleaned, texts))

    def _normalised(self, text: str) -> str:
        return normalise(self.rules.convert(text))

    def _cut(self, text: str) -> tuple[bytes, Counter[str]]:
        text, words = self._user_words.set_aside(text)
        output, stopwords = self._segmenter.cut(text)
        kept = [b"" if word in self._stopwords else word.encode() for word in words]
        output, too_long = without_long_tokens(put_back(output, STAND_IN, kept), MAX_TOKEN_BYTES)
        if too_long or b"" in kept:
            output = b"\n".join(b" ".join(line.split()) for line in output.split(b"\n"))
        return output, Counter(stopwords=stopwords + kept.count(b""), too_long=too_long)
