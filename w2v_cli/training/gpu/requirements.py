"""What `--device cuda` needs. Importing this module needs none of it."""

import re
from collections.abc import Mapping
from typing import Any

from w2v_cli.base.errors import W2VError, import_extra
from w2v_cli.base.report import human_bytes
from w2v_cli.training.kernels.memory import padded_width

# A vector must fit in a warp's registers, and a batch in its shared memory.
LIMITS = {"dim": 1024, "window": 100, "negative": 100}
# The text of one launch, the kernel, and the driver's rounding.
_SPARE_BYTES = 200_000_000
_OLDEST_GPU, _OLDEST_DRIVER = (7, 5), (13, 0)


def check_options(given: Mapping[str, Any]) -> None:
    """`given` is from `plan.given_settings`, so it holds those of a model being updated too."""
    if (loss := given.get("loss", "negative")) != "negative":
        raise W2VError(f"--device cuda trains only --loss negative. Use --device cpu for {loss}.")
    if given.get("deterministic"):
        raise W2VError(
            "--device cuda cannot be --deterministic, since its updates come in no fixed order. "
            "Leave one out."
        )
    for name, most in LIMITS.items():
        if given.get(name, 0) > most:
            raise W2VError(
                f"--device cuda takes --{name} up to {most}, not {given[name]}. "
                "Lower it, or use --device cpu."
            )


def check_gpu() -> None:
    # numba has an older `numba.cuda` of its own, so that name alone would prove nothing.
    import_extra("numba_cuda", "cuda", "--device cuda")
    cuda = import_extra("numba.cuda", "cuda", "--device cuda")
    driver = import_extra("numba.cuda.cudadrv.driver", "cuda", "--device cuda").driver
    try:
        capability = tuple(cuda.current_context().device.compute_capability)
    except Exception as error:  # The driver, cuda-core and numba-cuda each raise their own kinds.
        code = re.search(r"CUDA_ERROR_\w+", str(error))
        raise W2VError(
            "--device cuda found no NVIDIA "
            + (f"GPU that it can use ({code[0]})" if code else "driver that it can load")
            + ". Check nvidia-smi and CUDA_VISIBLE_DEVICES, or use --device cpu."
        ) from error
    for what, found, oldest in (
        ("a GPU of compute capability", capability, _OLDEST_GPU),
        ("a driver for CUDA", driver.get_version(), _OLDEST_DRIVER),
    ):
        if found < oldest:
            raise W2VError(
                f"--device cuda needs {what} {oldest[0]}.{oldest[1]} or later, "
                f"not {found[0]}.{found[1]}. Upgrade it, or use --device cpu."
            )
    if not cuda.is_available():
        raise W2VError(
            '--device cuda found a GPU but no CUDA compiler. Run: pip install "numba-cuda[cu13]"'
        )


def check_gpu_memory(words: int, dim: int) -> None:
    """The GPU holds one member's two matrices at a time, and 12 bytes of tables a word."""
    from w2v_cli.training.gpu.warp import cuda

    needed = words * (2 * padded_width(dim) * 4 + 12) + _SPARE_BYTES
    if needed > (free := cuda.current_context().get_memory_info().free):
        raise W2VError(
            f"{words:,} words at --dim {dim} need {human_bytes(needed)} on the GPU, and "
            f"{human_bytes(free)} is free. Raise --min-count, lower --dim, or use --device cpu."
        )
