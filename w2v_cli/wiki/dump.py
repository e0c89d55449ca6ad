"""Recognises a dump, XML or CirrusSearch, and cuts it into blocks of whole pages.

Nothing here depends on how the file was compressed, so parts and multistream files need no index.
"""

import codecs
import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from w2v_cli.base.errors import W2VError
from w2v_cli.base.reading import Source
from w2v_cli.wiki.site import Site

Form = Literal["xml", "cirrus"]

HEAD_BYTES = 1 << 16
# A page with all its revisions. MediaWiki allows one revision 2 MiB.
MOST_RECORD_BYTES = 64 << 20

_XML = re.compile(r"\s*(?:(?><\?.*?\?>|<!--.*?-->)\s*)*<mediawiki[\s>]", re.DOTALL)
_CIRRUS = re.compile(r'\s*\{\s*"index"\s*:\s*\{')
_HTML = re.compile(r"<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_NAMESPACE = re.compile(r'<namespace key="(-?\d{1,9})"[^<>]*>([^<>]+)</namespace>')
_LANGUAGE_CLUES = (
    re.compile(r"""<mediawiki\s[^<>]*xml:lang=["']([a-z]+)"""),
    re.compile(r'"language"\s*:\s*"([a-z]+)'),
    re.compile(r'(?:<dbname>|"(?:wiki|_index)"\s*:\s*")([a-z]{2,3})wik'),
)
_WIKI_IN_NAME = re.compile(r"^([a-z]{2,3})wik")
_PAGE_END = {"xml": b"</page>", "cirrus": b"\n"}


@dataclass(frozen=True)
class PageBlock:
    """Whole pages in UTF-8, with all that is needed to read them on another machine."""

    source: str
    form: Form
    site: Site
    data: bytes
    most_articles: int | None = None


def decode_head(head: bytes) -> str:
    return head[:HEAD_BYTES].decode(json.detect_encoding(head), errors="replace")


def form_of(head: str) -> Form | None:
    return "xml" if _XML.match(head) else "cirrus" if _CIRRUS.match(head) else None


def is_web_page(head: str) -> bool:
    return bool(_HTML.search(head, 0, 1000))


def describe(source: Source, head: str) -> tuple[Form, Site]:
    form = form_of(head)
    if form is None:
        raise W2VError(f"{source.name} {_what_else(head)}")
    if form == "xml":
        head = head.partition("<page>")[0]
    clues = [
        *(clue.search(head) for clue in _LANGUAGE_CLUES),
        _WIKI_IN_NAME.match(source.path.name),
    ]
    language = next((clue[1] for clue in clues if clue), None)
    namespaces = tuple((int(key), html.unescape(name)) for key, name in _NAMESPACE.findall(head))
    return form, Site(language, namespaces)


def page_blocks(source: Source) -> Iterator[PageBlock]:
    head = source.read()
    form, site = describe(source, decode_head(head))
    end = _PAGE_END[form]
    rest = last = b""
    for data in _as_utf8(head, source):
        data = rest + (data.replace(b"\r", b"\n") if form == "cirrus" else data)
        found = data.rfind(end, max(0, len(rest) - len(end)))
        cut = found + len(end) if found >= 0 else 0
        pages, rest = data[:cut], data[cut:]
        if pages and not pages.isspace():
            last = pages
            yield PageBlock(source.name, form, site, pages)
        if len(rest) > MOST_RECORD_BYTES:
            raise W2VError(
                f"{source.name} has a page of over {MOST_RECORD_BYTES >> 20} MiB, counting all "
                "its revisions. Use a dump of current pages, such as pages-articles."
            )
    if form == "cirrus":
        yield PageBlock(source.name, form, site, rest)
        whole = not _CIRRUS.match(decode_head((last + rest).rstrip().rpartition(b"\n")[2]))
    else:
        whole = b"</mediawiki>" in rest and b"<page>" not in rest
    if not whole:
        raise W2VError(f"{source.name} is cut short: it stops in mid-dump. Download it again.")


def _as_utf8(head: bytes, source: Source) -> Iterator[bytes]:
    """The dump's bytes in UTF-8.

    XML and JSON are Unicode by definition, and their first bytes tell which form.
    """
    encoding = json.detect_encoding(head)
    chunks = chain([head], iter(source.read, b""))
    if encoding == "utf-8":
        yield from chunks
        return
    try:
        for text in codecs.iterdecode(chunks, encoding):
            yield text.encode()
    except UnicodeError:
        raise W2VError(
            f"{source.name} is cut short or corrupt (not valid {encoding}). Download it again."
        ) from None


def _what_else(head: str) -> str:
    if not head.strip():
        return "is empty. Download the dump again."
    if is_web_page(head):
        return "is a web page, probably a server's error message. Download the dump again."
    if head.startswith(("7z", "PK\x03\x04")):
        return "is a 7z or zip archive. Unpack it first."
    return "is not a MediaWiki XML or CirrusSearch dump. Plain text goes to `w2v segment`."
