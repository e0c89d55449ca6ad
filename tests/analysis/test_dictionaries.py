from pathlib import Path

import openpyxl
import pandas
import pytest

from w2v_cli.analysis.dictionaries import read_dictionary
from w2v_cli.base.errors import W2VError
from w2v_cli.base.recipe import Recipe
from w2v_cli.base.table_writer import write_table

RIGHT = {"配送": ["送餐", "骑手", "快递"], "口味": ["好吃", "味道"]}
PAIRS = [(category, word) for category, words in RIGHT.items() for word in words]
BODY = "".join(f"{category},{word}\n" for category, word in PAIRS)
CLEAN = "category,word\n" + BODY


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        BODY,
        "类别,种子词\n" + BODY,
        "aspect,Word\n" + BODY,
        "\ufeffsep=;\n" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "，"),
        "My seeds,,\n,,\n" + CLEAN.replace(",", " , ").replace("\n", ",\n") + ",,\n" + BODY,
        "word,category\n" + "".join(f"{word},{category}\n" for category, word in PAIRS),
        "".join(f"{word},{category}\n" for category, word in PAIRS),
        ",category,word,score\n" + "".join(f"{n},{c},{w},0.5\n" for n, (c, w) in enumerate(PAIRS)),
        "category,word\n配送,送餐\n,骑手\n,快递\n口味,好吃\n,味道\n",
        "category,word\n配送,送餐,骑手,快递\n口味,好吃、味道\n",
        "配送,送餐 骑手 快递\n口味,好吃 味道\n",
        "配送：送餐、骑手、快递\n口味：好吃，味道\n",
        "配送,口味\n送餐,好吃\n骑手,味道\n快递,\n",
    ],
)
def test_every_layout_gives_the_same_dictionary(text):
    Path("words.csv").write_bytes(text.encode())
    assert read_dictionary("words.csv") == RIGHT


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_the_encodings_that_excel_saves_in(encoding):
    Path("words.csv").write_bytes(CLEAN.encode(encoding))
    assert read_dictionary("words.csv") == RIGHT


def test_a_list_of_words_is_named_after_its_file_or_sheet():
    for separator in "\n，,、 ":
        Path("配送.txt").write_text(separator.join(RIGHT["配送"]), "utf-8")
        assert read_dictionary("配送.txt") == {"配送": RIGHT["配送"]}
    book = openpyxl.Workbook()
    for category, words in RIGHT.items():
        sheet = book.create_sheet(category)
        for word in words:
            sheet.append([word])
    book.save("sheets.xlsx")
    assert read_dictionary("sheets.xlsx") == RIGHT


def test_python_objects():
    frame = pandas.DataFrame(PAIRS, columns=["category", "word"])
    for source in (RIGHT, PAIRS, frame, frame.itertuples(), frame.to_dict("records")):
        assert read_dictionary(source) == RIGHT


@pytest.mark.parametrize("name", ["words.csv", "words.xlsx"])
def test_what_the_table_writer_wrote_comes_back(name):
    words = ["=_=", "null", "666", "007", "new york"]
    write_table(Path(name), ["category", "word"], [["+", word] for word in words], Recipe("expand"))
    assert read_dictionary(name) == {"+": words}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("配送,送餐\n口味,好吃\n", "first row or in the first column"),
        ("category,word\n,送餐\n", "row 2, has a word but no category"),
        ("category,word\n", "holds no words"),
        ("category\n配送\n", "categories but no words"),
        ("", "holds no words"),
    ],
)
def test_an_unclear_file_is_refused_with_the_cause(text, cause):
    Path("words.csv").write_text(text, "utf-8")
    with pytest.raises(W2VError, match=cause):
        read_dictionary("words.csv")


def test_a_dictionary_that_was_written_and_then_edited_draws_no_warning(caplog):
    write_table(Path("grown.csv"), ["category", "word"], [["口味", "好吃"]], Recipe("expand"))
    with Path("grown.csv").open("a", encoding="utf-8") as file:
        file.write("口味,美味\n")
    caplog.clear()
    assert read_dictionary("grown.csv") == {"口味": ["好吃", "美味"]}
    assert not caplog.records
