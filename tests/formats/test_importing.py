import bz2
import csv
import gzip
import io
import lzma
import pickle
import re
import tarfile
from pathlib import Path

import numpy as np
import pytest

from tests.vectors.helpers import MODEL, refused, saved, school
from w2v_cli.formats import vector_rows
from w2v_cli.formats.importing import import_vectors
from w2v_cli.vectors.model import load

WORDS = ["我们", "是", "学院", "大学生", "中华人民共和国", "2008"]
VECTORS = (np.arange(18, dtype=np.float32).reshape(6, 3) - 7) / 8
ROWS = "".join(f"{w} {' '.join(map(str, v))}\n" for w, v in zip(WORDS, VECTORS, strict=True))
TEXT = "6 3\n" + ROWS
CSV = ROWS.replace(" ", ",")


def binary(words=WORDS, vectors=VECTORS, header=b"6 3\n", end=b"\n"):
    rows = zip(words, vectors, strict=True)
    return header + b"".join(word.encode() + b" " + row.tobytes() + end for word, row in rows)


def as_tar(data):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        member = tarfile.TarInfo("vectors.txt")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def written(data):
    Path("词 向量").write_bytes(data.encode() if isinstance(data, str) else data)
    return "词 向量"


def imported(data, **options):
    return import_vectors(written(data), "out.w2v", **options)


@pytest.fixture(autouse=True, params=["plain", "compiled"])
def parser(request, monkeypatch):
    if request.param == "compiled":
        monkeypatch.setattr(vector_rows, "BYTES_WORTH_COMPILING", 0)


