"""`--model fasttext`: its step against the oracle, and its vectors for unknown words."""

import random
import signal
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import w2v_cli
from tests.training import oracle
from tests.training.test_kernels import COUNTS, Run
from tests.vectors.helpers import refused
from w2v_cli.tokens.scanning import LINE_END
from w2v_cli.tokens.vocabulary import Vocabulary
from w2v_cli.training.cpu import CpuEngine, make_job, make_scratch
from w2v_cli.training.engine import TrainingTask
from w2v_cli.training.fasttext import MOST_REPEATS, fresh_subword_network, ngram_lengths

WORDS = [
    "的",
    "学院",
    "大学",
    "学学学学",
    "college",
    "colleges",
    "대학교",
    "a",
    "internationalisation",
]
LENGTHS = [(1, 2)] * 4 + [(3, 6)] * 2 + [(1, 3)] + [(3, 6)] * 2
STEMS = ["学", "河", "farm", "ship", "대학", "바다"]
ENDINGS = ["甲乙丙丁戊己"] * 2 + [["er", "ing", "ed", "s", "ly", "ful"]] * 2 + ["가나다라마사"] * 2
UNKNOWN = ["学庚", "河庚", "farmyard", "shipyard", "대학생", "바다새"]
COMMAND = ["train", "stems.txt", "--model", "fasttext", "--dim", 16, "--deterministic"]


@pytest.fixture
def stems():
    """Each line keeps to the words of one stem."""
    generator = random.Random(0)
    topics = generator.choices(list(zip(STEMS, ENDINGS, strict=True)), k=600)
    lines = [" ".join(stem + end for end in generator.choices(ends, k=12)) for stem, ends in topics]
    Path("stems.txt").write_text("\n".join([*lines, "秘密 secret"]), encoding="utf-8")


def trained(**settings):
    settings = {"dim": 16, "min_count": 2, "epochs": 10, "deterministic": True} | settings
    w2v_cli.train("stems.txt", output="m.w2v", model="fasttext", **settings)
    return w2v_cli.load("m.w2v")


def buckets_in_training(word, lengths, buckets):
    repeats = Counter(oracle.ngram_buckets(word, *lengths, buckets))
    return [bucket for bucket, times in repeats.items() for _ in range(min(times, MOST_REPEATS))]


@pytest.mark.parametrize("loss", ["negative", "hierarchical"])
@pytest.mark.parametrize("buckets", [30, 100_000])
def test_a_step_agrees_with_the_oracle(loss, buckets):
    run = Run("fasttext", loss, [3, 1, 8, 5, 6, LINE_END], model="fasttext", buckets=buckets)
    nothing = np.empty(0)
    vocabulary = Vocabulary([word.encode() for word in WORDS], COUNTS, nothing, nothing)
    network = run.network = fresh_subword_network(vocabulary, run.plan)
    network.inputs[:] *= 100
    network.outputs[:, :100] = run.before[1]
    run.job = make_job(TrainingTask("fasttext", run.plan, run.ids, COUNTS), network)
    run.scratch, before = make_scratch(run.job, 100), run.matrices()
    row_of = dict(zip(network.ngrams.stored.tolist(), network.bucket_rows, strict=True))
    sources = [
        [network.rows[start], *map(row_of.get, buckets_in_training(word, lengths, buckets))]
        for word, lengths, start in zip(WORDS, LENGTHS, network.starts[:-1], strict=True)
    ]
    assert {row for rows in sources for row in rows} == set(range(len(WORDS) + len(row_of)))

    loss_sum, _ = run.train(0.05)
    examples = [(sources[word], *targets) for [word], *targets in run.examples()]
    (inputs, outputs), expected_loss = run.stepped(before, examples, 0.05)
    assert loss_sum == pytest.approx(expected_loss, rel=1e-4)
    result = network.without_padding(100)
    means = [inputs[rows].mean(axis=0) for rows in sources]
    np.testing.assert_allclose(result.inputs, means, atol=1e-5)
    np.testing.assert_allclose(result.outputs, outputs, atol=1e-5)
    np.testing.assert_allclose(result.ngrams.vectors, inputs[network.bucket_rows], atol=1e-5)


