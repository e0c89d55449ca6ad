"""Queries such as `王子 - 男 + 女`."""

import re
from collections.abc import Callable
from typing import Literal

from w2v_cli.errors import W2VError

Method = Literal["add", "mul"]
"""How an analogy is scored. See `search.analogy_scores`."""
DEFAULT_METHOD: Method = "add"

SIGNS = {"+": 1, "＋": 1, "-": -1, "−": -1, "－": -1}
_SIGN = re.compile(f"([{re.escape(''.join(SIGNS))}])")


def signed_words(query: str, is_known: Callable[[str], bool]) -> list[tuple[int, str]]:
    """A known word is never taken apart, so `covid-19` and `c++` mean themselves.

    Words with no sign between them are added. Signs need no spaces when every word is known.
    """
    if is_known(query):
        return [(1, query)]
    terms = []
    sign = None
    for chunk in query.split():
        pieces = [piece for piece in _SIGN.split(chunk) if piece]
        joined = len(pieces) > 1 and pieces[-1] not in SIGNS and not is_known(chunk)
        if not (joined and all(piece in SIGNS or is_known(piece) for piece in pieces)):
            pieces = [chunk]
        for piece in pieces:
            if piece in SIGNS:
                sign = SIGNS[piece] * (sign or 1)
            else:
                terms.append((sign or 1, piece))
                sign = None
    if sign or not terms:
        raise W2VError(f'The query "{query}" lacks a word. Write it like "王子 - 男 + 女".')
    return terms
