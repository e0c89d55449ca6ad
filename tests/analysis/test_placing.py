import csv
import io
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import w2v_cli
from tests.vectors.helpers import model_of, refused, saved, school
from w2v_cli.analysis import placing
from w2v_cli.analysis.placing import permutation_test
from w2v_cli.base.recipe import Recipe

VECTORS = {
    **{
        "he": [4, 1, 0],
        "man": [3, 0, 2],
        "father": [5, 2, 1],
        "she": [1, 4, 0],
        "woman": [0, 3, 2],
    },
    **{"pilot": [3, 1, 4], "judge": [2, 2, 5], "miner": [4, 0, 3], "cook": [1, 3, 3]},
    **{"nurse": [0, 4, 3], "dancer": [1, 2, 2], "clerk": [3, 2, 2], "poet": [2, 3, 6]},
}
POLES, GROUPS = "he man father / she woman", "pilot judge miner cook / nurse dancer clerk poet"


@pytest.fixture
def jobs():
    return model_of(VECTORS, list(VECTORS.values()), counts=np.arange(130, 0, -10))


def test_weat_agrees_with_wefe_and_scipy(w2v, jobs):
    """The effect size is WEFE 1.0.1's, and p is that of SciPy's `permutation_test`."""
    weat = w2v("axis", POLES, "--groups", GROUPS, "--json").json["weat"]
    assert weat["effect_size"] == pytest.approx(0.9008486944601155, abs=1e-6)
    assert (weat["p_value"], weat["permutations"], weat["exact"]) == (9 / 70, 70, True)
    text = "WEAT effect size 0.90, one-sided p = 0.13 (all 70 permutations)"
    assert w2v("axis", POLES, "--groups", GROUPS).out.endswith(text + "\n")
    opposite = w2v_cli.axis(jobs, "she woman / he man father", groups=GROUPS).weat
    assert (opposite.effect_size, opposite.p_value) == pytest.approx(
        (-weat["effect_size"], 62 / 70)
    )


@pytest.mark.parametrize("size", [3, 8, 13])
def test_random_permutations_agree_with_all_of_them(monkeypatch, size):
    scores = np.random.default_rng(size).normal(size=16)
    exact = permutation_test(scores, size)
    monkeypatch.setattr(placing, "MOST_PERMUTATIONS", 500)
    p_value, tried, is_exact = permutation_test(scores, size)
    assert exact[1:] == (math.comb(16, size), True) and (tried, is_exact) == (500, False)
    assert p_value == pytest.approx(exact[0], abs=0.07)
    assert 0 < permutation_test(np.arange(16.0)[::-1], size)[0] < 0.01


@pytest.mark.parametrize("precision", [None, "int8"])
def test_the_mark_of_frequency_moves_nothing_on_an_axis(jobs, precision):
    def measured(model):
        placed, ends = w2v_cli.axis(model, POLES, groups=GROUPS), w2v_cli.axis(model, POLES)
        scores = w2v_cli.score(model, ["pilot cook", "nurse"], axis=POLES)["axis"]
        return [placed.weat.effect_size, *(row.score for row in ends.words), *scores]

    vectors = np.column_stack([jobs.vectors, jobs.counts / 50]).astype(np.float32)
    recipe = Recipe("train", counts={"frequency_mark": True, "tokens": 1000})
    marked = saved(replace(jobs.file, vectors=vectors, recipe=recipe), Path("marked.w2v"))
    if precision:
        w2v_cli.export_vectors(marked, "small.w2v", quantize=precision)
        marked = w2v_cli.load("small.w2v")
    assert marked.similarity("he", "she") > jobs.similarity("he", "she") + 0.05
    assert measured(marked) == pytest.approx(measured(jobs), abs=0.02 if precision else 1e-5)


def test_ties_count_against_the_finding():
    assert permutation_test(np.array([0.3, 0.1, 0.1, 0.1, 0.0]), 2) == (0.3, 10, True)
    assert permutation_test(np.array([0.3, 0.1, 0.1, 0.1, 0.0]), 3) == (0.3, 10, True)


def test_scores_are_cosines_and_missing_words_are_named(w2v):
    saved(school(chars=True))
    outcome = w2v("axis", "男 / 女 火星", "公主 香蕉", "王子，学堂", "零", "--json")
    found = outcome.json
    assert [row["word"] for row in found["words"]] == ["王子", "香蕉", "公主"]
    assert [row["score"] for row in found["words"]] == pytest.approx([0.5, 0, -0.5])
    assert found["missing"] == ["火星", "学堂", "零"] and "学堂, 零" in outcome.err
    refused(w2v("axis", "男 / 女", "火星"), "火星")
    refused(w2v("axis", "男 / 女", "--groups", "王子 公主"), "two groups")
    refused(w2v("axis", "男 / 女", "--groups", "学院 / 香蕉"), "one place")


def test_without_words_it_lists_both_ends(jobs):
    def ends(**options):
        return [row.word for row in w2v_cli.axis(jobs, POLES, topn=1, **options).words]

    assert ends() == ["miner", "nurse"]
    assert ends(min_count=50) == ["miner", "cook"]


def test_misleading_groups_are_pointed_out(w2v, jobs):
    warnings = w2v("axis", POLES, "--groups", "pilot man / nurse poet").err
    assert "man is in a group and in a pole" in warnings and "below 0.17" in warnings


def test_a_table_and_a_picture(w2v, jobs):
    table = w2v("axis", POLES, "--groups", GROUPS, "-o", "-").out
    rows = list(csv.DictReader(io.StringIO(table.lstrip("\ufeff"))))
    assert list(rows[0]) == ["word", "score", "count", "group"] and len(rows) == 8
    assert (rows[0]["word"], rows[0]["group"]) == ("miner", "1")
    assert w2v("axis", POLES, "--groups", GROUPS, "-o", "axis.html").code == 0
    page = Path("axis.html").read_text("utf-8")
    assert all(
        f">{text}</text>" in page for text in ("nurse", "she woman", "WEAT effect size 0.90")
    )
    refused(w2v("axis", POLES, "-o", "axis.txt"), ".png", ".csv")
