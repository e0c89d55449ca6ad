"""Thinned spans with their windows, just as `kernels.spans` draws them, for the other engines."""

from typing import NamedTuple

import numpy as np

from w2v_cli.base.arrays import Array
from w2v_cli.base.compiling import compiled
from w2v_cli.training.engine import TrainingTask
from w2v_cli.training.kernels.memory import Buffer
from w2v_cli.training.kernels.random import GROUP, Windows, draw, draw_windows, subsample
from w2v_cli.training.sampling import window_table
from w2v_cli.training.schedule import LONGEST_SPAN


class WindowedSpans(NamedTuple):
    """A row for each span."""

    words: Array
    sides: Array
    """How many neighbours each word has on its left and on its right, within its line."""
    lengths: Array
    noise_seeds: Array
    rates: Array

    @classmethod
    def empty(cls, spans: int, window: int) -> "WindowedSpans":
        return cls(
            np.zeros((spans, LONGEST_SPAN + 1), np.int32),
            np.zeros((spans, LONGEST_SPAN + 2 * GROUP, 2), np.min_scalar_type(-window - 1)),
            np.zeros(spans, np.int64),
            np.zeros(spans, np.int64),
            np.zeros(spans, np.float32),
        )

    def part(self, rows: slice) -> "WindowedSpans":
        return WindowedSpans(*(field[rows] for field in self))


def windows_of(task: TrainingTask) -> Windows:
    lefts, rights = np.array(window_table(task.plan.window, task.cbow, GROUP), np.float32)
    return Windows(Buffer(lefts), Buffer(rights), len(lefts), task.plan.window)


@compiled(nogil=True)
def prepare(text: WindowedSpans, spans: Array, ids: Buffer, keep: Array, windows: Windows) -> None:
    """Fills `text` with a row for each span.

    `Buffer`'s type changes with the kernels' source, which keeps numba's cache fresh.
    """
    ends = np.empty(LONGEST_SPAN + 1, np.int64)
    for index in range(len(spans)):
        span, words, sides = spans[index], text.words[index], text.sides[index]
        seed = draw(span.seed, 0)
        last = len(keep) - 1
        lines = subsample(ids, span.start, span.end, keep, last, seed, words, ends)  # type: ignore[arg-type]
        draw_windows(windows, draw(span.seed, 2), ends, lines, sides[:, 0], sides[:, 1])  # type: ignore[arg-type]
        text.lengths[index], text.rates[index] = ends[lines - 1], span.rate
        text.noise_seeds[index] = draw(span.seed, 1)
