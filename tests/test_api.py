import re
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest

import w2v_cli as w2v
from tests.training.corpora import topic_purity, write_topics

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["docs/python.md", "docs/from-gensim.md", "README.md"])
def test_the_examples_in_the_docs_run(page):
    pytest.importorskip("matplotlib")
    shutil.copytree(ROOT / "examples", "examples")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


def test_files_and_token_lists_give_the_same_model():
    lines = Path(write_topics()).read_text().splitlines()
    corpora = ["topics.txt", ["topics.txt"], Path("topics.txt"), map(str.split, lines)]
    models = [w2v.train(corpus, epochs=np.int64(5), deterministic=True) for corpus in corpora]
    assert topic_purity(models[0]) > 0.99
    for model in models:
        np.testing.assert_array_equal(model.vectors, models[0].vectors)
    assert [path.name for path in Path().iterdir()] == ["topics.txt"]


def test_raw_sentences_are_segmented_and_queries_follow():
    Path("names.txt").write_bytes("卡尔·马克思\n".encode())
    model = w2v.train(["卡爾·馬克思在學院研究哲學。"] * 9, "m.w2v", user_dict="names.txt")
    assert set(w2v.load("m.w2v")) == {"卡尔·马克思", "学院", "研究", "哲学"}
    np.testing.assert_array_equal(model["學院"], model["学院"])


def test_a_token_with_white_space_stays_one_token():
    assert set(w2v.train([["new york", "a\nb", "c\u3000d"]] * 5)) == {"new_york", "a_b", "c_d"}


def test_tokenize_sees_an_edited_word_list():
    for stopword, left in (("数学", "研究"), ("研究", "数学")):
        Path("stop.txt").write_bytes(f"{stopword}\n".encode() * len(left.encode()))
        assert w2v.tokenize("研究，数学", stopwords="stop.txt") == [left]


def test_mistakes_are_named():
    with pytest.raises(TypeError, match="vector_size is not an option"):
        w2v.train([["a", "b"]], vector_size=10)
    with pytest.raises(w2v.W2VError, match="--dim must be at least 1"):
        w2v.train([["a", "b"]], dim=0)
    with pytest.raises(w2v.W2VError, match="empty"):
        w2v.train([])
    with pytest.raises(w2v.W2VError, match="mixes"):
        w2v.train([["a", "b"], "a b"])


def test_every_public_name_can_be_imported():
    assert all(callable(getattr(w2v, name)) for name in w2v.__all__)


def test_a_sentence_may_be_a_generator_of_tokens():
    assert set(w2v.train(iter(["学院", " ", "数学"]) for _ in range(5))) == {"学院", "数学"}


def test_a_misspelt_file_name_is_no_sentence():
    with pytest.raises(w2v.W2VError, match=r"part-1\.txt does not exist"):
        w2v.train(["part-1.txt", "part-2.txt"])


def test_ids_are_tokens():
    assert (
        set(w2v.train([[101, 205]] * 5))
        == set(w2v.train(np.array([[101, 205]] * 5)))
        == {"101", "205"}
    )


def test_pandas_objects_with_gaps():
    pandas = pytest.importorskip("pandas")
    reviews = [None, "房间很干净，早餐很丰富", np.nan, 666, pandas.NA] * 5
    frame = pandas.DataFrame({"label": range(25), "review": reviews, "user": "阿芳"})
    words = ["房间", "很", "干净", "早餐", "很", "丰富"]
    assert w2v.tokenize(frame, column="review")[:5] == [[], words, [], ["666"], []]
    frame.to_csv("reviews.csv")
    models = [
        w2v.train(frame["review"]),
        w2v.train(frame),
        w2v.train(frame, column="review"),
        w2v.train(frame.to_dict("records")),
        w2v.train("reviews.csv", column="review"),
        w2v.train(pandas.DataFrame({"cut": [np.nan, [*words, 666]] * 5}), column="cut"),
    ]
    assert all(set(model) == {*words, "666"} for model in models)
    with pytest.raises(w2v.W2VError, match=r"(?s)no column text.*review: 房间"):
        w2v.train(frame, column="text")


def test_sentences_are_cleaned_but_never_taken_for_a_table():
    assert w2v.tokenize("<b>学院</b> http://t.cn/a") == ["学院"]
    assert w2v.tokenize("<b>学院", raw=True) == ["b", "学院"]
    assert set(w2v.train(["1\t学生研究数学<br>"] * 5)) == {"1", "学生", "研究", "数学"}


@pytest.mark.parametrize("corpus", [5, {"a": "b"}, [b"a b"], [[["a"]]], ["a", ["b"]]])
def test_a_corpus_of_the_wrong_type_is_named(corpus):
    with pytest.raises(w2v.W2VError):
        w2v.train(corpus)


def test_a_model_in_use_can_be_retrained_and_none_is_left_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    earlier = w2v.train(write_topics(), "m.w2v", epochs=1)
    vectors = earlier.vectors.copy()
    assert w2v.train("topics.txt", "m.w2v", epochs=1, dim=8).dim == 8
    np.testing.assert_array_equal(earlier.vectors, vectors)
    unsaved = w2v.train("topics.txt", epochs=1)
    assert unsaved.most_similar(unsaved.words[0]) and not unsaved.path.parent.exists()
