"""Compiles the kernel for a GPU that need not be there."""

from pathlib import Path
from types import SimpleNamespace

from cuda.bindings import nvjitlink
from numba.cuda import compile_ptx, dispatcher

from tests.training.test_kernels import Run
from w2v_cli.training.gpu.engine import shape_of
from w2v_cli.training.gpu.kernel import SIGNATURE, make_kernel


def assemble(capability, member, settings):
    """Writes kernel.ptx, and prints what ptxas says of it."""
    # Device functions ask for the current GPU, whatever `cc` says.
    dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=capability)
    kernel = make_kernel(shape_of(Run(member, "negative", [0], **settings).job))
    ptx, _ = compile_ptx(kernel, SIGNATURE, fastmath=True, cc=capability)
    Path("kernel.ptx").write_text(ptx)
    linker = nvjitlink.create(2, ["-arch=sm_{}{}".format(*capability), "-Xptxas=-v"])
    nvjitlink.add_file(linker, nvjitlink.InputType.PTX, "kernel.ptx")
    nvjitlink.complete(linker)
    nvjitlink.get_info_log(linker, said := bytearray(nvjitlink.get_info_log_size(linker)))
    print(said.decode())
