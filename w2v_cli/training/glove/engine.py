"""GloVe's weights, and its kernel on threads."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from w2v_cli.base.arrays import Array, read_into
from w2v_cli.base.errors import W2VError
from w2v_cli.base.parallel import Compute
from w2v_cli.base.report import human_bytes, log
from w2v_cli.base.scratch import temporary_folder
from w2v_cli.tokens.encoding import EncodedCorpus
from w2v_cli.tokens.vocabulary import Vocabulary
from w2v_cli.training.backends import threads_for
from w2v_cli.training.engine import Engine, TrainingTask
from w2v_cli.training.glove.cells import CELL, write_cells
from w2v_cli.training.glove.step import LOOKAHEAD, Batch, Side, train_cells
from w2v_cli.training.kernels.memory import Buffer, PaddedMatrix
from w2v_cli.training.network import Network
from w2v_cli.training.plan import Plan

# Damped steps bear a far higher rate than AdaGrad's. This keeps the customary --lr 0.05 right.
_RATE_PER_LR = 10


@dataclass(frozen=True)
class GloveNetwork(Network):
    biases: Array
    """A row for the words and one for the contexts. No model keeps them."""

    def state(self, dim: int) -> dict[str, Array]:
        return super().state(dim) | {"biases": self.biases}


def fresh_glove_network(vocabulary: Vocabulary, plan: Plan) -> GloveNetwork:
    start = Network.fresh(len(vocabulary.words), plan)
    return GloveNetwork(start.inputs, start.outputs, np.zeros((2, len(start.inputs)), np.float32))


class GloveEngine(Engine):
    """Counts the pairs when it is made. Its spans are of cells, and not of text."""

    unit = " pairs"
    has_short_spans = False

    def __init__(
        self,
        task: TrainingTask,
        network: Network,
        compute: Compute,
        corpus: EncodedCorpus,
        _: object,
    ) -> None:
        super().__init__(task, network)
        assert isinstance(network, GloveNetwork)
        self._sides = [
            Side(PaddedMatrix(vectors), Buffer(biases))
            for vectors, biases in zip(
                (network.inputs, network.outputs), network.biases, strict=True
            )
        ]
        self._batches = [Batch.empty() for _ in range(threads_for(task.plan, compute))]
        with ExitStack() as stack:
            folder = stack.enter_context(temporary_folder(corpus.ids_path.parent))
            self._cells = write_cells(corpus, task.plan, folder / "cells", compute.cores)
            if not self._cells.largest_log:  # Untrained vectors fit counts of 1 already.
                raise W2VError(
                    "No two words stand together twice on a line, once rare words are left out. "
                    "Give whole sentences of space-separated words, or try --min-count 1."
                )
            pairs = self._cells.bounds[-1]
            size = human_bytes(pairs * CELL.itemsize)
            log.info(f"glove: {pairs:,} different pairs of words, in {size} on the disk.")
            self._pool = stack.enter_context(ThreadPoolExecutor(len(self._batches)))
            self._resources = stack.pop_all()

    def bounds(self) -> Array:
        return self._cells.bounds

    def untrained_loss(self) -> float:
        """A bound: that of the worst cell at full weight."""
        return (self._cells.largest_log + 1) ** 2 / 2

    def train(self, spans: Array) -> Array:
        results = np.zeros((len(spans), 2))
        waiting = iter(range(len(spans)))

        def work(batch: Batch) -> None:
            for number in waiting:
                start, end, _, rate = spans[number].item()
                results[number] = self._train_span(start, end - start, _RATE_PER_LR * rate, batch)

        list(self._pool.map(work, self._batches))
        return results

    def close(self) -> None:
        self._resources.close()

    def _train_span(self, start: int, count: int, rate: float, batch: Batch) -> tuple[float, int]:
        cells = np.empty(count + LOOKAHEAD, CELL)
        read_into(cells[:count], self._cells.path, start)
        numbers, log_x_max = Buffer(cells.view(np.int32)), math.log(self.task.plan.x_max)
        loss = 0.0
        for words, partners in (self._sides, self._sides[::-1]):
            loss += train_cells(numbers, count, words, partners, log_x_max, rate, batch)
        return loss, 2 * count
