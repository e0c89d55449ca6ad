import re
from pathlib import Path

import pytest

from tests.training.gpu.simulator import needs_extra, run_python
from w2v_cli.training.gpu.requirements import LIMITS


@needs_extra
@pytest.mark.parametrize(
    "capability, member, settings, registers",
    [
        ((9, 0), "skipgram", {"dim": 128, "window": 5}, 128),
        ((12, 0), "cbow", {"dim": 100, "window": 5}, 128),
        ((8, 0), "skipgram", LIMITS, 255),
    ],
)
def test_the_kernel_compiles_and_keeps_to_its_registers(capability, member, settings, registers):
    call = f"assemble{capability, member, settings}"
    done = run_python(f"from tests.training.gpu.compiling import assemble; {call}")
    assert done.returncode == 0, done.stdout + done.stderr
    assert settings is LIMITS or " 0 bytes stack frame, 0 bytes spill stores" in done.stdout
    assert int(re.search(r"Used (\d+) registers", done.stdout)[1]) <= registers
    ptx = Path("kernel.ptx").read_text()
    assert ".target sm_{}{}".format(*capability) in ptx
    assert "shfl.sync.bfly" in ptx and "ld.global.cg" in ptx
    # numba widens to float64 at the slightest excuse, and most GPUs are 32 times slower at it.
    assert not re.search(r"(mul|fma|div)\S*\.f64", ptx)
