"""The settings of `expand` and `score`."""

from dataclasses import dataclass
from typing import Literal

from w2v_cli.base.settings import Settings, option
from w2v_cli.corpus.settings import TextSettings


@dataclass(frozen=True, kw_only=True)
class ExpandSettings(TextSettings):
    topn: int = option(30, "The most words to add to each category.", least=1)
    min_count: int | None = option(
        None, "Add no word rarer than this. Default: from 5 to 100, by the corpus's size.", least=1
    )


@dataclass(frozen=True, kw_only=True)
class ScoreSettings(Settings):
    weighting: Literal["share", "count", "tfidf"] = option(
        "share", "A category's score: its share of the tokens, its count, or its TF-IDF."
    )
    top: int | None = option(None, "Keep only this many rows, the highest first.", least=1)
    no_negation: bool = option(False, "On an axis, do not reverse the word after 不, 没 or not.")
