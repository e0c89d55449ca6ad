"""The order of work: spans of the corpus, each with its own seed and learning rate.

It follows from the seed and the epoch alone, so a checkpoint needs only a place in it.
"""

import numpy as np

from w2v_cli.base.arrays import Array
from w2v_cli.tokens.scanning import LINE_END
from w2v_cli.training.plan import Plan

SPAN = np.dtype([("start", "i8"), ("end", "i8"), ("seed", "i8"), ("rate", "f4")], align=True)
_SPAN_TOKENS = 2048
_LINE_SEARCH = 256
LONGEST_SPAN = _SPAN_TOKENS + _LINE_SEARCH
_FINAL_RATE_SHARE = 0.001
_CUTS_AT_ONCE = 4096
_SPANS_PER_BLOCK, _BLOCKS_AT_A_TIME = 128, 64
# Short, since a GPU takes as long over all of them as over one.
_SAMPLE_SPAN_TOKENS = 128
_SAMPLE_SHARE, _SAMPLE_SPANS = 0.01, (64, 1024)


def span_bounds(ids: Array) -> Array:
    """Where spans start, and the last one ends: after a line end, unless there is none near."""
    bounds = np.append(np.arange(0, len(ids), _SPAN_TOKENS), len(ids))
    for first in range(1, len(bounds) - 1, _CUTS_AT_ONCE):
        cuts = bounds[:-1][first : first + _CUTS_AT_ONCE]
        following = np.minimum(cuts[:, None] - 1 + np.arange(_LINE_SEARCH), len(ids) - 1)
        cuts += (ids[following] == LINE_END).argmax(axis=1)
    return bounds


def sample_spans(tokens: int) -> Array:
    """Even samples of the corpus at rate 0, which measure the loss and change no weight.

    They follow from the corpus's length alone, so every epoch and every run gets the same.
    """
    available = -(-tokens // _SAMPLE_SPAN_TOKENS)
    count = min(available, int(np.clip(_SAMPLE_SHARE * available, *_SAMPLE_SPANS)))
    spans = np.zeros(count, SPAN)
    spans["start"] = np.arange(count) * available // count * _SAMPLE_SPAN_TOKENS
    spans["end"] = np.minimum(spans["start"] + _SAMPLE_SPAN_TOKENS, tokens)
    spans["seed"] = np.random.default_rng(0).integers(2**63, size=count)
    return spans


def spans_of_epoch(bounds: Array, plan: Plan, epoch: int, by_block: bool = True) -> Array:
    """An epoch's spans, shuffled so that a corpus sorted by topic does not favour its end."""
    generator = np.random.default_rng([plan.seed, epoch])
    count = len(bounds) - 1
    is_large = by_block and count > _SPANS_PER_BLOCK * _BLOCKS_AT_A_TIME
    order = _shuffled_by_block(count, generator) if is_large else generator.permutation(count)
    spans = np.empty(len(order), SPAN)
    spans["start"], spans["end"] = bounds[order], bounds[order + 1]
    spans["seed"] = generator.integers(2**63, size=len(order))
    done = (epoch + np.arange(len(order)) / len(order)) / plan.epochs
    spans["rate"] = plan.lr * np.maximum(1 - done, _FINAL_RATE_SHARE)
    return spans


def _shuffled_by_block(count: int, generator: np.random.Generator) -> Array:
    """An order that has only 64 blocks of 1 MB in use at a time, and so reads each about once.

    Blocks take random places on a circle, and each spreads its spans over the next 64 places.
    """
    blocks = -(-count // _SPANS_PER_BLOCK)
    places = generator.permutation(blocks).repeat(_SPANS_PER_BLOCK)[:count]
    return np.argsort((places + generator.uniform(0, _BLOCKS_AT_A_TIME, count)) % blocks)
