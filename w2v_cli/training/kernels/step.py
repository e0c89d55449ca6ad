"""One step of gradient descent on a small batch. Every model and compiled loss goes through it.

An example has sources (rows of the input matrix) and targets (rows of the output matrix). Each
target has a weight w, positive if it should score high and negative if it should score low:

    hidden = mean of the sources
    score  = hidden · target
    loss   = |w| · log(1 + exp(-sign(w) · score))
    g      = -d loss / d score = w · sigmoid(-sign(w) · score)

So a target moves by rate · g · hidden, and hidden by the sum of rate · g · target. As in word2vec,
each source takes that whole move, not its share of the mean.

Threads update the matrices without locks. An update that two of them race on may be lost, which
costs nothing measurable (Hogwild, Niu et al. 2011).
"""

from typing import Any, NamedTuple

from numpy import float32

from w2v_cli.training.kernels.memory import LANES, Buffer, Matrix
from w2v_cli.training.kernels.simd import (
    choose,
    inlined,
    keep_rolled,
    load,
    load_strip,
    partial_dot,
    spread,
    store,
    store_strip,
    strips,
    sum_each,
    total,
    where_less,
    zeros_like,
)

REACH = 2.0
"""An example's rate is at most REACH / |hidden|², so that one step moves a score only so far.
Without it, a row that overshot on repetitive text spreads the damage to all the others."""


class Rows(NamedTuple):
    """A matrix as one thread sees it: the first `hot` rows are its own copies.

    Cores that shared those would spend their time handing them back and forth.
    """

    shared: Matrix
    own: Matrix
    hot: int


class Batch(NamedTuple):
    """One thread's scratch space. Example k owns the entries from starts[k] to starts[k + 1]."""

    sources: Buffer
    source_starts: Buffer
    targets: Buffer
    weights: Buffer
    target_starts: Buffer
    hidden: Matrix
    partial_scores: Buffer
    moves: Buffer
    rates: Buffer


@inlined
def learn(batch: Batch, examples: int, inputs: Rows, outputs: Rows, rate: float) -> float:
    """Returns the loss before the step. All scoring comes first, so its latencies overlap."""
    for example in range(examples):
        _score(batch, example, inputs, outputs, rate)
    loss = _set_moves(batch, batch.target_starts[examples])
    for example in range(examples):
        _update(batch, example, inputs, outputs)
    return float(loss)


@inlined
def _score(batch: Batch, example: int, inputs: Rows, outputs: Rows, rate: float) -> None:
    first, end = batch.source_starts[example], batch.source_starts[example + 1]
    squares = spread(0)
    for strip in range(strips(batch.hidden)):
        hidden = _read(inputs, batch.sources[first], strip)
        if end - first > 1:
            for source in range(first + 1, end):
                keep_rolled()
                hidden = hidden + _read(inputs, batch.sources[source], strip)
            hidden = hidden * (1 / (end - first))
        store_strip(batch.hidden, example, strip, hidden)
        squares = squares + partial_dot(hidden, hidden)
        for target in range(batch.target_starts[example], batch.target_starts[example + 1]):
            keep_rolled()
            score = partial_dot(hidden, _read(outputs, batch.targets[target], strip))
            if strip:
                score = score + load(batch.partial_scores, target * LANES)
            store(batch.partial_scores, target * LANES, score)
    batch.rates[example] = float32(rate) / max(float32(1), float32(rate / REACH) * total(squares))


@inlined
def _set_moves(batch: Batch, targets: int) -> Any:
    store(batch.weights, targets, spread(0))
    loss = spread(0)
    for target in range(0, targets, LANES):
        keep_rolled()
        score, weight = sum_each(batch.partial_scores, target * LANES), load(batch.weights, target)
        size, margin = _absolute(score), weight * score
        odds = exp(size)
        doubt = 1 / (1 + odds)
        error = where_less(margin, 0, 1 - doubt, doubt)
        store(batch.moves, target, weight * error)
        loss = loss + _absolute(weight) * _log_of_one_plus_inverse(odds)
        loss = loss - where_less(0, margin, 0, margin)
    return total(loss)


@inlined
def _update(batch: Batch, example: int, inputs: Rows, outputs: Rows) -> None:
    rate = batch.rates[example]
    for strip in range(strips(batch.hidden)):
        hidden = rate * load_strip(batch.hidden, example, strip)
        change = zeros_like(hidden)
        # Row numbers are read one turn early: on many servers, a load waits until the addresses
        # of all earlier stores are known.
        first, end = batch.target_starts[example], batch.target_starts[example + 1]
        following = batch.targets[first]
        for target in range(first, end):
            keep_rolled()
            row, following, move = following, batch.targets[target + 1], batch.moves[target]
            output = _read(outputs, row, strip)
            change = change + move * output
            _write(outputs, row, strip, output + move * hidden)
        first, end = batch.source_starts[example], batch.source_starts[example + 1]
        following = batch.sources[first]
        for source in range(first, end):
            keep_rolled()
            row, following = following, batch.sources[source + 1]
            _write(inputs, row, strip, _read(inputs, row, strip) + rate * change)


@inlined
def home_of(rows: Rows, row: int) -> Any:
    return choose(row < rows.hot, rows.own, rows.shared)


@inlined
def _read(rows: Rows, row: int, strip: int) -> Any:
    return load_strip(home_of(rows, row), row, strip)


@inlined
def _write(rows: Rows, row: int, strip: int, vector: Any) -> None:
    store_strip(home_of(rows, row), row, strip, vector)


@inlined
def _absolute(x: Any) -> Any:
    return where_less(x, 0, 0 - x, x)


@inlined
def exp(x: Any) -> Any:
    """For x ≥ 0, as exp(x/16)^16 by Taylor's series. Past 16 the sigmoid is flat anyway."""
    x = where_less(x, 16, x, 16) * (1 / 16)
    power = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120)))))
    for _ in range(4):
        power = power * power
    return power


@inlined
def _log_of_one_plus_inverse(x: Any) -> Any:
    """For x ≥ 1, as 2·atanh(1 / (2x + 1)), whose series is within 1e-5 after four terms."""
    u = 1 / (2 * x + 1)
    square = u * u
    return u * (2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7))))
