"""The first pass of `segment`: learns a corpus's own words from even samples of it.

Each stretch of the corpus gives one sample of bounded size, so memory does not grow with the
corpus, and a word needs to be common in only one stretch. Samples depend on the text alone.
"""

import heapq
import json
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count, pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np

from w2v_cli.base.arrays import Array
from w2v_cli.base.files import is_on_disk
from w2v_cli.base.parallel import ordered_map
from w2v_cli.base.report import logging_only
from w2v_cli.corpus.documents import Batch, Corpus
from w2v_cli.text.chinese import ChineseSegmenter
from w2v_cli.text.cleaning import blocks_of
from w2v_cli.text.glue import JOINABLE
from w2v_cli.text.new_words import Learnt, find_words
from w2v_cli.text.ngrams import BREAK, FOREIGN, MOST_TOKENS
from w2v_cli.text.regional import mainland_spelling
from w2v_cli.text.rules import Rules

# In characters.
STRETCH, SAMPLE = 80_000_000, 7_000_000
_PASSAGE = 16_000
_LEAST_TO_LEARN_FROM = 2000
_BLOCK_BYTES = 3_600_000
_GOLDEN_RATIO = (5**0.5 - 1) / 2
_MOST_WORDS = 100_000
_DICTIONARY_TOTAL = 60_000_000
"""The sum of the frequencies in jieba's dictionary."""


class RereadCorpus(Corpus):
    """A corpus that can be read ahead of `read`, even where it is a stream."""

    _again: Iterator[Batch] | None = None

    def read_ahead(
        self, scratch: Path | None, threads: int, advance: Callable[[int], Any]
    ) -> Generator[Batch]:
        """All the text. A stream may never end, so with one, only the first `STRETCH`.

        That much is kept in a temporary file in `scratch`, since it cannot be read twice.
        """
        if all(map(is_on_disk, self.files)):
            with logging_only(logging.ERROR):  # The second reading has the same things to say.
                yield from super().read(self.files, threads, advance)
            return
        rest, room = super().read(self.files, threads), STRETCH
        kept = TemporaryFile("w+", encoding="utf-8", errors="surrogatepass", dir=scratch)  # noqa: SIM115
        for batch in rest:
            kept.write(json.dumps(batch, ensure_ascii=False) + "\n")
            yield batch
            if (room := room - _size(batch)) <= 0:
                break
        self._again = chain(_replayed(kept), rest)

    def read(
        self, files: list[Path], threads: int = 1, advance: Callable[[int], Any] = int
    ) -> Generator[Batch]:
        yield from self._again or super().read(files, threads, advance)


def _replayed(kept: IO[str]) -> Iterator[Batch]:
    with kept:
        kept.seek(0)
        yield from (Batch(*json.loads(line)) for line in kept)


def _size(batch: Batch) -> int:
    return len(batch.texts) + sum(map(len, batch.texts))


def with_learnt_words(
    rules: Rules, batches: Iterable[Batch], text_of: Callable[[list[Batch]], str], workers: int
) -> Rules:
    """The rules with the corpus's own words.

    `text_of` gives a block's clean, converted and normalised lines.
    """
    shares: Counter[str] = Counter()
    loose: set[str] = set()
    cutter, size = _Cutter(rules, text_of), 0
    for sample in samples(batches):
        learnt = _learn(ordered_map(cutter, blocks_of(sample, _BLOCK_BYTES), workers), rules)
        shares = Counter(dict((shares | Counter(learnt.shares)).most_common(_MOST_WORDS)))
        loose |= learnt.loose_characters
        size += sum(map(_size, sample))
    if not shares and size < _LEAST_TO_LEARN_FROM:
        return rules
    words = {word: round(share * _DICTIONARY_TOTAL) for word, share in shares.most_common()}
    return replace(rules, learnt_words=words, loose_characters=sorted(loose))


def samples(batches: Iterable[Batch]) -> Iterator[list[Batch]]:
    """For each `STRETCH`, passages from all over it that come to `SAMPLE`, in their order."""
    kept: list[tuple[float, int, int, Batch]] = []
    seen = held = 0
    passages = (passage for batch in batches for passage in _passages(batch))
    for number, passage in enumerate(passages):
        size = _size(passage)
        # However many passages there turn out to be, the top ranks are spread evenly over them.
        heapq.heappush(kept, (number * _GOLDEN_RATIO % 1, number, size, passage))
        seen, held = seen + size, held + size
        while held > SAMPLE:
            held -= heapq.heappop(kept)[2]
        if seen >= STRETCH:
            yield _in_order(kept)
            kept, seen, held = [], 0, 0
    if kept:
        yield _in_order(kept)


def _in_order(kept: list[tuple[float, int, int, Batch]]) -> list[Batch]:
    return [item[-1] for item in sorted(kept, key=lambda item: item[1])]


def _passages(batch: Batch) -> Iterator[Batch]:
    """Whole rows or lines, of about `_PASSAGE` characters together."""
    if batch.are_rows:
        rows = max(1, _PASSAGE * len(batch.texts) // _size(batch))
        for start in range(0, len(batch.texts), rows):
            yield batch._replace(places=[], texts=batch.texts[start : start + rows])
        return
    text, start = "".join(batch.texts), 0
    while start < len(text):
        end = text.find("\n", start + _PASSAGE) + 1 or len(text)
        yield batch._replace(places=[], texts=[text[start:end]])
        start = end


@dataclass(frozen=True)
class _Cutter:
    rules: Rules
    text_of: Callable[[list[Batch]], str]

    @cached_property
    def _segmenter(self) -> ChineseSegmenter:
        return ChineseSegmenter(replace(self.rules, segmenter="rjieba"))

    def __call__(self, block: list[Batch]) -> tuple[list[str], Array]:
        """The block's distinct tokens, a line end first, and its text as their numbers."""
        numbers: dict[str, int] = defaultdict(count(1).__next__, {"\n": 0})
        ids: list[int] = []
        for tokens in self._segmenter.dictionary_words(self.text_of(block)):
            ids += map(numbers.__getitem__, tokens)
        return list(numbers), np.array(ids, np.int32)


def _learn(blocks: Iterable[tuple[list[str], Array]], rules: Rules) -> Learnt:
    numbers: dict[str, int] = defaultdict(count(FOREIGN + 1).__next__)

    def number_of(token: str) -> int:
        if not JOINABLE.fullmatch(token):
            return FOREIGN if token.isalnum() else BREAK
        return numbers[mainland_spelling(token) if rules.merges_regional else token]

    # A line that is repeated, as boilerplate and pasted reviews are, is no further evidence.
    lines: dict[bytes, None] = {}
    for tokens, local in blocks:
        ids = np.fromiter(map(number_of, tokens), np.int32)[local]
        ends = [0, *(ids.itemsize * (np.flatnonzero(local == 0) + 1)).tolist()]
        data = ids.tobytes()
        lines.update((data[start:end], None) for start, end in pairwise(ends))
    ids = np.frombuffer(b"".join(lines), np.int32)[: MOST_TOKENS - 2]
    del lines
    return find_words(np.pad(ids, 1, constant_values=BREAK), ["", "", *numbers], rules.user_words)
