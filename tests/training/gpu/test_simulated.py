import numpy as np
import pytest

from tests.training.gpu.simulator import needs_extra, simulate
from w2v_cli.vectors.model import load

pytestmark = needs_extra


def check(call, lanes=1):
    done = simulate(f"from tests.training.gpu import checks; checks.{call}", lanes)
    assert done.returncode == 0, done.stderr


def w2v_simulated(command, before=""):
    return simulate(f"{before}\nfrom w2v_cli.cli.app import run; run({command.split()})")


@pytest.fixture
def two_topics(tmp_path):
    (tmp_path / "tiny.txt").write_text("a b c\nx y z\nc a b\nz x y\n")


def test_steps_agree_with_the_oracle():
    check("check_steps()")


def test_a_whole_warp_agrees_with_the_oracle():
    check("check_step('cbow', 0.3, words=(3, 0))", lanes=32)


def test_the_examples_are_those_of_the_cpu():
    check("check_examples()")


def test_a_tiny_corpus_trains_through_the_command_line(two_topics):
    done = w2v_simulated(
        "train tiny.txt -o m.w2v --device cuda --model ensemble --dim 4 --window 2 --negative 2 "
        "--sample 0 --epochs 20 --lr 0.3 --no-chars"
    )
    assert done.returncode == 0, done.stderr
    model = load("m.w2v")
    assert model.file.recipe.settings["device"] == "cuda"
    for losses in model.file.recipe.counts["losses"].values():
        assert losses[-1] < 0.9 * losses[0]
    assert {near.word for near in model.most_similar("a", topn=2)} == {"b", "c"}
    assert np.isfinite(model["a"]).all()


@pytest.mark.parametrize(
    "fault, message",
    [
        (
            "devices.FakeCUDAContext.get_memory_info = lambda _: devices._MemoryInfo(5e6, 5e6)",
            "on the GPU, and 5.0 MB is free",
        ),
        ("driver.driver.get_version = lambda: (12, 8)", "CUDA 13.0 or later, not 12.8"),
    ],
    ids=["memory", "driver"],
)
def test_an_unfit_gpu_is_refused_before_training(two_topics, tmp_path, fault, message):
    before = f"from numba.cuda.simulator.cudadrv import devices, driver; {fault}"
    done = w2v_simulated("train tiny.txt -o m.w2v --device cuda", before)
    assert done.returncode == 1
    assert message in done.stderr and "epoch" not in done.stderr
    assert not (tmp_path / "m.w2v").exists()


@pytest.mark.parametrize("step", ["engine.make_kernel", "engine.cuda.device_array"])
def test_a_kernel_that_fails_is_a_message_before_any_stage(two_topics, tmp_path, step):
    before = f"from w2v_cli.training.gpu import engine; {step} = lambda *_: 1 / 0"
    done = w2v_simulated("run tiny.txt --lang en --device cuda", before)
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert "could not compile or launch its kernel (division by zero)" in done.stderr
    assert not (tmp_path / "w2v-data").exists()


def test_a_stopped_run_resumes_to_the_same_model(two_topics):
    command = "train tiny.txt --device cuda --dim 4 --window 2 --negative 1 --sample 0 --epochs 3"
    stop_in_first_round = (
        "import signal; from w2v_cli.training.gpu.engine import GpuEngine as E; train = E.train\n"
        "def stopping(engine, spans):\n"
        "    if spans['rate'].any(): signal.raise_signal(signal.SIGINT)\n"
        "    return train(engine, spans)\n"
        "E.train = stopping"
    )
    assert "--resume" in w2v_simulated(f"{command} -o m.w2v", stop_in_first_round).stderr
    assert "going on from" in w2v_simulated(f"{command} -o m.w2v --resume").stderr
    assert w2v_simulated(f"{command} -o whole.w2v").returncode == 0
    np.testing.assert_array_equal(load("m.w2v")["a"], load("whole.w2v")["a"])