FORMS = {
    "text": TEXT,
    "glove": ROWS,
    "binary": binary(),
    "binary without newlines": binary(end=b""),
    "binary without header": binary(header=b""),
    "binary without either": binary(header=b"", end=b""),
    "gzip": gzip.compress(TEXT.encode()),
    "bzip2": bz2.compress(binary()),
    "xz": lzma.compress(ROWS.encode()),
    "bom": TEXT.encode("utf-8-sig"),
    "bom without header": ROWS.encode("utf-8-sig"),
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "trailing spaces": TEXT.replace("\n", " \n"),
    "doubled spaces": TEXT.replace(" ", "  "),
    "tabs": TEXT.replace(" ", "\t"),
    "blank lines": "\n" + TEXT.replace("\n", "\n\n"),
    "no final newline": TEXT[:-1],
    "exponents": TEXT.replace("0.5", "5E-1").replace("1.25", "+.125e+1"),
    "utf-16": TEXT.encode("utf-16"),
    "gbk": TEXT.encode("gbk"),
    "bare tsv": ROWS.replace(" ", "\t"),
    "a tab after the word": re.sub(r"(?m)^(\S+) ", "\\1\t", ROWS),
    "tabs between the numbers": re.sub(r"(?m)^(\S+)\t", "\\1 ", ROWS.replace(" ", "\t")),
    "bare csv": CSV,
    "csv": "word,d0,d1,d2\n" + CSV,
    "pandas csv": ",0,1,2\n" + CSV,
    "pandas tsv": ("word,0,1,2\n" + CSV).replace(",", "\t"),
    "pandas with spaces": " 0 1 2\n" + ROWS,
    "row numbers": ",word,x,y,z\n" + "".join(map("{},{}\n".format, range(6), CSV.split())),
    "r": '"V1" "V2" "V3"\n' + re.sub(r"(?m)^(\S+)", '"\\1"', ROWS),
    "title and empty rows": "Vectors,,,\r\n,,,\r\nword,x,y,z\r\n" + CSV + ",,,\r\n",
    "decimal commas": "word;x;y;z\n" + CSV.replace(",", ";").replace(".", ","),
    "csv with cr": ("word,x,y,z\n" + CSV).replace("\n", "\r"),
    "tsv with cr": ROWS.replace(" ", "\t").replace("\n", "\r"),
    "all quoted": re.sub(r"\S+", '"\\g<0>"', ROWS).replace(" ", "\t"),
    "csv in gbk": ("词,x,y,z\n" + CSV).encode("gbk"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_recognised_by_content(form):
    model = imported(FORMS[form])
    assert model.words == WORDS
    assert np.array_equal(model.vectors, VECTORS)


@pytest.mark.parametrize("header", ["8 2\n", ""])
def test_only_ascii_spaces_separate(header):
    words = ["Windows 7", "\u3000", "a\u3000b", "\xa0", " ", "new york", "\u2028", "\x85"]
    model = imported(header + "".join(f"{word} {n} 1\n" for n, word in enumerate(words)))
    assert model.words == words
    assert [model[word][0] for word in words] == list(range(8))


@pytest.mark.parametrize("end", [b"\n", b""])
def test_a_binary_word_may_be_a_space(end):
    words = [*WORDS[:3], " ", *WORDS[4:]]
    assert imported(binary(words, end=end)).words == words


def test_a_tables_words_are_kept_as_they_are():
    words = ["Web 2.0", ",", '"', "a b", "101"]
    text = io.StringIO()
    csv.writer(text).writerows([["word", "x"], *([word, 0.5] for word in words)])
    assert imported(text.getvalue()).words == words
    assert imported("".join(f"{word}\t0.5\t1\n" for word in words)).words == words
    assert imported("101 0.5 1\n205 1 0.5\n").words == ["101", "205"]


def test_cut_and_duplicate_words_are_counted(w2v):
    cut = "学院".encode()[:-1]
    data = b"5 1\n" + cut + " 1\n是 2\n是 3\n学 4\n的 5\n".encode()
    done = w2v("import", written(data), "--json")
    assert done.json["counts"] == {"words": 4, "duplicates": 1, "cut_words": 1}
    assert "Duplicate" in done.err and "mid-character" in done.err
    model = load(MODEL)
    assert model.words == ["学\ufffd", "是", "学", "的"]
    assert model.vectors.ravel().tolist() == [1, 2, 4, 5]


FAULTS = {
    "short row": ("2 2\n的 1 2\n是 7\n", "line 3", "1 of the 2"),
    "short first row": ("2 2\n是 7\n的 1 2\n", "line 2"),
    "short row without header": ("的 1 2\n是 7\n", "line 2"),
    "long row": ("3 2\n的 1 2\n大学 0.5 1 2\n是 3 4\n", "line 3", "more than the 2"),
    "long row without header": ("的 1 2\n是 3 4\n大学 -1e-05 1 2\n", "line 3", "more than"),
    "long row of a table": ("的,1,2\n是,3,4\n大学,7,1,2\n", "line 3", "more than the 2"),
    "empty cell": ("w,x,y\n的,1,2\n是,3,4\n大学,,2\n", "line 4", "1 of the 2"),
    "empty word": ("w,x,y\n的,1,2\n,3,4\n", "line 3", "no word"),
    "bad first cell": ("w,x,y\n的,n/a,2\n是,3,4\n了,5,6\n", "line 2", "1 of the 2"),
    "words last": ("0,1,word\n0.1,0.2,的\n0.3,0.4,是\n", "last column"),
    "no words": ("0.11\t0.2\t0.3\n0\t0.1\t0.4\n", "has no words"),
    "no words under names": ("0,1,2\n0.11,0.2,0.3\n0.25,0.1,0.4\n", "has no words"),
    "a column of counts": ("word,count,d0,d1,d2\n的,90,0.1,0.2,0.3\n", "`count`"),
    "not a number": ("2 2\n的 1 2\n是 7 1.2.3\n", "line 3"),
    "count too high": ("7 3\n" + ROWS, "promises 7", "holds 6"),
    "count too low": ("5 3\n" + ROWS, "promises 5", "holds 6"),
    "dimension too low": ("6 2\n" + ROWS, "promises 2", "hold 3"),
    "binary count too low": (binary(header=b"5 3\n"), "promises 5", "holds 6"),
    "binary dimension too low": (binary(header=b"6 2\n"), "row 2"),
    "cut binary": (binary()[:-5], "5 rows", "of the 6"),
    "nan": ("2 2\n的 1 2\n是 nan 1\n", "line 3", "NaN"),
    "overflow": ("2 2\n的 1 2\n是 1e39 1\n", "line 3", "infinity"),
    "binary nan": (binary(vectors=np.where(VECTORS == 0, np.nan, VECTORS)), "row 3", "NaN"),
    "pickle": (pickle.dumps({"a": 1}), "pickle"),
    "old pickle": (pickle.dumps(Path("a"), 2), "pickle"),
    "sparse": ("2 900\n的 3:0.5 88:1.5\n是 7:1\n", "sparse"),
    "terabytes": ("90000000000 300\n的 1\n", "90,000,000,000", "terabyte"),
    "tar": (as_tar(TEXT.encode()), "tar archive"),
    "web page": ("<!DOCTYPE html><title>404</title>", "web page"),
    "prose": ("这是 一段 文字\n不是 向量\n", "not a vector file"),
    "empty": ("", "no vectors"),
    "cut archive": (gzip.compress(TEXT.encode())[:-9], "cut short"),
    "endless row": ("2 2\n的 1 2\n" + "x" * (6 << 20), "4 MB"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_faults_are_named_and_lose_nothing(w2v, fault):
    data, *causes = FAULTS[fault]
    Path("out.w2v").write_text("earlier")
    refused(w2v("import", written(data), "-o", "out.w2v"), *causes)
    assert Path("out.w2v").read_text() == "earlier"
    assert len(list(Path().iterdir())) == 2


@pytest.mark.parametrize("data", [TEXT + "是 7\n", binary()[:-5]], ids=["text", "binary"])
def test_limit_reads_no_further(data):
    assert imported(data, limit=2).words == WORDS[:2]


@pytest.mark.parametrize("as_text", [True, False])
def test_rows_that_span_blocks(as_text):
    vectors = np.random.default_rng(1).integers(-9999, 9999, (1500, 200)).astype(np.float32)
    words = [f"词{n}" for n in range(1500)]
    text = "".join(f"词{n} {' '.join(map(str, row))}\n" for n, row in enumerate(vectors.tolist()))
    model = imported(text if as_text else binary(words, vectors, b"1500 200\n"), limit=1400)
    assert model.words == words[:1400]
    assert np.array_equal(model.vectors, vectors[:1400])


def test_a_trained_model_is_not_replaced_by_default(w2v):
    saved(school())
    refused(w2v("import", written(TEXT)), "would replace", "-o")
    refused(w2v("import", MODEL, "-o", "again.w2v"), "w2v model already")
    assert load(MODEL).recipe.stage == "train"
