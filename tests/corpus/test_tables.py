import csv
import gzip
import io
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2v_cli.base.errors import W2VError
from w2v_cli.corpus import records, tables
from w2v_cli.corpus.documents import Corpus
from w2v_cli.corpus.settings import ReadSettings

pandas = pytest.importorskip("pandas")

TEXTS = ["房间很干净,早餐也丰富", '他说"不错"，下次再来', "", "位置很好\n离地铁很近", "666"]
COLUMNS = {
    "id": [1001, 1002, 1003, 1004, 1005],
    "user": ["小林同学", "阿芳", "老周", "阿芳", "匿名"],
    "评语": [text or None for text in TEXTS],
    "url": [f"https://example.com/review/{number}" for number in range(5)],
    "label": [1, 0, 1, 1, 0],
}
ROWS = [dict(zip(COLUMNS, row, strict=True)) for row in zip(*COLUMNS.values(), strict=True)]


def batches(*names, **settings):
    corpus = Corpus(list(map(Path, names)), ReadSettings(**settings))
    corpus.survey()
    return list(corpus.read(corpus.files))


def texts(name, content=None, **settings):
    if content is not None:
        Path(name).write_bytes(content.encode())
    return [text for batch in batches(name, **settings) for text in batch.texts]


def titled(frame, name):
    Path(name).write_bytes(f"酒店评价,,,,\n导出,,,,\n,,,,\n{frame.to_csv(index=False)}".encode())


def with_notes_first(frame, name):
    with pandas.ExcelWriter(name) as book:
        pandas.DataFrame({"说明": ["数据来自网站"]}).to_excel(book, sheet_name="说明", index=False)
        frame[:2].to_excel(book, sheet_name="一月", index=False, startrow=2, startcol=1)
        frame[2:].to_excel(book, sheet_name="二月", index=False)


