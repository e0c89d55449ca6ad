"""The host's share of the work: thinning spans and drawing windows, as `kernels.spans` does.

Only the spans of the next launch go to the GPU, so a corpus of any size fits.
"""

from typing import NamedTuple

import numpy as np

from w2v_cli.arrays import Array
from w2v_cli.compiling import compiled
from w2v_cli.training.kernels.drawing import GROUP, Windows, draw, draw_windows, subsample
from w2v_cli.training.kernels.memory import Buffer
from w2v_cli.training.schedule import LONGEST_SPAN


class Text(NamedTuple):
    """A row for each span."""

    words: Array
    sides: Array
    """How many neighbours each word has on its left and on its right, within its line."""
    lengths: Array
    noise_seeds: Array
    rates: Array

    @classmethod
    def empty(cls, spans: int) -> "Text":
        return cls(
            np.zeros((spans, LONGEST_SPAN + 1), np.int32),
            np.zeros((spans, LONGEST_SPAN + 2 * GROUP, 2), np.int8),
            np.zeros(spans, np.int64),
            np.zeros(spans, np.int64),
            np.zeros(spans, np.float32),
        )

    def part(self, rows: slice) -> "Text":
        return Text(*(field[rows] for field in self))


@compiled(nogil=True)
def prepare(text: Text, spans: Array, ids: Buffer, keep: Array, windows: Windows) -> None:
    """`Buffer`'s type changes with the kernels' source, which keeps numba's cache fresh."""
    ends = np.empty(LONGEST_SPAN + 1, np.int64)
    for index in range(len(spans)):
        span, words, sides = spans[index], text.words[index], text.sides[index]
        seed = draw(span.seed, 0)
        last = len(keep) - 1
        lines = subsample(ids, span.start, span.end, keep, last, seed, words, ends)  # type: ignore[arg-type]
        draw_windows(windows, draw(span.seed, 2), ends, lines, sides[:, 0], sides[:, 1])  # type: ignore[arg-type]
        text.lengths[index], text.rates[index] = ends[lines - 1], span.rate
        text.noise_seeds[index] = draw(span.seed, 1)
