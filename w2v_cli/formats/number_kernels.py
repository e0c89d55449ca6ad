"""Numbers to and from text in compiled loops, for files large enough to repay loading numba."""

from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from w2v_cli.base.compiling import compiled, inlined
from w2v_cli.vectors.matrix import Floats

Bytes = NDArray[np.uint8]

_POWERS = np.array([float(10**n) for n in range(64)])
_SPACE, _NEWLINE, _RETURN, _PLUS, _MINUS, _POINT, _ZERO, _E = b" \n\r+-.0e"
_LOWER_CASE_BIT = 32
_DIGITS = 9  # The fewest that tell every two float32 values apart.
_LONGEST_NUMBER = len(" -0.000123456789")
# With `_nrt` on, counting references to the text takes as long as reading it.
_inlined = partial(inlined, _nrt=False)


def parse_rows(block: bytes, dim: int) -> tuple[list[bytes | None], Floats]:
    """Each line's word and vector. The word is None where the line is anything but ordinary."""
    text = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(text == _NEWLINE)
    if len(ends) * dim > len(block):  # Mostly blank or short lines: allocate nothing for them.
        return [], np.empty((0, dim), np.float32)
    vectors = np.empty((len(ends), dim), np.float32)
    words = np.empty((len(ends), 2), np.intp)
    _parse(text, ends, vectors, words)
    return [block[start:end] if end > start else None for start, end in words.tolist()], vectors


def format_rows(vectors: Floats, separator: bytes) -> list[bytes]:
    """Each row as `%.9g` would write its numbers."""
    text = np.empty(vectors.size * _LONGEST_NUMBER, np.uint8)
    ends = np.empty(len(vectors), np.intp)
    if not np.isfinite(vectors).all():
        raise ValueError("only finite numbers can be written")
    _format(np.array(vectors), separator[0], text, ends)
    whole = text[: ends[-1]].tobytes()
    starts = [0, *ends.tolist()]
    return [whole[start : end - 1] for start, end in pairwise(starts)]


@_inlined
def _digits(text: Bytes, at: int, value: float) -> tuple[int, float]:
    while _ZERO <= text[np.uint64(at)] < _ZERO + 10:  # An unsigned index needs no wrap-around test.
        value = value * 10 + (text[np.uint64(at)] - _ZERO)
        at += 1
    return at, value


@_inlined
def _number(text: Bytes, at: int) -> tuple[int, float]:
    """Where the number ends, and its value or NaN. The line's newline stops every loop."""
    negative = text[at] == _MINUS
    start = at + negative
    at, value = _digits(text, start, 0.0)
    if at == start:
        return at, np.nan
    exponent = 0
    if text[at] == _POINT:
        start = at + 1
        at, value = _digits(text, start, value)
        exponent = start - at
    if text[at] | _LOWER_CASE_BIT == _E:
        down = text[at + 1] == _MINUS
        start = at + 1 + (down or text[at + 1] == _PLUS)
        at, size = _digits(text, start, 0.0)
        if not 0 < at - start < 4:
            return at, np.nan
        exponent += -int(size) if down else int(size)
    if abs(exponent) >= len(_POWERS):
        return at, np.nan
    value = value / _POWERS[-exponent] if exponent < 0 else value * _POWERS[exponent]
    return at, value * (1 - 2 * negative)


@compiled(nogil=True, error_model="numpy")
def _parse(text: Bytes, ends: NDArray[np.intp], vectors: Floats, words: NDArray[np.intp]) -> None:
    for line in range(len(ends)):
        at = start = ends[line - 1] + 1 if line else 0
        while text[at] != _SPACE and text[at] != _NEWLINE:
            at += 1
        words[line, 0], words[line, 1] = start, at
        ordinary = True
        for column in range(vectors.shape[1]):
            if text[at] != _SPACE:
                ordinary = False
                break
            while text[at] == _SPACE:
                at += 1
            at, value = _number(text, at)
            vectors[line, column] = value
            ordinary &= not np.isnan(value)
        while text[at] == _SPACE or text[at] == _RETURN:
            at += 1
        if not ordinary or at != ends[line]:
            words[line, 1] = start


@_inlined
def _put(text: Bytes, at: int, value: int, width: int) -> int:
    """Write the last `width` digits of `value`."""
    rest = np.uint64(value)
    for place in range(at + width - 1, at - 1, -1):
        text[np.uint64(place)] = np.uint64(_ZERO) + rest % np.uint64(10)
        rest //= np.uint64(10)
    return at + width


@_inlined
def _put_number(text: Bytes, at: int, value: float) -> int:
    text[at] = _MINUS
    at += int(np.signbit(value))
    size = abs(value)
    if size == 0:
        return _put(text, at, 0, 1)
    # The power of ten that gives the number nine digits before its point.
    shift = _DIGITS - 1 + (size < 1) + (size < 0.1) + (size < 0.01)
    while _shifted(size, shift) < 1e8:
        shift += 1
    while np.rint(_shifted(size, shift)) >= 1e9:
        shift -= 1
    scaled = np.rint(_shifted(size, shift))
    exponent = _DIGITS - 1 - shift
    if -4 <= exponent < 0:
        text[at], text[at + 1] = _ZERO, _POINT
        text[at + 2] = text[at + 3] = text[at + 4] = _ZERO
        at = _put(text, at + 1 - exponent, int(scaled), _DIGITS)
    else:
        whole = exponent + 1 if 0 <= exponent < _DIGITS else 1
        _put(text, at + 1, int(scaled), _DIGITS)
        for place in range(at, at + whole):
            text[place] = text[place + 1]
        text[at + whole] = _POINT
        at += _DIGITS + 1
    while text[at - 1] == _ZERO:
        at -= 1
    at -= text[at - 1] == _POINT
    if not -4 <= exponent < _DIGITS:
        text[at], text[at + 1] = _E, _MINUS if exponent < 0 else _PLUS
        at = _put(text, at + 2, abs(exponent), 2)
    return at


@_inlined
def _shifted(size: float, shift: int) -> float:
    return float(size * _POWERS[shift] if shift >= 0 else size / _POWERS[-shift])


@compiled(nogil=True, error_model="numpy")
def _format(vectors: Floats, separator: int, text: Bytes, ends: NDArray[np.intp]) -> None:
    at = 0
    for row in range(len(vectors)):
        for value in vectors[row]:
            at = _put_number(text, at, np.float64(value))
            text[at] = separator
            at += 1
        ends[row] = at
