"""Tells what kind of file an input is, and names the kinds that are not read."""

import codecs
import json
import re
from pathlib import Path
from typing import Literal

from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import COMPRESSORS
from w2v_cli.base.reading import Source

Kind = Literal["text", "delimited", "json", "workbook", "parquet"]

_SAVE_AS_TEXT = "Save it as plain text"
_PANDOC = "Convert it with: pandoc FILE -t plain --wrap=none -o text.txt"
_UNPACK = "Unpack it, and name the result"
# Each kind that is not read: what to call it, and a step that makes it readable.
_UNREAD = {
    "word": ("a Word document", _PANDOC),
    "epub": ("an e-book", _PANDOC),
    "opendocument": ("an OpenDocument file", _PANDOC),
    "rtf": ("an RTF document", _SAVE_AS_TEXT),
    "slides": ("a PowerPoint file", "Save its outline as plain text"),
    "office": ("an old or password-protected Office file", _SAVE_AS_TEXT + ", or as CSV"),
    "pdf": ("a PDF", "Convert it with: pdftotext FILE text.txt"),
    "rar": ("a RAR archive", _UNPACK),
    "sevenzip": ("a 7-Zip archive", _UNPACK),
    "zstd": ("compressed with Zstandard", "Unpack it with: zstd -d FILE"),
    "sqlite": ("an SQLite database", "Export the table as CSV"),
    "stata": ("a Stata file", "Export the table as CSV"),
    "spss": ("an SPSS file", "Export the table as CSV"),
    "sogou": ("a Sogou dictionary", "Convert it to one word a line, as with imewlconverter"),
    "dump": ("a Wikipedia dump", "Run `w2v extract` on it first"),
    "pages": (
        "Wikipedia pages without the rest of their dump",
        "Put <mediawiki> before them and </mediawiki> after, and run `w2v extract` on that",
    ),
    "xml": (
        "XML, whose ids and dates would become words",
        'Make a table of it with pandas.read_xml(FILE).to_csv("table.csv"), or give --raw',
    ),
    "subtitles": (
        "subtitles, whose times would become words",
        "Keep the speech with: grep -av -e '-->' -e '^[0-9]*.$' -e WEBVTT FILE > text.txt",
    ),
    "substation": (
        "subtitles, whose times and styles would become words",
        "Keep the speech with: grep -a ^Dialogue FILE | cut -d, -f10- "
        r"| sed 's/{[^}]*}//g; s/\\N/ /g' > text.txt",
    ),
    "tagged": (
        "tagged with parts of speech, which would become words",
        "Take them off with: sed -E 's#^[0-9-]+/m##; s#[][/][A-Za-z]*##g' FILE > words.txt "
        "and give that to `w2v train`",
    ),
}
_MAGIC = re.compile(
    rb"(?P<parquet>PAR1\x15)|(?P<office>\xd0\xcf\x11\xe0)|(?P<pdf>%PDF-\d)|(?P<rtf>{\\rtf)"
    rb"|(?P<rar>Rar!\x1a)|(?P<sevenzip>7z\xbc\xaf)|(?P<zstd>\x28\xb5\x2f\xfd)"
    rb"|(?P<sqlite>SQLite format 3\0)|(?P<stata><stata_dta>)|(?P<spss>\$FL[23]@)"
    rb"|(?P<sogou>@\x15\0\0[DE]CS)"
)
_DUMP = re.compile(r'(?s).{0,200}?<mediawiki[ >]|{"index":{')
_MARKED_UP = re.compile(
    r"\s*(?:(?P<pages><page>\s*<title>)"
    r"|(?P<xml><\?xml(?![\s\S]{0,500}<(?i:html|!doctype html)))"
    r"|(?P<subtitles>WEBVTT\s|\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->)"
    r"|(?P<substation>\[Script Info\])"
    r"|(?P<tagged>(?:[^\s/]{1,30}+/[A-Za-z]{1,5}(?:\][a-z]+)?\s++){8})"
    r'|(?P<json>{\s*"|\[\s*[\[{"]))'
)
_SUFFIXES: dict[str, Kind] = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "delimited"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
}


def _suffix_of(path: Path) -> str:
    """The suffix in lower case, without that of a compressor: `.csv` for `A.CSV.gz`."""
    suffix = path.suffix.lower()
    return Path(path.stem).suffix.lower() if suffix in COMPRESSORS else suffix


def binary_kind(source: Source, zipped: str | None = None) -> Kind | None:
    """The kind of a binary table, or None for what may be text. Refuses the other known kinds."""
    found = _MAGIC.match(source.peek(32))
    kind = zipped or (found and found.lastgroup)
    if not kind:
        return None
    if kind == "parquet":
        return "parquet"
    spreadsheets = ("office", ".xls"), ("office", ".et"), ("opendocument", ".ods")
    if kind == "workbook" or (kind, _suffix_of(source.path)) in spreadsheets:
        return "workbook"
    raise _unread(source.name, kind)


def named_kind(path: Path) -> Kind | None:
    return _SUFFIXES.get(_suffix_of(path))


def is_other_binary(source: Source) -> bool:
    """Whether a file has zero bytes, and neither the name of text nor the mark of UTF-16."""
    head = source.peek(1024)
    if b"\0" not in head or head.startswith((codecs.BOM_LE, codecs.BOM_BE)):
        return False
    return _suffix_of(source.path) not in (".txt", ".md", *_SUFFIXES)


def refuse_dump(name: str, opening: str) -> None:
    if ("<mediawiki" in opening[:220] or opening.startswith("{")) and _DUMP.match(opening):
        raise _unread(name, "dump")


def opens_as_json(source: Source, opening: str) -> bool:
    """Refuses the kinds of text whose markup would become words."""
    found = _MARKED_UP.match(opening)
    kind = found and found.lastgroup
    if not kind and source.path.suffix.lower() == ".xml" and opening.lstrip().startswith("<"):
        kind = None if opening.lstrip().startswith("<doc ") else "xml"
    if kind and kind != "json":
        raise _unread(source.name, kind)
    return kind == "json" and _starts_with_a_value(opening)


def _starts_with_a_value(opening: str) -> bool:
    """A value that runs on past the opening counts. Prose such as `[[1]] A note` does not."""
    try:
        text = opening.lstrip()
        _, end = json.JSONDecoder(strict=False).raw_decode(text)
        return text[end:].lstrip(" ,\t")[:1] in ("", "\n", "{")
    except json.JSONDecodeError as error:
        return error.pos > len(opening) // 2 > 1000 or "Unterminated" in error.msg
    except (ValueError, RecursionError):
        return True


def _unread(name: str, kind: str) -> W2VError:
    what, step = _UNREAD[kind]
    return W2VError(f"{name} is {what}. {step}" + ("" if "FILE " in step + " " else "."))
