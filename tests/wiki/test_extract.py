import bz2
import gzip
import json
import lzma
import random
import sys
from pathlib import Path

import pytest

from tests.wiki.helpers import SAMPLE, dump, page, revision, saved
from w2v_cli.base.parallel import Compute
from w2v_cli.base.recipe import read_recipe
from w2v_cli.wiki import dump as dump_module
from w2v_cli.wiki import pages as pages_module
from w2v_cli.wiki.extract import extract
from w2v_cli.wiki.settings import ExtractSettings

OUTPUT = Path("w2v-data/extracted.txt")
PAGES = [page(f"'''第{n}篇'''的[[正文]]。\n\n第二段 & <b>完</b>。") for n in range(12)]
TEXT = "".join(f"第{n}篇的正文。\n第二段 & 完。\n" for n in range(12))
XML = dump(*PAGES)


def output():
    return OUTPUT.read_bytes().decode()


def cirrus(*documents):
    lines = [line for document in documents for line in ({"index": {"_id": "1"}}, document)]
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def large_dump():
    """Several blocks, so that pages straddle reads and a pool starts."""
    chance = random.Random(0)
    texts = [f"{n}号{chance.randbytes(9000).hex()}。" for n in range(280)]
    return dump(*map(page, texts)), "".join(text + "\n" for text in texts)


