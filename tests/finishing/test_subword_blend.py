from itertools import product

import numpy as np
import pytest

from w2v_cli.finishing.geometry import Frequencies
from w2v_cli.finishing.subword_blend import Spellings

CODES = ["".join(letters) for letters in product("abcdef", repeat=4)]


def blended(words, vectors):
    vectors = vectors.astype(np.float32)
    spellings = Spellings(words, Frequencies(np.full(len(words), 10), 10 * len(words)))
    spellings.blend_into(vectors)
    return vectors


def noise(rows):
    return np.random.default_rng(1).standard_normal((rows, 32)).astype(np.float32)


@pytest.mark.parametrize(
    "words",
    [
        [f"sku{100_000 + number}" for number in range(1000)],
        [f"商品{number}" for number in range(1000)],
        [f"item_{code}" for code in CODES],
        CODES,
    ],
    ids=lambda words: words[0],
)
@pytest.mark.parametrize("shared_direction", [0, 0.5])
def test_ids_stay_where_their_use_put_them(words, shared_direction):
    vectors = noise(len(words)) + np.float32(shared_direction)
    assert np.array_equal(blended(words, vectors), vectors)


def test_words_move_toward_their_kin_where_spelling_tells_use():
    stems = [chr(0x4E00 + number) for number in range(20)]
    words = [stem + chr(0x5000 + 30 * n + k) for n, stem in enumerate(stems) for k in range(30)]
    meanings = np.eye(32)[:20].repeat(30, axis=0)
    vectors = 3 * meanings + noise(len(words))
    after = blended([*words, "sku1"], np.vstack([vectors, vectors[0]]))
    assert np.vecdot(after[:-1], meanings).mean() > 1.03 * np.vecdot(vectors, meanings).mean()
    assert after[-1] == pytest.approx(vectors[0], abs=1e-5)


def test_likeness_is_the_extra_cosine_of_words_that_share_a_feature():
    spellings = Spellings(["学院", "学校", "香蕉"], Frequencies(np.ones(3), 3))
    vectors = np.array([[2, 0], [3, 0], [0, 1]], np.float32)
    assert spellings.likeness(vectors) == pytest.approx(1 - 1 / 3)
