import numpy as np
import pytest

from tests.vectors.helpers import MEANINGS, MODEL, in_gensim, model_of, random_model, saved, school
from w2v_cli.base.errors import W2VError
from w2v_cli.base.recipe import Recipe
from w2v_cli.vectors import search
from w2v_cli.vectors.expressions import signed_words
from w2v_cli.vectors.model import load
from w2v_cli.vectors.model_file import ModelFile


@pytest.fixture
def model():
    return saved(school())


def assert_same(ours, theirs):
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    assert [score for _, score in ours] == pytest.approx([s for _, s in theirs], abs=1e-5)


def test_a_case_worked_by_hand(model):
    assert_same(model.most_similar("学院", topn=2), [("大学", 0.8), ("学校", 0.6)])
    assert model.similarity("大学", "学校") == pytest.approx(0.48)
    assert model.odd_one_out(["学院", "大学", "学校", "女"]) == "女"
    assert model["大学"].tolist() == MEANINGS["大学"]
    assert (len(model), model.dim, model.count("学院")) == (13, 5, 11_000)
    assert list(model) == list(MEANINGS)


@pytest.mark.filterwarnings("ignore:Call to deprecated")
def test_answers_are_gensims():
    model = random_model(3000, 24)
    keyed = in_gensim(model)
    for a, b, c in np.random.default_rng(2).choice(model.words, (10, 3), replace=False).tolist():
        assert_same(model.most_similar(a), keyed.most_similar(a))
        assert_same(model.most_similar([a, b]), keyed.most_similar([a, b]))
        assert_same(model.analogy(a, b, c), keyed.most_similar([a, c], [b]))
        assert_same(model.analogy(a, b, c, method="mul"), keyed.most_similar_cosmul([a, c], [b]))
        assert model.similarity(a, b) == pytest.approx(keyed.similarity(a, b), abs=1e-6)
        assert model.odd_one_out([a, b, c]) == keyed.doesnt_match([a, b, c])


@pytest.mark.parametrize("topn", [1, 7, 1000])
def test_a_batch_gives_each_querys_own_answer(monkeypatch, topn):
    monkeypatch.setattr(search, "BLOCK_ROWS", 32)
    monkeypatch.setattr(search, "_QUERIES_WORTH_A_THREAD", 5)
    monkeypatch.setattr(search, "_SCORES_AT_ONCE", 500)
    model = random_model(300, 8)
    queries = [*model.words[::9], "词1 - 词2 + 词3"]
    for query, found in zip(queries, model.most_similar_batch(queries, topn=topn), strict=True):
        assert_same(found, model.most_similar(query, topn=topn))


def test_equal_scores_come_in_the_order_of_the_rows():
    model = model_of("abcdefgh", np.ones((8, 4)))
    assert [word for word, _ in model.most_similar("b", topn=3)] == ["a", "c", "d"]
    assert model.most_similar_batch(model.words, topn=3)[1] == model.most_similar("b", topn=3)


@pytest.mark.parametrize(
    ("typed", "stored"), [("學院", "学院"), ("ＡＩ", "ai"), ("iPhone", "iphone"), (" 男 ", "男")]
)
def test_words_are_normalised_as_the_corpus_was(model, typed, stored):
    assert typed in model
    assert model.entry(typed).word == stored


def test_the_word_as_typed_comes_first():
    model = model_of(["apple", "Apple", "学院", "學院"], [[1], [2], [3], [4]])
    for _ in range(30):  # Often enough to go from scanning to the dictionary.
        assert [model[word][0] for word in ("Apple", "APPLE", "學院")] == [2, 1, 4]
        assert "apple\nApple" not in model


@pytest.mark.parametrize(
    ("word", "reason", "message"),
    [
        ("的", "stopword", "stopword"),
        ("麒麟", "rare", "only 3 times"),
        ("王子香蕉", "split", "王子 + 香蕉"),
        ("iphome", "unseen", "Near spellings: iphone"),
        ("", "unseen", "empty word"),
        ("\udcff", "unseen", "never seen"),
    ],
)
def test_a_missing_word_says_why(model, word, reason, message):
    with pytest.raises(KeyError) as caught:
        model[word]
    assert caught.value.absence.reason == reason
    assert message in str(caught.value)


