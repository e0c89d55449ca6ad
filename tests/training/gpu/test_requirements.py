import sys
from pathlib import Path

import pytest

from tests.training.corpora import write_topics
from tests.training.gpu.simulator import needs_extra, run_python

TRAIN = ("train", "topics.txt", "-o", "m.w2v", "--device", "cuda")


@pytest.fixture(autouse=True)
def corpus(in_empty_folder):
    write_topics(lines=20)
    yield
    assert not list(Path().glob("m.w2v*"))


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--loss softmax", "only --loss negative"),
        ("--loss hierarchical", "only --loss negative"),
        ("--deterministic", "cannot be --deterministic"),
        ("--ray local", "runs on one machine"),
        ("--shards 2", "is for a cluster"),
        ("--dim 1025", "--dim up to 1024, not 1025"),
        ("--window 101", "--window up to 100, not 101"),
        ("--negative 101", "--negative up to 100, not 101"),
    ],
)
def test_an_option_that_the_gpu_lacks_is_refused(w2v, options, cause):
    outcome = w2v(*TRAIN, *options.split())
    assert outcome.code == 1 and cause in outcome.err and outcome.err.count("\n") == 1


def test_the_loss_of_an_updated_model_counts_too(w2v):
    first = w2v("train", "topics.txt", "-o", "old.w2v", "--loss", "hierarchical", "--epochs", 1)
    assert first.code == 0
    assert "only --loss negative" in w2v(*TRAIN, "--update", "old.w2v").err


def test_a_missing_extra_is_named(w2v, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba_cuda", None)
    outcome = w2v(*TRAIN)
    assert outcome.code == 1 and 'pip install ".[cuda]"' in outcome.err


@needs_extra
def test_without_a_gpu_nothing_falls_back_to_the_cpu():
    code = f"from w2v_cli.cli.app import run; run({list(TRAIN)})"
    done = run_python(code, CUDA_VISIBLE_DEVICES="")
    assert done.returncode == 1 and "found no NVIDIA" in done.stderr
    assert done.stderr.count("\n") == 1
