"""Applies a rule to every token of a text, at a fraction of the cost of a look-up for each.

Nearly all tokens are short, and are either kept or dropped. Up to four UTF-16 units make one
64-bit key, so numpy can look those up in a table of the verdicts so far. The rest go to the rule.
"""

from collections.abc import Callable
from functools import lru_cache
from operator import eq

import numpy as np

from w2v_cli.base.arrays import Array
from w2v_cli.text.user_words import put_back

_KEY_UNITS = 4
_KEY_MASKS = np.array([(1 << 16 * units) - 1 for units in range(_KEY_UNITS + 1)], np.uint64)
_SLOT_BITS = 21
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_DROPPED, _REWRITTEN = "\x02", "\x03"
_SPACE = ord(" ")


class Rewriter:
    """Rewrites each token by a rule, and remembers the verdicts.

    `rule` gives the words to write for a token, with a space between two.

    Those that are `unwanted` are dropped.
    """

    def __init__(self, rule: Callable[[str], str], unwanted: frozenset[str]) -> None:
        self._rule, self._unwanted = rule, unwanted
        # A slot holds the key of a token to keep, the inverted key of one to drop, or the key
        # plus one of one to rewrite.
        self._verdicts = np.zeros(1 << _SLOT_BITS, np.uint64)
        self._rewritten = lru_cache(maxsize=1 << 16)(self._rewrite)

    def __call__(self, text: str) -> tuple[bytes, int]:
        """Tokens between spaces to UTF-8, with a space after each, and how many were dropped."""
        data = f" {text}{' ' * _KEY_UNITS}".encode("utf-16-le")
        units = np.frombuffer(data, "<u2").copy()
        is_letter = units != _SPACE
        edges = np.flatnonzero(is_letter[1:] != is_letter[:-1]) + 1
        starts, ends = edges[::2], edges[1::2]
        windows = np.ndarray(len(units) - _KEY_UNITS + 1, "<u8", data, strides=(2,))
        is_short = ends - starts <= _KEY_UNITS
        keys = windows[starts] & _KEY_MASKS.take(ends - starts, mode="clip")
        slots = (keys * _SPREAD >> np.uint64(64 - _SLOT_BITS)).astype(np.intp)

        verdicts = self._verdicts[slots]
        is_known = (verdicts == keys) | (verdicts == ~keys) | (verdicts == keys + 1)
        unknown = np.flatnonzero(is_short & ~is_known)
        new_keys, first = np.unique(keys[unknown], return_index=True)
        self._verdicts[slots[unknown[first]]] = self._judge(new_keys)
        verdicts[unknown] = self._verdicts[slots[unknown]]
        kept, dropped = is_short & (verdicts == keys), is_short & (verdicts == ~keys)

        others = np.flatnonzero(~(kept | dropped))
        spans = zip((2 * starts[others]).tolist(), (2 * ends[others]).tolist(), strict=True)
        outputs = [self._rewritten(data[start:end]) for start, end in spans]
        steps = np.zeros(len(units), np.int8)
        steps[starts[kept]] = 1
        steps[ends[kept] + 1] -= 1
        wanted = steps.cumsum(dtype=np.int8).view(bool)
        units[starts[others]], wanted[starts[others]] = ord(_REWRITTEN), True
        marked = put_back(units[wanted].tobytes().decode("utf-16-le").encode(), _REWRITTEN, outputs)
        output = marked.replace(_DROPPED.encode(), b"")
        return output, int(np.count_nonzero(dropped)) + len(marked) - len(output)

    def _judge(self, keys: Array) -> Array:
        """The verdicts on these tokens, as the table holds them."""
        spaced = np.column_stack([keys, np.full_like(keys, _SPACE)]).astype("<u8")
        tokens = spaced.tobytes().decode("utf-16-le").replace("\0", "").split(" ")[:-1]
        stays = np.fromiter(map(eq, tokens, map(self._rule, tokens)), bool)
        is_unwanted = np.fromiter(map(self._unwanted.__contains__, tokens), bool)
        return np.where(is_unwanted, ~keys, keys + ~stays)

    def _rewrite(self, spelt: bytes) -> bytes:
        token = spelt.decode("utf-16-le")
        words = [token] if token in self._unwanted else self._rule(token).split(" ")
        return "".join(
            [_DROPPED if word in self._unwanted else word + " " for word in words]
        ).encode()