FORMS = {
    "plain": XML,
    "schema 0.10": dump(*PAGES, schema="0.10"),
    "gzip": gzip.compress(XML),
    "xz": lzma.compress(XML),
    "bz2": bz2.compress(XML),
    "streams cut anywhere": b"".join(bz2.compress(XML[n : n + 97]) for n in range(0, len(XML), 97)),
    "joined parts": dump(*PAGES[:5]) + dump(*PAGES[5:]),
    "declaration": b'<?xml version="1.0" encoding="UTF-8"?>\n<!-- saved -->\n' + XML,
    "BOM and CRLF": b"\xef\xbb\xbf" + XML.replace(b"\n", b"\r\n").rstrip(),
    "UTF-16": XML.decode().encode("utf-16"),
    "character references": XML.decode().encode("ascii", "xmlcharrefreplace"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_text(w2v, form):
    assert w2v("extract", saved("我的 dump", FORMS[form])).code == 0
    assert output() == TEXT


@pytest.mark.parametrize("arguments", [[], ["w2v-data"], None])
def test_parts(w2v, arguments):
    names = [f"w2v-data/zhwiki-2025-01-01-p{n * 4 + 1}p{n * 4 + 4}.xml.bz2" for n in range(12)]
    for name, part in zip(names, PAGES, strict=True):
        saved(name, bz2.compress(dump(part)))
    saved("w2v-data/SHA256SUMS", b"abc  zhwiki.xml.bz2\n")
    assert w2v("extract", *(names if arguments is None else arguments)).code == 0
    assert output() == TEXT


def test_workers_keep_the_order(w2v):
    data, text = large_dump()
    assert w2v("extract", saved("large.xml", data), "--workers", 2).code == 0
    assert output() == text


@pytest.mark.parametrize("limit", [1, 100, 1000])
def test_limit_counts_articles(w2v, limit):
    data, text = large_dump()
    first = saved("first.xml", dump(page("#REDIRECT [[甲]]"), page("乙", namespace=4)))
    assert w2v("extract", first, saved("a.xml", data), "--limit", limit, "--workers", 1).code == 0
    assert output().splitlines() == text.splitlines()[:limit]


def test_standard_streams(w2v_process):
    outcome = w2v_process("extract", "-", "-o", "-", stdin=bz2.compress(XML))
    assert (outcome.code, outcome.out) == (0, TEXT)


def test_recipe_counts_pages_and_templates(w2v, monkeypatch):
    monkeypatch.setattr(pages_module, "MOST_PAGE_CHARACTERS", 100)
    data = dump(
        page("甲{{main|乙}}{{Main}}{{stub}}"),
        page("", inner='<redirect title="甲" />' + revision("#REDIRECT [[甲]]")),
        page("#重定向 [[甲]]"),
        page("模板", namespace=10),
        page("", inner='<revision><text deleted="deleted" /></revision>'),
        page("", inner=""),
        page("[[Category:甲]]"),
        page("长" * 101),
        language="zh-Hans",
    )
    outcome = w2v("extract", saved("a.xml", data), "--json", "--quiet")
    skipped = {"redirect": 2, "no_text": 2, "other_namespace": 1, "only_markup": 1, "too_large": 1}
    assert outcome.json["counts"] == {
        "language": "zh",
        "pages": 8,
        "pages_kept": 1,
        "pages_skipped": skipped,
        "paragraphs": 1,
        "bytes": 4,
        "templates_dropped": {"main": 2, "stub": 1},
    }
    assert "Skipped 1 page" in outcome.err
    assert read_recipe(OUTPUT).counts == outcome.json["counts"]


def test_only_the_newest_revision(w2v):
    history = [revision(f"{year}年", f"{year}-01-01T00:00:00Z") for year in (2001, 2020, 2010)]
    undated = "".join(f"<revision><text>{text}</text></revision>" for text in "旧新")
    w2v("extract", saved("a.xml", dump(page("", inner="".join(history)), page("", inner=undated))))
    assert output() == "2020年\n新\n"


def test_pages_that_lack_elements(w2v):
    titles = ("<title>Wikipedia:甲</title>", "<title>Draft:乙</title>", "<title>CSI:丙</title>", "")
    pages = (f"<page>{title}{revision(str(n))}</page>" for n, title in enumerate(titles))
    data = dump(*pages, namespaces='<namespace key="118">Draft</namespace>')
    w2v("extract", saved("a.xml", data))
    assert output() == "2\n3\n"


def test_a_page_of_broken_markup_spares_the_others(w2v):
    broken = [page(mark * 5000) for mark in ("{{", "[[", "\n{|", "-{", "<ref>", "<!--")]
    w2v("extract", saved("a.xml", dump(*PAGES[:6], *broken, *PAGES[6:])))
    assert output() == TEXT


@pytest.mark.parametrize("ending", [b"", b"\n", b"\r\n\r\n"])
def test_cirrus_search(w2v, ending):
    data = cirrus(
        {"title": "甲", "namespace": 0, "text": "a {{b}} | c\ud800", "language": "ko"},
        {"title": "乙", "namespace": 4, "text": "不要"},
        {"namespace": 0, "text": "丙 ^ 注", "source_text": "丙<ref>注</ref>", "redirect": [{}]},
        {"title": "丁", "namespace": 0, "text": None},
    )
    recipe = w2v("extract", saved("a.json.gz", gzip.compress(data.rstrip() + ending)), "--json")
    assert output() == "a {{b}} | c\n丙\n"
    assert recipe.json["counts"]["language"] == "ko"
    assert recipe.json["counts"]["pages_skipped"] == {"other_namespace": 1, "no_text": 1}


BZ2 = bz2.compress(XML)
JSON = cirrus({"namespace": 0, "text": "甲"}, {"namespace": 0, "text": "乙"})
FAULTS = {
    "cut bz2": (BZ2[:-20], "cut short"),
    "cut last stream": (BZ2 + BZ2[:-20], "cut short"),
    "missing last stream": (bz2.compress(XML[: XML.rindex(b"<page>")]), "cut short"),
    "corrupt bz2": (BZ2[:100] + bytes(20) + BZ2[120:], "corrupt"),
    "cut gzip": (gzip.compress(XML)[:-20], "cut short"),
    "cut XML": (XML[:-40], "cut short"),
    "cut part, then a whole one": (XML[:-40] + XML, "corrupt"),
    "cut UTF-16": (FORMS["UTF-16"][:-41], "cut short"),
    "not UTF-8": (XML.decode().encode("gbk"), "UTF-8"),
    "cut JSON line": (JSON[:-5], "cut short"),
    "JSON cut after an index line": (JSON[: JSON.rindex(b'{"namespace')], "cut short"),
    "error page": (b"<!DOCTYPE html>\n<html><body>404</body></html>", "web page"),
    "empty": (b"", "empty"),
    "plain text": ("只是文字。\n".encode(), "w2v segment"),
    "no pages": (dump(), "no article"),
    "no articles": (dump(page("甲", namespace=4)), "1 other namespace"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_dump_is_named_and_nothing_is_lost(w2v, fault):
    data, cause = FAULTS[fault]
    saved(OUTPUT, b"earlier")
    outcome = w2v("extract", saved("zhwiki.xml.bz2", data))
    assert outcome.code == 1
    assert cause in outcome.err
    assert output() == "earlier"
    assert list(OUTPUT.parent.iterdir()) == [OUTPUT]


def test_an_endless_page_is_refused(w2v, monkeypatch):
    monkeypatch.setattr(dump_module, "MOST_RECORD_BYTES", 1 << 20)
    outcome = w2v("extract", saved("a.xml", dump(page("a" * (3 << 20)))))
    assert (outcome.code, "over 1 MiB" in outcome.err) == (1, True)


def test_languages_are_not_mixed(w2v):
    outcome = w2v("extract", saved("a.xml", XML), saved("b.xml", dump(*PAGES, language="ko")))
    assert (outcome.code, "(ko, zh)" in outcome.err) == (1, True)


def test_the_dump_is_never_the_output(w2v):
    assert w2v("extract", saved("a.xml", XML), "-o", "a.xml").code == 1
    assert Path("a.xml").read_bytes() == XML


def test_an_output_that_is_up_to_date_is_reused():
    def inode_after(**settings):
        extract([SAMPLE], OUTPUT, ExtractSettings(**settings), Compute(workers=1), reuse=True)
        return OUTPUT.stat().st_ino

    assert inode_after() == inode_after() != inode_after(limit=1)


def test_the_sample_dump_keeps_its_script(w2v):
    assert w2v("extract", SAMPLE, "--json").json["counts"]["pages_kept"] == 5
    assert output().startswith("學院（college）是從事高等教育的機構。")
    assert not set(output()) & set("{}[]<>|=")


def test_wikicorpus_engine_gives_what_the_class_gives(w2v, monkeypatch):
    gensim = pytest.importorskip("gensim.corpora.wikicorpus")
    from multiprocessing.pool import ThreadPool

    from w2v_cli.wiki.wikicorpus import whole_lines

    # The class would fork twice, which a process with threads must not.
    monkeypatch.setattr(gensim.multiprocessing, "Pool", lambda *_: ThreadPool(1))
    monkeypatch.setattr(gensim.utils, "chunkize", lambda texts, **_: [texts])
    clause = "这是一个远远超过十五个汉字而且中间没有任何标点符号的句子，2008年。"
    path = saved("a.xml.bz2", bz2.compress(dump(*PAGES, page(clause + "{{a}}"))))
    corpus = gensim.WikiCorpus(
        str(path), dictionary={}, tokenizer_func=whole_lines, article_min_tokens=0
    )
    recipe = w2v("extract", path, "--engine", "wikicorpus", "--json").json
    assert output().splitlines() == [line for lines in corpus.get_texts() for line in lines]
    assert output().endswith(clause + "\n")
    assert "gensim" in recipe["versions"]
    assert w2v("extract", saved("cut.bz2", BZ2[:-20]), "--engine", "wikicorpus").code == 1


def test_wikicorpus_engine_names_its_extra(w2v, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.corpora.wikicorpus", None)
    outcome = w2v("extract", SAMPLE, "--engine", "wikicorpus")
    assert (outcome.code, ".[gensim]" in outcome.err) == (1, True)


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_cirrus_search_with_any_line_end(w2v, line_end):
    assert w2v("extract", saved("a.json", JSON.replace(b"\n", line_end))).code == 0
    assert output() == "甲\n乙\n"
