from pathlib import Path

import pytest

from w2v_cli.base.errors import W2VError
from w2v_cli.text.settings import SegmentSettings
from w2v_cli.text.tokeniser import Tokeniser
from w2v_cli.text.word_lists import read_word_list


def saved(text, encoding="utf-8", name="list.txt"):
    Path(name).write_bytes(text.encode(encoding))
    return (Path(name),)


def tokens(text, **settings):
    return Tokeniser.of(SegmentSettings(**settings)).tokens(text)


@pytest.mark.parametrize(
    ("line", "word", "frequency"),
    [
        ("云计算", "云计算", None),
        ("云计算 5", "云计算", 5),
        ("云计算 nz", "云计算", None),
        (" 云计算\t5\tnz ", "云计算", 5),
        ("云计算,5,nz", "云计算", 5),
        ("云计算,,", "云计算", None),
        ("云计算,,nz", "云计算", None),
        ("new york", "new york", None),
        ("vitamin c", "vitamin c", None),
        ("Edu Trust认证 2000", "Edu Trust认证", 2000),
        ("iPhone 15", "iPhone 15", None),
        ("iPhone 15 100 nz", "iPhone 15", 100),
        ("easy_install eng", "easy_install", None),
    ],
)
def test_jieba_format(line, word, frequency):
    assert read_word_list(*saved(f"# A comment\n\n{line}")) == {word: frequency}


@pytest.mark.parametrize("segmenter", ["rjieba", "jieba"])
def test_user_words_are_single_tokens(segmenter):
    pytest.importorskip(segmenter)
    words = saved("卡爾·馬克思 3 nr\n*ST海润\nMachine Learning\n詞向量模型\n𠮷田\nAI\n")
    text = "卡尔・马克思买＊ＳＴ海潤，machine  learning词向量模型，𠮷田said"
    expected = "卡尔·马克思 买 *st海润 machine_learning 词向量模型 𠮷田 said"
    assert tokens(text, user_dict=words, segmenter=segmenter) == expected.split()


def test_user_words_take_the_longest_match_and_whole_words_only():
    words = saved("new york\nnew york times\n.net\n")
    text = "New York Times, renew york, new yorker, New York's .NET"
    expected = "new_york_times renew york new yorker new_york .net"
    assert tokens(text, lang="en", user_dict=words) == expected.split()


def test_user_words_stay_with_their_tokeniser():
    before = tokens("词向量模型")
    assert tokens("词向量模型", user_dict=saved("词向量模型")) == ["词向量模型"] != before
    assert tokens("词向量模型") == before


def test_prose_is_no_dictionary():
    with pytest.raises(W2VError, match=r"list\.txt has an entry of over"):
        tokens("学院", user_dict=saved("学院" * 200))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk", "big5"])
def test_stopwords_are_normalised_like_the_text(encoding):
    entries = "學院 \r\n\r\nNBA\r\n我們\r\n這個\r\n問題\r\n時間\r\n國家\r\n可以"
    stopwords = saved(entries, encoding) + saved("老师", name="more.txt")
    assert tokens("学院的老师看nba", stopwords=stopwords) == ["看"]
    assert tokens("学院的老师看nba", stopwords=stopwords, no_stopwords=True) == ["的", "看"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_list_need_not_share_the_corpus_encoding(encoding):
    assert tokens("学院老师", stopwords=saved("老师", encoding), encoding="gbk") == ["学院"]


def test_an_unknown_encoding_is_named():
    with pytest.raises(W2VError, match="--encoding klingon is not known"):
        tokens("学院", stopwords=saved("老师"), encoding="klingon")


@pytest.mark.parametrize(
    "layout",
    [
        "学院、老师、数学",
        "学院 老师 数学",
        "学院，老师\n数学\n" + "学院;老师;数学;学院;老师\n",
        "['学院', '老师', '数学']",
        '{"学院": 0.5, "老师": 0.2, "数学": 0.1}',
        '{"zh": ["学院", "老师"], "more": ["数学"]}',
        '[{"word": "学院"}, {"word": "老师"}, {"word": "数学"}]',
        "学院,地点\n老师,人物\n数学,学科",
        ",word,weight\n0,学院,0.5\n1,老师,0.2\n2,数学,0.1",
        "1\t学院\n2\t老师\n3\t数学",
        "学院 xue yuan\n老师 lao3 shi1\n数学 n 0.5",
    ],
)
def test_other_layouts(layout):
    assert read_word_list(*saved(layout)) == dict.fromkeys(["学院", "老师", "数学"])


def test_short_lists_lose_no_word():
    assert list(read_word_list(*saved("学院,老师"))) == ["学院", "老师"]
    assert read_word_list(*saved("word\t9\nother\t5")) == {"word": 9, "other": 5}


def test_entries_may_hold_punctuation():
    entries = ["三天打鱼，两天晒网", ",", '"', "Hello, World", "学院", "[", "1,000"]
    assert list(read_word_list(*saved("\n".join(entries)))) == entries


def test_entries_that_can_never_match_are_counted(caplog):
    tokens(
        "学院", stopwords=saved("学院\n我觉得很好\n，\n老师/n"), user_dict=saved("数学|5", name="d")
    )
    assert "2 of the 4 entries of list.txt, such as 我觉得很好, can never match" in caplog.text
    assert "1 of the 1 entries of d, such as 数学|5, can never match" in caplog.text
