"""Keeping training stable with thousands of warps at work.

A warp works out its change to a row from weights that lack the changes other warps are about to
make. If many do so for one row, their sum overshoots.
"""

import numpy as np

from w2v_cli.base.arrays import Array
from w2v_cli.training.engine import TrainingTask
from w2v_cli.training.sampling import keep_probabilities
from w2v_cli.training.schedule import LONGEST_SPAN

# As many as fit in a multiprocessor's registers, up to --dim 128.
_WARPS_PER_MULTIPROCESSOR = 16
_SPANS_PER_WARP_AT_LEAST = 8
# In an emulation, 8 to 16 kept the loss of one warp. 2 slowed learning, and no limit diverged.
_FULL_STEPS_AT_ONCE, _AT_RATE = 8, 0.05
_TOKENS_SAMPLED = 1 << 20


def warps_in_flight(tokens: int, multiprocessors: int) -> int:
    """How many warps run at once: enough to fill the GPU, but with at most 1/8 of the corpus."""
    bearable = tokens // (LONGEST_SPAN * _SPANS_PER_WARP_AT_LEAST)
    return max(1, min(bearable, multiprocessors * _WARPS_PER_MULTIPROCESSOR))


def damping(task: TrainingTask, warps: int, positions_per_warp: int) -> Array:
    """A factor on each word's rate. It is 1 unless several warps tend to hold the word at once.

    Such a word takes so many steps that it loses nothing by shorter ones. Frequencies come from
    the text itself, because with --update the task's counts include earlier text.
    """
    ids = task.ids
    if len(ids) > _TOKENS_SAMPLED:
        places = np.random.default_rng(task.plan.seed).integers(len(ids), size=_TOKENS_SAMPLED)
        ids = ids[np.sort(places)]
    kept = np.bincount(ids[ids >= 0], minlength=len(task.counts)) * keep_probabilities(
        task.counts, task.plan.sample
    )
    shares = kept / max(kept.sum(dtype=np.float64), 1)
    holders = 1 + (warps - 1) * np.minimum(positions_per_warp * shares, 1)
    allowed = max(1, _FULL_STEPS_AT_ONCE * min(1, _AT_RATE / task.plan.lr))
    return np.asarray(np.minimum(allowed / holders, 1), np.float32)
