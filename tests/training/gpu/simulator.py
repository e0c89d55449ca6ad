"""Runs code under numba's CUDA simulator, which must be chosen before numba is imported."""

import os
import subprocess
import sys
import threading
from importlib.util import find_spec
from pathlib import Path
from queue import SimpleQueue

import pytest

needs_extra = pytest.mark.skipif(not find_spec("numba_cuda"), reason="needs the `cuda` extra")


def run_python(code, **environment):
    environment = os.environ | environment | {"PYTHONPATH": str(Path(__file__).parents[3])}
    command = [sys.executable, "-X", "utf8", "-c", code]
    return subprocess.run(
        command, env=environment, capture_output=True, encoding="utf-8", timeout=600
    )


def simulate(code, lanes=1):
    """A lane is a Python thread, so a warp of one is far quicker than a real one of 32."""
    prelude = f"from tests.training.gpu.simulator import complete; complete({lanes})\n"
    return run_python(prelude + code, NUMBA_ENABLE_CUDASIM="1")


def complete(lanes):
    """Gives the simulator what it lacks: shuffles, uncached loads and a modern device."""
    from numba.cuda.simulator.cudadrv.devices import FakeCUDADevice
    from numba.cuda.simulator.cudadrv.driver import driver
    from numba.cuda.simulator.kernelapi import FakeCUDAModule

    from w2v_cli.training.gpu import examples, warp

    mail = [[SimpleQueue() for _ in range(lanes)] for _ in range(lanes)]

    def shuffle(_, mask, value, distance):
        lane = threading.current_thread().threadIdx.x
        mail[lane][lane ^ distance].put(value)
        return mail[lane ^ distance][lane].get(timeout=60)

    FakeCUDAModule.shfl_xor_sync = shuffle
    FakeCUDAModule.ldcg = lambda _, array, index: array[index]
    FakeCUDADevice.MULTIPROCESSOR_COUNT, FakeCUDADevice.compute_capability = 1, (9, 0)
    driver.get_version = lambda: (13, 0)
    warp.LANES = lanes
    sys.setswitchinterval(1e-4)  # The simulator waits for its threads in a busy loop.

    # Python cannot call `inlined` functions. Compiled anew, they keep their integer arithmetic.
    from numba import njit

    for name in ("happens", "noise_entry"):
        setattr(examples, name, njit(getattr(examples, name).py_func))
