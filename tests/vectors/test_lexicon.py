"""A query answers for the word that was typed, or says what it answered for."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.vectors.helpers import lines, refused, saved, school
from w2v_cli.analysis.evaluation import evaluate
from w2v_cli.base.errors import W2VError
from w2v_cli.base.recipe import Input, Recipe
from w2v_cli.base.subwords import features_of
from w2v_cli.vectors.lexicon import UnknownWord
from w2v_cli.vectors.model_file import Features, ModelFile

# The axes: the initiative, roads, places, the rest.
MEANINGS = {
    "一带": [1, 0, 0.2, 0],
    "一路": [1, 0.2, 0, 0],
    "倡议": [1, 0.1, 0.1, 0],
    "路": [0, 1, 0, 0],
    "巴黎": [0, 0, 1, 1],
    "法国": [0, 0, 1, 0],
    "英国": [0, 0.1, 1, 0],
    **dict.fromkeys(["covid", "net", "user", "pad", "歼", "波音", "u.s", "king"], (0, 0, 0, 1)),
    **dict.fromkeys(["19", "20", "747", "100"], (0, 1, 0, -1)),
}


def spelling_model(lang="zh"):
    """Its characters all point at 路. With no `lang`, it was trained on the user's own tokens."""
    names = list(dict.fromkeys(name for word in [*MEANINGS, "果"] for name in features_of(word)))
    features = Features(lines(names), np.tile(np.float32([0, 1, 0, 0]), (len(names), 1)))
    segment = Recipe("segment", {"lang": lang}) if lang else None
    recipe = Recipe("train", inputs=[Input("tokens.txt", None, segment)])
    vectors = np.array(list(MEANINGS.values()), np.float32)
    return saved(ModelFile(lines(MEANINGS), vectors, recipe, features=features))


def test_a_split_word_is_answered_from_its_words(w2v, caplog):
    model = spelling_model()
    assert model.most_similar("一帶一路", topn=1)[0].word == "倡议"
    assert "composed from the words 一带 + 一路" in caplog.text
    assert model.entry("一带一路").parts == ("一带", "一路")
    assert model.analogy("一带一路", "法国", "英国", topn=1, method="mul")[0].word == "倡议"
    [first] = w2v("similar", "一带一路", "-n", 1, "--json").json
    assert (first["word"], first["composed_from"]) == ("倡议", {"一带一路": ["一带", "一路"]})
    for command in ("similar", "info"):
        assert "from the words 一带 + 一路" in w2v(command, "一带一路").out


@pytest.mark.parametrize("word", ["COVID-19", "歼-20", "波音-747"])
def test_a_name_with_a_number_is_one_word(w2v, word):
    spelling_model()
    refused(w2v("similar", word), f"{word} is not in the model", "not read as a minus")
    facts = w2v("info", word, "--json").json
    assert not facts["composed"] and "read_as" not in facts


def test_a_guessed_reading_is_shown(w2v):
    model = spelling_model()
    assert model.query("巴黎-法国").read_as == "巴黎 - 法国"
    assert model.query("巴黎 英国").read_as == "巴黎 + 英国"
    assert model.query("巴黎 − 法国").read_as is None
    done = w2v("similar", "巴黎-法国", "--json", "--quiet")
    assert done.json[0]["read_as"] == "巴黎 - 法国" and "as 巴黎 - 法国" in done.err
    assert w2v("info", "巴黎-法国", "--json").json["read_as"] == "巴黎 - 法国"
    assert model.find("巴黎-法国") is None


def test_the_unknown_word_of_an_unspaced_expression_is_named(w2v):
    spelling_model()
    done = w2v("similar", "巴黎-法国+英果", "--json")
    assert done.json[0]["composed"] == ["英果"] and "\n英果 is not in the model" in done.err
    for query in ("巴黎-法国+麒麟", "巴黎-麒麟"):
        refused(w2v("similar", query), "\nError: 麒麟 is not in the model")


@pytest.mark.parametrize("lang", ["zh", "en", None])
@pytest.mark.parametrize("word", [".NET", "@user", "$100", "<pad>", "＄100", "user!", "__pad__"])
def test_a_symbol_is_never_dropped_to_find_a_word(lang, word):
    model = spelling_model(lang)
    assert word not in model
    with pytest.raises(UnknownWord) as caught:
        model[word]
    assert (caught.value.absence.reason == "split") == bool(lang)
    Path("pairs.txt").write_text(f"{word} king 1\nnet king 2\nuser 100 3\n", "utf-8")
    assert evaluate(model, "pairs.txt")[0].covered == 2


@pytest.mark.parametrize(("typed", "stored"), [("U.S.", "u.s"), ("King's", "king"), ("⾜", "足")])
def test_other_spellings_of_the_same_word_are_found(typed, stored):
    file = spelling_model("en").file
    model = saved(replace(file, words=file.words.replace("歼".encode(), "足".encode())))
    assert model.entry(typed).word == stored


def test_several_words_give_a_matrix():
    model = saved(school())
    for words in (["女", "學院"], ("女", "學院"), np.array(["女", "學院"])):
        assert model[words].tolist() == [[0, 0, 1, 0, 0], [0, 0, 0, 2, 0]]
    assert model[[]].shape == (0, 5)
    with pytest.raises(UnknownWord, match="麒麟"):
        model[["女", "麒麟"]]


@pytest.mark.parametrize("wrong", [5, np.int64(5), None, float("nan"), b"ai", [5], slice(2)])
def test_what_is_no_word_is_refused(wrong):
    model = saved(school())
    for ask in (model.__getitem__, model.most_similar, model.most_similar_batch, model.count):
        with pytest.raises(W2VError, match="A word is a string"):
            ask(wrong)
    assert wrong not in model
