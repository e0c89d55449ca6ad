"""Blocks of tokens between ASCII spaces. Text that has not been cut into words is refused."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from w2v_cli.alphabets import HAN, OTHER_SPACES
from w2v_cli.errors import W2VError
from w2v_cli.reading import Source, corpus_blocks
from w2v_cli.tokens.lengths import without_long_tokens

MAX_TOKEN_BYTES = 100_000
_SAMPLE_BYTES = 30_000
_NOT_HAN = re.compile(f"[^{HAN}]+")
_UNSEGMENTED = re.compile(
    rf"[{HAN}][，。、；：！？,.;!?]+[{HAN}]"  # punctuation inside a token
    rf"|[{HAN}]{{25}}"  # longer than any name
    rf"|\n(?=[^\n]*?[{HAN}]{{4}}).*\n"  # the only token of its line
)


def token_blocks(
    sources: Iterable[Source], encoding: str | None, from_the_start: bool = True
) -> Iterator[bytes]:
    for source in sources:
        for number, block in enumerate(corpus_blocks(source, encoding)):
            block = _with_ascii_spaces(block)
            if number == 0 and from_the_start and _is_unsegmented(block):
                raise W2VError(
                    f"{source.name} is Chinese text that is not cut into words. "
                    "Run `w2v segment` on it first, or `w2v run` for every stage."
                )
            if without_long_tokens(block, MAX_TOKEN_BYTES)[1]:
                raise W2VError(
                    f"{source.name} has a token of over {MAX_TOKEN_BYTES:,} bytes. "
                    "Put spaces between its words, or run `w2v segment` on it first."
                )
            yield block


def _with_ascii_spaces(block: bytes) -> bytes:
    """Few blocks hold another kind, and numpy tells that ten times faster than `replace`."""
    text = np.frombuffer(block, np.uint8)
    for space in map(str.encode, OTHER_SPACES):
        places = np.flatnonzero(text == space[0])
        for offset in range(1, len(space)):
            places = places[text[places + offset] == space[offset]]
        if len(places):
            block = block.replace(space, b" ")
    return block


def _is_unsegmented(block: bytes) -> bool:
    """Whether most of the opening's Han characters are in tokens that read like sentences."""
    sample = block[:_SAMPLE_BYTES].decode(errors="ignore")
    tokens = []
    for line in sample.split("\n"):
        words = line.split()
        tokens += [f"\n{words[0]}\n"] if len(words) == 1 else words
    in_sentences = _han_count("".join(filter(_UNSEGMENTED.search, tokens)))
    return 2 * in_sentences > _han_count(sample) and 10 * in_sentences > len(sample)


def _han_count(text: str) -> int:
    return len(_NOT_HAN.sub("", text))
