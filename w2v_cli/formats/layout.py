"""What kind of vector file this is, from its first bytes."""

import codecs
import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile

from w2v_cli.base.errors import W2VError

MOST_DIMENSIONS = 65_536
MOST_BYTES = 10**12
FORMS = "w2v imports word2vec text and binary files, GloVe, fastText .vec and .bin, CSV and TSV."

_HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*\r?(?:\n|\Z)")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_SPARSE = re.compile(rb"\S+( +\d+:\S+)+ *")
_ROWS_SAMPLED = 50
_BYTES_SAMPLED = 4096
_REFUSED = {
    rb"\x80[\x02-\x05][\x95c\]}(]|\(dp\d|ccopy_reg\n": (
        "a pickle, which can run code when opened, so w2v never opens one. If it is a gensim "
        "model that you trust, load it in gensim and import what `save_word2vec_format` writes."
    ),
    rb"PK\x03\x04": "a zip archive. Unpack it, and import the vector file inside.",
    rb".{257}ustar(\x00|  \x00)": "a tar archive. Unpack it, and import the vector file inside.",
    rb"\x93NUMPY": f"a numpy array, which holds no words. {FORMS}",
    rb'.{4}\x00{4}\{"__metadata__":\{"w2v"': "a w2v model already. Query it with -m.",
    rb"(?i:\s*<!doctype html|\s*<html>\s*<)": "a web page. Download the vector file again.",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the real file with `git lfs pull`.",
}


@dataclass(frozen=True)
class Layout:
    binary: bool
    dim: int
    promised: int | None
    """The header's count of rows."""
    header: bytes
    tabs: bool = False


def recognise(head: bytes, name: str) -> Layout:
    for pattern, what in _REFUSED.items():
        if re.match(pattern, head, re.DOTALL):
            raise W2VError(f"{name} is {what}")
    header = _HEADER.match(head)
    promised, dim = (int(header[1]), int(header[2])) if header else (None, 0)
    if promised is not None and (dim > MOST_DIMENSIONS or 4 * promised * dim > MOST_BYTES):
        raise W2VError(
            f"The header of {name} promises {promised:,} words by {dim:,}, past the limits of "
            f"{MOST_DIMENSIONS:,} dimensions and one terabyte. Check its first line."
        )
    first_line = header[0] if header else b""
    body = head[len(first_line) :]
    lines = [line.rstrip(b"\r") for line in body.split(b"\n", _ROWS_SAMPLED)[:_ROWS_SAMPLED]]
    if not (lines := [line for line in lines if line.strip()]):
        promise = f", though its header promises {promised:,}" if promised else ""
        raise W2VError(f"{name} holds no vectors{promise}. Download or copy it again.")
    if _SPARSE.fullmatch(lines[0]):
        raise W2VError(f"{name} holds sparse index:value vectors. Import a dense file instead.")
    tabs = lines[0].count(b"\t") > 1 or bool(re.match(rb"[^ \t]+\t-?\d", lines[0]))
    widths = [_trailing_numbers(line.replace(b"\t", b" ") if tabs else line) for line in lines]
    # A word may end in a number, as `Windows 7` does, so the usual row decides.
    usual = max(Counter(widths).items(), key=lambda item: item[::-1])[0]
    if not usual and _looks_binary(body):
        dim = dim if header else _binary_dim(body)
        if dim:
            return Layout(True, dim, promised, first_line)
    elif header and usual > dim and dim not in widths:
        raise W2VError(
            f"The header of {name} promises {dim:,} numbers a word, but its rows hold {usual:,}. "
            "Mend its first line."
        )
    elif 0 < (dim := dim if header else usual) <= MOST_DIMENSIONS:
        return Layout(False, dim, promised, first_line, tabs)
    raise W2VError(f"{name} is not a vector file: no word is followed by numbers. {FORMS}")


def is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _trailing_numbers(line: bytes) -> int:
    fields = [field for field in line.split(b" ")[1:] if field]
    return sum(1 for _ in takewhile(is_number, reversed(fields)))


def _looks_binary(body: bytes) -> bool:
    return not is_text(body[:_BYTES_SAMPLED], whole=len(body) <= _BYTES_SAMPLED)


def is_text(data: bytes, whole: bool) -> bool:
    try:
        codecs.utf_8_decode(data, "strict", whole)
    except UnicodeDecodeError:
        return False
    return not _CONTROL.search(data)


def _binary_dim(body: bytes) -> int:
    """With no header: the least width at which every row starts with a readable word, or 0."""

    def fits(dim: int) -> bool:
        at = 0
        for row in range(_ROWS_SAMPLED):
            if body[at : at + 2] in (b"", b"\n"):
                return row > 1 and at <= len(body)
            space = body.find(b" ", at, at + _BYTES_SAMPLED)
            if space <= at or not is_text(body[at:space], whole=False):
                return False
            at = space + 1 + 4 * dim
        return True

    return next(filter(fits, range(1, _BYTES_SAMPLED + 1)), 0)
