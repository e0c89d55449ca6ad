"""All the stages in a row, each skipped if its output is up to date."""

from dataclasses import dataclass, replace
from pathlib import Path

from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import check_replaceable, claim
from w2v_cli.base.parallel import Compute
from w2v_cli.base.reading import check_inputs
from w2v_cli.base.recipe import Recipe
from w2v_cli.base.report import log, printable
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.corpus.documents import Corpus
from w2v_cli.corpus.sources import remember_sources
from w2v_cli.corpus.walking import files_in, is_no_document
from w2v_cli.text.phrases import join_phrases
from w2v_cli.text.segment import segment
from w2v_cli.text.settings import PhraseSettings, SegmentSettings
from w2v_cli.training.groups import GroupTrainer, set_aside_groups_of_other_text
from w2v_cli.training.settings import TrainSettings
from w2v_cli.training.train import Trainer
from w2v_cli.wiki.discovery import dumps_in, find_dumps, is_dump
from w2v_cli.wiki.extract import extract
from w2v_cli.wiki.settings import ExtractSettings


@dataclass(frozen=True)
class Stages:
    extracting: ExtractSettings
    segmenting: SegmentSettings
    phrases: bool
    threshold: float | None
    training: TrainSettings
    by: str | None = None

    def phrasing(self) -> PhraseSettings | None:
        wanted = self.phrases or self.threshold is not None
        return PhraseSettings(threshold=self.threshold) if wanted else None


def run_pipeline(
    inputs: list[Path], folder: WorkFolder, output: Path, stages: Stages, compute: Compute
) -> Recipe:
    dumps, texts = _dumps_and_texts(inputs or find_dumps([Path(), folder.root]))
    segmenting, training, by = stages.segmenting, stages.training, stages.by
    if by is not None:
        _check_grouping(training, dumps, output, folder)
    # With groups, the replicates are theirs.
    trainer = Trainer(training if by is None else replace(training, replicates=0), compute, folder)
    phrasing = stages.phrasing()
    steps = [folder.extracted, folder.tokens] if dumps else [folder.tokens]
    if phrasing:
        steps.append(folder.phrases)
    _check_outputs(steps, output, [*dumps, *texts, *segmenting.word_lists], trainer)
    with claim(folder.root / "run"):
        if dumps:
            # What cannot be read is refused now, and not after the dumps.
            on_disk = [path for path in texts if path.is_file() or path.is_dir()]
            check_inputs(path for path in texts if path not in on_disk)
            if on_disk:
                looked_at = Corpus(on_disk, segmenting, [folder.root, *segmenting.word_lists])
                looked_at.survey(segmenting.lang or "zh", compute.cores)
            extract(dumps, folder.extracted, stages.extracting, compute, reuse=True)
            texts = [folder.extracted, *texts]
        tokens = tokens_for(trainer, texts, folder, segmenting, phrasing, compute, by)
        if by is not None:
            return GroupTrainer(trainer, folder, by, int(training.replicates)).train(tokens, output)
        recipe = trainer.train([tokens], output, reuse=True)
        set_aside_groups_of_other_text(folder, tokens, output)
        return recipe


def tokens_for(
    trainer: Trainer,
    texts: list[Path],
    folder: WorkFolder,
    segmenting: SegmentSettings,
    phrasing: PhraseSettings | None,
    compute: Compute,
    by: str | None = None,
) -> Path:
    """Cuts the texts in `folder`. For an update, just as the model's own corpus was cut."""
    like = trainer.earlier.file if trainer.earlier else None
    cut = segment(texts, folder.tokens, segmenting, compute, True, like, [folder.root], by)
    remember_sources(folder, cut, texts, segmenting.word_lists)
    if not phrasing or _has_phrases(trainer):
        return folder.tokens
    join_phrases([folder.tokens], folder.phrases, phrasing, replace(compute, ray=None), reuse=True)
    return folder.phrases


def _has_phrases(trainer: Trainer) -> bool:
    return bool(trainer.earlier and trainer.earlier.recipe.find("phrases"))


def _dumps_and_texts(inputs: list[Path]) -> tuple[list[Path], list[Path]]:
    dumps = [path for path in inputs if (_holds_dumps(path) if path.is_dir() else is_dump(path))]
    return dumps, [path for path in inputs if path not in dumps]


def _holds_dumps(folder: Path) -> bool:
    """Whether a folder holds any dump.

    Such a folder stands for its dumps alone, since indexes and logs often lie beside them.
    """
    if not (dumps := dumps_in(folder)):
        return False
    others = (path for path in files_in(folder, (), set()) if path not in dumps)
    if other := next((path for path in others if not is_no_document(path.name)), None):
        log.warning(
            "Reading only the dumps in %s. To read other files there, such as %s, name them.",
            *map(printable, (str(folder), other.name)),
        )
    return True


def _check_grouping(
    training: TrainSettings, dumps: list[Path], output: Path, folder: WorkFolder
) -> None:
    if training.update:
        raise W2VError("--by trains each group afresh, so it cannot --update. Leave one out.")
    if dumps:
        raise W2VError(
            f"--by groups the rows of tables or the files in folders, and {dumps[0]} is a dump. "
            "Extract each dump into a folder of its own, and give --by folder."
        )
    if folder.groups.resolve() in (output.resolve(), output.resolve().parent):
        raise W2VError(f"{folder.groups} is for the groups' models. Name another place with -o.")
    if folder.groups.is_file():
        raise W2VError(f"{folder.groups} is a file, where the groups' folder belongs. Rename it.")


def _check_outputs(steps: list[Path], output: Path, inputs: list[Path], trainer: Trainer) -> None:
    """Each stage guards its own inputs, but knows nothing of the other stages'."""
    if output.resolve() in [path.resolve() for path in steps]:
        raise W2VError(f"{output} is the output of an earlier stage. Name another file with -o.")
    for path in steps:
        check_replaceable(path, inputs)
    trainer.check_output(output, inputs)
