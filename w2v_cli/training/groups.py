"""`run --by`: a model for each group of documents, turned to lie in the whole text's space."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from w2v_cli.base.arrays import Array
from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import digest_of, natural_order, scratch_folder
from w2v_cli.base.recipe import Recipe
from w2v_cli.base.report import listed, log, printable
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.corpus.grouping import NO_GROUP
from w2v_cli.tokens.document_index import DocumentIndex, read_index
from w2v_cli.tokens.encoding import EncodedCorpus
from w2v_cli.tokens.resampling import (
    documents_of,
    sampling_units,
    shuffled_groups,
    sizes_of,
    word_counts,
)
from w2v_cli.training.replicates import FEWEST_TOKENS, Retrainer
from w2v_cli.training.train import Trainer
from w2v_cli.vectors.alignment import model_rotation
from w2v_cli.vectors.groups import are_complete, file_names, grouping_of, stored_groups
from w2v_cli.vectors.model_file import ModelFile, read_model, set_aside, whole_model, write_model

MOST_GROUPS = 200
_FEWEST_SHUFFLES = 2
# What each stream of random numbers is for.
_FOR_A_GROUP, _FOR_A_SHUFFLE = 1, 2


class Group(NamedTuple):
    value: str
    documents: int
    units: Array


def shuffles_for(replicates: int) -> int:
    """A replicate trains on half the text and a shuffle on all, so that both cost one training."""
    return max(_FEWEST_SHUFFLES, replicates // 2) if replicates else 0


def set_aside_groups_of_other_text(folder: WorkFolder, tokens: Path, whole: Path) -> None:
    """After a run without --by, so that `compare` does not take them for this corpus's."""
    digest = digest_of(tokens)
    groups = stored_groups(folder).items()
    stale = [path for path, recipe in groups if recipe.inputs[0].digest != digest]
    _set_aside(stale, whole, folder)


@dataclass(frozen=True)
class GroupTrainer:
    """Each group is saved with its replicates once it is done, so a run that stops loses little."""

    trainer: Trainer
    folder: WorkFolder
    by: str
    replicates: int

    def train(self, tokens: Path, output: Path) -> Recipe:
        """Trains all the `tokens` into `output`, and then the groups. Skips what is done."""
        index, trainer = read_index(tokens), self.trainer
        if index is None or len({*index.names} - {NO_GROUP}) < 2:
            raise W2VError(
                f"--by {self.by} finds fewer than two groups. Name a column whose values differ."
            )
        if recipe := trainer.reusable([tokens], output):
            done = self._keep_only(self._planned(tokens, index, output), output)
            if are_complete(done.values()):
                log.info("groups: the %d in %s are up to date.", len(done), self.folder.groups)
                return recipe
        with scratch_folder(self.folder.groups) as scratch:
            corpus = trainer.encode_every_word(tokens, index.lines, scratch)
            plan = trainer.plan_for(corpus.tokens)
            groups = _groups_in(corpus, index, plan.min_count, self.by)
            recipe = recipe or trainer.train([tokens], output)
            planned = self._planned(tokens, index, output)
            retrainer = Retrainer(trainer.model_of, corpus, plan, planned, scratch)
            self._train_groups(retrainer, groups, output)
        log.info("groups: see `w2v compare`, or query one with -m. %s has all the text.", output)
        return recipe

    def _planned(self, tokens: Path, index: DocumentIndex, whole_path: Path) -> Recipe:
        """The groups' recipe, whose `grouping` changes with all that shapes them.

        That includes trained numbers, so no guess at the text can be tested against it.
        """
        whole = read_model(whole_path, False, self.folder)
        plan = self.trainer.plan_for(whole.recipe.counts["tokens"])
        recipe = self.trainer.planned_recipe(plan, [tokens])
        settings = recipe.settings | {"by": self.by, "aligned": True}
        settings |= {"replicates": self.replicates} if self.replicates else {}
        shaping = json.dumps([settings, recipe.versions, recipe.inputs[0].digest, index.names])
        digest = xxhash.xxh3_64(shaping.encode())
        for array in (whole.vectors[:100], index.lines, index.groups):
            digest.update(array.tobytes())
        # Within what every reader of JSON takes for a whole number.
        return replace(recipe, settings=settings | {"grouping": digest.intdigest() >> 16})

    def _keep_only(self, planned: Recipe, whole_path: Path) -> dict[Path, Recipe]:
        """The stored groups that are as planned. The others are set aside."""
        stored = stored_groups(self.folder)
        done = {path: one for path, one in stored.items() if _is_of_run(one, planned)}
        _set_aside([path for path in stored if path not in done], whole_path, self.folder)
        return done

    def _train_groups(self, retrainer: Retrainer, groups: list[Group], whole_path: Path) -> None:
        done = self._keep_only(retrainer.recipe, whole_path)
        whole, units = read_model(whole_path, False, self.folder), [group.units for group in groups]
        shuffles = [
            shuffled_groups(units, retrainer.generator(_FOR_A_SHUFFLE, number))
            for number in range(shuffles_for(self.replicates))
        ]
        for number, name in enumerate(file_names(group.value for group in groups)):
            if (path := self.folder.groups / name) in done:
                log.info("groups: %s is up to date.", path)
            else:
                dealt = [shuffle[number] for shuffle in shuffles]
                self._train_group(retrainer, groups, number, dealt, whole, path)

    def _train_group(
        self,
        retrainer: Retrainer,
        groups: list[Group],
        number: int,
        shuffles: list[Array],
        whole: ModelFile,
        path: Path,
    ) -> None:
        group, generator = groups[number], retrainer.generator(_FOR_A_GROUP, number)
        log.info("groups: training %s (%d of %d).", printable(group.value), number + 1, len(groups))
        with (
            whole_model(path, folder=self.folder) as draft,
            retrainer.trained(group.units, generator) as (model, ids),
        ):
            # The whole model's words are the first of the corpus's, so ids are its rows.
            model = _turned(model, model_rotation(model, np.arange(len(ids)), whole, ids))
            if self.replicates:
                replicates = retrainer.replicates(
                    model, ids, group.units, self.replicates, generator
                )
                vectors, counts = retrainer.shuffled(model, ids, shuffles, generator)
                replicates = replace(replicates, shuffled_vectors=vectors, shuffled_counts=counts)
                model = replace(model, replicates=replicates)
            place = {"documents": group.documents, "group": number + 1, "groups": len(groups)}
            recipe = replace(
                model.recipe,
                settings=model.recipe.settings | {"group": group.value},
                counts=model.recipe.counts | place,
            )
            write_model(draft, replace(model, recipe=recipe), self.folder)
        sizes = (f"{recipe.counts[name]:,}" for name in ("documents", "tokens", "words"))
        log.info("groups: saved %s (%s documents, %s tokens, %s words).", path, *sizes)


