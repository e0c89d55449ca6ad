import itertools
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from tests.training.corpora import topic_purity, write_topics
from w2v_cli.training import capacity, loop
from w2v_cli.training.schedule import sample_spans
from w2v_cli.vectors.model import load

MODEL = Path("w2v-data/model.w2v")


@pytest.mark.parametrize("model", ["skipgram", "cbow"])
@pytest.mark.parametrize("loss", ["negative", "hierarchical", "softmax"])
def test_planted_topics_are_learnt(w2v, model, loss):
    options = ["--model", model, "--loss", loss, "--epochs", 5, "--sample", 0, "--no-chars"]
    losses = w2v("train", write_topics(), *options, "--json").json["counts"]["losses"][model]
    assert len(losses) == 5 and losses[-1] < losses[0]
    assert topic_purity(load(MODEL)) > 0.99


@pytest.mark.parametrize("options", [[], ["--model", "cbow"], ["--dim", 300, "--window", 30]])
def test_defaults_learn_a_small_corpus(w2v, options):
    assert w2v("train", write_topics(lines=60), *options).code == 0
    assert topic_purity(load(MODEL)) > 0.99


def test_an_ensemble_holds_both_members_and_their_combination(w2v):
    assert w2v("train", write_topics(), "--model", "ensemble", "--epochs", 10).code == 0
    models = [load(MODEL, member) for member in (None, "skipgram", "cbow")]
    assert [model.dim for model in models] == [200, 100, 100]
    assert all(topic_purity(model) > 0.99 for model in models)
    assert len({model.vectors.tobytes() for model in models}) == 3


def test_deterministic_runs_give_the_same_bytes_on_any_workers(w2v):
    def trained(*options):
        assert w2v("train", write_topics(), "--deterministic", "--epochs", 3, *options).code == 0
        return MODEL.read_bytes()

    assert trained("--workers", 1) == trained("--workers", 4)
    assert trained("--seed", 2) != trained("--seed", 3)


def test_the_chosen_settings_are_printed_and_stored(w2v):
    outcome = w2v("train", write_topics(), "--epochs", 2)
    settings = load(MODEL).recipe.settings
    assert settings["epochs"] == 2
    assert f"--sample {settings['sample']} --min-count {settings['min_count']}" in outcome.err
    assert "epoch 2/2, loss" in outcome.err
    assert sorted(path.name for path in MODEL.parent.iterdir()) == [MODEL.name, "notes"]


def test_standard_input_is_read_once(w2v_process):
    text = Path(write_topics()).read_bytes()
    assert w2v_process("train", "-", "--epochs", 1, stdin=text).code == 0
    assert load(MODEL).counts.sum() == len(text.split())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_file_as_windows_saves_it_gives_the_same_model(w2v, encoding):
    lines = ["数学 是 研究 数量 结构 的 学科", "物理 是 研究 物质 运动 的 学科"] * 20
    Path("clean.txt").write_bytes(("\n".join(lines) + "\n").encode())
    Path("saved.txt").write_bytes("\r\n".join(lines).encode(encoding))
    for name in ("clean", "saved"):
        assert w2v("train", f"{name}.txt", "-o", f"{name}.w2v", "--deterministic").code == 0
    np.testing.assert_array_equal(load("clean.w2v").vectors, load("saved.w2v").vectors)


def test_blank_lines_change_nothing(w2v):
    text = Path(write_topics()).read_bytes()
    Path("spaced.txt").write_bytes(b"\n" + text.replace(b"\n", b"\n \n"))
    for name in ("topics", "spaced"):
        w2v("train", f"{name}.txt", "-o", f"{name}.w2v", "--deterministic", "--epochs", 2)
    np.testing.assert_array_equal(load("topics.w2v").vectors, load("spaced.w2v").vectors)


def test_the_end_of_a_very_long_line_is_trained(w2v):
    filler = " ".join(f"f{number % 500}" for number in range(300_000))
    Path("line.txt").write_text(filler + " " + Path(write_topics()).read_text().replace("\n", " "))
    assert w2v("train", "line.txt", "--epochs", 3, "--window", 2, "--sample", 0).code == 0
    assert topic_purity(load(MODEL)) > 0.9


def test_chars_give_an_unknown_word_a_vector_near_its_kin(w2v):
    sciences, fruits = "数学 化学 力学 光学 哲学", "苹果 芒果 浆果 坚果 水果"
    Path("words.txt").write_bytes(f"{sciences}\n{fruits}\n".encode() * 50)
    assert w2v("train", "words.txt").code == 0
    assert load(MODEL).most_similar("光化学", topn=1)[0].word in sciences
    assert w2v("train", "words.txt", "--no-chars").code == 0
    assert w2v("similar", "光化学").code == 1