SAVED = {
    "plain.csv": lambda frame, name: frame.to_csv(name, index=False),
    "index.csv": lambda frame, name: frame.to_csv(name),
    "excel.csv": lambda frame, name: frame.to_csv(name, encoding="gbk", lineterminator="\r\n"),
    "bom.CSV": lambda frame, name: frame.to_csv(name, encoding="utf-8-sig", quoting=csv.QUOTE_ALL),
    "semicolons.csv": lambda frame, name: frame.to_csv(name, sep=";", na_rep="NULL"),
    "headless.csv": lambda frame, name: frame.to_csv(name, header=False),
    "titled.csv": titled,
    "packed.csv.gz": lambda frame, name: frame.to_csv(name),
    "zipped.zip": lambda frame, name: frame.to_csv(name),
    "tabs.tsv": lambda frame, name: frame.to_csv(name, sep="\t"),
    "unicode.txt": lambda frame, name: frame.to_csv(name, sep="\t", encoding="utf-16", index=False),
    "book.xlsx": lambda frame, name: frame.to_excel(name),
    "sheets.xlsx": with_notes_first,
    "table.parquet": lambda frame, name: frame.to_parquet(name, row_group_size=2),
    "lines.jsonl": lambda frame, name: frame.to_json(name, orient="records", lines=True),
    "wiki_00": lambda frame, name: frame.to_json(name, orient="records", lines=True),
    **{
        f"{orient}.json": lambda frame, name, o=orient: frame.to_json(name, orient=o, indent=2)
        for orient in ("records", "columns", "index", "split", "table", "values")
    },
    "wrapped.json": lambda _, name: Path(name).write_text(json.dumps({"ok": 1, "items": ROWS})),
    "lists.json": lambda _, name: Path(name).write_text(json.dumps(COLUMNS)),
    "strings.json": lambda _, name: Path(name).write_text(json.dumps(COLUMNS["评语"])),
    "nested.jsonl": lambda _, name: Path(name).write_text(
        "".join(json.dumps({"n": 1, "posts": [row]}) + "\n" for row in ROWS)
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_saved_form_gives_the_text_column(name):
    if name.endswith(".parquet"):
        pytest.importorskip("pyarrow")
    SAVED[name](pandas.DataFrame(COLUMNS), name)
    assert texts(name) == TEXTS


def test_rows_keep_their_places():
    pandas.DataFrame(COLUMNS).to_csv("a.csv")
    pandas.DataFrame(COLUMNS).to_excel("a.xlsx", startrow=3)
    places = {batch.file: batch.places for batch in batches("a.csv", "a.xlsx")}
    assert places == {"a.csv": [2, 3, 4, 5, 7], "a.xlsx": [5, 6, 7, 8, 9]}


QUESTIONS = "id,问,答\n1,今天的天气怎么样,今天天气非常不错\n2,明天会不会下雨,明天可能会有小雨\n"


def test_two_columns_of_prose_are_listed():
    with pytest.raises(W2VError, match=r"(?s)--column.*id: 1\n  问: 今天的天气怎么样\n  答: "):
        texts("qa.csv", QUESTIONS)
    with pytest.raises(W2VError, match=r"(?s)no column text.*  问: "):
        texts("qa.csv", column=("text",))


def test_columns_are_chosen_by_name_or_number():
    assert texts("qa.csv", QUESTIONS, column=("答", "2"))[0] == "今天天气非常不错 今天的天气怎么样"
    assert texts("qa.csv", column=("ID",)) == ["1", "2"]
    assert texts("qa.csv", raw=True) == [QUESTIONS]


def test_a_column_of_plain_text_is_refused():
    with pytest.raises(W2VError, match="no table"):
        texts("a.txt", "今天天气很好。\n", column=("text",))


def test_a_table_of_numbers_is_refused():
    with pytest.raises(W2VError, match="no column of prose"):
        texts("a.csv", "a,b\n1,2\n3,4\n")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.tsv", 'id\ttext\tn\n1\t"好看\t1\n2\t难看"\t0\n', ['"好看', '难看"']),
        ("a.csv", 'text,n\n"没有结尾,1\n"好吃"极了,0\n还行,1\n', ['"没有结尾', "好吃极了", "还行"]),
        ("a.csv", "label,review\n1,很快,好吃,量大\n0,太慢\n", ["很快,好吃,量大", "太慢"]),
        (
            "a.csv",
            "review\n很快,好吃\n太慢,难吃\n还行,一般\n",
            ["很快,好吃", "太慢,难吃", "还行,一般"],
        ),
        ("a.csv", "送餐很快\n味道不错\n", ["送餐很快", "味道不错"]),
        ("a.csv", "sep=;\nid;text\n1;很快,好吃\nid;text\n2;太慢\n", ["很快,好吃", "太慢"]),
        (
            "a.txt",
            "体育\t球队赢得了比赛\n体育\t球员打破了纪录\n",
            ["球队赢得了比赛", "球员打破了纪录"],
        ),
        ("a.txt", "1,送餐的速度很快\n0,味道实在太差了\n", ["送餐的速度很快", "味道实在太差了"]),
        ("a.jsonl", '["房间","干净"]\n["早餐","丰富"]\n', ["房间 干净", "早餐 丰富"]),
        ("a.json", '{"id": 7, "tags": ["a"], "text": "今天天气非常好"}', ["今天天气非常好"]),
        ("a.csv", "id,text\n", []),
        (
            "a.tsv",
            "n\ttext\n1\t很好\n下次一定还会再来\n0\t不好\n",
            ["很好", "下次一定还会再来", "不好"],
        ),
        (
            "a.json",
            '{"text": "今天天气非常好", "likes": [{"by": "%s"}]}' % ("x" * 99),
            ["今天天气非常好"],
        ),
    ],
)
def test_untidy_tables(name, content, expected):
    assert texts(name, content) == expected


