import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.training.oracle import ngram_buckets
from w2v_cli.vectors.hashed_ngrams import NgramTable, hash_ngrams


@given(st.lists(st.text("ab<é学𠀀", max_size=7), max_size=5), st.integers(1, 4), st.integers(1, 9))
def test_hashes_are_those_of_each_run_of_characters(words, shortest, longest):
    found = hash_ngrams([word.encode() for word in words], shortest, longest)
    for index, word in enumerate(words):
        expected = ngram_buckets(word, shortest, longest, 2**32)
        assert found.values[found.words == index].tolist() == expected


def test_a_bucket_that_is_not_stored_counts_as_zero():
    stored, vectors = np.uint32(ngram_buckets("学", 1, 1, 1000)), np.float32([[5, 10]])
    table = NgramTable(1, 2, 1000, stored, vectors, np.float32([[1], [2]]))
    assert table.vector_for("学院").tolist() == [
        (5 + 2 * 10) / len(["学", "院", "<学", "学院", "院>"])
    ]
    assert table.vector_for("香蕉") is None
