import json
import signal
import subprocess
import sys
from dataclasses import dataclass

import pytest
from hypothesis import settings

from w2v_cli.base.report import log
from w2v_cli.cli.app import run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell starts background jobs with Ctrl-C ignored, and child processes would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("W2V_DIR", raising=False)
    yield
    log.handlers = []
    log.setLevel(0)


@pytest.fixture
def w2v(capsys):
    """Runs a command in this process."""

    def call(*arguments):
        with pytest.raises(SystemExit) as ending:
            run([str(argument) for argument in arguments])
        return Outcome(ending.value.code or 0, *capsys.readouterr())

    return call


@pytest.fixture
def w2v_process():
    """Runs a command in a real process, for standard input, signals and the locale."""

    def call(*arguments, stdin=b"", env=None):
        command = [sys.executable, "-m", "w2v_cli", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, env=env, timeout=300)
        return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode())

    return call
