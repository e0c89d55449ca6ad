"""The weights stay on the GPU. Text streams to it, prepared while the last launch still runs."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from typing import Any

import numpy as np

from w2v_cli.base.arrays import Array, slices
from w2v_cli.base.errors import W2VError
from w2v_cli.tokens.scanning import LINE_END
from w2v_cli.training.cpu import make_job
from w2v_cli.training.engine import Engine, TrainingTask
from w2v_cli.training.gpu import warp
from w2v_cli.training.gpu.damping import damping, warps_in_flight
from w2v_cli.training.gpu.examples import KernelShape
from w2v_cli.training.gpu.kernel import SIGNATURE, make_kernel
from w2v_cli.training.gpu.step import examples_per_step
from w2v_cli.training.gpu.warp import cuda
from w2v_cli.training.kernels.spans import Job
from w2v_cli.training.network import Network
from w2v_cli.training.plan import Plan
from w2v_cli.training.schedule import sample_spans
from w2v_cli.training.windows import WindowedSpans, prepare

_SPANS_PER_WARP_AND_LAUNCH = 2
_LAUNCHES_PER_ROUND = 8
_SPANS_PER_CALL = 128


class GpuEngine(Engine):
    def __init__(self, task: TrainingTask, network: Network, threads: int) -> None:
        super().__init__(task, network)
        self._job = make_job(task, network)
        shape = shape_of(self._job)
        self._kernel = _compiled_kernel(shape)
        multiprocessors = cuda.current_context().device.MULTIPROCESSOR_COUNT
        self._warps = warps_in_flight(len(task.ids), multiprocessors)

        self._spans_per_launch = _SPANS_PER_WARP_AND_LAUNCH * self._warps
        self.spans_per_round = _LAUNCHES_PER_ROUND * self._spans_per_launch
        self._text = WindowedSpans.empty(self._spans_per_launch, task.plan.window)
        self._text_on_gpu = [cuda.to_device(field) for field in self._text]
        self._aliases = cuda.to_device(self._job.noise.aliases.array)
        self._damping = cuda.to_device(damping(task, self._warps, examples_per_step(shape.width)))
        self._matrices = [cuda.to_device(matrix) for matrix in self._flat_matrices()]
        self._pool = ThreadPoolExecutor(threads)

    def train(self, spans: Array) -> Array:
        results = cuda.device_array((len(spans), 2), np.float64)
        for launch in slices(len(spans), self._spans_per_launch):
            self._prepare(spans[launch])
            # These copies wait for the last launch, and `_text` is free again when they return.
            for on_gpu, field in zip(self._text_on_gpu, self._text, strict=True):
                on_gpu.copy_to_device(field)
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*Grid size")  # A small corpus gets few warps.
                self._kernel[self._warps, warp.LANES](
                    *self._text_on_gpu,
                    self._aliases,
                    *self._matrices,
                    self._damping,
                    results[launch],
                )
        return np.asarray(results.copy_to_host())

    def flush(self) -> None:
        for on_gpu, matrix in zip(self._matrices, self._flat_matrices(), strict=True):
            on_gpu.copy_to_host(matrix)

    def close(self) -> None:
        self._pool.shutdown()
        self._matrices.clear()  # An ensemble's next member needs the room.

    def _flat_matrices(self) -> list[Array]:
        return [self.network.inputs.reshape(-1), self.network.outputs.reshape(-1)]

    def _prepare(self, spans: Array) -> None:
        job = self._job

        def work(rows: slice) -> None:
            text, keep = self._text.part(rows), job.keep.array
            prepare(text, spans[rows], job.ids, keep, job.windows)

        list(self._pool.map(work, slices(len(spans), _SPANS_PER_CALL)))


def try_out(plan: Plan) -> None:
    """Compile and launch this plan's kernels on one line, so that a fault shows before any work."""
    ids, counts = np.array([0, 1, LINE_END], np.int32), np.ones(2, np.int64)
    for member in plan.members:
        task = TrainingTask(member, plan, ids, counts)
        try:
            with closing(GpuEngine(task, Network.fresh(len(counts), plan), 1)) as engine:
                engine.train(sample_spans(len(ids)))
        except Exception as error:  # The compiler, the linker and the driver each have their own.
            reason = next(iter(str(error).strip().splitlines()), type(error).__name__)
            raise W2VError(
                f"--device cuda could not compile or launch its kernel ({reason}). "
                "Upgrade the NVIDIA driver and the `cuda` extra, or use --device cpu."
            ) from error


@cache
def _compiled_kernel(shape: KernelShape) -> Any:
    return cuda.jit(SIGNATURE, fastmath=True)(make_kernel(shape))


def shape_of(job: Job) -> KernelShape:
    width, noise = job.inputs.array.shape[1], job.noise
    steps = job.neighbours_per_step, noise.negative, noise.drawn, noise.stride
    return KernelShape(width, job.cbow, job.windows.widest, *steps)
