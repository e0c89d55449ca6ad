"""The parts of a word that `--chars` trains on, and from which unknown words get a vector."""

import re

from w2v_cli.base.alphabets import HANGUL, IDEOGRAPHS

NGRAM_LENGTHS = (3, 4, 5)

_DIGIT = re.compile(r"\d")
_RUNS = re.compile(rf"([{IDEOGRAPHS}]+)|([{HANGUL}]+)|([^\W\d_{IDEOGRAPHS}{HANGUL}]+)")


def features_of(word: str) -> list[str]:
    """Han characters; Hangul syllables and their pairs; n-grams of other letters.

    A word with a digit has none: ids such as sku100123 share letters, but no meaning with them.

    >>> features_of("学院"), features_of("대학"), features_of("cat")
    (['学', '院'], ['대', '학', '대학'], ['<ca', 'cat', 'at>', '<cat', 'cat>', '<cat>'])
    """
    features: list[str] = []
    if _DIGIT.search(word):
        return features
    for han, hangul, letters in _RUNS.findall(word):
        if han:
            features += han
        elif hangul:
            features += _ngrams(hangul, (1, 2))
        else:
            features += _ngrams(f"<{letters}>", NGRAM_LENGTHS)
    return list(dict.fromkeys(features))


def _ngrams(text: str, lengths: tuple[int, ...]) -> list[str]:
    return [text[start : start + n] for n in lengths for start in range(len(text) - n + 1)]
