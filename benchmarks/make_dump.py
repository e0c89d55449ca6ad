"""Make a large bz2 dump from a text file's paragraphs, or by repeating a small dump's pages.

python -m benchmarks.make_dump corpus.txt zhwiki-large.xml.bz2
python -m benchmarks.make_dump examples/zhwiki-sample.xml zhwiki-large.xml.bz2 --megabytes 100
"""

import argparse
import bz2
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from xml.sax.saxutils import escape

from w2v_cli.base.parallel import Compute, ordered_map
from w2v_cli.base.reading import open_source
from w2v_cli.wiki.discovery import is_dump

PARAGRAPHS_PER_PAGE = 20
STREAM_BYTES = 2_000_000
HEADER = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="{0}">
  <siteinfo>
    <dbname>{0}wiki</dbname>
  </siteinfo>
"""
PAGE = """  <page>
    <title>Page {0}</title>
    <ns>0</ns>
    <id>{0}</id>
    <revision>
      <id>{0}</id>
      <text xml:space="preserve">{1}</text>
    </revision>
  </page>
"""
NOT_IN_XML = dict.fromkeys([*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF])


def pages_of_text(path: Path) -> Iterator[bytes]:
    with open_source(path) as source:
        for number in count(1):
            if not (lines := list(islice(source.stream, PARAGRAPHS_PER_PAGE))):
                return
            text = b"\n".join(lines).decode().translate(NOT_IN_XML)
            yield PAGE.format(number, escape(text)).encode()


def split_dump(path: Path) -> tuple[bytes, list[bytes]]:
    """What comes before the first page, and the whole pages."""
    with open_source(path) as source:
        header, *pages = source.stream.read().split(b"<page>")
    ends = (page.partition(b"</page>") for page in pages)
    return header, [b"<page>" + page + end + b"\n" for page, end, _ in ends if end]


def streams(header: bytes, pages: Iterable[bytes]) -> Iterator[bytes]:
    stream = bytearray(header)
    for page in pages:
        stream += page
        if len(stream) >= STREAM_BYTES:
            yield bytes(stream)
            stream.clear()
    yield bytes(stream) + b"</mediawiki>\n"


def make_dump(source: Path, output: Path, megabytes: float | None, language: str) -> None:
    wrapping = HEADER.format(language).encode()
    header, dump_pages = split_dump(source) if is_dump(source) else (wrapping, [])

    def pages() -> Iterator[bytes]:
        size = 0
        while True:
            for page in dump_pages or pages_of_text(source):
                yield page
                size += len(page)
                if megabytes and size >= megabytes * 1e6:
                    return
            if not megabytes or not size:
                return

    with output.open("wb") as stream:
        stream.writelines(ordered_map(bz2.compress, streams(header, pages()), Compute().cores))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("source", type=Path, help="UTF-8 text, or an XML dump")
    parser.add_argument("output", type=Path)
    parser.add_argument("--megabytes", type=float, help="XML to write; default: the source once")
    parser.add_argument("--language", default="zh", help="of a text file")
    make_dump(**vars(parser.parse_args()))
