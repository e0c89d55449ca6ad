import numpy as np
import pytest

from tests.vectors.helpers import model_of, random_model, refused
from w2v_cli.analysis.comparison import compare

SIZE, DIM = 2000, 20
WORDS = [f"词{n}" for n in range(SIZE)]


def two_periods(with_counts=True, extra_dimensions=0):
    """Rotated copies in which noise grows with rarity, and 词30 has moved towards 词31."""
    random = np.random.default_rng(1)
    before = random.standard_normal((SIZE, DIM))
    after = before + random.standard_normal((SIZE, DIM)) * np.linspace(0.05, 1.5, SIZE)[:, None]
    after[30] = 0.8 * before[30] + before[31]
    wider = DIM + extra_dimensions
    rotation = np.linalg.qr(random.standard_normal((wider, wider)))[0][:DIM]
    counts = np.arange(SIZE, 0, -1) if with_counts else None
    return model_of(WORDS, before, "a.w2v", counts), model_of(
        WORDS, after @ rotation, "b.w2v", counts
    )


@pytest.mark.parametrize("options", [{}, {"with_counts": False}, {"extra_dimensions": 7}])
def test_a_real_move_outranks_the_larger_noise_of_rare_words(options):
    changes = compare(*two_periods(**options), topn=SIZE)
    assert changes[0].word == "词30"
    assert changes[0].neighbours[1][0].word == "词31"
    assert sum(change.distance > changes[0].distance for change in changes) > 50


def test_a_model_does_not_differ_from_itself():
    model = random_model(500, 10)
    assert compare(model, model)[0].score == pytest.approx(0, abs=0.01)


def test_the_command_shows_both_sides(w2v):
    two_periods()
    (change,) = w2v("compare", "a.w2v", "b.w2v", "--topn", 1, "--json").json
    assert (change["word"], change["a"]["count"]) == ("词30", 1970)
    _, first, second = w2v("compare", "a.w2v", "b.w2v", "--topn", 1).out.splitlines()
    assert first.startswith("词30") and second.split()[:3] == ["b.w2v", "1,970", "词31"]


def test_models_with_nothing_in_common(w2v):
    random_model(9, 2, "a.w2v")
    model_of(["x"], [[1, 2]], "b.w2v")
    refused(w2v("compare", "a.w2v", "b.w2v"), "share 0 words")
