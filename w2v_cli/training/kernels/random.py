"""Random choices. Draw number n of a seed is a pure function of both, so there is no state."""

from typing import NamedTuple

import numpy as np

from w2v_cli.base.compiling import inlined
from w2v_cli.tokens.scanning import LINE_END, scramble
from w2v_cli.training.kernels.memory import Buffer
from w2v_cli.training.kernels.simd import choose, keep_rolled

GROUP = 4
"""So many positions in a row share a step, and so their noise words."""

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_LOW_BITS = 2**31 - 1


class Windows(NamedTuple):
    """The rows of `sampling.window_table`, one of which is drawn for every two groups."""

    lefts: Buffer
    rights: Buffer
    choices: int
    widest: int


@inlined
def draw(seed: int, number: int) -> int:
    """63 random bits (SplitMix64)."""
    bits = scramble(np.uint64(seed) + np.uint64(number) * _GOLDEN_RATIO)
    return np.int64(bits >> np.uint64(1))  # type: ignore[return-value]


@inlined
def below(bits: int, limit: int) -> int:
    """A whole number under `limit`, from the top 31 of `draw`'s bits."""
    return ((bits >> 32) * limit) >> 31


@inlined
def happens(bits: int, chance: int) -> bool:
    """True with a `chance` from `sampling.as_chances`, by the low 31 of `draw`'s bits."""
    return (bits & _LOW_BITS) < chance


@inlined
def draw_windows(
    windows: Windows, seed: int, line_ends: Buffer, lines: int, lefts: Buffer, rights: Buffer
) -> None:
    """How many neighbours each word has on its left and on its right, within its line."""
    for first in range(0, line_ends[lines - 1], 2 * GROUP):
        keep_rolled()
        at = 2 * GROUP * below(draw(seed, first), windows.choices)
        for offset in range(2 * GROUP):
            lefts[first + offset] = windows.lefts[at + offset]
            rights[first + offset] = windows.rights[at + offset]
    start = 0
    for line in range(lines):
        end = line_ends[line]
        for offset in range(min(windows.widest, end - start)):
            keep_rolled()
            lefts[start + offset] = min(lefts[start + offset], offset)
            rights[end - 1 - offset] = min(rights[end - 1 - offset], offset)
        start = end


@inlined
def subsample(
    ids: Buffer,
    start: int,
    end: int,
    keep: Buffer,
    last: int,
    seed: int,
    words: Buffer,
    line_ends: Buffer,
) -> int:
    """Copy the words that are kept, and where their lines end. Returns the number of lines.

    `keep[0]` is zero and stands for LINE_END, which spares the loop any branch. `keep[last]`
    stands for all later words too, which keeps the table in the cache.
    """
    count = lines = 0
    for first in range(start, end, 32):
        # Deciding first, in two bits a word, lets the lookups overlap instead of awaiting stores.
        size, verdicts = min(end - first, 32), 0
        for offset in range(size):
            keep_rolled()
            word = ids[first + offset]
            kept = happens(draw(seed, first + offset), keep[min(word - LINE_END, last)])
            verdicts |= (kept + 2 * (word == LINE_END)) << (2 * offset)
        for offset in range(size):
            keep_rolled()
            words[count], line_ends[lines] = ids[first + offset], count
            count, lines, verdicts = (
                count + (verdicts & 1),
                lines + (verdicts >> 1 & 1),
                verdicts >> 2,
            )
    # Prefetching reads past the last word, and must not find a LINE_END there.
    words[count], line_ends[lines] = 0, count
    return lines + 1


@inlined
def noise_entry(size: int, seed: int, number: int) -> tuple[int, int]:
    """The entry of the alias table for one word of a stream, and bits for `happens`.

    Draws that are 64 apart take neighbouring entries, eight in a row, and so share a cache line.
    """
    group, member = number & ~(7 << 6), number >> 6 & 7
    entry = below(draw(seed, ~group), size) + member
    return entry if entry < size else entry % size, draw(seed, number)


@inlined
def draw_noise(aliases: Buffer, size: int, seed: int, noise: Buffer, count: int) -> None:
    """Walker's alias method: pick an entry, then keep it or take its alias."""
    for number in range(count):
        keep_rolled()
        entry, bits = noise_entry(size, seed, number)
        noise[number] = choose(happens(bits, aliases[2 * entry]), entry, aliases[2 * entry + 1])
