import subprocess
import sys
from pathlib import Path

import pytest

from w2v_cli.base.recipe import Input, Recipe
from w2v_cli.text.corpus_rules import CorpusRules
from w2v_cli.text.rules import Rules
from w2v_cli.text.settings import SegmentSettings


def rules_after(*stages, **settings):
    rules = Rules.of(given := SegmentSettings(**settings))
    recipe = Recipe("segment", rules.with_lists(rules.read_lists(given)).as_settings())
    for stage in (*stages, "train"):
        recipe = Recipe(stage, inputs=[Input("file", None, recipe)])
    return CorpusRules.from_recipe(recipe)


@pytest.mark.parametrize(
    ("typed", "token"), [("學院", "学院"), ("ＡＩ", "ai"), ("iPhone", "iphone"), ("A  B", "a_b")]
)
def test_queries_are_spelt_like_the_corpus(typed, token):
    assert token in rules_after().spellings(typed)
    assert token in CorpusRules.from_recipe(Recipe("import")).spellings(typed)


def test_an_unconverted_corpus_keeps_its_script():
    assert rules_after(no_convert=True).spellings("學院") == ["學院"]


def test_joined_forms_come_with_phrases():
    assert "机器_学习" not in rules_after().spellings("機器學習")
    assert "机器_学习" in rules_after("phrases").spellings("機器學習")
    assert "人工_智能" in rules_after("phrases").spellings("人工智能")
    assert "bank_england" in rules_after("phrases", lang="en").spellings("Bank of England")


def test_korean_queries_find_their_lemma():
    pytest.importorskip("kiwipiepy")
    rules = rules_after(lang="ko")
    assert "먹다" in rules.spellings("먹었다")
    assert "학교" in rules.spellings("학교에서")


@pytest.mark.parametrize("stored", ["rjieba", "kiwi"], ids=["0.1.0", "kiwi"])
def test_a_model_that_kiwi_made_is_still_cut_by_kiwi(monkeypatch, stored):
    pytest.importorskip("kiwipiepy")
    monkeypatch.setitem(sys.modules, "mecab_ko", None)
    rules = CorpusRules.from_recipe(Recipe("segment", {"lang": "ko", "segmenter": stored}))
    assert rules.parts("먹었다") == ["먹다"]


def test_korean_models_answer_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "mecab_ko", None)
    assert rules_after(lang="ko").parts("서울 타워") == ["서울", "타워"]


def test_the_recipe_holds_the_word_lists():
    Path("words.txt").write_bytes("词向量模型".encode())
    rules = rules_after(user_dict=(Path("words.txt"),))
    Path("words.txt").unlink()
    assert rules.parts("好的詞向量模型") == ["好", "的", "词向量模型"]
    assert rules.is_stopword("對於")
    assert not rules.is_stopword("学院")
    assert not CorpusRules.from_recipe(None).is_stopword("的")


@pytest.mark.parametrize("word", ["", " \n", "\udcff", "\0", "学" * 100_000])
def test_any_query_is_harmless(word):
    rules = rules_after("phrases")
    assert all(form and len(form.split()) == 1 for form in rules.spellings(word))
    assert not rules.is_stopword(word)


def test_queries_stay_clear_of_numba():
    script = (
        "import sys; from w2v_cli.text.corpus_rules import CorpusRules; "
        "CorpusRules.from_recipe(None).spellings('\\u5b78'); sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
