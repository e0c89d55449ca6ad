"""Writes a stream of word ids back as text, with `_` inside the chosen pairs."""

from collections.abc import Iterator

import numpy as np

from w2v_cli.base.arrays import Array, read_into
from w2v_cli.base.compiling import compiled
from w2v_cli.text.collocations import Collocations
from w2v_cli.text.model_phrases import NO_PHRASE, best_first
from w2v_cli.tokens.encoding import EncodedCorpus
from w2v_cli.tokens.scanning import LINE_END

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

    previous, waiting = LINE_END, np.empty(0, np.int32)
    for start in range(0, len(corpus.ids), IDS_AT_A_TIME):
        following = read_into(np.empty(IDS_AT_A_TIME, np.int32), corpus.ids_path, start)
        ids = np.concatenate([waiting, following])
        ranks = _ranks(ids, partners, partner_starts, order)
        # A chain of overlapping pairs at the end waits for its rest, which may hold a better pair.
        is_last = start + IDS_AT_A_TIME >= len(corpus.ids)
        end = len(ids) if is_last else int(np.flatnonzero(ranks == NO_PHRASE)[-1])
        ids, waiting = ids[:end], ids[end:]
        if end:
            joined = best_first(ranks[:end])
            yield _spell(ids, previous, joined, letters, word_starts), end, int(joined.sum())
            previous = int(ids[-1])


@compiled(nogil=True)
def _ranks(ids: Array, partners: Array, partner_starts: Array, pair_ranks: Array) -> Array:
    """For each id, the rank of the pair that it ends."""
    ranks = np.full(len(ids), NO_PHRASE, np.int32)
    for at in range(1, len(ids)):
        first, second = ids[at - 1], ids[at]
        if first != LINE_END:
            found = _place_of(partners, partner_starts[first], partner_starts[first + 1], second)
            if found >= 0:
                ranks[at] = pair_ranks[found]
    return ranks


@compiled(nogil=True)
def _spell(ids: Array, previous: int, joined: Array, letters: Array, word_starts: Array) -> Array:
    """The ids as UTF-8. `joined` flags those that are joined to the one before."""
    size = len(ids)
    for word in ids:
        if word != LINE_END:
            size += word_starts[word + 1] - word_starts[word]
    text, size = np.empty(size, np.uint8), 0
    for number, word in enumerate(ids):
        if word == LINE_END:
            text[size] = _NEWLINE
            size += 1
        else:
            if previous != LINE_END:
                text[size] = _UNDERSCORE if joined[number] else _SPACE
                size += 1
            for at in range(word_starts[word], word_starts[word + 1]):
                text[size] = letters[at]
                size += 1
        previous = word
    return text[:size]


@compiled(nogil=True)
def _place_of(rising: Array, low: int, high: int, value: int) -> int:
    while low < high:
        middle = (low + high) // 2
        if rising[middle] == value:
            return middle
        low, high = (middle + 1, high) if rising[middle] < value else (low, middle)
    return -1
