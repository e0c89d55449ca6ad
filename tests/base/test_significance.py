import math

import numpy as np
import pytest

from w2v_cli.base.significance import q_values, t_quantile, t_tail


@pytest.mark.parametrize(
    ("freedom", "quantile"), [(1, 6.3138), (2, 2.9200), (5, 2.0150), (30, 1.6973), (1000, 1.6464)]
)
def test_the_quantiles_are_those_of_the_printed_tables(freedom, quantile):
    assert t_quantile(0.05, freedom) == pytest.approx(quantile, abs=2e-4)
    assert t_tail([quantile, 0, -quantile], freedom) == pytest.approx([0.05, 0.5, 0.95], abs=1e-4)


def test_far_tails_agree_with_the_closed_form_for_two_degrees_of_freedom():
    exact = [(1 - t / math.sqrt(2 + t * t)) / 2 for t in (10, 100, 1000)]
    assert t_tail([10, 100, 1000], 2) == pytest.approx(exact, rel=0.01)


def test_false_discovery_rates_worked_by_hand():
    assert q_values(np.array([0.04, 0.01, 0.9, 0.03])) == pytest.approx(
        [0.16 / 3, 0.04, 0.9, 0.16 / 3]
    )