@pytest.mark.parametrize(
    ("shortest", "longest", "expected"),
    [
        (2, 4, [[2, 4], [2, 4]]),
        (4, None, [[4, 4], [4, 6]]),
        (None, 2, [[1, 2], [2, 2]]),
    ],
)
def test_a_given_length_wins_over_the_scripts(shortest, longest, expected):
    assert ngram_lengths(["学院".encode(), b"college"], shortest, longest).tolist() == expected


@pytest.mark.parametrize("settings", [{}, {"plain": True}, {"loss": "hierarchical", "workers": 2}])
def test_an_unknown_word_lands_among_the_words_of_its_stem(stems, settings):
    model = trained(**settings)
    for stem, word in zip(STEMS, UNKNOWN, strict=True):
        assert word not in model
        assert all(near.word.startswith(stem) for near in model.most_similar(word, topn=6))
    losses = model.recipe.counts["losses"]["fasttext"]
    assert losses[-1] < losses[0]


def test_unknown_words_follow_a_new_finishing(w2v, stems):
    first = trained(plain=True)
    assert w2v("finish", "-m", "m.w2v", "-o", "small.w2v", "--dim", 8).code == 0
    small = w2v_cli.load("small.w2v")
    assert small["farmyard"].shape == (8,)
    assert small.most_similar("farmyard")[0].word.startswith("farm")
    assert w2v("finish", "-m", "small.w2v", "-o", "again.w2v", "--plain").code == 0
    assert np.array_equal(w2v_cli.load("again.w2v")[UNKNOWN], first[UNKNOWN])


def test_a_finished_model_gives_the_same_vectors_in_gensim(w2v, stems):
    gensim = pytest.importorskip("gensim.models.fasttext")
    model = trained()
    assert w2v("export", "-m", "m.w2v", "--format", "fasttext", "-o", "m.bin").code == 0
    words = model.words + UNKNOWN
    np.testing.assert_allclose(
        gensim.load_facebook_vectors("m.bin")[words], model[words], atol=1e-5
    )


def test_only_the_buckets_of_the_vocabulary_are_stored(stems):
    model = trained(min_n=1, max_n=3, buckets=2_000_000)
    used = {bucket for word in model for bucket in oracle.ngram_buckets(word, 1, 3, 2_000_000)}
    assert model.file.ngrams.stored.tolist() == sorted(used)
    assert not model.find("秘密")
    assert model.path.stat().st_size < 50_000


def test_a_long_repetitive_word_does_not_make_training_diverge(stems):
    text = Path("stems.txt").read_text("utf-8")
    Path("stems.txt").write_text(text.replace("\n", f" {'ha' * 1500}\n"), encoding="utf-8")
    assert all(near.word.startswith("farm") for near in trained().most_similar("farmer", topn=5))


def test_words_too_short_for_any_ngram_still_train(stems):
    model = trained(min_n=15)
    assert model.most_similar("farmer")[0].word.startswith("farm")
    assert not model.find("farmyard-and-outbuildings")


def test_ctrl_c_and_resume_give_the_bits_of_an_unbroken_run(w2v, stems, monkeypatch):
    rounds, train = iter(range(100)), CpuEngine.train

    def interrupted(self, spans):
        if next(rounds) == 5:
            signal.raise_signal(signal.SIGINT)
        return train(self, spans)

    with monkeypatch.context() as patch:
        patch.setattr(CpuEngine, "train", interrupted)
        assert w2v(*COMMAND, "-o", "a.w2v").code == 130
    refused_resume = w2v(*COMMAND, "-o", "a.w2v", "--resume", "--max-n", 4)
    assert refused_resume.code == 1 and "--max-n" in refused_resume.err
    assert "going on from" in w2v(*COMMAND, "-o", "a.w2v", "--resume").err
    w2v(*COMMAND, "-o", "b.w2v")
    assert Path("a.w2v").read_bytes() == Path("b.w2v").read_bytes()


@pytest.mark.parametrize(
    "options",
    [
        ["--loss", "softmax"],
        ["--device", "cuda"],
        ["--ray", "local"],
        ["--min-n", 4, "--max-n", 3],
        ["--buckets", 100, "--model", "cbow"],
    ],
)
def test_an_option_that_cannot_work_is_refused_before_the_text_is_sought(w2v, options):
    refused(w2v(*COMMAND, *options), options[0])


def test_an_update_is_refused(w2v, stems):
    trained()
    refused(w2v("train", "stems.txt", "--update", "m.w2v"), "fasttext", "--update")
