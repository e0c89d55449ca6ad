"""Writes a stream of word ids back as text, with `_` inside the chosen pairs."""

from collections.abc import Iterator

import numpy as np

from w2v_cli.arrays import Array
from w2v_cli.compiling import compiled
from w2v_cli.text.collocations import Collocations, read_ids
from w2v_cli.tokens.encoding import LINE_END, EncodedCorpus

IDS_AT_A_TIME = 1 << 18
_SPACE, _NEWLINE, _UNDERSCORE = b" \n_"


def joined_text(corpus: EncodedCorpus, pairs: Collocations) -> Iterator[tuple[Array, int, int]]:
    """Pieces of UTF-8, each with the number of ids that it covers and of pairs joined in it."""
    words = corpus.vocabulary.words
    letters = np.frombuffer(b"".join(words), np.uint8)
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    word_starts = np.concatenate([[0], np.cumsum(lengths)])
    order = np.lexsort((pairs.seconds, pairs.firsts))
    partners = pairs.seconds[order]
    partner_starts = np.searchsorted(pairs.firsts[order], np.arange(len(words) + 1))

    previous, joined = LINE_END, False
    for start in range(0, len(corpus.ids), IDS_AT_A_TIME):
        ids = read_ids(corpus.ids_path, start, IDS_AT_A_TIME)
        text, joins, joined = _spell(
            ids, previous, joined, letters, word_starts, partners, partner_starts
        )
        previous = int(ids[-1])
        yield text, len(ids), joins


@compiled(nogil=True)
def _spell(
    ids: Array,
    previous: int,
    joined: bool,
    letters: Array,
    word_starts: Array,
    partners: Array,
    partner_starts: Array,
) -> tuple[Array, int, bool]:
    """Joins from the left, and no word twice: `joined` says that `previous` is taken."""
    size = len(ids)
    for word in ids:
        if word != LINE_END:
            size += word_starts[word + 1] - word_starts[word]
    text, size, joins = np.empty(size, np.uint8), 0, 0
    for word in ids:
        if word == LINE_END:
            text[size], joined = _NEWLINE, False
            size += 1
        else:
            if previous != LINE_END:
                joined = not joined and _holds(
                    partners, partner_starts[previous], partner_starts[previous + 1], word
                )
                text[size] = _UNDERSCORE if joined else _SPACE
                size += 1
                joins += joined
            for at in range(word_starts[word], word_starts[word + 1]):
                text[size] = letters[at]
                size += 1
        previous = word
    return text[:size], joins, joined


@compiled(nogil=True, inline="always")
def _holds(rising: Array, low: int, high: int, value: int) -> bool:
    while low < high:
        middle = (low + high) // 2
        if rising[middle] == value:
            return True
        low, high = (middle + 1, high) if rising[middle] < value else (low, middle)
    return False