def _is_of_run(stored: Recipe, planned: Recipe) -> bool:
    """A group that has been finished anew has other settings."""
    return grouping_of(stored) == grouping_of(planned) and "aligned" in stored.settings


def _set_aside(paths: list[Path], successor: Path, folder: WorkFolder) -> None:
    if names := [set_aside(path, successor, folder).name for path in paths]:
        log.warning(
            "Earlier groups are kept in %s as %s.", folder.groups, printable(listed(names, 20))
        )


def _groups_in(corpus: EncodedCorpus, index: DocumentIndex, min_count: int, by: str) -> list[Group]:
    """The groups that are large enough, in natural order. Warns of the others."""
    documents = documents_of(corpus)
    sizes = np.bincount(index.groups, sizes_of(documents))
    if np.count_nonzero(sizes >= FEWEST_TOKENS) > MOST_GROUPS:
        raise W2VError(
            f"--by {by} finds {len(sizes):,} groups, and w2v trains at most {MOST_GROUPS}. "
            "Group by something coarser, such as the year in place of the date."
        )
    groups, too_small = [], []
    for number, value in sorted(enumerate(index.names), key=lambda item: natural_order(item[1])):
        if value == NO_GROUP:
            count = np.count_nonzero(index.groups == number)
            log.warning(f"{count:,} documents have no {printable(by)}, and are in no group.")
            continue
        if sizes[number] >= FEWEST_TOKENS:
            own = documents[index.groups == number]
            counts = word_counts(corpus, own)
            if counts[counts >= min_count].sum() >= FEWEST_TOKENS and sum(counts >= min_count) > 1:
                groups.append(Group(value, len(own), sampling_units(own, corpus.ids)))
                continue
        too_small.append(value)
    if too_small:
        log.warning(
            f"Too small to train, with under {FEWEST_TOKENS:,} tokens of words that occur "
            f"{min_count} times or more: {printable(listed(too_small, 20))}."
        )
    if len(groups) < 2:
        raise W2VError(
            f"--by {by} leaves fewer than two groups that are large enough. "
            "Group by something coarser, or give more text."
        )
    return groups


def _turned(model: ModelFile, rotation: Array) -> ModelFile:
    """The model rotated, with all that makes a vector for a known word or an unknown one."""
    if features := model.features:
        model = replace(model, features=replace(features, vectors=features.vectors @ rotation))
    if ngrams := model.ngrams:
        transform = rotation if ngrams.transform is None else ngrams.transform @ rotation
        model = replace(model, ngrams=replace(ngrams, transform=transform))
    return replace(model, vectors=model.vectors @ rotation)