@pytest.mark.parametrize(
    "prose",
    [
        "\t第一段从制表符开始。\n\t第二段也是这样的。\n",
        "床前明月光,疑是地上霜\n举头望明月,低头思故乡\n",
        "1990, the year it all began\n1991, the year it all ended\n",
        "1,000 people came to the fair\n2,500 people went home again\n",
        "Well, the cat sat on the mat\nWell, the dog lay on the rug\n",
        "the cat sat on the mat\t猫坐在垫子上面\nthe dog lay on the rug\t狗躺在地毯上面\n",
        '["大家好"，他说。]\n',
        "[[1]] 这是一条注释。\n",
        "".join(f"{n}\t这是第{n}回的题目\n" for n in range(120)) + "这里是小说的正文。\n" * 500,
    ],
    ids=range(9),
)
def test_prose_is_not_taken_for_a_table(prose):
    assert texts("a.txt", prose) == [prose]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,n\n今天天气很好,1\n明天,也很好,0\n后天也是,1\n", "line 3, has 3 cells"),
        ("a.jsonl", '{"text": "好"}\n{"text": "坏\n{"text": "好"}\n', "line 2, is not valid JSON"),
        ("a.json", '[{"text": "好"},\n', "array is not closed"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '{"text": ' + "[" * 5000 + "]" * 5000 + "}", "nested too deeply"),
    ],
    ids=["cells", "line", "array", "depth", "depth of a cell"],
)
def test_broken_tables_are_refused(name, content, message):
    with pytest.raises(W2VError, match=message):
        texts(name, content)


@pytest.mark.parametrize(
    ("name", "opening"), [("a.csv", "text\n好\n"), ("a.jsonl", '"好"\n"好"\n"')]
)
def test_an_endless_row_is_refused(monkeypatch, name, opening):
    monkeypatch.setattr(tables, "MOST_ROW_CHARACTERS", 1_000_000)
    monkeypatch.setattr(records, "MOST_ROW_CHARACTERS", 1_000_000)
    with pytest.raises(W2VError, match=r"line 3, starts a .* over 1,000,000 characters"):
        texts(name, opening + "a" * 5_000_000)


def test_a_sheet_with_a_far_cell_is_refused():
    book = pytest.importorskip("openpyxl").Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "text"
    book.save("a.xlsx")
    with pytest.raises(W2VError, match="too many cells"):
        texts("a.xlsx")


def test_the_parts_of_one_table_get_one_column():
    Path("1.csv").write_bytes("名,话\n阿芳,今天的天气真的非常好\n".encode())
    Path("2.csv.gz").write_bytes(gzip.compress("名,话\n一个很长很长的名字,好\n".encode()))
    assert [batch.texts for batch in batches("1.csv", "2.csv.gz")][1] == ["好"]


def test_a_table_on_standard_input(w2v_process):
    table = pandas.DataFrame(COLUMNS).to_csv(index=False).encode()
    outcome = w2v_process("convert", "-", "-o", "-", stdin=table)
    assert outcome.out.splitlines() == [text.replace("\n", " ") for text in TEXTS]


CELLS = st.lists(st.text('a学 ,"\n\\😀', min_size=1, max_size=8), min_size=1, max_size=6)


def pieces(text, size):
    return iter([text[at : at + size] for at in range(0, len(text), size)])


@given(CELLS, st.integers(1, 30))
def test_csv_round_trip(cells, size):
    written = io.StringIO()
    writer = csv.writer(written, lineterminator="\n")
    writer.writerows([("id", "text"), *enumerate(cells)])
    table = tables.grid_table(
        "", tables.delimited_grid("", pieces(written.getvalue(), size), ","), ["text"]
    )
    assert [row["text"].lstrip(" ") for _, row in table.rows] == [c.lstrip(" ") for c in cells]


@given(CELLS, st.integers(2, 30), st.booleans())
def test_json_round_trip(cells, size, as_array):
    rows = [{"ok": False, "n": 1.5e10, "text": cell} for cell in cells]
    text = json.dumps(rows, indent=1) if as_array else "\n".join(map(json.dumps, rows))
    assert [row for _, row in records.json_table("", pieces(text, size), []).rows] == rows


def test_a_table_of_labels_alone_is_refused(w2v, tmp_path):
    (tmp_path / "labels.csv").write_text("label\n1\n0\n1\n")
    outcome = w2v("segment", "labels.csv", "-o", "-")
    assert outcome.code == 1 and "no column of prose" in outcome.err


def test_prose_with_large_numbers_is_no_table(w2v):
    lines = [f"第{n}家工厂去年一共生产了{n}2,400,000件毛衣。" for n in (1, 2, 3)]
    Path("report.txt").write_text("\n".join(lines), encoding="utf-8")
    tokens = w2v("segment", "report.txt", "-o", "-").out.split()
    assert {"工厂", "12,400,000", "毛衣"} <= set(tokens)