@pytest.mark.parametrize(
    "text, options, message",
    [
        ("", [], "no words in bad.txt"),
        ("a b c", ["--min-count", 2], "--min-count"),
        ("a a a", [], "Only one word"),
        ("a\nb\nc\n", [], "No two words"),
        ("数学是研究数量、结构的学科。", [], "w2v segment"),
        ("a b", ["--dim", 0], "--dim"),
        ("a b", ["--workers", -1], "--workers"),
        ("a b", ["--lr", "nan"], "--lr"),
        ("a b", ["--loss", "softmax", "--negative", 3], "--negative"),
        ("a b", ["--resume"], "no checkpoint"),
        ("a b", ["-o", "bad.txt"], "both an input and the output"),
        ("a b", ["missing.txt"], "missing.txt does not exist"),
    ],
)
def test_bad_input_is_named_and_loses_nothing(w2v, text, options, message):
    MODEL.parent.mkdir()
    MODEL.write_bytes(b"earlier")
    Path("bad.txt").write_bytes(text.encode())
    outcome = w2v("train", "bad.txt", *options)
    assert outcome.code == 1 and message in outcome.err
    assert MODEL.read_bytes() == b"earlier" and list(MODEL.parent.iterdir()) == [MODEL]


@pytest.mark.parametrize("model", ["skipgram", "cbow"])
@pytest.mark.parametrize("loss", ["negative", "hierarchical", "softmax"])
def test_divergence_suggests_a_lower_rate_and_saves_nothing(w2v, model, loss):
    options = ["--model", model, "--loss", loss, "--epochs", 3, "--sample", 0]
    outcome = w2v("train", write_topics(), "--lr", 50, *options)
    assert outcome.code == 1 and "diverged" in outcome.err and "--lr 0.025" in outcome.err
    assert not list(MODEL.parent.iterdir())


def test_matrices_that_cannot_fit_are_refused_before_training(w2v, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    outcome = w2v("train", write_topics())
    assert outcome.code == 1 and "lower --dim" in outcome.err and "epoch 1" not in outcome.err


def test_the_memory_check_heeds_a_containers_limit(w2v, monkeypatch, tmp_path):
    monkeypatch.setattr(capacity, "CGROUPS", tmp_path)
    monkeypatch.setattr(capacity, "OWN_CGROUPS", tmp_path / "own")
    for own, folder, limit, used in [
        ("0::/job/step", "job", "memory.max", "anon"),
        ("0::/", "", "memory.max", "anon"),
        ("5:cpu:/x\n4:memory:/docker/abc", "memory", "memory.limit_in_bytes", "total_rss"),
    ]:
        capacity.OWN_CGROUPS.write_text(own)
        Path(folder).mkdir(exist_ok=True)
        Path(folder, "memory.stat").write_text(f"file 9000000\n{used} 300000000\n")
        Path(folder, limit).write_text("350000000\n")
        assert "50.0 MB is free" in w2v("train", write_topics()).err
        Path(folder, limit).write_text("max\n")
        assert capacity.available_memory() > 50_000_000


def test_a_model_that_cannot_fit_on_the_disk_is_refused_before_training(w2v, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    outcome = w2v("train", write_topics())
    assert outcome.code == 1 and "disk space" in outcome.err and "epoch 1" not in outcome.err


@pytest.mark.parametrize("loss", ["negative", "hierarchical", "softmax"])
def test_the_loss_is_that_of_one_sample_and_measuring_changes_nothing(w2v, monkeypatch, loss):
    def trained(*options):
        command = ["train", write_topics(), "--deterministic", "--loss", loss, "--epochs", 3]
        return w2v(*command, *options, "--json").json["counts"]["losses"]["skipgram"]

    unmoved = [trained("--lr", 1e-12, "--seed", seed) for seed in (1, 2)]
    np.testing.assert_allclose(unmoved, unmoved[0][0], rtol=1e-6)
    trained()
    measured = np.array(load(MODEL).vectors)
    monkeypatch.setattr(loop, "sample_spans", lambda tokens: sample_spans(tokens)[:1])
    trained()
    np.testing.assert_array_equal(load(MODEL).vectors, measured)


def test_the_usual_input_follows_the_recipes_and_not_file_times(w2v):
    def chosen(latest):
        os.utime(MODEL.with_name(latest), (2e9 + next(clock),) * 2)
        return w2v("train", "--epochs", 1).err.splitlines()[0]

    clock = itertools.count()
    w2v("segment", write_topics(), "--lang", "en")
    w2v("phrases")
    assert "phrases.txt" in chosen(latest="tokens.txt")
    w2v("segment", write_topics(seed=1), "--lang", "en")
    assert "tokens.txt" in chosen(latest="phrases.txt")
