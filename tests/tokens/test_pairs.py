from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from w2v_cli.tokens import pairs
from w2v_cli.tokens.pairs import PairCounter, expected_pairs, expected_tally_bytes
from w2v_cli.tokens.scanning import LINE_END

IDS = Path("ids")


def write(lines):
    np.array([word for line in lines for word in (*line, LINE_END)], np.int32).tofile(IDS)


def counted(lines, words, window, symmetric, threads=1):
    write(lines)
    counter = PairCounter(np.array(words), window, symmetric, threads)
    return [
        ((word, partner), count)
        for block in counter.count(IDS, lambda block: block)
        for word, (partner, count) in zip(
            np.repeat(block.words, block.lengths).tolist(), block.entries.tolist(), strict=True
        )
    ]


def plain_counts(lines, words, window, symmetric):
    counts = Counter()
    for line in lines:
        for at, word in enumerate(line):
            for distance, other in enumerate(line[at + 1 : at + 1 + window], 1):
                counts[word, other] += Fraction(1, distance)
                if symmetric:
                    counts[other, word] += Fraction(1, distance)
    return {
        (word, other): float(count)
        for (word, other), count in counts.items()
        if word in words and other <= (word if symmetric else max(words))
    }


def zipf_lines(lines, words=300):
    shares = 1 / np.arange(1, words + 1)
    return np.random.default_rng(0).choice(words, (lines, 50), p=shares / shares.sum()).tolist()


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(pairs, "STRETCH", 200)
    monkeypatch.setattr(pairs, "ENTRIES_AT_ONCE", 500)
    monkeypatch.setattr(pairs, "TALLIES_PER_MERGE", 3)


def test_a_case_worked_by_hand():
    lines = [[0, 1, 0, 2], [1]]
    both_ways = {(0, 0): 1, (1, 0): 2, (2, 0): 1, (2, 1): 0.5}
    assert dict(counted(lines, [0, 1, 2], 2, symmetric=True)) == both_ways
    assert dict(counted(lines, [0, 1], 1, symmetric=False)) == {(0, 1): 1, (1, 0): 1}


@settings(max_examples=60)
@given(
    st.lists(st.lists(st.integers(0, 7), min_size=1, max_size=30), min_size=1, max_size=5),
    st.lists(st.integers(0, 7), min_size=1, unique=True),
    st.integers(1, 12),
    st.booleans(),
    st.integers(3, 40),
)
def test_agrees_with_a_plain_loop_across_every_seam(lines, words, window, symmetric, stretch):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pairs, "STRETCH", stretch)
        patch.setattr(pairs, "ENTRIES_AT_ONCE", 10)
        patch.setattr(pairs, "TALLIES_PER_MERGE", 3)
        found = counted(lines, words, window, symmetric)
    assert dict(found) == pytest.approx(plain_counts(lines, words, window, symmetric), rel=1e-12)
    assert len(dict(found)) == len(found)
    rows = [words.index(word) for (word, _), _ in found]
    assert rows == sorted(rows)


def test_frequent_words_are_exact_and_threads_change_no_bit(monkeypatch):
    monkeypatch.setattr(pairs, "ENTRIES_AT_ONCE", 500)
    arguments = zipf_lines(60), range(300), 4, True
    found = counted(*arguments)
    assert dict(found) == pytest.approx(plain_counts(*arguments), rel=1e-12)
    assert counted(*arguments, threads=4) == found


def test_reads_grow_with_the_corpus_and_not_with_its_square(little_memory, monkeypatch):
    def reads_for(lines):
        reads.clear()
        counted(zipf_lines(lines), range(300), 2, symmetric=True)
        return len(reads)

    reads, read_into = [], pairs.read_into
    monkeypatch.setattr(pairs, "read_into", lambda *given: reads.append(read_into(*given)))
    assert reads_for(1000) < 20 * reads_for(100)
    assert list(Path().iterdir()) == [IDS]


def test_the_estimates_are_close_for_shuffled_text(little_memory):
    def on_disk(_):
        return sum(path.stat().st_size for path in Path().glob("*/*"))

    lines = zipf_lines(100)
    counts, found = np.bincount(np.ravel(lines)), counted(lines, range(300), 3, symmetric=True)
    assert expected_pairs(counts, 3, counts.sum()) == pytest.approx(len(found), rel=0.1)
    used = max(PairCounter(np.arange(300), 3, True, 1).count(IDS, on_disk))
    assert used < expected_tally_bytes(counts, 3) < 2 * used
