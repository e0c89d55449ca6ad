"""Faults around outputs, through real stages."""

import bz2
import gzip
import lzma
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.training.corpora import write_topics
from w2v_cli.errors import W2VError
from w2v_cli.files import claim, whole_file
from w2v_cli.parallel import ordered_map

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits or signals")
SAMPLE = Path(__file__).parents[1] / "examples" / "zhwiki-sample.xml"
STAGES = [
    ["extract", SAMPLE],
    ["convert", "topics.txt"],
    ["segment", "topics.txt"],
    ["phrases", "topics.txt"],
    ["train", "topics.txt"],
]


@pytest.fixture
def earlier():
    write_topics()
    path = Path("out/result")
    path.parent.mkdir()
    path.write_bytes(b"earlier")
    return path


def is_untouched(path):
    return path.read_bytes() == b"earlier" and list(path.parent.iterdir()) == [path]


def test_a_failure_while_writing_leaves_the_earlier_file(earlier):
    with pytest.raises(KeyboardInterrupt), whole_file(earlier) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert is_untouched(earlier)


@posix_only
@pytest.mark.parametrize("stage", STAGES, ids=lambda stage: stage[0])
def test_a_full_disk_is_named_and_loses_nothing(w2v, earlier, stage):
    import resource

    assert w2v(*stage, "-o", "warm-up").code == 0  # So that no cache is written under the limit.
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, usual[1]))
    try:
        outcome = w2v(*stage, "-o", earlier)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert outcome.code == 1 and "Cannot write" in outcome.err and is_untouched(earlier)


@pytest.mark.parametrize("stage", STAGES, ids=lambda stage: stage[0])
def test_an_output_that_is_taken_or_impossible_is_refused(w2v, earlier, stage):
    with claim(earlier.resolve()):
        assert "Another w2v process" in w2v(*stage, "-o", earlier).err
    assert "Cannot write" in w2v(*stage, "-o", earlier / "inside a file").err
    assert "is a folder" in w2v(*stage, "-o", earlier.parent).err
    assert is_untouched(earlier)


def test_workers_keep_the_order():
    assert list(ordered_map(abs, range(-40, 0), 2)) == list(range(40, 0, -1))


def test_a_worker_that_dies_is_reported():
    with pytest.raises(W2VError, match="worker process died"):
        list(ordered_map(os._exit, [1] * 8, 2))


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, getattr(signal, "SIGKILL", 9)])
def test_a_stopped_stage_leaves_no_process_and_no_output(w2v, earlier, number):
    command = [sys.executable, "-m", "w2v_cli", "convert", "-", "-o", earlier, "--workers", "2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        while len(children := psutil.Process(process.pid).children()) < 3:
            process.stdin.write("學院研究數學。\n".encode() * 20_000)
        process.send_signal(number)
        complaints = process.communicate(timeout=60)[1]  # Ends when no worker holds the pipe.
    deadline = time.monotonic() + 30
    while any(child.is_running() and child.status() != "zombie" for child in children):
        assert time.monotonic() < deadline
    assert process.returncode and earlier.read_bytes() == b"earlier"
    assert number != signal.SIGINT or b"Traceback" not in complaints
    assert w2v("convert", "topics.txt", "-o", earlier).code == 0
    assert sorted(path.name for path in earlier.parent.iterdir()) == [
        "result",
        "result.recipe.json",
    ]


@pytest.mark.parametrize("stage", STAGES[:-1], ids=lambda stage: stage[0])
@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_an_output_is_compressed_as_its_name_says(w2v, earlier, stage, suffix, module):
    assert w2v(*stage, "-o", "plain").code == w2v(*stage, "-o", f"packed.{suffix}").code == 0
    assert module.decompress(Path(f"packed.{suffix}").read_bytes()) == Path("plain").read_bytes()


@pytest.mark.parametrize("command", ["segment", "run"])
@pytest.mark.parametrize("option", ["--user-dict", "--stopwords"])
def test_a_word_list_is_never_written_over(w2v, earlier, command, option):
    assert "both an input" in w2v(command, "topics.txt", option, earlier, "-o", earlier).err
    assert is_untouched(earlier)


@pytest.mark.parametrize("command", ["convert", "segment", "phrases", "train"])
def test_a_dump_is_not_taken_for_text(w2v, command):
    Path("enwiki.xml").write_bytes(b'<mediawiki xml:lang="en">\n' + b"<page> a b </page>\n" * 50)
    assert "Run `w2v extract`" in w2v(command, "enwiki.xml").err
