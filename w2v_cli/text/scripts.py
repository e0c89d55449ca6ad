"""Conversion between the Chinese scripts: OpenCC, with its `t2s` mended."""

import re

from w2v_cli.text.ambiguous_characters import AMBIGUOUS, Position, spell, traditional_character
from w2v_cli.text.libraries import opencc_converter
from w2v_cli.text.settings import SIMPLIFY

_AMBIGUOUS = re.compile(f"[{AMBIGUOUS}]")


def convert_text(text: str, config: str = SIMPLIFY) -> str:
    """The text in the other script. With the default `config`, converting twice changes nothing."""
    if "\0" in text:  # Some builds of OpenCC stop at one.
        return "\0".join(convert_text(part, config) for part in text.split("\0"))
    if config != SIMPLIFY:
        return opencc_converter(config)(text)
    if text.isascii():
        return text
    may_change = traditional_character(or_else=AMBIGUOUS).search
    lines = text.split("\n")
    for number, line in enumerate(lines):
        # One change can bring another within reach, as in 迴覆 → 回覆 → 回复.
        while may_change(line) and (converted := _simplify_once(line)) != line:
            lines[number] = line = converted
    return "\n".join(lines)


def _simplify_once(line: str) -> str:
    converted = opencc_converter(SIMPLIFY)(line)  # Always one character for one.
    pieces, done = [], 0
    for found in _AMBIGUOUS.finditer(line):
        at = found.start()
        pieces += [converted[done:at], spell(Position(line, converted, at))]
        done = at + 1
    return "".join([*pieces, converted[done:]])
