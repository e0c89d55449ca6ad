from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

from tests.vectors.helpers import in_gensim, model_of, refused, saved, school
from w2v_cli.analysis import evaluation
from w2v_cli.analysis.evaluation import evaluate

ANALOGIES = ": 亲属\n男 女 王子 公主\n男 女 王子 香蕉\n: 其他\n男 女 學院 大学\n男 女 王子 麒麟\n"
PAIRS = "学院\t大学\t9.5\n学院\t学校\t7\n学院\t香蕉\t0.5\n大学\t学校\t8\n学院\t麒麟\t1\n"


def written(text, encoding="utf-8"):
    Path("set.txt").write_bytes(text.encode(encoding))
    return "set.txt"


@pytest.fixture
def noisy():
    """Words a0, b0, a1, b1... with one offset, blurred so that about half the answers are wrong."""
    random = np.random.default_rng(1)
    bases = random.standard_normal((400, 1, 12)) + 0.5
    vectors = bases + np.array([[0], [1]]) * random.standard_normal(12)
    vectors += 0.35 * random.standard_normal(vectors.shape)
    return model_of([f"{side}{n}" for n in range(400) for side in "ab"], vectors.reshape(800, 12))


@pytest.mark.filterwarnings("ignore:Call to deprecated")
def test_analogy_scores_are_gensims(noisy, monkeypatch):
    monkeypatch.setattr(evaluation, "_BLOCK_ROWS", 50)
    monkeypatch.setattr(evaluation, "_QUESTIONS_PER_PASS", 200)
    asked = [(f"a{i}", f"b{i}", f"a{j}", f"b{j}") for i, j in permutations(range(0, 400, 19), 2)]
    asked.append(("a1", "b1", "a1", "b1"))
    path = written(": all\n" + "".join(" ".join(words) + "\n" for words in asked))
    (score,), keyed = evaluate(noisy, path), in_gensim(noisy)
    assert 0.2 < score.add < 0.9
    assert score.add == keyed.evaluate_word_analogies(path)[0]
    right = [keyed.most_similar_cosmul([b, c], [a])[0][0] == d for a, b, c, d in asked]
    assert score.mul == pytest.approx(np.mean(right))


def test_pair_scores_are_gensims(noisy):
    path = written("".join(f"a{n}\tb{n * n % 450}\t{n % 7}\n" for n in range(100)))
    (score,) = evaluate(noisy, [path])
    _, spearman, unknown = in_gensim(noisy).evaluate_word_pairs(path)
    assert score.spearman == pytest.approx(spearman[0])
    assert score.coverage == pytest.approx(1 - unknown / 100)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (ANALOGIES, "utf-8"),
        (ANALOGIES.replace("\n", " \r\n\r\n"), "utf-8-sig"),
        (ANALOGIES.replace(":", "#"), "utf-16"),
        (ANALOGIES.replace(" ", "\t"), "gbk"),
        (ANALOGIES.replace(" ", ",") + "# 完", "utf-8"),
    ],
)
def test_analogies_by_section(text, encoding):
    (score,) = evaluate(saved(school(chars=True)), written(text, encoding))
    assert (score.total, score.covered) == (4, 3)
    assert [(s.name, s.covered) for s in score.sections] == [("亲属", 2), ("其他", 1)]
    assert score.sections[0].add == score.sections[0].mul == 0.5


@pytest.mark.parametrize(
    "text",
    [
        PAIRS,
        PAIRS.replace("9.5", "９．５"),
        PAIRS.replace("\t", "，"),
        "ID\t词\t词\t分\n" + "".join(f"{n}\t{x}\n" for n, x in enumerate(PAIRS.splitlines())),
        "1 学院 大学 9\n2 学院 学校 7\n3 学院 香蕉 0\n4 大学 学校 8\n5 学院 麒麟 1\n",
        "# 说明\n" + PAIRS.replace("\t", "  "),
        "Word 1,Word 2,Human (mean)\n" + PAIRS.replace("\t", ",").replace("大学", '"大学"'),
        "标题;;\n;;\n" + PAIRS.replace("\t", ";").replace(".", ","),
    ],
)
def test_pairs_worked_by_hand(text):
    (score,) = evaluate(saved(school()), written(text))
    assert (score.total, score.covered, score.spearman) == (5, 4, pytest.approx(0.8))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a test set"),
        ("一段文字\n", "not a test set"),
        ("这是一句话，不是词表。\n这也是，一句话。\n", "not a test set"),
        (ANALOGIES + "男 女 王子\n", "line 7"),
        (PAIRS + "男\t女\tnan\n", "line 6"),
        ("词\t词\t分\n男\t女\tn/a\n" + PAIRS, "line 2"),
        (
            "词\t词\t分\t注\n" + PAIRS.replace("\n", ".5\t好\n").replace(".5.5", ".5"),
            "not a test set",
        ),
    ],
)
def test_faulty_sets_are_named(w2v, text, cause):
    saved(school())
    refused(w2v("evaluate", written(text)), "set.txt", cause)


GROUPS = "学院 大学 麒麟\n香蕉 学院\n学校 书院\n男 女\n"


@pytest.mark.parametrize(
    "text",
    [
        GROUPS,
        GROUPS.replace("学院", "學院"),
        "# 同义词\n" + GROUPS.replace(" ", ", "),
        "".join(f"Aa01A0{n}= {line}\n" for n, line in enumerate(GROUPS.splitlines()))
        + "Aa01B01# 学校 香蕉\nAa01C01@ 王子\n",
    ],
)
def test_synonyms_worked_by_hand(w2v, text):
    # On a circle, with a dozen other words between the schools and each of the rest.
    angles = {"学院": 0, "大学": 1, "学校": 2, "香蕉": 180, "男": 90, "女": 91}
    angles |= {f"w{n}": 20 + n for n in range(12)} | {f"v{n}": 160 + n for n in range(12)}
    radians = np.radians(list(angles.values()))
    model_of(list(angles), np.stack([np.cos(radians), np.sin(radians)], axis=1), "m.w2v")
    (score,) = w2v("evaluate", written(text), "-m", "m.w2v", "--json").json
    assert (score["kind"], score["total"], score["covered"]) == ("synonyms", 8, 5)
    assert (score["hit"], score["common_hit"]) == (4 / 5, 2 / 3)


def test_zero_vectors_answer_nothing():
    model = model_of(["男", "女", "王子", "公主", "香蕉"], np.zeros((5, 3)))
    assert evaluate(model, written(ANALOGIES))[0].add == 0


def test_models_side_by_side_with_coverage(w2v):
    saved(school(), "a.w2v")
    model_of(["x"], [[1]], "b.w2v")
    command = ("evaluate", written(PAIRS), "-m", "a.w2v", "-m", "b.w2v")
    done = w2v(*command)
    assert done.out.splitlines()[-1].split() == ["set.txt", "5", "0.800", "80.0%", "-", "0.0%"]
    assert "different questions" in done.err
    scores = w2v(*command, "--json").json
    assert [(score["model"], score["covered"]) for score in scores] == [("a.w2v", 4), ("b.w2v", 0)]


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("zh", "中国 北京 法国 巴黎"),
        ("ko", "한국 서울 프랑스 파리"),
        ("en", "peru lima france paris"),
    ],
)
def test_the_built_in_set_follows_the_models_language(language, words):
    vectors = [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [1, 1, 0]]
    (score,) = evaluate(model_of([*words.split(), "x"], vectors))
    assert score.name == f"built-in {language} (model-labelled)"
    assert (score.covered, score.add) == (2, 1)
