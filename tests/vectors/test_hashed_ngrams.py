import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from w2v_cli.vectors.hashed_ngrams import NgramTable, hash_ngrams


def fnv(ngram):
    value = 2166136261
    for byte in np.frombuffer(ngram.encode(), np.int8).tolist():
        value = (value ^ byte) * 16777619 % 2**32
    return value


@given(st.lists(st.text("ab<é学𠀀", max_size=7), max_size=5), st.integers(1, 4), st.integers(1, 9))
def test_hashes_are_those_of_each_run_of_characters(words, shortest, longest):
    expected = [
        (index, n, fnv(marked[start : start + n]))
        for index, marked in enumerate(f"<{word}>" for word in words)
        for start in range(len(marked))
        for n in range(shortest, min(longest, len(marked) - start) + 1)
        if n > 1 or 0 < start < len(marked) - 1
    ]
    found = hash_ngrams([word.encode() for word in words], shortest, longest)
    assert list(zip(*(column.tolist() for column in found), strict=True)) == expected


def test_a_bucket_that_is_not_stored_counts_as_zero():
    stored, vectors = np.uint32([fnv("学") % 1000]), np.float32([[5, 10]])
    table = NgramTable(1, 2, 1000, stored, vectors, np.float32([[1], [2]]))
    assert table.vector_for("学院").tolist() == [25 / 5]
    assert table.vector_for("香蕉") is None
