from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from w2v_cli.tokens import encoding
from w2v_cli.tokens.encoding import encode_parts, read_parts
from w2v_cli.tokens.resampling import (
    dispersions,
    documents_of,
    random_half,
    sampling_units,
    selected_corpus,
    shuffled_groups,
    sizes_of,
)
from w2v_cli.tokens.scanning import LINE_END


def encoded(documents, min_count=1):
    """Each document is a list of lines."""
    Path("in.tok").write_text("".join(line + "\n" for lines in documents for line in lines))
    parts = read_parts([Path("in.tok")], Path("parts"), 1, None)
    lines = np.array(list(map(len, documents)))
    return encode_parts(parts, Path(), min_count, document_lines=lines)


def spelt(corpus, ids):
    return [corpus.vocabulary.words[id].decode() for id in ids if id != LINE_END]


def places(selection):
    return [place for start, end in selection for place in range(start, end)]


@settings(max_examples=25)
@given(st.lists(st.lists(st.text("abcdefgh", max_size=4).map(" ".join), max_size=3), min_size=1))
def test_documents_keep_their_words_when_lines_and_rare_words_drop_out(documents):
    documents = [*documents, ["z z"]]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoding, "_IDS_AT_A_TIME", 5)
        corpus = encoded(documents, min_count=2)
    every = " ".join(line for lines in documents for line in lines).split()
    kept = [[w for w in " ".join(lines).split() if every.count(w) > 1] for lines in documents]
    assert [spelt(corpus, corpus.ids[a:b]) for a, b in documents_of(corpus)] == kept


def test_a_long_document_is_cut_at_line_ends_and_the_others_stay_whole():
    corpus = encoded([["a b c"] * 5] * 50 + [[]] + [["a b c"] * 1000])
    units = sampling_units(documents_of(corpus), corpus.ids)
    assert list(sizes_of(units[:50])) == [20] * 50
    assert 100 < len(units) - 50 <= 200
    assert places(units) == list(range(len(corpus.ids)))
    assert (corpus.ids[units[:, 1] - 1] == LINE_END).all()


def test_a_text_of_one_line_has_passages_too():
    corpus = encoded([["a b c d " * 1000]])
    assert len(sampling_units(documents_of(corpus), corpus.ids)) in range(190, 201)


def test_a_half_repeats_no_document():
    units = np.array([[n, n + 1] for n in range(100)])
    half = random_half(units, np.random.default_rng(1))
    assert len(set(places(half))) == len(half) == 50


@given(st.lists(st.lists(st.integers(1, 30), min_size=1, max_size=8), min_size=2, max_size=4))
def test_shuffled_groups_keep_their_sizes_and_share_out_all_the_text(lengths):
    ends = np.cumsum([size for group in lengths for size in group])
    units = np.column_stack([np.append(0, ends[:-1]), ends])
    groups = np.split(units, np.cumsum(list(map(len, lengths)))[:-1])
    dealt = shuffled_groups(groups, np.random.default_rng(1))
    assert [sizes_of(group).sum() for group in dealt] == list(map(sum, lengths))
    assert sorted(places(np.vstack(dealt))) == list(range(ends[-1]))
    assert sum(map(len, dealt)) < len(units) + len(groups)


def test_a_selection_has_its_own_words_counts_and_rare_words():
    corpus = encoded([["a a a a b"], ["c c b", "d", "c b a"]])
    Path("part").mkdir()
    part, ids = selected_corpus(corpus, documents_of(corpus)[1:], Path("part"), 2, None)
    assert (part.vocabulary.words, list(part.counts), part.tokens) == ([b"c", b"b"], [3, 2], 7)
    assert list(part.ids) == [0, 0, 1, LINE_END, 0, 1, LINE_END]
    assert spelt(corpus, ids) == ["c", "b"]
    assert list(part.vocabulary.rare_counts) == [1, 1]


def test_dispersion_is_one_for_a_scattered_word_and_the_size_of_a_burst_for_others():
    random = np.random.default_rng(1)
    documents = [[" ".join(random.choice(["a", "rare"], 200, p=[0.99, 0.01]))] for _ in range(400)]
    for lines in documents[::40]:
        lines.append("burst " * 15)
    corpus = encoded(documents)
    rows = np.array([corpus.vocabulary.words.index(word) for word in (b"rare", b"burst")])
    assert dispersions(corpus, documents_of(corpus), rows) == pytest.approx([1, 15], rel=0.15)
