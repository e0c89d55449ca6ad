"""Checks of the kernel that run alike under the simulator and on a GPU."""

from contextlib import closing
from unittest.mock import patch

import numpy as np

from tests.training import oracle
from tests.training.test_kernels import Run
from w2v_cli.tokens.scanning import LINE_END
from w2v_cli.training.cpu import CpuEngine
from w2v_cli.training.engine import TrainingTask
from w2v_cli.training.gpu import engine
from w2v_cli.training.schedule import SPAN

# So many words that none is drawn twice, which would make the order of updates matter.
MANY_COUNTS = np.ones(5000, np.int64)
FEW_COUNTS = np.array([90, 70, 50, 40, 30, 20, 10, 5, 5])


def train_with(make_engine, run, counts, spans):
    task = TrainingTask(run.member, run.plan, run.ids, counts)
    with closing(make_engine(task, run.network, 1)) as trainer:
        results = trainer.train(np.array(spans, SPAN))
        trainer.flush()
    return results


def check_step(member, scale, words=(3, 0, 6, 2), damping=1.0):
    """One batch. At a scale of 1, the rate is capped by REACH."""
    cpu, gpu = (
        Run(member, "negative", [*words, LINE_END], scale=scale, counts=MANY_COUNTS)
        for _ in range(2)
    )
    cpu.train(0.05, seed=7)
    examples, before = cpu.examples(), np.array(cpu.before)
    factors = np.full(len(MANY_COUNTS), damping, np.float32)
    with patch.object(engine, "damping", lambda *_: factors):
        [[loss, _]] = train_with(engine.GpuEngine, gpu, MANY_COUNTS, [(0, len(gpu.ids), 7, 0.05)])

    change = oracle.step(*before, examples, 0.05) - before
    np.testing.assert_allclose(gpu.matrices(), before + damping * change, atol=1e-5)
    np.testing.assert_allclose(loss, oracle.loss(*before, examples), rtol=1e-4)
    for matrix in (gpu.network.inputs, gpu.network.outputs):
        assert not matrix[:, gpu.plan.dim :].any()


def check_spans(member, tokens, warps, **settings):
    """Both engines must make the same examples. At a tiny rate, their order hardly matters."""
    generator = np.random.default_rng(1)
    ids = generator.integers(len(FEW_COUNTS), size=tokens)
    ids[[1, 4, 5, tokens // 2, -1]] = LINE_END
    bounds = [0, 4, 6, 9, 12, tokens]  # More spans than two warps take in one launch.
    spans = [(bounds[k], bounds[k + 1], k, 1e-4 / (1 + k % 2)) for k in range(len(bounds) - 1)]
    cpu, gpu = (Run(member, "negative", ids, scale=0.1, **settings) for _ in range(2))
    expected = train_with(CpuEngine, cpu, FEW_COUNTS, spans)
    with patch.object(engine, "warps_in_flight", lambda *_: warps):
        results = train_with(engine.GpuEngine, gpu, FEW_COUNTS, spans)

    np.testing.assert_array_equal(results[:, 1], expected[:, 1])
    np.testing.assert_allclose(results[:, 0], expected[:, 0], rtol=1e-3)
    for ours, theirs, before in zip(gpu.matrices(), cpu.matrices(), cpu.before, strict=True):
        assert np.linalg.norm(ours - theirs) < 0.01 * np.linalg.norm(theirs - before)


def check_steps() -> None:
    for member in ("skipgram", "cbow"):
        check_step(member, scale=0.3)
        check_step(member, scale=1.0)
        check_step(member, scale=0.3, words=(1, 2), damping=0.25)


def check_examples() -> None:
    check_spans("skipgram", 30, warps=2, window=3, negative=2, sample=0.05)
    check_spans("skipgram", 40, warps=1, window=14, negative=1)
    check_spans("cbow", 40, warps=2, window=4, negative=3, sample=0.05)
