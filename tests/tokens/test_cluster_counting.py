import gzip
from pathlib import Path

import pytest

from w2v_cli.base.errors import W2VError
from w2v_cli.tokens import checking
from w2v_cli.tokens.cluster_counting import count_portion, cut_into_portions
from w2v_cli.tokens.encoding import encode_files, encode_parts

TEXT = "".join(f"数学 是 第{n % 7} 门 学科 {'很 ' * (n % 40)}\n" for n in range(60))
SAVED = {
    "plain": (TEXT.encode(), True),
    "windows": (TEXT.replace("\n", "\r\n").encode("utf-8-sig").rstrip(), True),
    "old mac": (TEXT.replace("\n", "\r").encode(), False),
    "one line": (TEXT.replace("\n", " ").encode(), False),
    "utf-16": (TEXT.encode("utf-16"), False),
    "gzip": (gzip.compress(TEXT.encode(), 0), False),
}


def counted(paths, size, encoding=None):
    Path("portions").mkdir()
    portions = cut_into_portions(paths, encoding, size)
    return portions, [
        part for portion in portions for part in count_portion(Path("portions"), portion)
    ]


@pytest.mark.parametrize(("data", "is_cut"), SAVED.values(), ids=SAVED)
def test_portions_encode_as_one_pass_does(data, is_cut):
    paths = [Path("first"), Path("empty"), Path("last")]
    for path, content in zip(paths, [data, b"", b"a b a\n"], strict=True):
        path.write_bytes(content)
    portions, parts = counted(paths, 1500)
    assert (len(portions) > 2) == is_cut
    counted_apart, whole = (
        encode_parts(parts, Path("portions"), 2),
        encode_files(paths, Path("one"), 1, 2),
    )
    assert counted_apart.digest() == whole.digest()
    assert counted_apart.counts.tolist() == whole.counts.tolist()


def test_a_bad_byte_is_placed_from_the_start_of_its_stretch():
    Path("text").write_bytes(b"a b\n" * 600_001 + b"a b\n\xff\xff\n")
    with pytest.raises(W2VError, match=r"text from byte 2,400,004 on is not utf-8.* line 2\."):
        counted([Path("text")], 2_400_000, "utf-8")


def test_only_a_files_opening_can_make_it_unsegmented():
    Path("text").write_text(TEXT * 200 + "数学是研究数量的学科\n" * 200, encoding="utf-8")
    portions, parts = counted([Path("text")], len(TEXT.encode()) * 200)
    assert len(portions) == 2 and sum(part.tokens for part in parts) == 200 * (
        len(TEXT.split()) + 1
    )


def test_workers_do_not_hash_the_file(monkeypatch):
    Path("text").write_text(TEXT, encoding="utf-8")
    portions = cut_into_portions([Path("text")], None, 1000)
    monkeypatch.setattr(checking, "read_recipe", None)
    parts = [part for portion in portions for part in count_portion(Path(), portion)]
    assert sum(part.tokens for part in parts) == len(TEXT.split())
