import numpy as np
import pytest

from w2v_cli.training.merging import apply_changes, combine, take_changes
from w2v_cli.training.schedule import SPAN
from w2v_cli.training.sharded import cut_into_legs, rows_exchanged, share_out


def close_to(rows):
    return pytest.approx(np.array(rows), rel=0.01, abs=0.01)


def merged(*shards):
    agreed = np.zeros_like(shards[0], np.float32)
    changes = [take_changes(np.array(shard, np.float32), agreed, 0, 1) for shard in shards]
    apply_changes(combine(changes), agreed)
    return agreed


def test_equal_changes_count_once():
    assert merged(*[[[3, -4]]] * 8) == close_to([[3, -4]])


def test_changes_at_right_angles_add_up():
    assert merged([[3, 0]], [[0, 4]]) == close_to([[3, 4]])


def test_a_row_that_one_shard_changed_keeps_its_whole_change():
    assert merged([[1, 2], [0, 0]], [[0, 0], [3, 4]], [[0, 0], [0, 0]]) == close_to(
        [[1, 2], [3, 4]]
    )


def test_equal_changes_count_twice_at_most_in_a_row_that_some_shard_never_met():
    assert merged(*[[[1, 1], [3, -4]]] * 7, [[1, 1], [0, 0]]) == close_to([[1, 1], [6, -8]])


def test_opposite_changes_cancel():
    assert merged([[1, 2]], [[-1, -2]]).tolist() == [[0, 0]]


def test_a_round_may_change_nothing():
    assert merged([[0, 0]], [[0, 0]]).tolist() == [[0, 0]]


@pytest.mark.parametrize("parts", [1, 3, 20])
def test_only_changed_rows_travel_and_without_padding(parts):
    generator = np.random.default_rng(0)
    agreed = generator.normal(size=(10, 5)).astype(np.float32)
    start = np.pad(agreed, ((0, 0), (0, 3)))
    trained = start.copy()
    trained[[1, 4, 9], :5] += generator.normal(size=(3, 5))
    wanted = trained.copy()
    changes = [take_changes(trained, agreed, part, parts) for part in range(parts)]
    assert sorted(row for part in changes for row in part.rows) == [1, 4, 9]
    assert sum(part.nbytes for part in changes) == 3 * (4 + 4 + 5)
    assert (trained == start).all()
    for part in changes:
        apply_changes(part, trained)
    assert np.allclose(trained - start, wanted - start, atol=np.abs(wanted - start).max() / 250)


def test_shares_are_even_cover_the_round_and_keep_its_order():
    spans = np.zeros(1001, SPAN)
    spans["start"] = np.random.default_rng(0).permutation(1001) * 2048
    shares = share_out(spans, 1001 * 2048, 4)
    assert sorted(np.concatenate(shares)) == list(range(1001))
    assert {len(share) for share in shares} == {250, 251}
    assert all((np.diff(share) > 0).all() for share in shares)
    assert all(np.ptp(spans["start"][share]) > 900 * 2048 for share in shares)


def test_a_change_that_is_no_number_stays_one():
    assert np.isnan(merged([[np.nan, 1]], [[1, 1]])).any()


def test_legs_cover_a_round_and_only_the_last_exchanges_every_row():
    spans = np.zeros(1000, SPAN)
    spans["start"], spans["rate"] = range(1000), np.linspace(0.05, 0.0475, 1000)
    legs = cut_into_legs(spans, 0.05, 4)
    assert np.array_equal(np.concatenate(legs), spans) and len(legs[0]) < len(legs[-1]) / 2
    *earlier, last = rows_exchanged(len(legs), 10**6)
    assert last == 10**6 and max(earlier) <= last / 4 and np.mean(earlier) < last / 10
