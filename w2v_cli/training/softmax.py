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

from w2v_cli.arrays import Array
from w2v_cli.compiling import compiled
from w2v_cli.report import log
from w2v_cli.training.engine import Engine, Lesson
from w2v_cli.training.kernels.drawing import subsample
from w2v_cli.training.network import Network
from w2v_cli.training.sampling import keep_probabilities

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
    def __init__(self, lesson: Lesson, network: Network, threads: int) -> None:
        super().__init__(lesson, network)
        self._keep = lesson.keep_chances()
        self._limits = threadpool_limits(threads)
        self._warn_if_slow()

    def train(self, spans: Array) -> Array:
        with np.errstate(all="ignore"):  # Divergence shows in the loss.
            return np.array([self._train_span(*span.item()) for span in spans])

    def close(self) -> None:
        self._limits.restore_original_limits()

    def _train_span(self, start: int, end: int, seed: int, rate: float) -> tuple[float, int]:
        generator = np.random.default_rng(seed)
        words, line_ends = _kept_words(self.lesson.ids, start, end, self._keep, seed)
        sources, present, true = self._examples(words, line_ends, generator)
        # Shuffled, or a batch would hold one word many times and overshoot.
        order, loss = generator.permutation(len(true)), 0.0
        for first in range(0, len(true), _EXAMPLES_PER_BATCH):
            batch = order[first : first + _EXAMPLES_PER_BATCH]
            matrices = self.network.inputs, self.network.outputs
            loss += softmax_step(*matrices, sources[batch], present[batch], true[batch], rate)
        return loss, len(true)

    def _examples(
        self, words: Array, line_ends: Array, generator: np.random.Generator
    ) -> tuple[Array, Array, Array]:
        window = self.lesson.plan.window
        offsets = np.delete(np.arange(-window, window + 1), window)
        positions = np.arange(len(words))[:, None]
        radii = generator.integers(1, window + 1, positions.shape)
        places = positions + offsets
        line_of = line_ends.searchsorted
        near = (abs(offsets) <= radii) & (places >= 0)
        near &= line_of(places, "right") == line_of(positions, "right")
        neighbours = words.take(places, mode="clip")
        if self.lesson.cbow:
            useful = near.any(axis=1)
            return neighbours[useful], near[useful], words[useful]
        centres = words[np.nonzero(near)[0], None]
        return centres, np.ones(centres.shape, bool), neighbours[near]

    def _warn_if_slow(self) -> None:
        plan, counts = self.lesson.plan, self.lesson.counts
        sources = np.zeros((_EXAMPLES_PER_BATCH, 1), int)
        start = time.perf_counter()
        matrices = self.network.inputs, self.network.outputs
        softmax_step(*matrices, sources, sources == 0, sources[:, 0], rate=0)
        per_example = (time.perf_counter() - start) / _EXAMPLES_PER_BATCH
        kept = np.average(keep_probabilities(counts, plan.sample), weights=counts)
        per_word = 1 if self.lesson.cbow else plan.window + 1
        seconds = per_example * kept * len(self.lesson.ids) * per_word * plan.epochs
        if seconds > _SECONDS_WORTH_A_WARNING:
            log.warning(
                "The exact softmax scores all %s words at every step, which will take about %s. "
                "--loss negative is far faster.",
                f"{len(counts):,}",
                f"{seconds / 3600:,.0f} hours" if seconds > 5400 else f"{seconds / 60:.0f} minutes",
            )


@compiled()
def _kept_words(ids: Array, start: int, end: int, keep: Array, seed: int) -> tuple[Array, Array]:
    words, line_ends = np.empty(end - start + 1, np.int32), np.empty(end - start + 1, np.int64)
    lines = subsample(ids, start, end, keep, len(keep) - 1, seed, words, line_ends)  # type: ignore[arg-type]
    return words[: line_ends[lines - 1]], line_ends[:lines]
