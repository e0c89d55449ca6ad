import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.training.corpora import topic_purity, write_topics
from w2v_cli.vectors.model import load

MODEL = Path("w2v-data/model.w2v")
KINDS = [
    ["--model", "skipgram"],
    ["--model", "cbow"],
    ["--model", "ensemble"],
    ["--loss", "hierarchical"],
    ["--loss", "softmax"],
]
every_kind = pytest.mark.parametrize("options", KINDS, ids=lambda options: options[1])


@pytest.fixture
def first(w2v):
    def train(*options):
        settings = ["--epochs", 8, "--sample", 0, "--no-chars", *options]
        assert w2v("train", write_topics(), "-o", "old.w2v", *settings).code == 0
        return load("old.w2v")

    return train


@pytest.fixture
def update(w2v):
    def train(text, *options):
        Path("new.txt").write_text(text)
        outcome = w2v("train", "new.txt", "--update", "old.w2v", *options)
        assert outcome.code == 0, outcome.err
        return load(MODEL)

    return train


def words_of(topic):
    return " ".join(f"t{topic}w{number}" for number in range(1, 8))


@every_kind
def test_new_words_are_learnt_and_absent_ones_stay(w2v, first, options):
    old = first(*options)
    outcome = w2v("train", write_topics("new.txt", 900, prefix="n"), "--update", "old.w2v")
    assert outcome.code == 0 and "48 new words: n" in outcome.err
    new = load(MODEL)
    assert len(new) == 96 and new.count("t0w0") == old.count("t0w0")
    assert topic_purity(new) > 0.95 and topic_purity(new, "n") > 0.95
    assert new.recipe.settings["epochs"] == 8
    rows = [new.row(word) for word in old.words]
    for name, member in old.file.members.items():
        np.testing.assert_array_equal(new.file.members[name].input[rows], member.input)
        if "hierarchical" not in options:
            np.testing.assert_array_equal(new.file.members[name].output[rows], member.output)


@every_kind
def test_a_word_moves_by_the_share_of_its_evidence_that_is_new(first, update, options):
    def with_uses_in_topic_1(lines):
        return update(f"t1w0 t1w1 t1w2 t0w0 t1w3 t1w4 t1w5\n{others}" * lines)

    old = first(*options)  # t0w0 has 150 uses.
    others = "".join(f"{words_of(topic)}\n" for topic in range(1, 6))
    little, much = with_uses_in_topic_1(3), with_uses_in_topic_1(1000)
    assert {near.word[:2] for near in little.most_similar("t0w0", topn=3)} == {"t0"}
    before, *after = (model.similarity("t0w0", "t1w1") for model in (old, little, much))
    assert after[1] - before > max(0.25, 2 * (after[0] - before))


@every_kind
def test_a_new_word_in_one_line_joins_its_topic(first, update, options):
    first(*options)
    new = update("".join(f"{words_of(n)} new{n} {words_of(n)}\n" for n in range(6)))
    for topic in range(6):
        assert {near.word[:2] for near in new.most_similar(f"new{topic}", topn=3)} == {f"t{topic}"}


def test_text_that_surprises_the_model_is_no_divergence(first, update):
    old = first("--lr", 0.1, "--epochs", 40, "--negative", 20)
    mixed = np.random.default_rng(0).choice(old.words, (300, 12))
    new = update("\n".join(map(" ".join, mixed)), "--negative", 1, "--lr", 1e-6)
    assert new.recipe.counts["losses"]["skipgram"][-1] > 1.25 * 2 * np.log(2)


def test_the_seed_is_kept_and_the_history_is_flat(w2v):
    def depth(recipe):
        return 1 + max((depth(item.recipe) for item in recipe.inputs if item.recipe), default=0)

    w2v("run", write_topics(lines=20), "--lang", "en", "--seed", 7, "--epochs", 1)
    for _ in range(6):
        assert w2v("train", "topics.txt", "--update", MODEL).code == 0
    recipe = load(MODEL).recipe
    assert recipe.settings["seed"] == 7 and depth(recipe) == 3
    assert [step.stage for step in recipe.chain()] == ["train"] * 7 + ["segment"]
    assert sorted(path.name for path in MODEL.parent.glob("model*")) == [
        "model.w2v",
        "model.w2v.previous",
    ]


def test_text_segmented_without_the_models_lists_does_not_cost_it_them(w2v):
    Path("names.txt").write_text("t0w0")
    w2v("run", write_topics(lines=20), "--lang", "en", "--stopwords", "names.txt", "--epochs", 1)
    w2v("segment", "topics.txt", "--lang", "en", "-o", "plain.txt")
    assert "not segmented as the model's" in w2v("train", "plain.txt", "--update", MODEL).err
    assert "t0w0" in load(MODEL).recipe.find("segment").settings["stopwords"]
    outcome = w2v("run", "topics.txt", "--update", MODEL)
    assert outcome.code == 0 and "not segmented" not in outcome.err


def test_rare_counts_carry_over_with_the_notes_and_their_lack_is_told(w2v):
    Path("old.txt").write_text("a b c\n" * 5 + "a rare b\n" * 2)
    Path("new.txt").write_text("a b c rare\n")
    w2v("train", "old.txt", "--min-count", 3, "--sample", 0, "-o", "old.w2v")
    assert "1 new words: rare" in w2v("train", "new.txt", "--update", "old.w2v").err
    shutil.rmtree("w2v-data")
    outcome = w2v("train", "new.txt", "--update", "old.w2v")
    assert outcome.code == 0 and "lacks the counts of its rare words" in outcome.err
    assert "rare" not in load(MODEL) and not load(MODEL).file.knows_rare_words


def test_the_stored_ensemble_of_format_1_takes_an_update(w2v):
    stored = Path(__file__).parents[1] / "vectors" / "format-1" / "ensemble.w2v"
    Path("new.txt").write_text("学院 大学 麒麟 学校\n" * 2, encoding="utf-8")
    assert w2v("train", "new.txt", "--update", stored, "--sample", 0).code == 0
    assert load(MODEL).count("麒麟") == 5
    assert load(MODEL).analogy("王子", "男", "女")[0].word == "公主"


def test_another_shape_and_a_model_without_weights_are_refused(w2v):
    w2v("train", write_topics(), "--epochs", 1)
    assert "--dim 100" in w2v("train", "topics.txt", "--update", MODEL, "--dim", 50).err
    w2v("export", "-o", "small.w2v")
    assert "only vectors" in w2v("train", "topics.txt", "--update", "small.w2v").err
