"""Student's t distribution and the control of false discoveries, for whole arrays at a time."""

import numpy as np
from numpy.typing import ArrayLike

from w2v_cli.base.arrays import Array

_STEPS = 20_000


def t_tail(t: ArrayLike, freedom: float) -> Array:
    """The chance of a value above `t`, with so many degrees of freedom (one or more)."""
    angles, log_tails = _t_table(freedom)
    beyond = np.exp(np.interp(np.arctan2(freedom**0.5, np.abs(t)), angles, log_tails))
    return np.asarray(np.where(np.less(t, 0), 1 - beyond, beyond))


def t_quantile(tail: float, freedom: float) -> float:
    """The value that is exceeded with the chance `tail`, which is under a half."""
    angles, log_tails = _t_table(freedom)
    return float(freedom**0.5 / np.tan(np.interp(np.log(tail), log_tails, angles)))


def _t_table(freedom: float) -> tuple[Array, Array]:
    """Angles, and the logarithm of the tail beyond each.

    With t = √f / tan(a), the density of the angle a is in proportion to sin(a)^(f - 1).
    """
    step = np.pi / 2 / _STEPS
    angles = step * np.arange(1, _STEPS + 1)
    log_areas = np.logaddexp.accumulate((freedom - 1) * np.log(np.sin(angles - step / 2)))
    return angles, log_areas - log_areas[-1] - np.log(2)


def q_values(p_values: Array) -> Array:
    """For each test, the lowest false discovery rate at which it counts (Benjamini-Hochberg)."""
    order = np.argsort(p_values)
    rates = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.empty(len(order))
    q[order] = np.minimum.accumulate(rates[::-1])[::-1].clip(max=1)
    return q
