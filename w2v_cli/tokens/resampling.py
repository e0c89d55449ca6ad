"""Other corpora made of one that is encoded: its groups, random halves, and groups shuffled.

A selection is an array with a row (start, end) for each stretch of the ids that it takes.
"""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from w2v_cli.base.arrays import Array, word_hashes
from w2v_cli.tokens.encoding import EncodedCorpus, IdWriter
from w2v_cli.tokens.scanning import LINE_END, UNKNOWN
from w2v_cli.tokens.vocabulary import Vocabulary

# A document with a larger share of its corpus would decide a half by itself, so it is cut up.
_LARGEST_SHARE, _PASSAGE_SHARE = 1 / 20, 1 / 200
_IDS_AT_A_TIME = 1 << 20


def documents_of(corpus: EncodedCorpus) -> Array:
    """Every document, even an empty one. Where none are known, all the text is one."""
    ends = np.array([len(corpus.ids)]) if corpus.document_ends is None else corpus.document_ends
    return np.column_stack([np.append(0, ends[:-1]), ends])


def sizes_of(selection: Array) -> Array:
    return np.asarray(selection[:, 1] - selection[:, 0])


def sampling_units(documents: Array, ids: Array) -> Array:
    """What is drawn whole: each document that has words, or else passages of a very long one."""
    sizes = sizes_of(documents)
    is_long = sizes > _LARGEST_SHARE * sizes.sum()
    passage = max(1, int(_PASSAGE_SHARE * sizes.sum()))
    cut = [_passages(ids, start, end, passage) for start, end in documents[is_long].tolist()]
    return _in_order(np.vstack([documents[(sizes > 0) & ~is_long], *cut]))


def _passages(ids: Array, start: int, end: int, size: int) -> Array:
    """Cuts a document into passages.

    They end with a line, unless that would make one twice as long.
    """
    cuts = [start]
    while (cut := cuts[-1] + size) + size < end:
        cuts.append(cut + int((ids[cut - 1 : cut + size] == LINE_END).argmax()))
    return np.array(list(pairwise([*cuts, end])))


def random_half(units: Array, generator: np.random.Generator) -> Array:
    """Half the units, none of them twice.

    An estimate varies among such halves as the whole's does from corpus to corpus. That holds for
    a bootstrap too, but at twice the cost, and its repeated documents distort the vectors.
    """
    return _in_order(generator.permutation(units)[: len(units) // 2])


def shuffled_groups(groups: list[Array], generator: np.random.Generator) -> list[Array]:
    """The groups' units dealt out anew, so that each gets exactly as much text as it had.

    That takes cutting one unit in two between each group and the next.
    """
    units = generator.permutation(np.vstack(groups))
    ends = sizes_of(units).cumsum()
    starts = ends - sizes_of(units)
    borders = np.cumsum([0, *(sizes_of(group).sum() for group in groups)])
    dealt = []
    for low, high in pairwise(borders):
        taken = slice(ends.searchsorted(low, side="right"), starts.searchsorted(high))
        own = units[taken].copy()
        own[0, 0] += low - starts[taken][0]
        own[-1, 1] -= ends[taken][-1] - high
        dealt.append(_in_order(own))
    return dealt


def word_counts(corpus: EncodedCorpus, selection: Array) -> Array:
    counts = np.zeros(len(corpus.counts), np.int64)
    for _, ids in _blocks(corpus, selection):
        counts += np.bincount(ids[ids != LINE_END], minlength=len(counts))
    return counts


def dispersions(corpus: EncodedCorpus, units: Array, rows: Array) -> Array:
    """The variance of these words' counts from corpus to corpus, as multiples of the counts.

    It is 1 for a word that is scattered at random, and k for one that comes k to a document. With
    c uses in a unit of n words, and a share p of all the text, the variance is Σ (c - pn)².
    """
    size = len(corpus.counts)
    counts, squares, products = np.zeros((3, size))
    length_squares = 0.0
    for block, ids in _blocks(corpus, units):
        is_word = ids != LINE_END
        owners = np.arange(len(block)).repeat(sizes_of(block))[is_word]
        lengths = np.bincount(owners).astype(np.float64)
        pairs, uses = np.unique(owners * size + ids[is_word], return_counts=True)
        owners, words = np.divmod(pairs, size)
        counts += np.bincount(words, uses, size)
        squares += np.bincount(words, uses**2, size)
        products += np.bincount(words, uses * lengths[owners], size)
        length_squares += float(lengths @ lengths)
    shares = counts / counts.sum()
    variances = squares - 2 * shares * products + shares**2 * length_squares
    return np.asarray(variances[rows] / counts[rows] * len(units) / (len(units) - 1), np.float32)


def selected_corpus(
    corpus: EncodedCorpus, selection: Array, folder: Path, min_count: int, among: Array | None
) -> tuple[EncodedCorpus, Array]:
    """The selection with a vocabulary of its own, and each of its words' id in `corpus`.

    Words whose ids are not `among` those given are left out.
    """
    counts = word_counts(corpus, selection)
    tokens = int(counts.sum())
    candidates = np.arange(len(counts)) if among is None else among
    seen = candidates[counts[candidates] > 0]
    rows, rare = seen[counts[seen] >= min_count], seen[counts[seen] < min_count]
    rows = rows[np.argsort(-counts[rows], kind="stable")]
    new_ids = np.full(len(counts), UNKNOWN, np.int32)
    new_ids[rows] = np.arange(len(rows))
    with (folder / "ids").open("wb") as output:
        writer = IdWriter(output)
        for _, ids in _blocks(corpus, selection):
            writer.write(ids, new_ids)
        writer.write(np.array([LINE_END], np.int32), new_ids)
    words = corpus.vocabulary.words
    hashes = word_hashes(words[row] for row in rare.tolist())
    order = np.argsort(hashes)
    vocabulary = Vocabulary(
        [words[row] for row in rows.tolist()],
        counts[rows],
        hashes[order],
        counts[rare[order]].astype(np.uint32),
    )
    return EncodedCorpus(vocabulary, folder / "ids", counts[rows], tokens), rows


def _blocks(corpus: EncodedCorpus, selection: Array) -> Iterator[tuple[Array, Array]]:
    """Some whole rows of the selection at a time, with a copy of their ids."""
    ids, numbers = corpus.ids, sizes_of(selection).cumsum() // _IDS_AT_A_TIME
    for block in np.split(selection, np.flatnonzero(np.diff(numbers)) + 1):
        yield block, np.concatenate([ids[:0], *(ids[start:end] for start, end in block.tolist())])


def _in_order(selection: Array) -> Array:
    return np.asarray(selection[np.argsort(selection[:, 0])])
