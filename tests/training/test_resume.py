import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.training.corpora import write_topics
from w2v_cli.training import stopping
from w2v_cli.training.cpu import CpuEngine

CHECKPOINT = Path("model.w2v.checkpoint")
COMMAND = ["train", "topics.txt", "-o", "model.w2v", "--deterministic", "--model", "ensemble"]
# Checkpoints after every round, and stalls once it has one, so no test depends on timing.
STALLING = """
import sys, time
from w2v_cli.cli.app import main
from w2v_cli.training.checkpoint import Checkpoint
from w2v_cli.training.cpu import CpuEngine

train = CpuEngine.train
def slow(self, spans):
    time.sleep(0.2 * self.lesson.cbow)
    return train(self, spans)

CpuEngine.train, CpuEngine.spans_per_round = slow, 1
Checkpoint.is_due = False
if sys.argv.pop() == "periodic":
    save = Checkpoint.save
    Checkpoint.is_due = True
    Checkpoint.save = lambda self, progress: "cbow" in progress.losses and save(self, progress)
main()
"""


def start(mode):
    command = [sys.executable, "-c", STALLING, *COMMAND, "--epochs", "30", mode]
    return subprocess.Popen(command, stderr=subprocess.PIPE)


def assert_resumes_to_the_unbroken_model(w2v):
    assert not Path("model.w2v").exists()
    outcome = w2v(*COMMAND, "--epochs", 30, "--resume")
    assert outcome.code == 0 and "skipgram: epoch" not in outcome.err
    resumed = Path("model.w2v").read_bytes()
    assert sorted(path.name for path in Path().iterdir()) == ["model.w2v", "topics.txt", "w2v-data"]
    w2v(*COMMAND, "--epochs", 30)
    assert Path("model.w2v").read_bytes() == resumed


def test_a_killed_run_resumes_to_the_same_bits(w2v):
    write_topics()
    with start("periodic") as process:
        while not CHECKPOINT.exists():
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    assert_resumes_to_the_unbroken_model(w2v)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_saves_a_checkpoint(w2v, number):
    write_topics()
    with start("on request") as process:
        assert any(b"cbow: epoch" in line for line in process.stderr)
        process.send_signal(number)
        rest = process.stderr.read()
    assert process.returncode == 130 and b"--resume" in rest and b"Traceback" not in rest
    assert_resumes_to_the_unbroken_model(w2v)


@pytest.fixture
def interrupt(w2v, monkeypatch):
    def run_until(last_round):
        rounds, train = iter(range(1, 100)), CpuEngine.train

        def counted(self, spans):
            if next(rounds) == last_round:
                signal.raise_signal(signal.SIGINT)
            return train(self, spans)

        with monkeypatch.context() as patch:
            patch.setattr(CpuEngine, "train", counted)
            assert w2v(*COMMAND).code == 130
        return CHECKPOINT.read_bytes()

    write_topics()
    return run_until


def test_resume_refuses_other_settings_other_text_and_damage(w2v, interrupt):
    saved = interrupt(3)
    assert "--window 5, not 3" in w2v(*COMMAND, "--resume", "--window", 3).err
    CHECKPOINT.write_bytes(saved[:9000] + b"damage" + saved[9006:])
    assert "is damaged" in w2v(*COMMAND, "--resume").err
    write_topics(seed=1)
    assert "corpus has changed" in w2v(*COMMAND, "--resume").err
    assert not Path("model.w2v").exists()


def test_forgetting_resume_does_not_cost_the_checkpoint(interrupt):
    saved = interrupt(9)
    assert interrupt(2) == saved
    assert interrupt(12) != saved


def test_a_round_that_hangs_is_given_up_after_ctrl_c(w2v, monkeypatch):
    def hang(self, spans):
        signal.raise_signal(signal.SIGINT)
        for _ in range(3000):
            time.sleep(0.01)
        pytest.fail("never interrupted")

    monkeypatch.setattr(stopping, "_SECONDS_OF_PATIENCE", 0.05)
    monkeypatch.setattr(CpuEngine, "train", hang)
    assert w2v("train", write_topics()).code == 130
