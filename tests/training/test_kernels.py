"""The real kernels, run on one short line, against the oracle and against finite differences."""

import numpy as np
import pytest

from tests.training import oracle
from w2v_cli.tokens.scanning import LINE_END
from w2v_cli.training.cpu import make_job, make_scratch
from w2v_cli.training.engine import NOISE_EXPONENT, TrainingTask
from w2v_cli.training.huffman import huffman_paths
from w2v_cli.training.kernels.memory import padded_rows
from w2v_cli.training.kernels.random import GROUP
from w2v_cli.training.kernels.spans import train_spans
from w2v_cli.training.network import Network
from w2v_cli.training.plan import make_plan
from w2v_cli.training.sampling import keep_probabilities
from w2v_cli.training.schedule import SPAN

COUNTS = np.array([90, 70, 50, 40, 30, 20, 10, 5, 5])
COMPILED = [(m, loss) for m in ("skipgram", "cbow") for loss in ("negative", "hierarchical")]


class Run:
    def __init__(self, member, loss, ids, dim=100, scale=0.3, counts=COUNTS, **settings):
        given = {"seed": 1, "deterministic": True, "device": "cpu", "window": 1, "sample": 0}
        self.plan = make_plan(given | {"loss": loss, "dim": dim} | settings, 1)
        self.member, self.ids = member, np.array(ids, np.int32)
        self.network = Network(padded_rows(len(counts), dim), padded_rows(len(counts), dim))
        generator = np.random.default_rng(0)
        for matrix in (self.network.inputs, self.network.outputs):
            matrix[:, :dim] = generator.normal(0, scale, (len(counts), dim))
        self.before = self.matrices()
        self.job = make_job(TrainingTask(member, self.plan, self.ids, counts), self.network)
        self.scratch = make_scratch(self.job, dim)

    def matrices(self):
        matrices = self.network.inputs, self.network.outputs
        return [matrix[:, : self.plan.dim].astype(np.float64) for matrix in matrices]

    def train(self, rate, seed=7):
        results = np.zeros((1, 2))
        span = np.array([(0, len(self.ids), seed, rate)], SPAN)
        train_spans(self.job, self.scratch, span, results)
        return results[0]

    def stepped(self, matrices, examples, rate):
        """What the oracle makes of them, a group at a time: the new matrices, and the loss."""
        size, loss = self.scratch.batch.hidden.height, 0
        for first in range(0, len(examples), size):
            loss += oracle.loss(*matrices, examples[first : first + size])
            matrices = oracle.step(*matrices, examples[first : first + size], rate)
        return matrices, loss

    def examples(self):
        """Of the span that was trained last, with the windows and noise that the kernel drew."""
        words, examples = self.ids[self.ids != LINE_END].tolist(), []
        starts, nodes, turns = huffman_paths(COUNTS)
        for position, word in enumerate(words):
            left, right = int(self.scratch.lefts[position]), int(self.scratch.rights[position])
            near = words[position - left : position] + words[position + 1 : position + 1 + right]
            if not near:
                continue
            sources, true = (near, [word]) if self.member == "cbow" else ([word], near)
            if self.plan.loss == "negative":
                noise = self.scratch.noise.array[position // GROUP * self.job.noise.stride :]
                noise = noise[: self.job.noise.drawn]
                examples.append(oracle.contrast(sources, true, noise, self.plan.negative))
            else:
                path = np.concatenate([np.arange(starts[w], starts[w + 1]) for w in true])
                examples.append((sources, nodes[path], turns[path]))
        return examples


@pytest.mark.parametrize("member, loss", COMPILED)
@pytest.mark.parametrize("dim, scale", [(100, 0.3), (100, 1.0), (300, 0.1), (5, 1.0)])
@pytest.mark.parametrize("window", [1, 5])
def test_a_step_agrees_with_the_oracle(member, loss, dim, scale, window):
    ids = [3, 0, 6, 2, 1, 7, LINE_END, 5, 8, 4, 0, 2, LINE_END]
    run = Run(member, loss, ids, dim, scale, window=window)
    loss_sum, predictions = run.train(0.05)
    expected, expected_loss = run.stepped(run.before, run.examples(), 0.05)
    np.testing.assert_allclose(run.matrices(), expected, atol=3e-5)
    assert loss_sum == pytest.approx(expected_loss, rel=1e-4)
    assert window > 1 or predictions == (11 if member == "cbow" else 18)
    assert not run.network.inputs[:, dim:].any() and not run.network.outputs[:, dim:].any()


@pytest.mark.parametrize("member, loss", COMPILED)
def test_a_step_follows_the_gradient_of_the_loss(member, loss):
    run, rate = Run(member, loss, [3, 0, 6, LINE_END]), 2e-4
    run.train(rate)
    inputs, outputs = run.before
    examples = run.examples()
    by_outputs = oracle.numerical_gradient(lambda: oracle.loss(inputs, outputs, examples), outputs)
    # Each source takes the whole step, which is its gradient times the number of sources.
    by_inputs = sum(
        len(one[0])
        * oracle.numerical_gradient(lambda one=one: oracle.loss(inputs, outputs, [one]), inputs)
        for one in examples
    )
    taken = (np.array(run.before) - run.matrices()) / rate
    assert np.abs(taken).max() > 0.1
    np.testing.assert_allclose(taken, [by_inputs, by_outputs], atol=5e-3)


def test_a_noise_word_that_is_the_true_word_is_left_out():
    run = Run("cbow", "negative", [0, 0, LINE_END], scale=0, counts=np.array([10**9, 1]))
    assert run.train(0.1)[0] == pytest.approx(2 * np.log(2), rel=1e-4)


@pytest.mark.parametrize("member", ["skipgram", "cbow"])
def test_windows_do_not_cross_line_ends(member):
    run = Run(member, "negative", [0, LINE_END, 1, LINE_END, LINE_END, 2], window=5)
    assert run.train(0.1).tolist() == [0, 0]
    np.testing.assert_array_equal(run.matrices(), run.before)


@pytest.mark.parametrize("window, negative", [(5, 5), (40, 25)])
def test_skipgram_has_word2vecs_number_of_pairs_and_weight_of_noise(window, negative):
    counts = np.ones(20_000, int)
    settings = {"scale": 0, "counts": counts, "window": window, "negative": negative}
    loss_sum, pairs = Run("skipgram", "negative", np.arange(2000), **settings).train(0)
    assert pairs / 2000 == pytest.approx(window + 1, rel=0.01)
    assert loss_sum / pairs == pytest.approx((1 + negative) * np.log(2), rel=1e-3)


def test_subsampling_keeps_each_word_at_its_rate():
    run = Run("cbow", "negative", [0, 8] * 1000, sample=0.01)
    kept = np.zeros(9)
    for seed in range(20):
        run.train(0, seed)
        kept += np.bincount(run.scratch.words.array[: run.scratch.line_ends[0]], minlength=9)
    expected = keep_probabilities(COUNTS, 0.01)[[0, 8]]
    assert expected[0] < 0.3 and expected[1] == 1
    np.testing.assert_allclose(kept[[0, 8]] / 20_000, expected, atol=0.01)


def test_repetitive_text_does_not_blow_up_other_rows():
    run = Run("cbow", "negative", [1, 2, 3] * 100 + [0] * 1700, scale=0.1, window=10)
    for seed in range(30):
        run.train(0.1, seed)
    assert np.abs(run.matrices()[1]).max() < 5


def test_noise_follows_the_counts():
    run, drawn = Run("cbow", "negative", [0, 1] * 1000), np.zeros(len(COUNTS))
    for seed in range(20):
        run.train(0, seed)
        drawn += np.bincount(run.scratch.noise.array[:2000], minlength=len(COUNTS))
    expected = COUNTS**NOISE_EXPONENT
    np.testing.assert_allclose(drawn / drawn.sum(), expected / expected.sum(), atol=0.01)
