"""Tokens that are too long to be words."""

import re

_SEPARATOR = re.compile(rb"[\0- ]")


def without_long_tokens(text: bytes, most_bytes: int) -> tuple[bytes, int]:
    """The text without them, and how many there were.

    Such a token covers a whole stride of half the limit, so a few probes clear most texts.
    """
    stride = most_bytes // 2
    for start in range(0, len(text) - stride + 1, stride):
        end = start + stride
        if text.find(b" ", start, end) < 0 and not _SEPARATOR.search(text, start, end):
            return re.subn(rb"(?<![^\0- ])[^\0- ]{%d,}" % (most_bytes + 1), b"", text)
    return text, 0
