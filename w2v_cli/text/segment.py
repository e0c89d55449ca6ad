"""The `segment` stage: text to lines of tokens."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from w2v_cli.errors import W2VError
from w2v_cli.files import STANDARD_STREAM, check_replaceable
from w2v_cli.parallel import Compute
from w2v_cli.reading import BLOCK_BYTES, Source, check_inputs, corpus_blocks
from w2v_cli.recipe import Recipe, digest_of, read_recipe
from w2v_cli.report import log
from w2v_cli.stage import Piece, run_stage
from w2v_cli.text.language import NAMES, apparent_language, language_of
from w2v_cli.text.libraries import OPENCC
from w2v_cli.text.rules import MAX_TOKEN_BYTES, Rules
from w2v_cli.text.settings import SegmentSettings
from w2v_cli.text.tokeniser import Tokeniser
from w2v_cli.workdir import WorkFolder, newest

# Small enough for the processor's cache. Korean takes fifty times as long, and gets less.
_BLOCK_BYTES = {"zh": BLOCK_BYTES // 2, "en": BLOCK_BYTES // 2, "ko": BLOCK_BYTES // 8}


def segment(
    inputs: list[Path],
    output: Path,
    settings: SegmentSettings,
    compute: Compute,
    reuse: bool = False,
) -> Recipe:
    check_inputs(inputs)
    if output != STANDARD_STREAM:
        check_replaceable(output, settings.word_lists)
    recipes = [read_recipe(path) for path in inputs]
    configs = [_converted_with(recipe) for recipe in recipes]
    language_assumed = settings.lang is None
    settings = replace(settings, lang=settings.lang or language_of(recipes))
    stage = SegmentStage(
        Rules.of(settings, converted_with=next(filter(None, configs), None)),
        settings.encoding,
        language_assumed,
        {
            str(path): bool(config) or settings.no_convert
            for path, config in zip(inputs, configs, strict=True)
        },
    )
    return run_stage(stage, inputs, output, compute, reuse)


def usual_input(folder: WorkFolder) -> Path:
    """`simplified.txt`, unless `extract` has run since it was made."""
    chosen = newest(folder.extracted, folder.simplified, made_by="extract")
    if chosen == folder.simplified and folder.extracted.is_file():
        # Copying a folder shuffles its times, but the recipe still tells what was converted.
        recipe = read_recipe(chosen)
        for source in recipe.inputs if recipe else ():
            if source.name == folder.extracted.name and source.digest != digest_of(
                folder.extracted
            ):
                return folder.extracted
    return chosen


def _converted_with(recipe: Recipe | None) -> str | None:
    return recipe.settings.get("config") if recipe and recipe.stage == "convert" else None


class Block(NamedTuple):
    text: bytes
    converted: bool


@dataclass(frozen=True)
class SegmentStage:
    rules: Rules
    encoding: str | None
    language_assumed: bool
    skips_conversion: dict[str, bool]
    name = "segment"

    @property
    def libraries(self) -> tuple[str, ...]:
        chinese = (*OPENCC, "rjieba", self.rules.segmenter)
        return {"zh": chinese, "ko": ("kiwipiepy", "kiwipiepy-model"), "en": ()}[self.rules.lang]

    @cached_property
    def _tokeniser(self) -> Tokeniser:
        return Tokeniser(self.rules)

    def recipe_settings(self) -> dict[str, Any]:
        return self.rules.as_dict() | {"encoding": self.encoding}

    def blocks(self, sources: Iterable[Source]) -> Iterator[Block]:
        size = _BLOCK_BYTES[self.rules.lang]
        for source in sources:
            for number, text in enumerate(corpus_blocks(source, self.encoding, size)):
                if number == 0:
                    self._check_language(text, source.name)
                yield Block(text, self.skips_conversion.get(str(source.path), False))

    def transform(self, block: Block) -> Piece:
        return self._tokeniser.piece(block.text.decode(), block.converted)

    def summarise(self, counts: Counter[str]) -> dict[str, Any]:
        tokens, stopwords = counts["tokens"], counts["stopwords"]
        if not tokens:
            names = ", ".join(self.skips_conversion)
            if stopwords:
                raise W2VError(f"Every word of {names} is a stopword. Try --no-stopwords.")
            raise W2VError(f"{names} holds no words. Name a file that does.")
        log.info(
            f"segment: {tokens:,} tokens in {counts['lines']:,} lines; removed "
            f"{stopwords:,} stopwords ({stopwords / (tokens + stopwords):.1%} of the words)."
        )
        if too_long := counts["too_long"]:
            log.warning(f"Left out {too_long:,} tokens of over {MAX_TOKEN_BYTES:,} bytes.")
        return {key: counts[key] for key in ("lines", "tokens", "stopwords", "too_long")}

    def _check_language(self, block: bytes, name: str) -> None:
        lang = apparent_language(block)
        # Whatever --lang says, Chinese that is split only at punctuation has no words.
        if lang and lang != self.rules.lang and (self.language_assumed or lang == "zh"):
            log.warning(
                f"{name} looks like {NAMES[lang]}, so its words are only split at spaces and "
                f"punctuation. To segment it as {NAMES[lang]}, give --lang {lang}."
            )
