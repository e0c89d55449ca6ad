"""The tables behind the random choices: which words to keep, and which to draw as noise."""

import numpy as np

from w2v_cli.base.arrays import Array
from w2v_cli.base.compiling import compiled


def as_chances(probabilities: Array) -> Array:
    """Thresholds for 31 random bits."""
    return np.asarray(probabilities.clip(0, 1) * 2**31, np.uint32)


def keep_probabilities(counts: Array, sample: float) -> Array:
    """word2vec's rule, which thins the words whose share of the text is over 2.6 × `sample`."""
    if not sample:
        return np.ones(len(counts))
    ratio = sample * counts.sum() / np.maximum(counts, 1)
    return np.asarray(np.minimum(np.sqrt(ratio) + ratio, 1))


def window_table(window: int, cbow: bool, group: int) -> tuple[Array, Array]:
    """How far windows reach to the left and to the right, for two groups of positions in each row.

    As in word2vec, a side reaches from 1 to `window`, evenly. CBOW learns best from a mix of wide
    and narrow windows, and keeps one for a whole row. Skip-gram's sides add up to `window` + 1,
    and the left one grows within a group, whose windows thus cover nearly the same words.
    """
    reaches = np.arange(1, window + 1)
    if cbow:
        return (lefts := np.repeat(reaches[:, None], 2 * group, axis=1)), lefts
    up_and_down = np.append(reaches, reaches[::-1])
    turns = np.arange(2 * window)[:, None] + np.arange(2 * group)
    lefts = up_and_down.take(turns, mode="wrap").reshape(-1, group)
    lefts = np.sort(lefts).reshape(-1, 2 * group)
    return lefts, window + 1 - lefts


def uses_of_rows(uses: Array, starts: Array, rows: Array) -> Array:
    """How often each row is used, if word k takes `rows[starts[k] : starts[k + 1]]` each time."""
    return np.bincount(rows[: starts[-1]], np.repeat(uses, np.diff(starts)))


def alias_table(weights: Array) -> Array:
    """Rows of (chance, alias), from which `random.draw_noise` draws in proportion to `weights`."""
    shares = weights * (len(weights) / weights.sum())
    aliases = np.arange(len(weights))
    _pair_up(shares, aliases)
    return np.stack([as_chances(shares), aliases.astype(np.uint32)], axis=1)


@compiled(_nrt=False)
def _pair_up(shares: Array, aliases: Array) -> None:
    """Fill each entry that has under one share from one that has more (Vose 1991)."""
    rich = 0
    for entry in range(len(shares)):
        poor = entry
        while shares[poor] < 1 and aliases[poor] == poor:
            while rich < len(shares) and shares[rich] < 1:
                rich += 1
            if rich == len(shares):
                return
            aliases[poor] = rich
            shares[rich] -= 1 - shares[poor]
            poor = rich
