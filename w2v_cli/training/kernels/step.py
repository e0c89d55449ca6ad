"""One step of gradient descent on a group of examples. Every model and compiled loss takes it.

The examples share their sources U (rows of the input matrix) and their targets V (rows of the
output matrix). A says which sources each example has. W has a weight for each target and example,
positive if it should score high, negative if it should score low, and otherwise zero:

    H    = each example's mean of its sources
    S    = V Hᵀ
    loss = Σ |W| · log(1 + exp(-sign(W) · S))
    G    = -rate · d loss / d S = rate · W · sigmoid(-sign(W) · S)

So V moves by G H, and H by Gᵀ V. As in word2vec, each source takes that whole move, A Gᵀ V, and
not its share of the mean.

Threads update the matrices without locks. An update that two of them race on may be lost, which
costs nothing measurable (Hogwild, Niu et al. 2011).
"""

from typing import Any, NamedTuple

from w2v_cli.base.compiling import inlined
from w2v_cli.training.kernels.memory import LANES, Buffer, Tile
from w2v_cli.training.kernels.products import (
    add_to_rows,
    combine,
    multiply_transposed,
    squared_lengths,
)
from w2v_cli.training.kernels.simd import (
    absolute,
    height,
    keep_rolled,
    load,
    load_for_each,
    spread,
    store,
    total,
    where_less,
)

REACH = 2.0
"""An example's rate is at most REACH / |hidden|², so that one step moves a score only so far.
Without it, a row that overshot on repetitive text spreads the damage to all the others."""


class Side(NamedTuple):
    """A group's sources or targets. Both `weights` and `factors` have a column for each example."""

    addresses: Buffer
    weights: Buffer
    factors: Buffer
    """What the step makes of the weights: the sources' shares of the mean, or S and then G."""


class Batch(NamedTuple):
    """One thread's scratch space."""

    sources: Side
    targets: Side
    hidden: Tile
    change: Tile
    queue: Buffer
    """The rows that the products prefetch."""


@inlined
def learn(batch: Batch, source_count: int, target_count: int, rate: float) -> Any:
    """Returns the loss before the step."""
    sources, targets, hidden, change, queue = batch
    _set_shares(sources, source_count, hidden)
    combine(hidden, sources.factors, sources.addresses, source_count, queue)
    multiply_transposed(targets.factors, targets.addresses, target_count, hidden, queue)
    excess = rate / REACH * squared_lengths(hidden)
    rates = rate / where_less(excess, 1, 1, excess)
    loss = _set_moves(targets, target_count * height(hidden), rates)
    combine(change, targets.factors, targets.addresses, target_count, queue)
    add_to_rows(targets.addresses, target_count, targets.factors, hidden, queue)
    add_to_rows(sources.addresses, source_count, sources.weights, change, queue)
    return loss


@inlined
def _set_shares(sources: Side, count: int, hidden: Tile) -> None:
    sizes = spread(0)
    for source in range(count):
        keep_rolled()
        sizes = sizes + load_for_each(hidden, sources.weights, source * height(hidden))
    shares = 1 / where_less(sizes, 1, 1, sizes)
    for at in range(0, count * height(hidden), LANES):
        keep_rolled()
        store(sources.factors, at, shares * load(sources.weights, at))


@inlined
def _set_moves(targets: Side, size: int, rates: Any) -> Any:
    store(targets.weights, size, spread(0))
    loss = spread(0)
    for at in range(0, size, LANES):
        keep_rolled()
        score, weight = load(targets.factors, at), load(targets.weights, at)
        doubt, margin = 1 / (1 + exp(absolute(score))), weight * score
        store(targets.factors, at, rates * weight * where_less(margin, 0, 1 - doubt, doubt))
        loss = loss + (absolute(weight) * _surprise(doubt) - where_less(margin, 0, margin, 0))
    return total(loss)


@inlined
def exp(x: Any) -> Any:
    """For x ≥ 0, as exp(x/16)^16 by Taylor's series. Past 16 the sigmoid is flat anyway."""
    x = where_less(x, 16, x, 16) * (1 / 16)
    square = x * x
    power = 1 + x + square * (1 / 2 + x * (1 / 6) + square * (1 / 24 + x * (1 / 120)))
    for _ in range(4):
        power = power * power
    return power


@inlined
def _surprise(doubt: Any) -> Any:
    """-log(1 - doubt) for a doubt up to 1/2, by a polynomial that was fitted to within 0.01%."""
    square = doubt * doubt
    tail = 0.39912 - 0.0587 * doubt + 0.7389 * square
    return doubt * (1.00009 + 0.49492 * doubt + square * tail)
