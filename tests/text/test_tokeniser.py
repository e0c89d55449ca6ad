import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2v_cli.base.alphabets import HANGUL
from w2v_cli.text.characters import normalise, word_pattern
from w2v_cli.text.rules import Rules
from w2v_cli.text.settings import SegmentSettings
from w2v_cli.text.tokeniser import Tokeniser

CASES_FILE = Path(__file__).with_name("segment.jsonl")
CASES = [json.loads(line) for line in CASES_FILE.read_bytes().splitlines()]


def tokeniser(**settings):
    return Tokeniser.of(SegmentSettings(**settings))


@pytest.fixture(scope="module", params=["rjieba", "jieba"])
def chinese(request):
    pytest.importorskip(request.param)
    return tokeniser(segmenter=request.param, no_stopwords=True)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["input"][:6])
def test_cases(chinese, case):
    tokens = chinese.tokens(case["input"])
    assert set(case["has"]) <= set(tokens)
    assert not set(case["lacks"]) & set(tokens)
    assert all(text in "".join(tokens) for text in case.get("keeps", []))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("NBA股份", "nba 股份"),
        ("买A股和t恤", "买 a股 和 t恤"),
        ("ＣＯＶＩＤ－１９、C#与AT&T", "covid-19 c# 与 at&t"),
        ("增长３．５％，达1,000元", "增长 3.5% 达 1,000 元"),
        ("100，200和1998-2000年", "100 200 和 1998 2000 年"),
        ("Go\u0308del和Москва", "gödel 和 москва"),
        ("한국어와 ひらがな", "한국어와 ひらがな"),
        ("①面积10km²", "面积 10km²"),
        ("中\u00ad国⼈民😀", "中国 人民"),
        ("学院\x01\x00\ue000大学", "学院 大学"),
    ],
)
def test_words_outside_the_dictionary(chinese, text, expected):
    assert chinese.tokens(text) == expected.split()


def test_english():
    text = "The King's men don't own the World—U.S. naïve, well-known हिन्दी."
    expected = "king men don't own world u.s naïve well-known हिन्दी"
    assert tokeniser(lang="en").tokens(text) == expected.split()


@pytest.mark.parametrize(
    ("lang", "words"),
    [
        ("zh", "他 她 我 我们 不 没 没有 人 中国 说 地 得 会"),
        ("en", "he she his her not no man woman world will may us"),
        ("ko", "그 그녀 나 우리 않다 없다 아니다 사람 은 도"),
    ],
)
def test_built_in_lists_spare_meaning(lang, words):
    stopwords = Rules.of(SegmentSettings(lang=lang)).stopwords
    assert len(stopwords) > 30
    assert not set(words.split()) & set(stopwords)


def test_unconverted_text_loses_its_stopwords_too():
    assert tokeniser(no_convert=True).tokens("學生與老師") == ["學生", "老師"]


@pytest.mark.parametrize("segmenter", ["mecab", "kiwi"])
def test_korean(tmp_path, segmenter):
    pytest.importorskip("kiwipiepy")
    (tmp_path / "words.txt").write_bytes("밥도둑게장\tNNP\n서울 타워\n".encode())
    korean = tokeniser(lang="ko", segmenter=segmenter, user_dict=(tmp_path / "words.txt",))
    assert korean.tokens("학생들이 깨끗한 밥을 먹었다.") == ["학생", "깨끗하다", "밥", "먹다"]
    assert korean.tokens("😀 Gödel은 2008년 HTML5를 보았다") == [
        "gödel",
        "2008",
        "년",
        "html5",
        "보다",
    ]
    assert korean.tokens("반지는 은을 샀다") == ["반지", "은", "사다"]
    if segmenter == "kiwi":  # MeCab takes 금과 for one noun.
        assert korean.tokens("금과 은을 샀다") == ["금", "은", "사다"]
    assert korean.tokens("서울 타워에서 밥도둑게장을 먹었다") == ["서울_타워", "밥도둑게장", "먹다"]
    assert korean.tokens("밥을 먹었다. " * 400) == ["밥", "먹다"] * 400


@given(st.text("학생들이깨끗한먹었다ㅋ인선 xX1.,%+/*-_\t\r\0\x1f\x85😀é中\ue000"))
def test_mecab_keeps_every_foreign_word_in_order(text):
    pytest.importorskip("mecab_ko")
    foreign = re.findall(word_pattern(but=HANGUL), normalise(text))
    tokens = tokeniser(lang="ko", no_stopwords=True).tokens(text)
    assert [token for token in tokens if not re.match(f"[{HANGUL}]", token)] == foreign


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_overlong_tokens_are_counted_and_left_out(lang):
    piece = tokeniser(lang=lang).piece(f"one {'x' * 1001} two {'é' * 500}\n{'é' * 501}\n")
    assert piece.text.decode() == f"one two {'é' * 500}\n"
    assert piece.counts["too_long"] == 2


def test_each_text_keeps_its_place():
    texts = ["學院的\n老師", "", "的", "Hello"]
    assert tokeniser().tokens_of_each(texts) == [["学院", "老师"], [], [], ["hello"]]


@pytest.fixture(scope="module", params=["zh", "en"])
def with_odd_words(request):
    rules = Rules(request.param, stopwords=["的", "a", "b_c"], user_words={"b_c": 1, "*s": None})
    return Tokeniser(rules)


@given(st.text(st.characters(codec="utf-8") | st.sampled_from("的學院股著 \n\x01\ue000ａabcs*'-.")))
def test_output_is_lines_of_tokens_and_counts_them(with_odd_words, text):
    output, counts, _ = with_odd_words.piece(text)
    lines = output.decode().splitlines()
    assert all(line and line.split(" ") == line.split() for line in lines)
    assert (counts["lines"], counts["tokens"]) == (len(lines), len(output.split()))
    assert counts["stopwords"] >= 0
    assert not {"的", "a", "b_c", "\x01", "\ue000"} & set(output.decode().split())


def test_a_heap_of_combining_marks_is_cut_short():
    heap = "\u0301\u200d\u0323" * 2000
    first, marked, last = tokeniser().tokens(f"学院 x{heap} 数学")
    assert (first, len(marked), last) == ("学院", 31, "数学")
