"""Compiled loops that cut a block of text into words and number them in a hash table.

A word is known by a 64-bit hash. Among ten million words, the odds that any two share one are
three in a million.

The loops allocate nothing, and without reference counts they compile sooner.
"""

from typing import NamedTuple

import numpy as np

from w2v_cli.base.arrays import Array
from w2v_cli.base.compiling import compiled, inlined

LINE_END = -1
"""Stands in a stream of ids wherever a line ends."""
UNKNOWN = -2

_SPACE, _NEWLINE = 32, 10


class Scan(NamedTuple):
    """One block's words and line ends, in order."""

    text: Array
    starts: Array
    ends: Array
    hashes: Array
    ids: Array


def scan_block(block: bytes, table: Array) -> Scan:
    """A block's words, with their hashes and ids.

    Words that `table` lacks get the id UNKNOWN. It is only read, so threads may share it.
    """
    text = np.frombuffer(block + b" " * 8, np.uint8)
    eight_bytes_at = np.ndarray(len(block) + 1, "<u8", text, strides=(1,))
    starts, ends = np.empty(len(text), np.uint32), np.empty(len(text), np.uint32)
    count = _find_words(text, starts, ends)
    hashes, ids = np.empty(count, np.uint64), np.empty(count, np.int32)
    _look_up(text, eight_bytes_at, starts, ends, table, hashes, ids)
    return Scan(text, starts, ends, hashes, ids)


def count_and_add(scan: Scan, table: Array, counts: Array, known: int) -> bytes:
    """Number the unknown words from `known` on. Returns them, each followed by a newline."""
    added = np.empty(len(scan.text), np.uint8)
    return added[: _count_and_add(scan, table, counts, known, added)].tobytes()


@compiled(nogil=True, _nrt=False)
def _find_words(text: Array, starts: Array, ends: Array) -> np.uint64:
    """Returns their number. A newline is a word of its own.

    There are no branches, since word lengths are too random to predict.
    """
    started = ended = np.uint64(0)
    after_letter = after_newline = False
    for position in range(len(text)):
        letter, newline = text[position] > _SPACE, text[position] == _NEWLINE
        starts[started] = ends[ended] = position
        started += np.uint64((letter > after_letter) | newline)
        ended += np.uint64((after_letter > letter) | after_newline)
        after_letter, after_newline = letter, newline
    return started


@compiled(nogil=True, _nrt=False)
def _look_up(
    text: Array,
    eight_bytes_at: Array,
    starts: Array,
    ends: Array,
    table: Array,
    hashes: Array,
    ids: Array,
) -> None:
    for word in range(len(ids)):
        position, left = np.uint64(starts[word]), np.int64(ends[word]) - np.int64(starts[word])
        state = np.uint64(0)
        while left > 8:
            state = scramble(state ^ eight_bytes_at[position])
            position, left = position + np.uint64(8), left - 8
        hashes[word] = scramble(state ^ (eight_bytes_at[position] << np.uint64(64 - 8 * left)))
    # In a loop of their own, the table's cache misses overlap.
    for word in range(len(ids)):
        found = np.int64(table[_slot(table, hashes[word]), 1]) - 1
        ids[word] = LINE_END if text[starts[word]] == _NEWLINE else found if found >= 0 else UNKNOWN


@compiled(nogil=True, _nrt=False)
def _count_and_add(scan: Scan, table: Array, counts: Array, known: int, added: Array) -> int:
    size = 0
    for word in range(len(scan.ids)):
        if scan.ids[word] == UNKNOWN:
            slot = _slot(table, scan.hashes[word])
            if not table[slot, 1]:
                known += 1
                table[slot, 0], table[slot, 1] = scan.hashes[word], known
                for position in range(scan.starts[word], scan.ends[word]):
                    added[size] = scan.text[position]
                    size += 1
                added[size] = _NEWLINE
                size += 1
            scan.ids[word] = np.int64(table[slot, 1]) - 1
        if scan.ids[word] != LINE_END:
            counts[scan.ids[word]] += 1
    return size


@compiled(nogil=True, _nrt=False)
def renumber(ids: Array, new_ids: Array, last: int) -> tuple[int, int]:
    """In place, without empty lines or words whose new id is UNKNOWN.

    Returns how many ids are kept, and the last of them, which the next call is given as `last`.
    """
    kept = 0
    for index in range(len(ids)):
        old = ids[index]
        new = LINE_END if old == LINE_END else np.int64(new_ids[old])
        ids[kept] = new
        wanted = (new >= 0) | ((new == LINE_END) & (last != LINE_END))
        kept, last = kept + wanted, new if wanted else last  # type: ignore[assignment]
    return kept, last


@inlined
def scramble(bits: np.uint64) -> np.uint64:
    """SplitMix64's mixer: one to one, and every bit of the result depends on every bit given."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def _slot(table: Array, key: np.uint64) -> np.uint64:
    """Where `key` is or belongs. A row of the table is (hash, id + 1), and zeros while free."""
    mask = np.uint64(len(table) - 1)
    slot = key & mask
    while table[slot, 0] != key and table[slot, 1]:
        slot = (slot + np.uint64(1)) & mask
    return slot
