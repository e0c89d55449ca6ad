"""Parts text into clauses, at the marks where no segmenter would cut otherwise for it."""

import re

from w2v_cli.base.alphabets import HAN
from w2v_cli.text.rules import Rules

_FULL_WIDTH_MARKS, _OTHER_MARKS = "，。！？；", ",.!?;…~"


def in_clauses(text: str, rules: Rules) -> tuple[str, list[int]]:
    """Normalised lines to a line for each clause, and how many each of those lines has made.

    Korean stays whole, since each word is read in the context of its line.
    """
    if rules.lang != "ko":
        in_words = set("".join(rules.user_words))
        for mark in set(_FULL_WIDTH_MARKS) - in_words:
            text = text.replace(mark, mark + "\r")
        if marks := re.escape("".join(set(_OTHER_MARKS) - in_words)):
            # Before a letter or a digit, a mark may be part of a word: 1,000 and node.js.
            letter = rf"[^\W{HAN}]" if rules.lang == "zh" else r"\w"
            text = re.sub(f"[{marks}](?!{letter})", ",\r", text)
    counts = [line.count("\r") + 1 for line in text.split("\n")[:-1]]
    return text.replace("\r", "\n"), counts
