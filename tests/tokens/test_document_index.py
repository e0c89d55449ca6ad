from pathlib import Path

import pytest

from w2v_cli.base.parallel import Compute
from w2v_cli.corpus import documents
from w2v_cli.text.segment import segment
from w2v_cli.text.settings import SegmentSettings
from w2v_cli.tokens.document_index import document_lines, read_index

TOKENS = Path("tokens.txt")


def index_of(*inputs, by=None):
    settings = SegmentSettings(lang="en")
    segment(list(map(Path, inputs)), TOKENS, settings, Compute(workers=1), by=by)
    return read_index(TOKENS)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize("batch_bytes", [30, 1 << 20])
def test_a_file_or_a_row_is_one_document_however_it_is_read(monkeypatch, batch_bytes):
    monkeypatch.setitem(documents.BATCH_BYTES, "en", batch_bytes)
    write("in/a/long.txt", "Rivers flow.\n\n...\nBoats sail.\n" * 300)
    write("in/a/rows.csv", 'id,text\n1,"Cats purr.\nDogs bark."\n2,!!!\n3,Birds sing loudly.\n')
    write("in/b/short.txt", "Rain falls.\nSnow melts.")
    index = index_of("in", by="folder")
    assert list(index.lines) == [600, 1, 0, 1, 2]
    assert [index.names[number] for number in index.groups] == list("aaaab")


def test_a_columns_values_are_the_same_however_they_were_saved():
    values = "2023", '"2023.0"', '" 2023 "', "null", '"café"', '"cafe\\u0301"'
    write("in.jsonl", "".join(f'{{"text": "Rivers flow far.", "k": {v}}}\n' for v in values))
    index = index_of("in.jsonl", by="K")
    assert (index.names, list(index.groups)) == (["2023", "", "café"], [0, 0, 0, 1, 2, 2])


def test_the_index_follows_phrases_and_not_an_edit(w2v):
    for name in "ab":
        write(f"in/{name}.txt", "New York rivers flow.\n" * 10)
    index_of("in")
    assert w2v("phrases", TOKENS, "-o", "phrases.txt").code == 0
    assert list(read_index(Path("phrases.txt")).lines) == [10, 10]
    write("other.tok", "a b\n\nc d")
    assert list(document_lines([Path("other.tok"), TOKENS], None)) == [3, 10, 10]
    write(TOKENS, "edited\n")
    assert read_index(TOKENS) is None


def test_one_document_leaves_no_index():
    write("in.txt", "Rivers flow.\n")
    write("more.txt", "Boats sail.\n")
    assert index_of("in.txt", "more.txt")
    assert index_of("in.txt") is None and not list(Path().glob("*.notes"))
