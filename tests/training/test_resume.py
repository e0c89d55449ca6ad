import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from tests.training.corpora import topic_purity, write_topics
from w2v_cli.training import stopping, train
from w2v_cli.training.checkpoint import Checkpoint
from w2v_cli.training.cpu import CpuEngine
from w2v_cli.vectors.model import load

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
    time.sleep(0.2 * self.task.cbow)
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
    def run_until(last_round, *options):
        rounds, engine_train = iter(range(1, 100)), CpuEngine.train

        def counted(self, spans):
            if spans["rate"].any() and next(rounds) == last_round:
                signal.raise_signal(signal.SIGINT)
            return engine_train(self, spans)

        with monkeypatch.context() as patch:
            patch.setattr(CpuEngine, "train", counted)
            assert w2v(*COMMAND, *options).code == 130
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


def test_a_checkpoint_outlives_other_work_on_the_same_output(w2v, interrupt):
    saved = interrupt(9)
    other = ["train", write_topics("other.txt", seed=1), "-o", "model.w2v"]
    outcome = w2v(*other)
    assert outcome.code == 0 and "--resume" not in outcome.err
    assert CHECKPOINT.read_bytes() == saved
    assert w2v(*COMMAND, "--resume").code == 0 and not CHECKPOINT.exists()


def test_what_a_kill_left_of_a_checkpoint_goes_with_it(w2v):
    Path(f".{CHECKPOINT}.partial").mkdir()
    Path(f".{CHECKPOINT}.lock").touch()
    write_topics()
    assert w2v(*COMMAND, "--epochs", 1).code == 0 and not list(Path().glob(".model*"))


def test_two_interrupted_works_both_resume(w2v, interrupt):
    interrupt(9)
    interrupt(5, "--window", 3)
    assert "model.w2v.2.checkpoint" in w2v(*COMMAND, "--window", 3, "--resume").err
    assert w2v(*COMMAND, "--resume").code == 0 and not list(Path().glob("*.checkpoint"))


def test_damage_to_the_zip_directory_gives_a_message(w2v, interrupt):
    saved = interrupt(3, "--epochs", 2, "--dim", 4)
    directory = saved.index(b"PK\x01\x02")
    for at in [*range(directory, directory + 50, 2), len(saved) - 22]:
        for resume in (["--resume"], []):
            CHECKPOINT.write_bytes(saved[:at] + bytes([saved[at] ^ 0xFF]) + saved[at + 1 :])
            outcome = w2v(*COMMAND, "--epochs", 2, "--dim", 4, *resume)
            assert outcome.code == 0 or (resume and "is damaged" in outcome.err)


def test_a_checkpoint_of_the_first_release_resumes(w2v):
    shutil.copy(Path(__file__).parent / "format-1" / CHECKPOINT, CHECKPOINT)
    write_topics()
    outcome = w2v(*COMMAND, "--dim", 8, "--epochs", 20, "--resume")
    assert outcome.code == 0 and "skipgram: epoch" not in outcome.err
    assert topic_purity(load("model.w2v", "skipgram")) > 0.99


def test_a_format_1_checkpoint_resumes_with_the_defaults_of_its_day(w2v):
    shutil.copy(Path(__file__).parent / "format-1" / CHECKPOINT, CHECKPOINT)
    write_topics()
    assert w2v(*COMMAND, "--dim", 8, "--resume", "--json").json["settings"]["epochs"] == 20


def full_disk(*_):
    raise OSError(28, "No space left on device")


@pytest.mark.parametrize("update", [[], ["--update", "old.w2v"]])
@pytest.mark.parametrize("step", ["finish", "write_model"])
def test_a_run_that_cannot_be_saved_resumes_without_training(w2v, monkeypatch, step, update):
    w2v("train", write_topics("old.txt", seed=1), "-o", "old.w2v", "--model", "ensemble")
    write_topics()
    with monkeypatch.context() as patch:
        patch.setattr(train, step, full_disk)
        outcome = w2v(*COMMAND, *update)
    assert outcome.code == 1 and "--resume" in outcome.err and "No space" in outcome.err
    outcome = w2v(*COMMAND, *update, "--resume")
    assert outcome.code == 0 and ": epoch" not in outcome.err
    resumed = Path("model.w2v").read_bytes()
    w2v(*COMMAND, *update)
    assert Path("model.w2v").read_bytes() == resumed


def test_without_room_beside_the_output_the_checkpoint_goes_elsewhere(w2v, monkeypatch, tmp_path):
    write_topics()
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(tmp_path))
        patch.setattr(Checkpoint, "is_due", True)
        patch.setattr("os.fsync", full_disk)
        outcome = w2v(*COMMAND, "--epochs", 2)
    [spare] = tmp_path.glob("w2v-*/*.checkpoint")
    assert "Training goes on" in outcome.err and f"Move {spare} to {CHECKPOINT}" in outcome.err
    spare.rename(CHECKPOINT)
    assert w2v(*COMMAND, "--epochs", 2, "--resume").code == 0


def test_a_round_that_hangs_is_given_up_after_ctrl_c(w2v, monkeypatch):
    def hang(self, spans):
        signal.raise_signal(signal.SIGINT)
        for _ in range(3000):
            time.sleep(0.01)
        pytest.fail("never interrupted")

    monkeypatch.setattr(stopping, "_SECONDS_OF_PATIENCE", 0.05)
    monkeypatch.setattr(CpuEngine, "train", hang)
    assert w2v("train", write_topics()).code == 130
