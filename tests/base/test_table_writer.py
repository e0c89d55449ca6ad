import csv
import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from w2v_cli.base import table_writer
from w2v_cli.base.errors import W2VError
from w2v_cli.base.recipe import Recipe

FORMULAS = ["=1+1", "+A1", "-_-", "@SUM(A1)", "\t=1", " =1", "-1+1"]
IDS = ["007", "110101199003071234"]


def write(name, rows, columns=("a",)):
    table_writer.write_table(Path(name), columns, rows, Recipe("score"))


def csv_rows(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_csv_is_marked_as_utf8_and_keeps_its_cells():
    cells = ['好,"吃"\n啊', "-1", "-0.5", "-", " 1", *IDS]
    write("t.csv", [[*cells, None, np.nan, np.float32(-0.1), ["好"]]], "abcdefghijk")
    assert Path("t.csv").read_bytes().startswith(b"\xef\xbb\xbfa,b")
    assert csv_rows("t.csv")[1] == [*cells, "", "", "-0.1", '["好"]']


def test_no_csv_cell_is_a_formula():
    write("t.csv", [[text] for text in FORMULAS], ["=a"])
    assert csv_rows("t.csv") == [["'" + text] for text in ["=a", *FORMULAS]]


def test_ids_that_excel_would_alter_in_a_csv_are_named(caplog):
    write("t.csv", [["1", "007"]], ["label", "id"])
    assert "Column id" in caplog.text and ".xlsx" in caplog.text


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers():
    texts = [*FORMULAS, *IDS, "http://a.b", "<r>&</r>", "{=1}"]
    others = [3, 0.5, True, datetime.datetime(2024, 5, 6, 7, 8)]
    write("t.xlsx", [[cell] for cell in [*texts, 10**17 + 1, None, *others]])
    cells = [row[0] for row in openpyxl.load_workbook("t.xlsx").active.iter_rows(min_row=2)]
    assert [cell.value for cell in cells] == [*texts, "100000000000000001", None, *others]
    assert {cell.data_type for cell in cells[: len(texts)]} == {"s"}


def test_excels_limits_are_refused_and_leave_no_file(monkeypatch):
    with pytest.raises(W2VError, match=r"32,767 characters \(row 3, column a\).*\.csv"):
        write("t.xlsx", [["好"], ["好" * 32_768]])
    monkeypatch.setattr(table_writer, "EXCEL_ROWS", 3)
    with pytest.raises(W2VError, match="over 3 rows"):
        write("t.xlsx", [[1]] * 3)
    assert not list(Path().iterdir())


def test_only_its_own_tables_are_replaced_and_edits_are_kept():
    write("t.csv", [[1]])
    write("t.csv", [[2]])
    Path("t.csv").write_text("edited")
    write("t.csv", [[3]])
    assert Path("t.csv.earlier-1").read_text() == "edited"
    Path("mine.csv").write_text("mine")
    with pytest.raises(W2VError, match="exists"):
        write("mine.csv", [[1]])
    with pytest.raises(W2VError, match="no name for a table"):
        write("t.xls", [[1]])
