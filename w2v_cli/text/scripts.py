"""Conversion between the Chinese scripts: OpenCC, with its `t2s` mended."""

import re

from w2v_cli.text.doubtful import DOUBTFUL, Place, spell
from w2v_cli.text.libraries import opencc_converter
from w2v_cli.text.settings import SIMPLIFY

_DOUBTFUL = re.compile(f"[{DOUBTFUL}]")


def convert_text(text: str, config: str = SIMPLIFY) -> str:
    """With the default configuration, converting twice changes nothing."""
    if "\0" in text:  # Some builds of OpenCC stop at one.
        return "\0".join(convert_text(part, config) for part in text.split("\0"))
    if config != SIMPLIFY:
        return opencc_converter(config)(text)
    converted = _simplify_once(text)
    if converted == text:
        return text
    # One change can bring another within reach, as in 迴覆 → 回覆 → 回复.
    lines = converted.split("\n")
    changed = [n for n, line in enumerate(text.split("\n")) if line != lines[n]]
    settled = convert_text("\n".join(lines[n] for n in changed)).split("\n")
    for n, line in zip(changed, settled, strict=True):
        lines[n] = line
    return "\n".join(lines)


def _simplify_once(text: str) -> str:
    converted = opencc_converter(SIMPLIFY)(text)  # Always one character for one.
    pieces, done = [], 0
    for found in _DOUBTFUL.finditer(text):
        at = found.start()
        spelling = spell(Place(text, converted, at))
        if spelling != converted[at]:
            pieces += [converted[done:at], spelling]
            done = at + 1
    return "".join([*pieces, converted[done:]])
