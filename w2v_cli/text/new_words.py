"""Which runs of jieba's dictionary words are one word in a corpus (new word discovery).

A run is a word if it holds together (cohesion, and pointwise mutual information) and moves freely
(the variety of its neighbours). The more its parts are words themselves, the more it takes.
"""

import math
from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from w2v_cli.base.arrays import Array
from w2v_cli.text.glue import (
    NO_WORD_ENDS_WITH,
    NO_WORD_STARTS_WITH,
    PARTICLES,
    SURNAMES,
    is_common,
    is_established,
    is_glued_entry,
    is_nominal,
    is_person,
    tag_of,
)
from w2v_cli.text.ngrams import Ngram, ngrams

_MOST_PARTS, _MOST_CHARACTERS = 6, 8
_MOST_TERM_CHARACTERS = 5
_NUMERALS = frozenset("一二两三四五六七八九十百千万亿几半多第")
_NO_START = NO_WORD_STARTS_WITH | _NUMERALS
_GRAMMAR = _NO_START | NO_WORD_ENDS_WITH
_NAME_TAGS = ("nr", "ns", "nz", "nt", "j")
_LEAST_SHARE_AT_AN_EDGE = 0.3
_LEAST_SHARE_LOOSE, _LEAST_COUNT_LOOSE = 5e-5, 20


class Evidence(NamedTuple):
    """What a run has to show, or what it shows."""

    occurrences: int
    cohesion: float
    information: float
    variety: float

    def meets(self, least: "Evidence") -> bool:
        return all(mine >= needed for mine, needed in zip(self, least, strict=True))


_CHARACTERS = Evidence(5, 0.5, 3, 1.0)
_RARE_CHARACTERS = Evidence(5, 0.1, 6, 1.3)
_WITH_A_FREE_CHARACTER = Evidence(10, 0.1, 6, 1.8)
_WITH_A_WORD = Evidence(5, 0.5, 4, 1.3)
_WITH_GRAMMAR = Evidence(15, 0.8, 3, 1.5)
_SURNAME_AND_GRAMMAR = Evidence(15, 0.5, 3, 1.3)
_TERM = Evidence(20, 0.5, 5, 2.0)
# A name may follow its title every time, so it needs clear edges and no variety.
_NAME = Evidence(10, 0.8, 8, 0)
_LEAST_SHARE_BESIDE_A_NAME = 0.8
_LEAST_MUTUAL_SHARE = 0.7
# A word with so great a share of its uses inside a longer one is a piece of that.
_MOST_SHARE_INSIDE = 0.8


class Learnt(NamedTuple):
    shares: dict[str, float]
    """Each new word's share of the tokens."""
    loose_characters: set[str]
    """The everyday characters that are often words by themselves."""


def find_words(ids: Array, tokens: list[str], listed: Mapping[str, int | None]) -> Learnt:
    """The new words of a sample.

    `ids` index `tokens`, which are Han text cut by the dictionary alone, or "" for all else.

    No new word holds a `listed` one, or is one that is listed with a frequency of 0.
    """
    edges = np.array([len(token) != 1 or token in _GRAMMAR for token in tokens])
    total = int(np.count_nonzero(ids))
    joins = np.array([bool(token) and token not in PARTICLES for token in tokens])
    least = _RARE_CHARACTERS
    runs = ngrams(ids, joins, edges, _MOST_PARTS, least.occurrences, least.cohesion)
    candidates = [
        ([tokens[part] for part in run.ids], run)
        for run in runs
        if run.share_at_an_edge >= _LEAST_SHARE_AT_AN_EDGE
        and (run.variety >= _CHARACTERS.variety or run.occurrences >= _NAME.occurrences)
    ]
    alone = np.bincount(ids, minlength=len(tokens))
    words: dict[str, int] = {}
    for parts, run in sorted(candidates, key=lambda item: sum(map(len, item[0]))):
        word = "".join(parts)
        if word in listed or len(word) > _MOST_CHARACTERS:
            continue
        if _is_word(parts, run, total, words) and not any(
            words.get(piece, 0) > 2 * run.occurrences or listed.get(piece, 0) != 0
            for piece in _pieces(word)
        ):
            words[word] = run.occurrences
            np.subtract.at(alone, run.ids, run.occurrences)
    for word, count in list(words.items()):
        for piece in _pieces(word):
            if piece != word and count >= _MOST_SHARE_INSIDE * words.get(piece, math.inf):
                del words[piece]
    often = np.flatnonzero(alone >= max(_LEAST_COUNT_LOOSE, _LEAST_SHARE_LOOSE * total))
    loose = {tokens[at] for at in often if len(tokens[at]) == 1 and _is_everyday(tokens[at])}
    return Learnt({word: count / total for word, count in words.items()}, loose)


