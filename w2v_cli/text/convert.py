"""The `convert` stage: traditional Chinese to simplified."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from w2v_cli.base.errors import W2VError
from w2v_cli.base.parallel import Compute
from w2v_cli.base.recipe import Recipe
from w2v_cli.base.report import log
from w2v_cli.base.stage import Piece
from w2v_cli.corpus.documents import BATCH_BYTES, Batch, Corpus
from w2v_cli.corpus.stage_runner import run_stage
from w2v_cli.text.cleaning import blocks_of, lines_of
from w2v_cli.text.libraries import OPENCC, if_installed, opencc_converter
from w2v_cli.text.scripts import convert_text
from w2v_cli.text.settings import ConvertSettings


def convert(
    inputs: list[Path], output: Path, settings: ConvertSettings, compute: Compute
) -> Recipe:
    settings = replace(settings, config=if_installed(settings.config) or settings.config)
    opencc_converter(settings.config)  # A wrong name fails here, and not in a worker.
    corpus = Corpus(inputs, settings, leave_out=[output])
    corpus.survey(threads=compute.cores).report()
    return run_stage(ConvertStage(settings, corpus.name), corpus, output, compute)


@dataclass(frozen=True)
class ConvertStage:
    settings: ConvertSettings
    input_names: str
    name = "convert"
    libraries = (*OPENCC, "rjieba")

    def recipe_settings(self) -> dict[str, Any]:
        settings = self.settings
        return {
            "config": Path(settings.config).name,
            "encoding": settings.encoding,
            "column": settings.column,
            "raw": settings.raw,
        }

    def blocks(self, batches: Iterable[Batch]) -> Iterator[list[Batch]]:
        return blocks_of(batches, BATCH_BYTES["zh"])

    def transform(self, block: list[Batch]) -> Piece:
        text = lines_of(block, self.settings.raw)
        converted = convert_text(text, self.settings.config)
        before, after = text.split("\n"), converted.split("\n")
        counts = Counter(
            lines=len(before) - 1,
            lines_changed=sum(map(str.__ne__, before, after)),
            characters=0 if text.isspace() else len(text),
        )
        return Piece(converted.encode(), counts)

    def summarise(self, counts: Counter[str]) -> dict[str, Any]:
        if not counts["characters"]:
            raise W2VError(f"{self.input_names} holds no text. Name a file that does.")
        log.info(f"convert: changed {counts['lines_changed']:,} of {counts['lines']:,} lines.")
        return {key: counts[key] for key in ("lines", "lines_changed")}
