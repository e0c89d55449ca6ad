"""The train stage: token files in, a model file out."""

import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from w2v_cli.base.arrays import Array
from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import check_replaceable, remove
from w2v_cli.base.parallel import Compute
from w2v_cli.base.reading import check_inputs
from w2v_cli.base.recipe import Recipe, plan_recipe
from w2v_cli.base.report import log
from w2v_cli.base.scratch import release_frames
from w2v_cli.base.stage import up_to_date
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.finishing.finish import finish
from w2v_cli.finishing.refinish import refinish
from w2v_cli.tokens.document_index import document_lines
from w2v_cli.tokens.encoding import EncodedCorpus, encode_parts
from w2v_cli.tokens.vocabulary import Vocabulary
from w2v_cli.training.backends import (
    LIBRARIES,
    check_can_train,
    count_parts,
    threads_for,
)
from w2v_cli.training.capacity import check_capacity
from w2v_cli.training.checkpoint import (
    Checkpoint,
    NoCheckpoint,
    Progress,
    checkpoints_of,
    released_defaults,
)
from w2v_cli.training.fitting import fit, fresh_networks
from w2v_cli.training.network import Network
from w2v_cli.training.plan import Plan, given_settings, make_plan
from w2v_cli.training.replicates import Retrainer, check_enough_to_halve
from w2v_cli.training.settings import TrainSettings
from w2v_cli.training.updating import EarlierModel, Update
from w2v_cli.vectors.model_file import (
    Member,
    ModelFile,
    RareWords,
    read_model,
    whole_model,
    write_model,
)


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
        self._finishing = settings.for_update_of(updated) if updated else settings
        self._finishing_recipe = self._finishing.for_recipe()  # Finds the teacher, or refuses.

    def check_output(self, output: Path, inputs: list[Path]) -> None:
        check_replaceable(output, inputs, model=True)

    def train(self, inputs: list[Path], output: Path, reuse: bool = False) -> Recipe:
        """With `reuse`, weights that are up to date are kept, and finished anew if need be."""
        check_inputs(inputs)
        start = time.perf_counter()
        if reuse and (recipe := self.reusable(inputs, output)):
            return recipe
        if self._settings.resume and not checkpoints_of(output):
            raise W2VError(f"There is no checkpoint for {output}. Train without --resume.")
        if self._settings.resume:
            self._given = released_defaults(output) | self._given
        with ExitStack() as on_failure:
            with whole_model(output, inputs, self._folder) as draft:
                recipe, checkpoint = self._train_into(draft, inputs, output, on_failure)
            on_failure.pop_all()
        remove(checkpoint)
        words, seconds = recipe.counts["words"], time.perf_counter() - start
        log.info("train: saved %s words to %s in %.1f s.", f"{words:,}", output, seconds)
        return recipe

    def _train_into(
        self, draft: Path, inputs: list[Path], output: Path, on_failure: ExitStack
    ) -> tuple[Recipe, Path]:
        """The model's recipe, and the checkpoint that can go once the model is in its place."""
        settings, earlier = self._settings, self.earlier
        if earlier:
            inputs = earlier.in_own_words(inputs, draft.parent, self._compute)
        corpus, plan = self._encode(inputs, draft.parent)
        vocabulary, recipe = corpus.vocabulary, self.planned_recipe(plan, inputs)
        update = Update(earlier, corpus, plan) if earlier else None
        networks = fresh_networks(vocabulary, plan)
        if update:
            update.start(networks)
        work = {"corpus": corpus.digest(), "update": earlier and earlier.source.digest}
        checkpoint = Checkpoint(output, plan.settings() | work, networks)
        progress = checkpoint.start(settings.resume)

        noise = update.noise_weights() if update else None
        fit(networks, corpus, plan, self._compute, progress, checkpoint, noise, settings.shards)
        if update and not progress.merged:
            update.merge(networks)
            progress.merged = True
        on_failure.push(lambda _, error, __: _rescue(checkpoint, progress, error))

        recipe = replace(recipe, counts=update.counts() if update else {})
        model = self._finished(networks, corpus, plan, recipe, progress, draft.parent)
        if settings.replicates:
            retrainer = Retrainer(self.model_of, corpus, plan, recipe, draft.parent)
            model = retrainer.with_replicates(model, settings.replicates)
        write_model(draft, model, self._folder)
        return model.recipe, checkpoint.path

    def model_of(
        self, corpus: EncodedCorpus, plan: Plan, recipe: Recipe, scratch: Path
    ) -> ModelFile:
        """A replicate or a group: trained afresh, and neither checkpointed nor saved."""
        networks, progress = fresh_networks(corpus.vocabulary, plan), Progress()
        shards = self._settings.shards
        fit(networks, corpus, plan, self._compute, progress, NoCheckpoint(), shards=shards)
        return self._finished(networks, corpus, plan, recipe, progress, scratch)

    def _finished(
        self,
        networks: dict[str, Network],
        corpus: EncodedCorpus,
        plan: Plan,
        recipe: Recipe,
        progress: Progress,
        scratch: Path,
    ) -> ModelFile:
        vocabulary = corpus.vocabulary
        counts: dict[str, Any] = {
            "tokens": corpus.tokens,
            "tokens_kept": int(corpus.counts.sum()),
            "words": len(vocabulary.words),
            "rare_words": len(vocabulary.rare_hashes),
            "given": list(self._given),
            **recipe.counts,
            "losses": progress.losses,
        }
        model = _unfinished(vocabulary, networks, replace(recipe, counts=counts))
        return finish(model, self._finishing, scratch, threads_for(plan, self._compute))

    def plan_for(self, tokens: int) -> Plan:
        return make_plan(self._given, tokens + (self.earlier.tokens if self.earlier else 0))

    def encode_every_word(self, tokens: Path, lines: Array, scratch: Path) -> EncodedCorpus:
        """For groups, which each have their own rare words. `lines` are each document's."""
        parts = count_parts([tokens], scratch / "parts", None, self._compute)
        return encode_parts(parts, scratch, 1, document_lines=lines)

    def _encode(self, inputs: list[Path], scratch: Path) -> tuple[EncodedCorpus, Plan]:
        settings, known = self._settings, self.earlier.vocabulary if self.earlier else None
        parts = count_parts(inputs, scratch / "parts", settings.encoding, self._compute)
        tokens = sum(part.tokens for part in parts)
        plan = self.plan_for(tokens)
        lines = document_lines(inputs, settings.encoding) if settings.replicates else None
        corpus = encode_parts(parts, scratch, plan.min_count, known, lines)
        _check_corpus(corpus, plan, inputs)
        if settings.replicates:
            check_enough_to_halve(corpus)
        words = len(corpus.vocabulary.words)
        check_capacity(corpus.vocabulary.counts, plan, scratch)
        log.info(
            "train: %s tokens; %s words, which are %.1f%% of the text.\ntrain: %s",
            *(f"{tokens:,}", f"{words:,}", 100 * corpus.counts.sum() / tokens, plan.describe()),
        )
        return corpus, plan

    def planned_recipe(self, plan: Plan, inputs: list[Path]) -> Recipe:
        settings = plan.settings() | self._finishing_recipe
        if self._settings.replicates:
            settings["replicates"] = int(self._settings.replicates)
        recipe = plan_recipe("train", settings, inputs, LIBRARIES)
        if self.earlier:
            return replace(recipe, inputs=self.earlier.inputs_with(recipe.inputs))
        return recipe

    def reusable(self, inputs: list[Path], output: Path) -> Recipe | None:
        """The recipe of the model at `output`, if it is up to date."""
        try:
            stored = read_model(output, folder=self._folder).recipe
        except W2VError:
            return None
        if stored.stage != "train" or self.earlier:
            return None
        plan = self.plan_for(stored.counts["tokens"])
        planned = self.planned_recipe(plan, inputs)
        if recipe := up_to_date(planned, stored, output):
            return recipe
        refinished = replace(stored, settings=stored.settings | self._finishing_recipe)
        if self._settings.replicates or not refinished.same_work(planned):
            return None
        log.info("train: the weights in %s are up to date.", output)
        threads = threads_for(plan, self._compute)
        return refinish(output, output, self._finishing, threads, self._folder, inherit=False)


def _unfinished(vocabulary: Vocabulary, networks: dict[str, Network], recipe: Recipe) -> ModelFile:
    words = b"\n".join([*vocabulary.words, b""])
    rare = RareWords(vocabulary.rare_hashes, vocabulary.rare_counts)
    members = {name: Member(each.inputs, each.outputs) for name, each in networks.items()}
    first, counts = next(iter(networks.values())), vocabulary.counts
    return ModelFile(words, first.inputs, recipe, counts, members, rare, ngrams=first.ngrams)


def _rescue(checkpoint: Checkpoint, progress: Progress, error: BaseException | None) -> None:
    release_frames(error)  # They map scratch files, whose room on the disk is needed now.
    log.warning("Training is done, but saving is not. %s", checkpoint.rescue(progress))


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
