import bz2
from pathlib import Path

import pytest

from tests.wiki.helpers import dump, page, saved
from w2v_cli.base.errors import W2VError
from w2v_cli.wiki.discovery import dumps_in, find_dumps, is_dump, with_folders_opened

XML = dump(page("正文"))
HERE = [Path(), Path("w2v-data")]


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("notes.txt", bz2.compress(XML), True),
        ("a.jsonl", b'{"index": {"_id": 1}}\n{"text": "a"}\n', True),
        ("zhwiki-latest-pages-articles.xml.bz2", b"<html>404</html>", True),
        ("zhwiki-latest-pages-articles.xml.bz2", bz2.compress(XML)[:50], True),
        ("zhwiki-latest-pages-articles.xml.bz2-rss.xml", b"<rss></rss>", False),
        ("news.xml.bz2", bz2.compress(b"<doc>text</doc>"), False),
        ("a.jsonl", b'{"index": 1, "text": "a"}\n', False),
        ("a.txt", b"About <mediawiki> tags", False),
        ("a.html", b"<html></html>", False),
    ],
)
def test_is_dump(name, data, expected):
    assert is_dump(saved(name, data)) is expected


@pytest.mark.parametrize(
    "pattern",
    [
        "zhwiki-20250101-pages-articles-multistream{0}.xml-p{0}1p{0}9.bz2",
        "zhwiki-2025-01-01-p{0}p2025.xml.bz2",
        "part {0}.xml",
    ],
)
def test_parts_are_one_dump_in_natural_order(pattern):
    parts = [saved(pattern.format(number), XML) for number in (1, 2, 10)]
    saved("zhwiki-20250101-pages-articles-multistream-index.txt.bz2", bz2.compress(b"1:2:a\n"))
    assert find_dumps(HERE) == dumps_in(Path()) == parts


def test_a_damaged_part_is_not_passed_over():
    parts = [saved("part1.xml", XML), saved("part2.xml", bytes(100))]
    assert find_dumps(HERE) == parts


def test_no_dump(w2v):
    outcome = w2v("extract")
    assert outcome.code == 1
    assert "this folder or w2v-data" in outcome.err
    assert "w2v extract zhwiki-latest-pages-articles.xml.bz2" in outcome.err


@pytest.mark.parametrize(
    "names",
    [
        ("zhwiki-20240101-pages-articles.xml.bz2", "zhwiki-20250101-pages-articles.xml.bz2"),
        ("zhwiki-latest-pages-articles.xml.bz2", "zhwiki-latest-pages-articles1.xml-p1p9.bz2"),
        ("a.xml", "a.xml.bz2"),
    ],
)
@pytest.mark.parametrize("search", [find_dumps, with_folders_opened])
def test_several_dumps_are_listed_with_what_to_type(names, search):
    for name in names:
        saved(name, XML)
    with pytest.raises(W2VError, match="w2v extract ") as error:
        search([Path()])
    assert all(name in str(error.value) for name in names)


def test_a_named_folder_may_hold_parts_of_any_name():
    parts = [saved("parts/a.xml", XML), saved("parts/b.xml.bz2", bz2.compress(XML))]
    assert with_folders_opened([Path("parts")]) == parts


def listed(name, parts):
    Path(name).write_text("".join(f"{'0' * 64}  {part}\n" for part in parts))


@pytest.mark.parametrize("arguments", [[], ["."], ["a-p1p9.xml", "a-p20p29.xml"]])
def test_a_missing_part_is_named(w2v, arguments):
    listed("SHA256SUMS", ["a-p1p9.xml.bz2", "./a-p10p19.xml.bz2", "a-p20p29.xml.bz2", "b.sql.gz"])
    for name in ("a-p1p9.xml", "a-p20p29.xml"):
        saved(name, XML)
    outcome = w2v("extract", *arguments)
    assert outcome.code == 1 and "lacks a-p10p19.xml.bz2, which SHA256SUMS" in outcome.err
    assert w2v("extract", "a-p1p9.xml").code == 0
    saved("a-p10p19.xml", XML)
    assert w2v("extract", *arguments).code == 0


def test_the_latest_parts_are_listed_under_their_date():
    part = "zhwiki-{}-pages-articles{}.xml-p1p9.bz2"
    whole = "zhwiki-{}-pages-articles.xml.bz2"
    names = [whole.format(20250101), *(part.format(20250101, number) for number in (1, 2))]
    listed("zhwiki-latest-md5sums.txt", names)
    first = saved(part.format("latest", 1), XML)
    with pytest.raises(W2VError, match=part.format("latest", 2)):
        find_dumps(HERE)
    dump_in_one_file = first.rename(whole.format("latest"))
    assert find_dumps(HERE) == [dump_in_one_file]


def test_a_gap_in_the_numbers_is_reported_without_a_list(w2v):
    for number in (1, 3):
        saved(f"kowiki-latest-pages-articles{number}.xml-p1p9.bz2", XML)
    assert w2v("extract").err.count("no part 2") == 1
