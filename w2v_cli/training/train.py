"""The train stage: token files in, a model file out."""

import time
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from w2v_cli.errors import W2VError
from w2v_cli.files import whole_path
from w2v_cli.parallel import Compute
from w2v_cli.reading import check_inputs
from w2v_cli.recipe import Input, Recipe, plan_recipe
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
from w2v_cli.vectors.model_file import read_model, write_model


def train(
    inputs: list[Path], output: Path, settings: TrainSettings, compute: Compute, reuse: bool = False
) -> Recipe:
    """With `reuse`, a model that is up to date is left as it is."""
    check_inputs(inputs)
    check_can_train(settings, compute)
    start = time.perf_counter()
    if reuse and (recipe := _reusable(inputs, output, settings)):
        return recipe
    if settings.resume and not checkpoint_path(output).is_file():
        raise W2VError(f"There is no checkpoint for {output}. Train without --resume.")
    with whole_path(output, inputs) as draft:
        recipe = _train_into(draft, inputs, output, settings, compute)
    checkpoint_path(output).unlink(missing_ok=True)
    words, seconds = recipe.counts["words"], time.perf_counter() - start
    log.info("train: saved %s words to %s in %.1f s.", f"{words:,}", output, seconds)
    return recipe


def _train_into(
    draft: Path, inputs: list[Path], output: Path, settings: TrainSettings, compute: Compute
) -> Recipe:
    earlier = EarlierModel(settings.update) if settings.update else None
    given = given_settings(settings, earlier.recipe if earlier else None)
    parts = count_parts(inputs, draft.parent / "parts", settings.encoding, compute)
    tokens = sum(part.tokens for part in parts)
    plan = make_plan(given, tokens + (earlier.tokens if earlier else 0))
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
        "given": list(given),
    }
    log.info(
        "train: %s tokens; %s words, which are %.1f%% of the text.\ntrain: %s",
        *(f"{tokens:,}", f"{counts['words']:,}", 100 * counts["tokens_kept"] / tokens),
        plan.describe(),
    )

    networks = {member: Network.fresh(len(vocabulary.words), plan) for member in plan.members}
    recipe = _planned_recipe(plan, inputs, settings)
    if earlier:
        counts["new_words"] = earlier.hand_over(networks, vocabulary, plan)
    work = asdict(plan) | {"corpus": corpus.digest(), "update": earlier and earlier.digest}
    checkpoint = Checkpoint(output, work, networks)
    progress = _starting_point(checkpoint, settings.resume)
    for member, network in networks.items():
        lesson = Lesson(member, plan, corpus.ids, vocabulary.counts)
        with closing(open_engine(lesson, network, compute, corpus, settings.shards)) as engine:
            run_epochs(engine, progress, checkpoint)

    recipe = replace(recipe, counts=counts | {"losses": progress.losses})
    members = {member: network.into_member(plan.dim) for member, network in networks.items()}
    model = finish(members, vocabulary, plan, recipe, draft.parent, threads_for(plan, compute))
    write_model(draft, model)
    return recipe


def _planned_recipe(plan: Plan, inputs: list[Path], settings: TrainSettings) -> Recipe:
    recipe = plan_recipe("train", asdict(plan), inputs, LIBRARIES)
    if settings.update is None:
        return recipe
    updated = read_model(settings.update, check_matrices=False).recipe
    source = replace(Input.of(settings.update), recipe=updated)
    return replace(recipe, inputs=[*recipe.inputs, source])


def _reusable(inputs: list[Path], output: Path, settings: TrainSettings) -> Recipe | None:
    try:
        stored = read_model(output).recipe
    except W2VError:
        return None
    if stored.stage != "train" or settings.update:
        return None
    plan = make_plan(given_settings(settings, None), stored.counts["tokens"])
    return up_to_date(_planned_recipe(plan, inputs, settings), stored, output)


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
