"""Brings tokens into line with the model that they are to update.

A `segment` that is not told of the model learns from the new text alone, which may be too short
to show the model's words, and may show others.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

from w2v_cli.base.parallel import Compute
from w2v_cli.base.reading import Source, text_blocks
from w2v_cli.base.recipe import Recipe, read_recipe
from w2v_cli.base.report import log
from w2v_cli.base.stage import Piece
from w2v_cli.corpus.stage_runner import run_stage
from w2v_cli.text.glue import Glue
from w2v_cli.text.model_phrases import ModelPhrases, pairs_in
from w2v_cli.text.regional import REGIONAL_WORDS
from w2v_cli.text.rules import Rules
from w2v_cli.text.tokeniser import Tokeniser

_TOKEN = re.compile(r"\S+")


def recut(tokens: Path, output: Path, model: Recipe, words: bytes, compute: Compute) -> Path:
    """`tokens` itself if it needs no change, or else `output`. `words` is the vocabulary."""
    recipe = read_recipe(tokens)
    own, its = model.find("segment"), recipe and recipe.find("segment")
    if not own or not its:
        return tokens
    wanted, used = Rules.from_recipe(own), Rules.from_recipe(its)
    rules = replace(
        used,
        learnt_words=wanted.learnt_words,
        loose_characters=wanted.loose_characters,
        merges_regional=wanted.merges_regional,
    )
    pairs = pairs_in(model)
    if used.lang != wanted.lang or (rules == used and (not pairs or pairs == pairs_in(recipe))):
        return tokens
    log.info("train: cutting %s again, into the model's own words.", tokens)
    whole = [*rules.learnt_words, *(REGIONAL_WORDS if rules.merges_regional else ())]
    if used.lang == "zh":
        glue = Glue({*used.user_words, *used.learnt_words}, used.loose_characters)
        whole += [word for word in words.decode().split("\n") if glue.apart(word) != word]
    stage = Recutting(rules, whole, ModelPhrases.of(model, words), frozenset(pairs_in(recipe)))
    run_stage(stage, [tokens], output, replace(compute, ray=None))
    return output


@dataclass(frozen=True)
class Recutting:
    """Closes the spaces inside the words that should be `whole`, and segments the result."""

    rules: Rules
    whole: list[str]
    phrases: ModelPhrases
    own_phrases: frozenset[str]
    """Those that the tokens come with, which are undone first."""
    name = "segment"
    libraries = ()

    @cached_property
    def _tokeniser(self) -> Tokeniser:
        return Tokeniser(self.rules)

    @cached_property
    def _seams(self) -> dict[str, list[tuple[str, int]]]:
        """For two characters, each word that holds them, and where they meet in it."""
        seams = defaultdict(list)
        for word in self.whole:
            for at in range(1, len(word)):
                seams[word[at - 1 : at + 1]].append((word, at))
        return dict(seams)

    def recipe_settings(self) -> dict[str, Any]:
        return self.rules.as_settings() | {"from_model": True}

    def blocks(self, sources: Iterable[Source]) -> Iterator[str]:
        for source in sources:
            yield from text_blocks(source, "utf-8")

    def transform(self, block: str) -> Piece:
        if self.own_phrases:
            listed = frozenset(word for word in self.rules.user_words if "_" in word)
            block = ModelPhrases({}, listed).join(_TOKEN.sub(self._undone, block))
        if self.rules.lang == "zh":
            block = self._tokeniser.piece(self._closed_up(block)).text.decode()
        return Piece(self.phrases.join(block).encode(), Counter())

    def summarise(self, counts: Counter[str]) -> dict[str, Any]:
        return self.rules.findings() | {"pairs": self.phrases.pairs}

    def _undone(self, token: re.Match[str]) -> str:
        return token[0].replace("_", " ") if token[0] in self.own_phrases else token[0]

    def _closed_up(self, text: str) -> str:
        tokens, letters = text.split(" "), text.replace(" ", "")
        for number, end in enumerate(accumulate(map(len, tokens))):
            candidates = self._seams.get(letters[end - 1 : end + 1], ())
            if not any(letters.startswith(word, end - at) for word, at in candidates):
                tokens[number] += " "
        return "".join(tokens)
