"""The kernel: each warp takes spans in turn, and walks along them a few positions at a time."""

from collections.abc import Callable

from numpy import float32, int32

from w2v_cli.base.arrays import Array
from w2v_cli.training.gpu.examples import KernelShape, Span, make_fill
from w2v_cli.training.gpu.step import Batch, Matrices, examples_per_step, make_learn
from w2v_cli.training.gpu.warp import cuda, on_device

SIGNATURE = (
    "void(int32[:, ::1], int8[:, :, ::1], int64[::1], int64[::1], float32[::1],"
    " uint32[:, ::1], float32[::1], float32[::1], float32[::1], float64[:, ::1])"
)


def make_kernel(shape: KernelShape) -> Callable[..., None]:
    examples, capacity = examples_per_step(shape.width), shape.entries_at_most
    fill, learn = make_fill(shape), make_learn(shape.width)

    def train_spans(
        words: Array,
        sides: Array,
        lengths: Array,
        noise_seeds: Array,
        rates: Array,
        aliases: Array,
        inputs: Array,
        outputs: Array,
        damping: Array,
        results: Array,
    ) -> None:
        """Takes the fields of a `windows.WindowedSpans` first. The matrices are flat."""
        rows = cuda.shared.array(capacity, int32)
        weights = cuda.shared.array((capacity, examples), float32)
        batch, matrices = Batch(rows, weights), Matrices(inputs, outputs, damping)
        for index in range(cuda.blockIdx.x, len(results), cuda.gridDim.x):
            span = Span(words[index], sides[index], noise_seeds[index], aliases)
            loss, predictions = 0.0, 0
            first = part = 0
            while first < lengths[index]:
                most = min(examples - first % examples, lengths[index] - first)
                count = _distinct(span.words, first, most)
                sources, entries, predicted, more = fill(batch, span, first, count, part)
                cuda.syncthreads()
                if predicted:
                    loss += learn(batch, sources, entries, matrices, rates[index])
                    predictions += predicted
                cuda.syncthreads()
                if more:
                    part += 1
                else:
                    first, part = first + count, 0
            if cuda.threadIdx.x == 0:
                results[index, 0], results[index, 1] = loss, predictions

    return train_spans


@on_device
def _distinct(words: Array, first: int, most: int) -> int:
    """How many positions go together.

    A word that is in a batch twice would take the same step twice, and overshoot.
    """
    for count in range(1, most):
        for earlier in range(count):
            if words[first + earlier] == words[first + count]:
                return count
    return most
