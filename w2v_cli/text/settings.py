"""The settings of `convert`, `segment` and `phrases`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from w2v_cli.base.errors import W2VError
from w2v_cli.base.settings import option
from w2v_cli.corpus.settings import ReadSettings, TextSettings

Language = Literal["zh", "ko", "en"]
SIMPLIFY = "t2s"
_KOREAN_SEGMENTERS = ("mecab", "kiwi")
_THRESHOLDS = {"npmi": 0.5, "mikolov": 100.0}


@dataclass(frozen=True, kw_only=True)
class ConvertSettings(ReadSettings):
    config: str = option(
        SIMPLIFY, "An OpenCC configuration. Only t2s is mended, and safe on simplified text."
    )


@dataclass(frozen=True, kw_only=True)
class SegmentSettings(ReadSettings):
    lang: Language | None = option(None, "The text's language. Default: the dump's, or else zh.")
    segmenter: Literal["rjieba", "jieba", "mecab", "kiwi"] | None = option(
        None,
        "Default: rjieba for Chinese, and mecab for Korean. "
        "jieba, the original, and kiwi are far slower.",
    )
    user_dict: tuple[Path, ...] = option(
        (), "Words to keep whole, one a line: WORD [FREQUENCY] [TAG]. Repeatable."
    )
    new_words: bool = option(
        True,
        "Learn the names and terms of Chinese text, and take glued words apart. "
        "Off, the cuts are jieba's own.",
        flag="--new-words/--no-new-words",
    )
    stopwords: tuple[Path, ...] = option((), "More words to remove, one a line. Repeatable.")
    no_stopwords: bool = option(False, "Do not apply the built-in stopword list.")
    no_convert: bool = option(False, "Leave traditional characters as they are.")

    def segmenter_for(self, lang: str) -> str:
        if self.segmenter not in _KOREAN_SEGMENTERS:
            return "mecab" if lang == "ko" else self.segmenter or "rjieba"
        if lang != "ko":
            raise W2VError(f"--segmenter {self.segmenter} is for Korean. Add --lang ko.")
        return self.segmenter

    @property
    def word_lists(self) -> tuple[Path, ...]:
        return self.user_dict + self.stopwords


@dataclass(frozen=True, kw_only=True)
class PhraseSettings(TextSettings):
    scoring: Literal["npmi", "mikolov"] | None = option(
        None, "How pairs are scored. Default: npmi, or mikolov for a --threshold of 1 or more."
    )
    threshold: float | None = option(
        None, "Join the pairs that score above this. Default: 0.5 for npmi, 100 for mikolov."
    )
    min_count: int = option(5, "Ignore words and pairs seen fewer times than this.", least=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.method == "npmi" and self.cutoff >= 1:
            raise W2VError(f"--threshold must be below 1 for npmi, not {self.cutoff:g}.")

    @property
    def method(self) -> str:
        return self.scoring or ("mikolov" if (self.threshold or 0) >= 1 else "npmi")

    @property
    def cutoff(self) -> float:
        return _THRESHOLDS[self.method] if self.threshold is None else self.threshold
