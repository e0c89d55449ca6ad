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
from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import SIGNATURE, claim, recipe_path, whole_file
from w2v_cli.base.parallel import ordered_map
from w2v_cli.base.recipe import Recipe, write_recipe

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits or signals")
SAMPLE = Path(__file__).parents[2] / "examples" / "zhwiki-sample.xml"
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
    path = Path("out/result.w2v")
    path.parent.mkdir()
    path.write_bytes(b"earlier")
    write_recipe(path, Recipe("segment"))
    return path


def is_untouched(path):
    return path.read_bytes() == b"earlier" and {*path.parent.iterdir()} <= {path, recipe_path(path)}


def as_left_by(stage, path):
    if stage[0] == "train":
        recipe_path(path).unlink()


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
    as_left_by(stage, earlier)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, usual[1]))
    try:
        outcome = w2v(*stage, "-o", earlier)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert outcome.code == 1 and "Cannot write" in outcome.err and is_untouched(earlier)


@pytest.mark.parametrize("stage", STAGES, ids=lambda stage: stage[0])
def test_an_output_that_is_taken_or_impossible_is_refused(w2v, earlier, stage):
    as_left_by(stage, earlier)
    with claim(earlier.resolve()):
        assert "Another w2v process" in w2v(*stage, "-o", earlier).err
    assert "Cannot write" in w2v(*stage, "-o", earlier / "inside a file").err
    assert "is a folder" in w2v(*stage, "-o", earlier.parent).err
    assert is_untouched(earlier)


@pytest.mark.parametrize("stage", [*STAGES, ["run", "topics.txt"], ["export"]], ids=lambda s: s[0])
def test_a_file_of_the_users_is_refused_and_a_rerun_is_not(w2v, stage):
    assert w2v("train", write_topics(), "--epochs", 1).code == 0
    Path("notes.txt").write_bytes(b"mine")
    outcome = w2v(*stage, "-o", "notes.txt")
    assert outcome.code == 1 and "notes.txt exists" in outcome.err
    assert Path("notes.txt").read_bytes() == b"mine"
    Path("empty.txt").touch()
    assert w2v(*stage, "-o", "empty.txt").code == w2v(*stage, "-o", "empty.txt").code == 0
    assert not list(Path().glob("*.earlier-*"))


def test_models_and_text_do_not_replace_each_other(w2v):
    w2v("train", write_topics(), "--epochs", 1, "-o", "model")
    w2v("segment", "topics.txt", "-o", "tokens")
    assert "is a model" in w2v("segment", "topics.txt", "-o", "model").err
    assert "is not a model" in w2v("train", "topics.txt", "-o", "tokens").err


def test_an_output_that_the_user_edited_is_set_aside(w2v):
    w2v("segment", write_topics(), "-o", "tokens.txt")
    Path("tokens.txt").write_bytes(b"corrected")
    assert "kept as tokens.txt.earlier-1" in w2v("segment", "topics.txt", "-o", "tokens.txt").err
    assert Path("tokens.txt.earlier-1").read_bytes() == b"corrected"


def test_a_picture_is_replaced_only_if_it_is_signed():
    Path("thesis.pdf").write_bytes(b"mine")
    for _ in range(3):
        with whole_file(Path("thesis.pdf")) as stream:
            stream.write(b" " * 10_000 + SIGNATURE.encode())
    assert [path.read_bytes() for path in Path().glob("thesis.pdf.*")] == [b"mine"]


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
        "result.w2v",
        "result.w2v.recipe.json",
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
