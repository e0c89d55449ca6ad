"""The train stage: token files in, a model file out."""

import time
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from w2v_cli.errors import W2VError
from w2v_cli.files import check_replaceable
from w2v_cli.parallel import Compute
from w2v_cli.reading import check_inputs
from w2v_cli.recipe import Recipe, plan_recipe
from w2v_cli.report import log
from w2v_cli.stage import up_to_date
from w2v_cli.tokens.encoding import EncodedCorpus, encode_parts
from w2v_cli.training.backends import (
    LIBRARIES,
    check_can_train,
    check_room,
    count_parts,
    open_engine,
    threads_for,
)
from w2v_cli.training.checkpoint import Checkpoint, Progress, checkpoint_path
from w2v_cli.training.engine import Lesson
from w2v_cli.training.finishing import finish
from w2v_cli.training.loop import run_epochs
from w2v_cli.training.network import Network
from w2v_cli.training.plan import Plan, given_settings, make_plan
from w2v_cli.training.settings import TrainSettings
from w2v_cli.training.updating import EarlierModel
from w2v_cli.vectors.model_file import read_model, whole_model, write_model
from w2v_cli.workdir import WorkFolder


def train(
    inputs: list[Path],
    output: Path,
    settings: TrainSettings,
    compute: Compute,
    reuse: bool = False,
    folder: WorkFolder | None = None,
) -> Recipe:
    return Trainer(settings, compute, folder).train(inputs, output, reuse)


class Trainer:
    """Refuses on being made what it can without the text, so `run` makes it before any stage."""

    def __init__(
        self, settings: TrainSettings, compute: Compute, folder: WorkFolder | None = None
    ) -> None:
        self._settings, self._compute, self._folder = settings, compute, folder
        self.earlier = EarlierModel(settings.update, folder) if settings.update else None
        updated = self.earlier.recipe if self.earlier else None
        check_can_train(settings, compute, updated)
        self._given = given_settings(settings, updated)

    def check_output(self, output: Path, inputs: list[Path]) -> None:
        check_replaceable(output, inputs, model=True)

    def train(self, inputs: list[Path], output: Path, reuse: bool = False) -> Recipe:
        """With `reuse`, a model that is up to date is left as it is."""
        check_inputs(inputs)
        start = time.perf_counter()
        if reuse and (recipe := self._reusable(inputs, output)):
            return recipe
        if self._settings.resume and not checkpoint_path(output).is_file():
            raise W2VError(f"There is no checkpoint for {output}. Train without --resume.")
        with whole_model(output, inputs, self._folder) as draft:
            recipe = self._train_into(draft, inputs, output)
        checkpoint_path(output).unlink(missing_ok=True)
        words, seconds = recipe.counts["words"], time.perf_counter() - start
        log.info("train: saved %s words to %s in %.1f s.", f"{words:,}", output, seconds)
        return recipe

    def _train_into(self, draft: Path, inputs: list[Path], output: Path) -> Recipe:
        settings, compute, earlier = self._settings, self._compute, self.earlier
        parts = count_parts(inputs, draft.parent / "parts", settings.encoding, compute)
        tokens = sum(part.tokens for part in parts)
        plan = make_plan(self._given, tokens + (earlier.tokens if earlier else 0))
        known = earlier.vocabulary if earlier else None
        corpus = encode_parts(parts, draft.parent, plan.min_count, known)
        vocabulary = corpus.vocabulary
        _check_corpus(corpus, plan, inputs)
        check_room(len(vocabulary.words), plan)
        counts: dict[str, Any] = {
            "tokens": tokens,
            "tokens_kept": int(corpus.counts.sum()),
            "words": len(vocabulary.words),
            "rare_words": len(vocabulary.rare_hashes),
            "given": list(self._given),
        }
        log.info(
            "train: %s tokens; %s words, which are %.1f%% of the text.\ntrain: %s",
            *(f"{tokens:,}", f"{counts['words']:,}", 100 * counts["tokens_kept"] / tokens),
            plan.describe(),
        )

        networks = {member: Network.fresh(len(vocabulary.words), plan) for member in plan.members}
        recipe = self._planned_recipe(plan, inputs)
        if earlier:
            counts["new_words"] = earlier.hand_over(networks, vocabulary, plan)
            if earlier.file.rare is None:
                counts["updated_without_notes"] = True
        work = asdict(plan) | {
            "corpus": corpus.digest(),
            "update": earlier and earlier.source.digest,
        }
        checkpoint = Checkpoint(output, work, networks)
        progress = _starting_point(checkpoint, settings.resume)
        for member, network in networks.items():
            lesson = Lesson(member, plan, corpus.ids, vocabulary.counts)
            with closing(open_engine(lesson, network, compute, corpus, settings.shards)) as engine:
                run_epochs(engine, progress, checkpoint)

        recipe = replace(recipe, counts=counts | {"losses": progress.losses})
        members = {member: network.into_member(plan.dim) for member, network in networks.items()}
        model = finish(members, vocabulary, plan, recipe, draft.parent, threads_for(plan, compute))
        write_model(draft, model, self._folder)
        return recipe

    def _planned_recipe(self, plan: Plan, inputs: list[Path]) -> Recipe:
        recipe = plan_recipe("train", asdict(plan), inputs, LIBRARIES)
        history = self.earlier.history() if self.earlier else []
        return replace(recipe, inputs=[*recipe.inputs, *history])

    def _reusable(self, inputs: list[Path], output: Path) -> Recipe | None:
        try:
            stored = read_model(output, folder=self._folder).recipe
        except W2VError:
            return None
        if stored.stage != "train" or self.earlier:
            return None
        plan = make_plan(self._given, stored.counts["tokens"])
        return up_to_date(self._planned_recipe(plan, inputs), stored, output)


def _check_corpus(corpus: EncodedCorpus, plan: Plan, inputs: list[Path]) -> None:
    names = ", ".join(map(str, inputs[:3])) + (", ..." if len(inputs) > 3 else "")
    if not corpus.tokens:
        raise W2VError(f"There are no words in {names}. Give a file of space-separated tokens.")
    if not corpus.counts.any():
        raise W2VError(
            f"No word in {names} occurs {plan.min_count} times. "
            "Lower --min-count, or give more text."
        )
    if len(corpus.vocabulary.words) == 1:
        raise W2VError(
            f"Only one word in {names} reaches --min-count {plan.min_count}. Give more text."
        )


def _starting_point(checkpoint: Checkpoint, resume: bool) -> Progress:
    if resume:
        progress = checkpoint.restore()
        log.info("train: going on from %s.", checkpoint.path)
        return progress
    if checkpoint.path.exists():
        log.warning("Starting over. With --resume, training would go on from %s.", checkpoint.path)
        checkpoint.spare_earlier()
    return Progress()
