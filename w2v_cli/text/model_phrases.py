"""Joins the phrases that a model has, in the order that `phrases` joined them, and learns none."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from w2v_cli.base.arrays import Array
from w2v_cli.base.recipe import Recipe

NO_PHRASE = np.iinfo(np.int32).max


def best_first(ranks: Array) -> Array:
    """Which seams to join, given the rank of the pair at each: the best first, and no word twice.

    So a seam is joined unless a better one beside it is. Along a slope of worsening ranks, that is
    every other seam. Of equal pairs, the left one counts as better.
    """
    ranks = np.concatenate([[NO_PHRASE], ranks, [NO_PHRASE]])
    is_pair = ranks[1:-1] != NO_PHRASE
    from_left = _every_other(is_pair & (ranks[:-2] <= ranks[1:-1]))
    from_right = _every_other((is_pair & (ranks[2:] < ranks[1:-1]))[::-1])[::-1]
    return np.asarray(is_pair & ~from_left & ~from_right)


def _every_other(flags: Array) -> Array:
    """The first, third and so on of each run of true flags."""
    places = np.arange(len(flags), dtype=np.int32)
    return np.asarray((places - np.maximum.accumulate(np.where(flags, -1, places))) & 1 == 1)


def pairs_in(recipe: Recipe | None) -> dict[str, int]:
    """The phrases behind a file, best first, each with the run of `phrases` that joined it."""
    steps = recipe.chain() if recipe else ()
    return next((step.counts["pairs"] for step in steps if step.counts.get("pairs")), {})


@dataclass(frozen=True)
class ModelPhrases:
    pairs: dict[str, int]
    unranked: frozenset[str] = frozenset()
    """The vocabulary's phrases, if the recipe lacks some, as in w2v 0.1.0 or without notes."""

    @classmethod
    def of(cls, recipe: Recipe, words: bytes) -> "ModelPhrases":
        """`words` is the model's vocabulary, one a line."""
        if not any(
            "pairs" in step.withheld or (step.stage == "phrases" and "pairs" not in step.counts)
            for step in recipe.chain()
        ):
            return cls(pairs_in(recipe))
        phrases = (word for word in words.decode().split("\n") if "_" in word.strip("_"))
        return cls(pairs_in(recipe), frozenset(phrases))

    def join(self, text: str) -> str:
        """Takes and gives lines of tokens, with one space between two tokens."""
        for ranks in self._ranks_by_run:
            tokens = text.replace("\n", " \n ").split(" ")
            found = [
                ranks.get(f"{first}_{second}", NO_PHRASE) for first, second in pairwise(tokens)
            ]
            for seam in np.flatnonzero(best_first(np.array(found, np.int32))).tolist():
                tokens[seam] += "_\0"
            text = " ".join(tokens).replace("\0 ", "").replace(" \n ", "\n")
        if self.unranked:
            text = "\n".join(" ".join(self._leftmost(line.split(" "))) for line in text.split("\n"))
        return text

    @cached_property
    def _ranks_by_run(self) -> list[dict[str, int]]:
        runs: dict[int, dict[str, int]] = defaultdict(dict)
        for rank, (phrase, run) in enumerate(self.pairs.items()):
            runs[run][phrase] = rank
        return [runs[run] for run in sorted(runs)]

    @cached_property
    def _most_tokens(self) -> dict[str, int]:
        """For each token that starts a phrase, how many the longest such phrase can span."""
        most: dict[str, int] = defaultdict(int)
        for phrase in self.unranked:
            parts = phrase.split("_")
            for end in range(1, len(parts)):  # A token may hold an underscore of its own.
                first = "_".join(parts[:end])
                most[first] = max(most[first], len(parts) - end + 1)
        return dict(most)

    def _leftmost(self, tokens: list[str]) -> Iterator[str]:
        """Joins the `unranked` phrases, leftmost and then longest first."""
        at, most_tokens = 0, self._most_tokens
        while at < len(tokens):
            length = most_tokens.get(tokens[at], 1)
            while length > 1 and "_".join(tokens[at : at + length]) not in self.unranked:
                length -= 1
            yield "_".join(tokens[at : at + length])
            at += length