def test_only_words_of_known_parts_are_composed(caplog):
    model = saved(school(chars=True))
    assert model.entry("學堂").composed
    assert "too rare" in caplog.text and "composed" in caplog.text
    assert "学堂" not in model
    for word in ("aixqzv", "学麟", "学的", "1234"):
        with pytest.raises(W2VError, match="not in the model"):
            model[word]
    with pytest.raises(W2VError, match="too rare"):
        load(MODEL, "cbow")["学堂"]


def test_a_zero_vector_gives_no_nan(model):
    assert dict(model.most_similar("男", topn=99))["零"] == 0
    assert model.similarity("零", "男") == 0
    with pytest.raises(W2VError, match="zero vector"):
        model.most_similar("零")
    with pytest.raises(W2VError, match="cancel out"):
        model.most_similar("男 - 男")


def test_suggestions_go_by_frequency(model):
    assert model.suggest("学") == model.suggest("學") == ["学院", "学校"]
    assert model.suggest("", 2) == ["男", "女"]
    assert model.suggest("无") == []


def test_a_member_that_is_not_there_is_named():
    random_model(3, 2)
    with pytest.raises(W2VError, match="no members"):
        load(MODEL, "cbow")


@pytest.mark.parametrize(
    ("query", "terms"),
    [
        ("a - b + c", [(1, "a"), (-1, "b"), (1, "c")]),
        ("a−b＋c", [(1, "a"), (-1, "b"), (1, "c")]),
        ("a -b", [(1, "a"), (-1, "b")]),
        ("a b", [(1, "a"), (1, "b")]),
        ("c++ - a-1", [(1, "c++"), (-1, "a-1")]),
        ("a-x", [(1, "a-x")]),
        ("new york", [(1, "new york")]),
        ("a-b", [(1, "a-b")]),
        ("b-1", [(1, "b-1")]),
        ("a-x+b", [(1, "a"), (-1, "x"), (1, "b")]),
        ("b-1+c++-a", [(1, "b-1"), (1, "c++"), (-1, "a")]),
        ("x+", [(1, "x+")]),
    ],
)
def test_expressions(query, terms):
    assert signed_words(query, {"a", "b", "c", "1", "c++", "a-1", "new york"}.__contains__) == terms


@pytest.mark.parametrize("query", ["", "男 +", "-"])
def test_an_unfinished_expression_is_refused(model, query):
    with pytest.raises(W2VError, match="lacks a word"):
        model.most_similar(query)


def test_every_float16_is_widened_exactly():
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    halves = halves[np.isfinite(halves)][None]
    model = saved(ModelFile(b"a\n", halves, Recipe("import")))
    assert model.vectors.tobytes() == halves.astype(np.float32).tobytes()


def test_a_sign_is_never_dropped_to_find_a_word():
    model = model_of(["数学", "new", "york", "new_york"], np.eye(4))
    assert model.query("New York").direction.tolist() == [0, 0, 0, 1]
    assert np.sign(model.query("new - york").direction).tolist() == [0, 1, -1, 0]
    assert model.query("-數學").direction.tolist() == [-1, 0, 0, 0]
    with pytest.raises(W2VError, match="lacks a word"):
        model.query("数学 -")


def test_a_vector_is_a_query_too(model):
    assert model.most_similar(model["王子"] - model["男"] + model["女"])[0].word == "公主"
    for wrong in (np.ones(3), np.zeros(5), np.full(5, np.nan)):
        with pytest.raises(W2VError, match="5 finite numbers"):
            model.most_similar(wrong)
    assert model.most_similar(np.array(["学院"])) == model.most_similar("学院")


def test_a_string_is_a_batch_of_one(model):
    assert model.most_similar_batch("学院") == [model.most_similar("学院")]


def test_a_query_may_be_all_negative(model):
    assert model.most_similar(negative="学院")[0].word == "<script>"
