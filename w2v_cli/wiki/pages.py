"""The pages in a block, and which of them are articles."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat

from w2v_cli.base.errors import W2VError
from w2v_cli.wiki.dump import PageBlock

# Four times what MediaWiki lets anyone save.
MOST_PAGE_CHARACTERS = 8 << 20

_REDIRECT = re.compile(r"\s*+[#＃](?:redirect|重定向|重新導向|넘겨주기)", re.IGNORECASE)
_OTHER_NAMESPACE = re.compile(rb"</title>\s*<ns>-?[1-9]")
_TITLE = re.compile(rb"<title>([^<]{1,255})")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Page(NamedTuple):
    title: str
    text: str
    in_article_space: bool
    redirect: bool = False
    has_markup: bool = True

    @property
    def reason_to_skip(self) -> str | None:
        if not self.in_article_space:
            return "other_namespace"
        if self.redirect or _REDIRECT.match(self.text):
            return "redirect"
        if not self.text or self.text.isspace():
            return "no_text"
        return "too_large" if len(self.text) > MOST_PAGE_CHARACTERS else None


def pages_in(block: PageBlock) -> Iterator[Page]:
    return _xml_pages(block) if block.form == "xml" else _cirrus_pages(block)


def _xml_pages(block: PageBlock) -> Iterator[Page]:
    for record in block.data.split(b"</page>")[:-1]:
        if _OTHER_NAMESPACE.search(record, 0, 1000):
            yield Page("", "", in_article_space=False)  # Not worth parsing.
            continue
        try:
            page = _parse(record[record.index(b"<page>") :] + b"</page>")
        except (expat.ExpatError, ValueError):
            found = _TITLE.search(record)
            name = f"the page {found[1].decode(errors='replace')}" if found else "a page"
            raise _corrupt(block, f"{name} is not well-formed XML in UTF-8") from None
        title = page.findtext("title", "")
        if namespace := page.findtext("ns", "").strip():
            in_article_space = namespace == "0"
        else:
            prefix, colon, _ = title.lower().partition(":")
            in_article_space = not colon or prefix not in block.site.names()
        newest = max(reversed(page.findall("revision")), key=_age, default=page)
        redirect = page.find("redirect") is not None
        yield Page(title, newest.findtext("text", ""), in_article_space, redirect)


def _parse(xml: bytes) -> ElementTree.Element:
    """One page's XML as a tree.

    Twice as fast as `ElementTree.fromstring`, which makes a string of every line and `&lt;`.
    """
    parser, builder = expat.ParserCreate(), ElementTree.TreeBuilder()
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.Parse(xml, True)
    return builder.close()


def _age(revision: ElementTree.Element) -> tuple[str, str]:
    return revision.findtext("timestamp", ""), revision.findtext("id", "").zfill(20)


def _cirrus_pages(block: PageBlock) -> Iterator[Page]:
    for line in filter(bytes.strip, block.data.split(b"\n")):
        try:
            document = dict(json.loads(line))
        except (ValueError, TypeError, RecursionError):
            raise _corrupt(block, "a line is not a JSON document") from None
        if "index" in document:
            continue
        # `text` has lost its paragraphs and gained the footnotes, so the wikitext is better.
        wikitext = document.get("source_text")
        yield Page(
            title=_text(document.get("title")),
            text=_text(wikitext or document.get("text")),
            in_article_space=document.get("namespace", 0) in (0, "0"),
            redirect=document.get("page_type") == "redirect",
            has_markup=bool(wikitext),
        )


def _text(value: object) -> str:
    """A field's text, without the halves of surrogate pairs that JSON allows and UTF-8 does not."""
    return _SURROGATE.sub("", value) if isinstance(value, str) else ""


def _corrupt(block: PageBlock, cause: str) -> W2VError:
    return W2VError(f"{block.source} is cut short or corrupt: {cause}. Download it again.")
