"""The `phrases` stage for an update: joins the phrases that a model has, and learns none."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from w2v_cli.parallel import Compute
from w2v_cli.reading import Source, text_blocks
from w2v_cli.recipe import Recipe
from w2v_cli.report import log
from w2v_cli.stage import Piece, run_stage


def join_model_phrases(tokens: Path, output: Path, words: bytes, compute: Compute) -> Recipe:
    """`words` is the model's vocabulary, one a line."""
    phrases = frozenset(word for word in words.decode().split("\n") if "_" in word.strip("_"))
    return run_stage(ModelPhrases(phrases), [tokens], output, compute)


@dataclass(frozen=True)
class ModelPhrases:
    phrases: frozenset[str]
    name = "phrases"
    libraries = ()

    @cached_property
    def _most_tokens(self) -> dict[str, int]:
        """For each token that starts a phrase, how many the longest such phrase can span."""
        most: dict[str, int] = defaultdict(int)
        for phrase in self.phrases:
            parts = phrase.split("_")
            for end in range(1, len(parts)):  # A token may hold an underscore of its own.
                first = "_".join(parts[:end])
                most[first] = max(most[first], len(parts) - end + 1)
        return dict(most)

    def recipe_settings(self) -> dict[str, Any]:
        return {"from_model": True}

    def blocks(self, sources: Iterable[Source]) -> Iterator[str]:
        for source in sources:
            yield from text_blocks(source)

    def transform(self, block: str) -> Piece:
        text = "\n".join(" ".join(self._joined(line.split(" "))) for line in block.split("\n"))
        counts = Counter(joined=block.count(" ") - text.count(" "), tokens=len(text.split()))
        return Piece(text.encode(), counts)

    def summarise(self, counts: Counter[str]) -> dict[str, Any]:
        log.info(f"phrases: joined {counts['joined']:,} pairs of words, as the model has them.")
        return {"phrases": len(self.phrases), **counts}

    def _joined(self, tokens: list[str]) -> Iterator[str]:
        """Leftmost first, as `phrases` joins them, and then longest."""
        at, most_tokens = 0, self._most_tokens
        while at < len(tokens):
            length = most_tokens.get(tokens[at], 1)
            while length > 1 and "_".join(tokens[at : at + length]) not in self.phrases:
                length -= 1
            yield "_".join(tokens[at : at + length])
            at += length
