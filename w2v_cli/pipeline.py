"""All the stages in a row, each skipped if its output is up to date."""

from dataclasses import dataclass, replace
from pathlib import Path

from w2v_cli.errors import W2VError
from w2v_cli.files import check_replaceable, claim
from w2v_cli.parallel import Compute
from w2v_cli.reading import check_inputs
from w2v_cli.recipe import Recipe
from w2v_cli.text.phrases import join_phrases
from w2v_cli.text.segment import segment
from w2v_cli.text.settings import PhraseSettings, SegmentSettings
from w2v_cli.training.settings import TrainSettings
from w2v_cli.training.train import Trainer
from w2v_cli.wiki.discovery import dumps_in, find_dumps, is_dump
from w2v_cli.wiki.extract import extract
from w2v_cli.wiki.settings import ExtractSettings
from w2v_cli.workdir import WorkFolder


@dataclass(frozen=True)
class Stages:
    extracting: ExtractSettings
    segmenting: SegmentSettings
    phrases: bool
    threshold: float | None
    training: TrainSettings

    def phrasing(self) -> PhraseSettings | None:
        wanted = self.phrases or self.threshold is not None
        return PhraseSettings(threshold=self.threshold) if wanted else None


def run_pipeline(
    inputs: list[Path], folder: WorkFolder, output: Path, stages: Stages, compute: Compute
) -> Recipe:
    dumps, texts = _dumps_and_texts(inputs or find_dumps([Path(), folder.root]))
    phrasing = stages.phrasing()
    steps = [folder.extracted] * bool(dumps) + [folder.tokens] + [folder.phrases] * bool(phrasing)
    _check_outputs(steps, output, [*dumps, *texts, *stages.segmenting.word_lists])
    trainer = Trainer(stages.training, compute, folder)
    with claim(folder.root / "run"):
        if dumps:
            extract(dumps, folder.extracted, stages.extracting, compute, reuse=True)
            texts = [folder.extracted, *texts]
        segment(texts, folder.tokens, stages.segmenting, compute, reuse=True)
        if phrasing:
            here = replace(compute, ray=None)
            join_phrases([folder.tokens], folder.phrases, phrasing, here, reuse=True)
        return trainer.train(steps[-1:], output, reuse=True)


def _dumps_and_texts(inputs: list[Path]) -> tuple[list[Path], list[Path]]:
    dumps = [path for path in inputs if (dumps_in(path) if path.is_dir() else is_dump(path))]
    texts = [path for path in inputs if path not in dumps]
    check_inputs(texts)
    return dumps, texts


def _check_outputs(steps: list[Path], output: Path, inputs: list[Path]) -> None:
    """Each stage guards its own inputs, but knows nothing of the other stages'."""
    if output.resolve() in [path.resolve() for path in steps]:
        raise W2VError(f"{output} is the output of an earlier stage. Name another file with -o.")
    for path in (*steps, output):
        check_replaceable(path, inputs)
