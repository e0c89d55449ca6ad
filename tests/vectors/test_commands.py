import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.vectors.helpers import model_of, random_model, refused, saved, school


@pytest.fixture(autouse=True)
def model(in_empty_folder):
    saved(school(chars=True))


def test_the_table_aligns_wide_characters_and_shows_counts(w2v):
    assert w2v("similar", "学院", "--topn", 3).out.splitlines() == [
        "word   score   count",
        "大学  0.8000  10,000",
        "学校  0.6000   7,000",
        "男    0.0000  13,000",
    ]


def test_min_count_leaves_rarer_words_out_of_the_answer_only(w2v):
    def words(*command):
        return [row["word"] for row in w2v(*command, "--min-count", 10_000, "--json").json]

    assert words("similar", "学校") == ["男", "学院", "大学", "女"]
    assert words("similar", *["学校"] * 5) == ["男", "学院", "大学", "女"] * 5
    for method in ("add", "mul"):
        assert set(words("analogy", "王子", "男", "女", "--method", method)) == {"学院", "大学"}


def test_min_count_that_cannot_be_met_is_refused(w2v):
    assert "occurs 13,000 times" in w2v("similar", "学校", "--min-count", 13_001).err
    model_of(["a", "b"], [[1, 0], [0, 1]], "bare.w2v")
    assert "has no counts" in w2v("similar", "a", "--min-count", 2, "-m", "bare.w2v").err


def test_json_results(w2v):
    assert w2v("similar", "学院", "--topn", 1, "--json").json == [
        {"word": "大学", "score": 0.8, "count": 10_000, "query": "学院"}
    ]
    assert w2v("vector", "學院", "--json").json == {"學院": [0, 0, 0, 2, 0]}
    assert w2v("vector", "男", "--member", "cbow", "--json").json == {"男": [5, 6, 5, 5, 5]}
    assert w2v("similarity", "学院", "大学", "--json").json["score"] == pytest.approx(0.8)
    assert w2v("odd-one-out", "学院", "大学", "女", "--json").json["word"] == "女"


@pytest.mark.parametrize(
    "command",
    [
        ["analogy", "王子", "男", "女"],
        ["analogy", "王子", "男", "女", "--method", "mul"],
        ["similar", "王子 - 男 + 女"],
        ["similar", "王子", "-", "男", "+", "女"],
    ],
)
def test_analogies_leave_their_words_out(w2v, command):
    words = [item["word"] for item in w2v(*command, "--topn", 1000, "--json").json]
    assert words[0] == "公主"
    assert len(words) == 10 and not {"王子", "男", "女"} & set(words)


def test_several_words_get_a_table_each(w2v):
    tables = w2v("similar", "学院", "香蕉", "--topn", 1).out.split("\n\n")
    assert [table.split()[0] for table in tables] == ["学院", "香蕉"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_standard_input_goes_on_past_an_unknown_word(w2v_process, encoding):
    text = "学院\r\n\r\n麒麟\r\n王子 - 男 + 女".encode(encoding)
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = w2v_process("similar", "-", "--topn", 1, "--json", stdin=text, env=ascii_locale)
    found = [(item["query"], item["word"]) for item in json.loads(done.out)]
    assert found == [("学院", "大学"), ("王子 - 男 + 女", "公主")]
    assert done.code == 1 and "麒麟 is not in the model" in done.err


@pytest.mark.parametrize(
    "command",
    [
        "similar 学堂",
        "analogy 学堂 男 女",
        "similarity 学堂 男",
        "vector 学堂",
        "odd-one-out 学堂 学院 男",
        "info 学堂",
    ],
)
@pytest.mark.parametrize("form", ["--quiet", "--json"])
def test_a_composed_vector_is_always_labelled(w2v, command, form):
    done = w2v(*command.split(), form)
    assert done.code == 0 and "composed" in done.out
    assert "rare" in done.out + done.err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("similar qwzxv --json", "never seen"),
        ("similar 的", "stopword"),
        ("similar 零", "zero vector"),
        ("similar 男 --topn 0", "--topn"),
        ("analogy 男 女 王子 --method mul --topn -1", "--topn"),
        ("vector 男 麒麟", "too rare"),
        ("odd-one-out 男 女", "three"),
    ],
)
def test_mistakes_get_one_message(w2v, command, cause):
    refused(w2v(*command.split()), cause)


def test_info_on_a_word(w2v):
    assert w2v("info", "學院").out == "學院 is in the model as 学院: rank 3 of 13, count 11,000.\n"
    facts = w2v("info", "麒麟", "--json").json
    assert (facts["in_model"], facts["reason"], facts["count"]) == (False, "rare", 3)


def test_info_shows_the_whole_chain(w2v):
    shown = w2v("info").out
    for fact in ("13 words by 5", "min_count=5", "tokens=91,000", "2.5000 2.2500", "lang=zh"):
        assert fact in shown
    assert w2v("info", "--json").json["recipe"]["inputs"][0]["recipe"]["stage"] == "segment"


def test_words_stay_text_in_tables(w2v):
    model_of(["a", "<script>", "=1+1", "\x1b[2J"], [[1, 0], [3, 1], [2, 1], [1, 1]], "odd.w2v")
    shown = w2v("similar", "a", "-m", "odd.w2v").out
    assert shown.split()[2::2] == ["<script>", "=1+1", r"\x1b[2J"]


@pytest.mark.parametrize("topn", ["3", "99999"])
def test_a_closed_pipe_is_no_fault(monkeypatch, topn):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    random_model(20_000, 2, "long.w2v")
    command = [sys.executable, "-m", "w2v_cli", "similar", "词1", "-m", "long.w2v", "-n", topn]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_query_imports_nothing_heavy(w2v_process):
    done = w2v_process("similar", "学院", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in done.err.splitlines()}
    assert "numpy" in imported
    assert not imported & {"numba", "gensim", "matplotlib", "tqdm", "rich", "opencc", "chardet"}


@pytest.mark.parametrize(
    ("command", "lines"),
    [
        (
            "similar 学院 男 -n 1",
            ["query,rank,word,score,count", "学院,1,大学,0.8,10000", "男,1,学校,0.8,7000"],
        ),
        ("similarity 学院 大学", ["first,second,score", "学院,大学,0.8"]),
        ("vector 大学", ["word,0,1,2,3,4", "大学,0.0,0.0,0.0,4.0,3.0"]),
        ("vocab --limit 1", ["word,count", "男,13000"]),
        ("analogy 王子 男 女 -n 1", ["query,rank,word,score,count", "王子 - 男 + 女,1,公主,"]),
        ("odd-one-out 学院 大学 男", ["word,score", "男,", "学院,", "大学,"]),
    ],
)
def test_results_are_saved_as_a_table(w2v, command, lines):
    outcome = w2v(*command.split(), "-o", "out.csv")
    assert (outcome.code, outcome.out) == (0, "")
    saved_lines = Path("out.csv").read_text("utf-8-sig").splitlines()
    assert all(line.startswith(start) for line, start in zip(saved_lines, lines, strict=True))
