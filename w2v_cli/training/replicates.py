"""`--replicates`: the same training on other draws of the documents, kept as small as can be."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from w2v_cli.base.arrays import Array, slices
from w2v_cli.base.errors import W2VError
from w2v_cli.base.recipe import Recipe
from w2v_cli.base.report import log, logging_only
from w2v_cli.base.scratch import temporary_folder
from w2v_cli.tokens.encoding import EncodedCorpus
from w2v_cli.tokens.resampling import (
    dispersions,
    documents_of,
    random_half,
    sampling_units,
    selected_corpus,
)
from w2v_cli.training.plan import Plan
from w2v_cli.vectors.alignment import model_rotation
from w2v_cli.vectors.model_file import ModelFile, Replicates, row_norms

FEWEST_TOKENS = 1000
"""Of words that reach --min-count, for a group or for a corpus that is to be halved."""

Training = Callable[[EncodedCorpus, Plan, Recipe, Path], ModelFile]
"""Fits and finishes a model, with the last argument for scratch space."""


def check_enough_to_halve(corpus: EncodedCorpus) -> None:
    if (tokens := corpus.counts.sum()) < FEWEST_TOKENS:
        raise W2VError(
            f"--replicates trains on halves of the text, and needs {FEWEST_TOKENS:,} tokens of "
            f"words that reach --min-count. There are {tokens:,}. Leave it out, or give more text."
        )


@dataclass(frozen=True)
class Retrainer:
    """Trains on selections of one encoded corpus, all with the same settings."""

    train: Training
    corpus: EncodedCorpus
    plan: Plan
    recipe: Recipe
    scratch: Path

    def generator(self, *purpose: int) -> np.random.Generator:
        """Its numbers follow from the seed and the purpose alone."""
        return np.random.default_rng(np.random.SeedSequence(self.plan.seed, spawn_key=purpose))

    @contextmanager
    def trained(
        self, selection: Array, generator: np.random.Generator, among: Array | None = None
    ) -> Iterator[tuple[ModelFile, Array]]:
        """A model, which lasts as long as the block, and its words' ids in the corpus.

        Given `among`, it has each of those words that occurs at all.
        """
        plan = replace(self.plan, seed=int(generator.integers(2**63)))
        least = plan.min_count if among is None else 1
        with temporary_folder(self.scratch) as folder:
            corpus, ids = selected_corpus(self.corpus, selection, folder, least, among)
            with logging_only(logging.WARNING):
                model = self.train(corpus, plan, self.recipe, folder)
            yield model, ids

    def with_replicates(self, model: ModelFile, count: int) -> ModelFile:
        """A model of the whole corpus, with `count` replicates added."""
        units = sampling_units(documents_of(self.corpus), self.corpus.ids)
        ids = np.arange(len(model.vectors))
        replicates = self.replicates(model, ids, units, count, self.generator())
        return replace(model, replicates=replicates)

    def replicates(
        self, model: ModelFile, ids: Array, units: Array, count: int, generator: np.random.Generator
    ) -> Replicates:
        """The replicates of a model that was trained on `units`, whose words have these `ids`."""
        halves = np.empty((count, *model.vectors.shape), np.int8)
        pool = f"{len(units):,} documents or passages"
        for number, half in enumerate(halves, 1):
            log.info(f"train: replicate {number}/{count}, on half of {pool}.")
            # A word that a half lacks could have gone anywhere.
            half[:] = generator.integers(-127, 128, half.shape, np.int8)
            with self.trained(random_half(units, generator), generator, ids) as (run, own_ids):
                _store(half, run, own_ids, model, ids)
        norms = np.stack(list(map(row_norms, halves)))
        return Replicates(halves, norms, dispersions(self.corpus, units, ids))

    def shuffled(
        self, model: ModelFile, ids: Array, selections: list[Array], generator: np.random.Generator
    ) -> tuple[Array, Array]:
        """The vectors and counts of a group's words, had it been each of these selections."""
        stored = np.zeros((len(selections), *model.vectors.shape), np.int8)
        counts = np.zeros((len(selections), len(ids)), np.int64)
        for number, selection in enumerate(selections):
            log.info(f"train: shuffle {number + 1}/{len(selections)}, on text from all groups.")
            with self.trained(selection, generator) as (run, own_ids):
                rows, own_rows = _store(stored[number], run, own_ids, model, ids)
                counts[number, rows] = np.asarray(run.counts)[own_rows]
        return stored, counts


def _store(
    into: Array, run: ModelFile, own_ids: Array, model: ModelFile, ids: Array
) -> tuple[Array, Array]:
    """Puts the run's directions in the model's space and rows. Returns those rows, and its own."""
    _, rows, own_rows = np.intersect1d(ids, own_ids, assume_unique=True, return_indices=True)
    rows, own_rows = np.sort(rows), own_rows[np.argsort(rows)]
    rotation = model_rotation(run, own_rows, model, rows)
    for span in slices(len(rows)):
        turned = run.vectors[own_rows[span]] @ rotation
        peaks = np.abs(turned).max(axis=1, keepdims=True)
        into[rows[span]] = np.rint(127 * turned / np.where(peaks > 0, peaks, 1))
    return rows, own_rows
