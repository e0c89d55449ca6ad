"""Blocks of tokens between ASCII spaces. Text that has not been cut into words is refused."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

import numpy as np

from w2v_cli.base.alphabets import HAN, OTHER_SPACES
from w2v_cli.base.errors import W2VError
from w2v_cli.base.reading import Source, text_blocks
from w2v_cli.base.recipe import read_recipe
from w2v_cli.corpus.kinds import binary_kind, refuse_dump
from w2v_cli.corpus.walking import is_archive
from w2v_cli.tokens.lengths import without_long_tokens

MAX_TOKEN_BYTES = 100_000
_SAMPLE_CHARACTERS = 10_000
_NOT_HAN = re.compile(f"[^{HAN}]+")
_UNSEGMENTED = re.compile(
    rf"[{HAN}][，。、；：！？,.;!?]+[{HAN}]"  # punctuation inside a token
    rf"|[{HAN}]{{25}}"  # longer than any name
    rf"|\n(?=[^\n]*?[{HAN}]{{5}}).*\n"  # the only token of its line, and longer than an idiom
)
_PRINTED_LIST = re.compile(r"""\[\[?u?(['"])[^\n]*?\1(?:, ?u?['"]|\]\n)|\[?{"[^"\n]+": ?""")
# Accents, Hangul and voiced kana as macOS spells them in file names, and how those start in UTF-8.
_DECOMPOSED = re.compile(".?[\u0300-\u033f\u1100-\u11ff\u3099\u309a]+")
_DECOMPOSED_STARTS = b"\xcc", b"\xe1\x85", b"\xe3\x82\x99", b"\xe3\x82\x9a"


def token_blocks(
    sources: Iterable[Source], encoding: str | None, checks_opening: bool = True
) -> Iterator[bytes]:
    for source in sources:
        is_to_check = checks_opening
        if checks_opening and (is_archive(source) or binary_kind(source)):
            raise W2VError(f"{source.name} is a table or an archive, not tokens. Use `w2v run`.")
        for text in text_blocks(source, encoding):
            if is_to_check:
                _check_opening(source, text)
                is_to_check = False
            block = text.encode()
            if any(_holds(block, start) for start in _DECOMPOSED_STARTS):
                block = _DECOMPOSED.sub(_composed, text).encode()
            for space in map(str.encode, OTHER_SPACES):
                if _holds(block, space):
                    block = block.replace(space, b" ")
            if without_long_tokens(block, MAX_TOKEN_BYTES)[1]:
                raise W2VError(
                    f"{source.name} has a token of over {MAX_TOKEN_BYTES:,} bytes. "
                    "Put spaces between its words, or run `w2v segment` on it first."
                )
            yield block


def _check_opening(source: Source, text: str) -> None:
    recipe = read_recipe(source.path)
    if recipe and recipe.stage in ("segment", "phrases"):
        return
    refuse_dump(source.name, text)
    if _PRINTED_LIST.match(text, 0, _SAMPLE_CHARACTERS):
        raise W2VError(
            f"{source.name} holds Python lists or JSON, whose quotes and commas would stick to the "
            "words. Use `w2v run`, or save each list as its words with spaces between them."
        )
    if _is_unsegmented(text):
        raise W2VError(
            f"{source.name} is Chinese text that is not cut into words. "
            "Run `w2v segment` on it first, or `w2v run` for every stage."
        )


def _composed(letters: re.Match[str]) -> str:
    is_heap = len(letters[0]) > MAX_TOKEN_BYTES // 100  # NFC would take quadratic time.
    return letters[0] if is_heap else unicodedata.normalize("NFC", letters[0])


def _holds(block: bytes, sequence: bytes) -> bool:
    """`sequence in block`, ten times faster when that is false."""
    if sequence[:1] not in block:
        return False
    text = np.frombuffer(block, np.uint8)
    places = np.flatnonzero(text[: len(text) - len(sequence) + 1] == sequence[0])
    for offset in range(1, len(sequence)):
        places = places[text[places + offset] == sequence[offset]]
    return bool(len(places))


def _is_unsegmented(text: str) -> bool:
    """Whether most of its Han characters are in tokens that read like sentences.

    The lines are drawn from all over the text, since it may open with a list of titles.
    """
    lines = text.split("\n")[:: 1 + len(text) // _SAMPLE_CHARACTERS]
    sample = "\n".join(line[:_SAMPLE_CHARACTERS] for line in lines)
    tokens = []
    for line in sample.split("\n"):
        words = line.split()
        tokens += [f"\n{words[0]}\n"] if len(words) == 1 else words
    in_sentences = _han_count("".join(filter(_UNSEGMENTED.search, tokens)))
    return 2 * in_sentences > _han_count(sample) and 10 * in_sentences > len(sample)


def _han_count(text: str) -> int:
    return len(_NOT_HAN.sub("", text))