def _pieces(word: str) -> Iterator[str]:
    return (
        word[start:end] for start in range(len(word)) for end in range(start + 2, len(word) + 1)
    )


def _is_word(parts: list[str], run: Ngram, total: int, learnt: Container[str]) -> bool:
    word = "".join(parts)
    if word[-1] in "地得" or word == parts[0] * len(parts):
        return False
    count, seams = run.occurrences, list(zip(run.heads, run.tails, strict=True))
    information = math.log(count * total / max(head * tail for head, tail in seams))
    evidence = Evidence(count, count / max(map(min, seams)), information, run.variety)
    if evidence.cohesion < _CHARACTERS.cohesion and information < _RARE_CHARACTERS.information:
        return False  # Most end here, before the dictionary is asked about them.
    if any(map(is_glued_entry, parts)):
        return False
    is_set_off = run.share_at_an_edge >= _LEAST_SHARE_BESIDE_A_NAME
    if is_set_off and evidence.meets(_NAME) and _may_be_name(parts):
        return True
    if all(len(part) > 1 for part in parts):
        return _is_compound(parts, evidence, count / max(map(max, seams)))
    sides = (("".join(parts[:at]), "".join(parts[at:])) for at in range(1, len(parts)))
    return any(map(evidence.meets, _standards_for(parts))) and not any(
        _is_phrase(head, tail, learnt) for head, tail in sides
    )


def _standards_for(parts: list[str]) -> list[Evidence]:
    """The evidence that a run with a lone character needs. Any one of the list is enough."""
    whole, last = [part for part in parts if len(part) > 1], parts[-1]
    length = sum(map(len, parts))
    if any(tag_of(part) and not is_nominal(part) for part in whole):
        return []
    has_grammar = parts[0] in _NO_START or last in NO_WORD_ENDS_WITH
    has_grammar |= not _GRAMMAR.isdisjoint(parts[1:-1])
    if any(map(is_common, whole)):
        is_term = is_nominal(last) and SURNAMES.isdisjoint(parts) and not has_grammar
        return [_TERM] if is_term and length <= _MOST_TERM_CHARACTERS else []
    if has_grammar and length == 2:
        return [_SURNAME_AND_GRAMMAR] if parts[0] in SURNAMES - _NO_START else []
    if has_grammar:
        return [] if whole and not _GRAMMAR.isdisjoint({*parts} - _NUMERALS) else [_WITH_GRAMMAR]
    if parts[0] not in SURNAMES and any(map(_combines_freely, parts)):
        return [_TERM] if whole else [_WITH_A_FREE_CHARACTER, _CHARACTERS._replace(occurrences=10)]
    return [_WITH_A_WORD] if whole else [_CHARACTERS, _RARE_CHARACTERS]


def _is_phrase(head: str, tail: str, learnt: Container[str]) -> bool:
    """Whether these are two words side by side, and no stem with its affix."""
    known = (len(side) == 1 or side in learnt or is_established(side) for side in (head, tail))
    if len(head + tail) == 2 or head in SURNAMES or not all(known):
        return False
    shorter = min(head, tail, key=len)
    return (
        len(shorter) > 1 or shorter in _GRAMMAR or (is_common(shorter) and not is_nominal(shorter))
    )


def _is_compound(parts: list[str], evidence: Evidence, mutual_share: float) -> bool:
    """A term, or a foreign name whose pieces happen to be in the dictionary."""
    if all(tag_of(part) in ("nrt", "nr", "ns") and not is_common(part) for part in parts):
        return evidence.meets(_WITH_A_WORD) and mutual_share >= _LEAST_MUTUAL_SHARE
    if len("".join(parts)) > _MOST_TERM_CHARACTERS or not evidence.meets(_TERM):
        return False
    if any(map(is_person, parts)) or not all(map(tag_of, parts)):
        return False
    return mutual_share >= _LEAST_MUTUAL_SHARE or all(map(is_nominal, parts))


def _is_everyday(character: str) -> bool:
    """Whether it is common, and not a piece of foreign names as 斯 and 尔 are."""
    return is_common(character) and not tag_of(character).startswith(_NAME_TAGS)


def _combines_freely(part: str) -> bool:
    """A lone verb, adverb, adjective, measure word or locative, which goes with many a word."""
    return len(part) == 1 and (part in "群众" or tag_of(part).startswith(tuple("vdaqfm")))


def _may_be_name(parts: list[str]) -> bool:
    """A surname and a given name, or mostly pieces that the dictionary knows from other names."""
    whole = [part for part in parts if len(part) > 1]
    if not _GRAMMAR.isdisjoint(parts) or any(map(is_established, whole)):
        return False
    if not all(map(is_nominal, whole)):
        return False
    if parts[0] in SURNAMES and len("".join(parts)) <= 3:
        return True
    return 2 * sum(tag_of(part).startswith(_NAME_TAGS) for part in parts) > len(parts)
