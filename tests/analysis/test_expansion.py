from pathlib import Path

import pytest

import w2v_cli
from tests.analysis.reviews import review_model
from tests.vectors.helpers import model_of
from w2v_cli.analysis.dictionaries import read_dictionary

SEEDS = {"配送": ["送餐"], "口味": ["味道"], "好评": ["好"]}


def grown(model, seeds, **options):
    return read_dictionary(w2v_cli.expand(model, seeds, **options))


def test_each_word_goes_to_one_category_and_junk_stays_out():
    # Not 员 or 味道啊 (fragments), 30 (a number), 很 (an adverb) or 镖局 (rare).
    assert grown(review_model(), SEEDS) == {
        "配送": ["送餐", "送餐_速度", "骑手", "送货员", "慢"],
        "口味": ["味道", "难吃", "好吃"],
        "好评": ["好", "满意", "不错"],
    }


def test_the_limits_and_a_seed_that_lets_its_kind_in():
    model = review_model()
    assert "镖局" in grown(model, SEEDS, min_count=1)["配送"]
    assert list(map(len, grown(model, SEEDS, topn=1).values())) == [2, 2, 2]
    numbers = model_of(["30", "40", "分钟"], [[1, 0], [1, 0.1], [1, 0.2]], "numbers.w2v")
    assert grown(numbers, {"数": ["30"]}, topn=1) == {"数": ["30", "40"]}
    assert grown(numbers, {"时间": ["分钟"]}) == {"时间": ["分钟"]}


def test_an_opposed_category_keeps_antonyms_out():
    words = ["便宜", "昂贵", "高价", "划算"]
    model = model_of(words, [[1, 0.5, 0], [1, -0.5, 0], [1, -0.1, 0], [0.6, 0.6, 0.6]])
    assert grown(model, {"低": ["便宜"]}, topn=1)["低"] == ["便宜", "高价"]
    assert grown(model, {"低": ["便宜"], "高": ["昂贵"]})["低"] == ["便宜", "划算"]


def test_a_word_with_closer_company_elsewhere_gives_way():
    clothes = {f"衣{n}": [0.5, 0, 1, n / 100] for n in range(60)}
    vectors = {"外观": [1, 0, 0, 0], "裤子": [0.6, 0, 1, 0], "漂亮": [0.5, 1, 0, 0], **clothes}
    model = model_of(vectors, list(vectors.values()))
    assert model.most_similar("外观", topn=1)[0].word == "裤子"
    assert grown(model, {"样子": ["外观"]}, topn=1) == {"样子": ["外观", "漂亮"]}


def test_missing_and_stray_seeds_are_named_and_kept(caplog):
    seeds = {"配送": ["送餐", "骑手", "慢", "好吃", "的"], "口味": ["味道"]}
    entries = w2v_cli.expand(review_model(), seeds)
    assert entries[4] == ("配送", "的", None, None)
    assert "no vector to grow from: 的" in caplog.text
    assert "好吃 of 配送 is nearer to 口味" in caplog.text and "骑手" not in caplog.text
    w2v_cli.expand(review_model(), {"配送": seeds["配送"]})
    assert "好吃 of 配送 is far from the other seeds" in caplog.text


@pytest.mark.parametrize(
    ("seeds", "cause"),
    [({"甲": ["麒麟"]}, "no seed of 甲"), ({"甲": ["难吃"], "乙": ["難吃"]}, "both 甲 and 乙")],
)
def test_seeds_that_cannot_grow_are_refused(seeds, cause):
    with pytest.raises(w2v_cli.W2VError, match=cause):
        w2v_cli.expand(review_model(), seeds)


def test_the_command_writes_what_score_reads_back(w2v):
    model = review_model()
    Path("seeds.csv").write_text("category,word\n配送,送餐\n口味,味道\n好评,好\n", "utf-8")
    for name in ("words.csv", "words.xlsx"):
        assert w2v("expand", "seeds.csv", "-o", name).code == 0
        assert read_dictionary(name) == grown(model, SEEDS)
    assert Path("words.csv").read_text("utf-8-sig").startswith("category,word,score,count\n")
    first = w2v("expand", "seeds.csv", "--json").json[0]
    assert first == {"category": "配送", "word": "送餐", "score": 1, "count": 100}
