import heapq
from functools import lru_cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2v_cli.tokens.scanning import LINE_END
from w2v_cli.training.huffman import huffman_paths
from w2v_cli.training.plan import make_plan
from w2v_cli.training.sampling import alias_table, window_table
from w2v_cli.training.schedule import LONGEST_SPAN, span_bounds, spans_of_epoch

counts = st.lists(st.integers(1, 10**12), min_size=2, max_size=60)
FIXED = {"seed": 1, "deterministic": False, "device": "cpu"}


@given(counts)
def test_the_alias_table_draws_in_proportion(weights):
    table = alias_table(np.array(weights, float))
    stays = table[:, 0] / 2**31
    drawn = stays + np.bincount(table[:, 1], 1 - stays, len(weights))
    np.testing.assert_allclose(drawn / len(weights), np.divide(weights, sum(weights)), atol=1e-8)


@given(counts)
def test_huffman_paths_are_shortest_and_their_probabilities_sum_to_one(weights):
    weights = np.array(sorted(weights, reverse=True))
    starts, nodes, turns = huffman_paths(weights)
    scores = np.random.default_rng(0).normal(size=len(weights) - 1)
    decisions = 1 / (1 + np.exp(-turns * scores[nodes]))
    assert np.multiply.reduceat(decisions, starts[:-1]).sum() == pytest.approx(1)

    heap, least = sorted(weights.tolist()), 0
    while len(heap) > 1:
        heapq.heappush(heap, merged := heapq.heappop(heap) + heapq.heappop(heap))
        least += merged
    assert np.diff(starts) @ weights == least


@pytest.mark.parametrize("line_length", [3, 100, 10**6])
def test_an_epoch_covers_every_token_once(line_length):
    ids = np.zeros(20_001, np.int32)
    ids[line_length::line_length] = LINE_END
    spans = spans_of_epoch(span_bounds(ids), make_plan(FIXED, 1), 0)
    covered = np.concatenate([np.arange(span["start"], span["end"]) for span in spans])
    assert sorted(covered) == list(range(len(ids)))
    assert (spans["end"] - spans["start"]).max() <= LONGEST_SPAN
    assert line_length > 1000 or (ids[spans["end"][spans["end"] < len(ids)] - 1] == LINE_END).all()


def test_positions_past_four_billion_do_not_wrap_and_the_rate_falls():
    plan = make_plan(FIXED | {"epochs": 2, "lr": 0.1}, 1)
    bounds = 2**33 + np.arange(0, 10_001, 1000)
    spans = np.concatenate([spans_of_epoch(bounds, plan, epoch) for epoch in range(2)])
    assert spans["start"].min() == 2**33
    np.testing.assert_allclose(spans["rate"], np.linspace(0.1, 0.005, 20), rtol=1e-5)


def test_defaults_follow_the_corpus_and_given_settings_win():
    tiny, medium, huge = (make_plan(FIXED, tokens) for tokens in (100, 10**6, 10**9))
    assert tiny.epochs > medium.epochs > huge.epochs
    assert tiny.sample > medium.sample > huge.sample
    assert 1 == tiny.min_count < medium.min_count < huge.min_count
    given = make_plan(FIXED | {"epochs": 3, "sample": 0, "min_count": 9}, 100)
    assert (given.epochs, given.sample, given.min_count) == (3, 0, 9)


def test_a_large_corpus_is_well_mixed_and_yet_read_about_once():
    spans = spans_of_epoch(np.arange(100_001) * 2048, make_plan(FIXED, 1), 0)
    assert np.array_equal(np.sort(spans["start"]), np.arange(100_000) * 2048)
    blocks = spans["start"] * 4 >> 20
    fetch = lru_cache(maxsize=100)(int)
    list(map(fetch, blocks.tolist()))
    assert fetch.cache_info().misses < 1.1 * (blocks.max() + 1)
    stretches = blocks.reshape(-1, 500)
    assert min(len(set(stretch)) for stretch in stretches) > 50
    assert np.abs(stretches.mean(axis=1) / blocks.max() - 0.5).max() < 0.15


@pytest.mark.parametrize("window", [1, 2, 5, 12])
@pytest.mark.parametrize("cbow", [False, True])
def test_each_side_of_a_window_takes_every_length_equally_often(window, cbow):
    for side, step in zip(window_table(window, cbow, 4), (-1, 1), strict=True):
        assert set(np.bincount(side.ravel())[1:]) == {side.size // window}
        # A group's words are those from its first window's start to its last one's end.
        assert (np.diff(np.arange(4) + step * side.reshape(-1, 4)) >= 0).all()
