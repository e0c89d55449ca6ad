import csv
import json
import math
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2v_cli
from tests.analysis.reviews import review_model
from tests.vectors.helpers import refused
from w2v_cli.corpus import documents

AXIS = "好 不错 / 差 失望"
WORDS = {"配送": ["送餐", "骑手"], "口味": ["好吃", "味道"]}


@pytest.fixture
def model():
    Path("words.csv").write_text("category,word\n配送,送餐 骑手\n口味,好吃 味道\n", "utf-8")
    return review_model()


def rows_of(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def scored(w2v, *arguments, output="out.csv"):
    outcome = w2v("score", *arguments, "--dict", "words.csv", "-o", output)
    assert outcome.code == 0, outcome.err
    return rows_of(output) if output.endswith(".csv") else None


def test_a_table_comes_back_row_for_row_with_its_own_cells(model, w2v):
    own = [
        ["", "id", "review", "id"],
        ["0", "007", " 送餐 很 慢，\n味道不错", "NA"],
        ["", "", "", ""],
        ["2", "1.50", "", "-1"],
        ["3", "110101199003071234", "麒麟", "x"],
        ["4", "9", "<b>差</b>", "y"],
    ]
    with Path("in.csv").open("w", encoding="gbk", newline="") as file:
        csv.writer(file).writerows(own)
    rows = scored(w2v, "in.csv", "--column", "review", "--axis", AXIS, "--encoding", "gbk")
    assert [row[:4] for row in rows] == own
    assert [row[4:6] for row in rows] == [
        ["配送", "口味"],
        ["0.2", "0.2"],
        *[["", ""]] * 3,
        ["0", "0"],
    ]
    assert rows[0][6] == "axis" and rows[4][6] == "" and float(rows[5][6]) < 0


def test_blank_lines_are_rows_where_there_is_one_column(model, w2v):
    Path("in.csv").write_text("review\n好吃\n\nreview\n送餐\n\n", "utf-8")
    assert [row[0] for row in scored(w2v, "in.csv")] == ["review", "好吃", "", "review", "送餐"]
    Path("in.txt").write_text("好吃\n\n送餐", "utf-8")
    assert scored(w2v, "in.txt")[1:] == [["好吃", "0", "1"], ["", "", ""], ["送餐", "1", "0"]]


def test_each_of_several_files_is_a_row_even_an_empty_one(model, w2v):
    with zipfile.ZipFile("in.zip", "w") as archive:
        for name, text in {"1.txt": "好吃\n送餐", "2.txt": "", "3.txt": "味道"}.items():
            archive.writestr(name, text)
    assert [[Path(row[0]).name, *row[1:]] for row in scored(w2v, "in.zip")] == [
        ["file", "配送", "口味"],
        ["1.txt", "0.5", "0.5"],
        ["2.txt", "", ""],
        ["3.txt", "0", "1"],
    ]
    assert [row[1] for row in scored(w2v, "in.zip", "--per", "line")[1:]] == [
        "好吃",
        "送餐",
        "味道",
    ]


def test_a_json_field_that_first_appears_late_is_kept(model, w2v):
    records = [{"text": "味道不错"}] * 1500 + [{"text": "送餐", "user": {"name": "甲"}}]
    Path("in.jsonl").write_text("".join(json.dumps(one) + "\n" for one in records))
    rows = scored(w2v, "in.jsonl")
    assert (rows[0][:2], rows[-1]) == (["text", "user"], ["送餐", '{"name": "甲"}', "1", "0"])


def test_a_workbook_has_numbers_as_numbers_and_text_as_text(model, w2v):
    Path("in.csv").write_text("id,stars,review\n007,5,=好吃\n12,4.5,666\n", "utf-8")
    scored(w2v, "in.csv", "--column", "review", output="out.xlsx")
    assert list(openpyxl.load_workbook("out.xlsx").active.values)[1:] == [
        ("007", 5, "=好吃", 0, 1),
        ("12", 4.5, "666", None, None),
    ]
    again = scored(w2v, "out.xlsx", "--column", "review")
    assert again[0][3:] == ["配送", "口味", "配送_2", "口味_2"]
    assert again[1] == ["007", "5", "'=好吃", "0", "1", "0", "1"]
    assert len(scored(w2v, "out.csv", "--column", "review", output="third.csv")[0]) == 9


def test_standard_input_and_output(model, w2v_process):
    table = "id,review\n1,味道不错啊朋友们\n2,送餐\n".encode()
    outcome = w2v_process("score", "-", "--dict", "words.csv", "--weighting", "tfidf", stdin=table)
    assert outcome.out.splitlines()[::2] == ["id,review,配送,口味", "2,送餐,0.693147,0"]


def test_the_weightings_by_hand(model):
    texts = ["好吃 好吃 味道 慢", "好吃", "慢", ""]
    for weighting, first in {
        "share": 3 / 4,
        "count": 3,
        "tfidf": (2 * math.log(3 / 2) + math.log(3)) / 4,
    }.items():
        taste = w2v_cli.score(model, texts, dict=WORDS, weighting=weighting)["口味"]
        assert taste[0] == pytest.approx(first) and taste[2] == 0 and np.isnan(taste[3])


@pytest.mark.parametrize(
    ("word", "text", "count"),
    [
        ("難吃", "真难吃，難吃", 2),
        ("ＫＦＣ", "kfc 好", 1),
        ("送餐速度", "送餐速度很快，送餐慢", 1),
        ("送餐_速度", "送餐速度", 1),
        ("但是", "好，但是慢", 1),
        ("还可以", "还可以，可以", 1),
        ("麒麟", "麒麟", 1),
        ("new york", "New York 好 new", 1),
    ],
)
def test_a_word_counts_however_the_tokeniser_treats_it(model, word, text, count):
    assert w2v_cli.score(model, [text], dict={"a": [word]}, weighting="count")["a"] == [count]


def test_the_longest_entry_wins_and_none_runs_past_its_clause(model):
    words = {"good": ["好吃"], "bad": ["不好吃"]}
    scores = w2v_cli.score(
        model, ["不好吃", "好 不", "好吃", "不,好吃"], dict=words, weighting="count"
    )
    assert (scores["good"].tolist(), scores["bad"].tolist()) == ([0, 0, 1, 1], [1, 0, 0, 0])


def test_words_inside_a_models_phrases_count():
    model = review_model(pairs={"送餐_速度": 0})
    assert model.tokenize("送餐速度，慢") == ["送餐_速度", "慢"]
    scores = w2v_cli.score(model, ["送餐的速度，慢"], dict=WORDS, axis="送餐速度，慢")
    assert np.isnan(w2v_cli.score(model, ["", "的"], axis=AXIS)["axis"]).all()
    assert (scores["配送"][0], scores["axis"][0]) == pytest.approx((1 / 3, 1))


def test_words_that_cannot_match_or_never_do_are_named(model, caplog):
    w2v_cli.score(model, ["好吃"], dict={"口味": ["好吃", "😋", "味*", "可口"]})
    assert "tokens: 😋, 味*." in caplog.text
    assert "1 of the 2 words of 口味 never occur as words of the text: 可口" in caplog.text
    with pytest.raises(w2v_cli.W2VError, match="No word of the category 脸"):
        w2v_cli.score(model, ["好吃"], dict={"脸": ["😋"]})


@pytest.mark.parametrize("stopwords", [["的"], ["的", "不", "不是"]])
def test_a_negation_reverses_the_next_word(stopwords):
    model = review_model(stopwords=stopwords)
    texts = ["好吃", "不好吃", "不是很好吃", "没有失望", "好 不", "好吃", "不，好吃"]
    signs = np.sign(w2v_cli.score(model, texts, axis=AXIS)["axis"])
    assert signs.tolist() == [1, -1, -1, 1, 1, 1, 1]
    assert w2v_cli.score(model, texts, axis=AXIS, no_negation=True)["axis"][1] > 0


def test_an_axis_score_is_a_mean_of_clauses_whatever_the_dictionary(model):
    texts = ["送餐 慢，但是味道不错。。麒麟!", "差"]
    poles = model[["好", "不错", "差", "失望"]]
    direction = np.array([1, 1, -1, -1]) @ (poles / np.linalg.norm(poles, axis=1)[:, None])
    a, b, c = model.embed(["送餐 慢", "味道不错", "差"]) @ direction / np.linalg.norm(direction)
    for words in (None, {"a": ["但是", "味道不错"]}):
        scores = w2v_cli.score(model, texts, axis=AXIS, dict=words)
        assert scores["axis"] == pytest.approx([(a + b) / 3, c / 2], abs=1e-6)


def test_top_is_a_search(model, w2v):
    Path("in.txt").write_text("味道好\n\n骑手慢\n送餐慢\n", "utf-8")
    assert w2v("score", "in.txt", "--axis", "送餐太慢", "--top", 2, "-o", "top.csv").code == 0
    assert [row[:2] for row in rows_of("top.csv")] == [
        ["text", "row"],
        ["送餐慢", "4"],
        ["骑手慢", "3"],
    ]
    assert w2v_cli.score(model, "in.txt", axis="送餐太慢", top=9)["row"].tolist() == [3, 2, 0]


def test_blocks_and_workers_change_nothing(model, monkeypatch):
    frame = pandas.DataFrame({"n": range(90), "review": ["不好吃", None, "送餐 味道"] * 30})
    options = {"column": "review", "dict": WORDS, "axis": AXIS, "weighting": "tfidf"}
    whole = frame.assign(**w2v_cli.score(model, frame, **options))
    monkeypatch.setitem(documents.BATCH_BYTES, "zh", 300)
    frame.to_csv("in.csv", index=False)
    for source, workers in (("in.csv", 2), (frame, 1)):
        w2v_cli.score(model, source, "out.csv", workers=workers, **options)
        pandas.testing.assert_frame_equal(pandas.read_csv("out.csv"), whole)


def test_no_text_can_shift_the_rows(model):
    @given(st.lists(st.text("好吃不a \n\r\0\x01\x02\x03\x85\u2028\ue000<>&#10;_", max_size=9)))
    def check(texts):
        assert model.embed([*texts, "送餐"])[len(texts)] == pytest.approx(model.embed("送餐"))

    check()


def test_faults_are_refused_before_any_output(model, w2v):
    Path("in.csv").write_text("review\n好吃\n", "utf-8")
    refused(w2v("score", "in.csv"), "--dict", "--axis")
    refused(w2v("score", "in.csv", "--dict", "words.csv", "--top", 3), "one score")
    refused(w2v("score", "in.csv", "--axis", AXIS, "-o", "out.xls"), ".xlsx")
    refused(w2v("score", "none.csv", "--axis", AXIS), "does not exist")
    Path("header.csv").write_text("id,review\n")
    refused(w2v("score", "header.csv", "--axis", AXIS), "holds no rows")
    for name in ("in.csv", "words.csv"):
        refused(w2v("score", "in.csv", "--dict", "words.csv", "-o", name), name)


def test_a_line_of_spaces_is_no_row_here_as_in_pandas(model, w2v):
    Path("in.csv").write_text("id,review\n1,味道不错\n  \n2,送餐很慢\n", "utf-8")
    assert "documents.npy" in w2v("embed", "in.csv", "--column", "review").err
    expected = model.embed(pandas.read_csv("in.csv").review)
    assert np.load("w2v-data/documents.npy") == pytest.approx(expected)


def test_a_stream_is_not_named_after_its_temporary_copy(model, w2v_process):
    Path("in.csv").write_text("review\n送餐\n", "utf-8")
    for stdin in ("味道不错\n", "id,review\n1,味道不错啊朋友们\n"):
        outcome = w2v_process("score", "-", "in.csv", "--axis", AXIS, stdin=stdin.encode())
        files = [line.split(",")[0] for line in outcome.out.splitlines()]
        assert files == ["file", "standard input", "in.csv"]
