"""The exact softmax, in plain numpy: the model that the other two losses approximate.

A minibatch has B examples. Each has some source words, and one true word among the V in all:

    hidden        = mean of the sources' input rows          B × dim
    scores        = hidden @ outputs.T                       B × V
    probabilities = exp(scores) / sum(exp(scores))           B × V
    loss          = -log(probabilities[true word])

The loss's gradient by the scores is the error, `probabilities` with 1 taken off at the true word.
By the chain rule, its gradient by `outputs` is error.T @ hidden, and by `hidden` error @ outputs.
"""

import time

import numpy as np
from threadpoolctl import threadpool_limits

from w2v_cli.base.arrays import Array
from w2v_cli.base.report import log
from w2v_cli.training.engine import Engine, TrainingTask
from w2v_cli.training.kernels.memory import Buffer
from w2v_cli.training.network import Network
from w2v_cli.training.sampling import keep_probabilities
from w2v_cli.training.windows import WindowedSpans, prepare, windows_of

_EXAMPLES_PER_BATCH = 64
_SECONDS_WORTH_A_WARNING = 600


def softmax_step(
    inputs: Array, outputs: Array, sources: Array, present: Array, true: Array, rate: float
) -> float:
    """One step of gradient descent. `present` tells which of each example's `sources` count."""
    examples = np.arange(len(true))
    shares = (present / present.sum(axis=1, keepdims=True)).astype(inputs.dtype)
    hidden = np.einsum("bs,bsd->bd", shares, inputs[sources])

    scores = hidden @ outputs.T
    scores -= scores.max(axis=1, keepdims=True)  # Same probabilities, and exp cannot overflow.
    true_scores = scores[examples, true]
    exponentials = np.exp(scores, out=scores)
    totals = exponentials.sum(axis=1)
    loss = np.sum(np.log(totals) - true_scores, dtype=np.float64)

    error = np.divide(exponentials, totals[:, None], out=exponentials)
    error[examples, true] -= 1
    hidden_gradient = error @ outputs
    outputs -= error.T @ (rate * hidden)
    # As in word2vec, each source takes the whole step, not its share of the mean.
    owners, places = np.nonzero(present)
    np.subtract.at(inputs, sources[owners, places], rate * hidden_gradient[owners])
    return float(loss)


class SoftmaxEngine(Engine):
    def __init__(self, task: TrainingTask, network: Network, threads: int) -> None:
        super().__init__(task, network)
        self._ids, self._keep = Buffer(task.ids), task.keep_chances()
        self._windows = windows_of(task)
        self._drawn = WindowedSpans.empty(1, task.plan.window)
        self._limits = threadpool_limits(threads)
        self._warn_if_slow()

    def train(self, spans: Array) -> Array:
        with np.errstate(all="ignore"):  # Divergence shows in the loss.
            return np.array([self._train_span(spans[at : at + 1]) for at in range(len(spans))])

    def close(self) -> None:
        self._limits.restore_original_limits()

    def _train_span(self, span: Array) -> tuple[float, int]:
        prepare(self._drawn, span, self._ids, self._keep, self._windows)
        [words], [sides], [length], [seed], [rate] = self._drawn
        generator = np.random.default_rng(seed)
        sources, present, true = self._examples(words[:length], sides[:length])
        # Shuffled, or a batch would hold one word many times and overshoot.
        order, loss = generator.permutation(len(true)), 0.0
        for first in range(0, len(true), _EXAMPLES_PER_BATCH):
            batch = order[first : first + _EXAMPLES_PER_BATCH]
            matrices = self.network.inputs, self.network.outputs
            loss += softmax_step(*matrices, sources[batch], present[batch], true[batch], rate)
        return loss, len(true)

    def _examples(self, words: Array, sides: Array) -> tuple[Array, Array, Array]:
        window = self.task.plan.window
        offsets = np.delete(np.arange(-window, window + 1), window)
        near = (-sides[:, :1] <= offsets) & (offsets <= sides[:, 1:])
        neighbours = words.take(np.arange(len(words))[:, None] + offsets, mode="clip")
        if self.task.cbow:
            useful = near.any(axis=1)
            return neighbours[useful], near[useful], words[useful]
        centres = words[np.nonzero(near)[0], None]
        return centres, np.ones(centres.shape, bool), neighbours[near]

    def _warn_if_slow(self) -> None:
        plan, counts = self.task.plan, self.task.counts
        sources = np.zeros((_EXAMPLES_PER_BATCH, 1), int)
        start = time.perf_counter()
        matrices = self.network.inputs, self.network.outputs
        softmax_step(*matrices, sources, sources == 0, sources[:, 0], rate=0)
        per_example = (time.perf_counter() - start) / _EXAMPLES_PER_BATCH
        kept = np.average(keep_probabilities(counts, plan.sample), weights=counts)
        per_word = 1 if self.task.cbow else plan.window + 1
        seconds = per_example * kept * len(self.task.ids) * per_word * plan.epochs
        if seconds > _SECONDS_WORTH_A_WARNING:
            log.warning(
                "The exact softmax scores all %s words at every step, which will take about %s. "
                "--loss negative is far faster.",
                f"{len(counts):,}",
                f"{seconds / 3600:,.0f} hours" if seconds > 5400 else f"{seconds / 60:.0f} minutes",
            )
