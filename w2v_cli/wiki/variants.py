"""The `-{…}-` markup of MediaWiki's language converter, as a zh-cn reader sees it.

    -{zh-cn:鼠标;zh-tw:滑鼠}-      shows 鼠标
    -{H|zh-cn:鼠标;zh-tw:滑鼠}-    shows nothing, and turns each later 滑鼠 into 鼠标
    -{滑鼠}-                       shows 滑鼠, whatever the rules

Only the page's own rules apply here. Characters are converted by the next stage. Unlike in
MediaWiki, whose editors guard such places by hand, a rule never cuts into a longer word.
"""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from w2v_cli.text.libraries import opencc_converter, standard_jieba
from w2v_cli.text.settings import SIMPLIFY

MOST_DEPTH = 10  # As in MediaWiki.
MOST_TERM_CHARACTERS = 100

# Characters on each side of a term: enough to see a word that overlaps it, and that word's rival.
_CONTEXT = 4
_LATIN_PAIR = re.compile("[A-Za-z]{2}")
_SIMPLIFIED = ("zh-cn", "zh-hans", "zh-sg", "zh-my")
_FALLBACKS = (*_SIMPLIFIED, "zh", "zh-hant", "zh-tw", "zh-hk", "zh-mo")
_CODE = rf"(?i:{'|'.join(_FALLBACKS)})"
_MARK = re.compile(r"(-\{|\}-)")
# Any other semicolon is part of a branch's text.
_SEPARATOR = re.compile(rf";(?=\s*+(?:{_CODE}\s*+:|[^;=]*+=>\s*+{_CODE}\s*+:|;|\Z))")
_BRANCH = re.compile(rf"(?:([^=]*+)=>)?\s*+({_CODE})\s*+:(.*)", re.DOTALL)
_BRANCH_LABEL = re.compile(rf"^(?:[A-Z]\|)?(?: ?{_CODE}:)?")


class _Markup(NamedTuple):
    shown: str
    rules: dict[str, str]
    removes: bool = False


def resolve_variants(text: str) -> str:
    if "-{" not in text:
        return text
    parts = _parse(text)
    lengths = defaultdict(set)
    for part in parts:
        if isinstance(part, _Markup):
            for term in part.rules:
                lengths[term[0]].add(len(term))
    converter = _Converter(lengths)
    return "".join(converter.show(part) for part in parts)


class _Converter:
    """Replaces the leftmost, longest term among the rules met so far."""

    def __init__(self, lengths: dict[str, set[int]]) -> None:
        self._rules: dict[str, str] = {}
        self._lengths = {first: sorted(found, reverse=True) for first, found in lengths.items()}
        self._start = re.compile(f"[{re.escape(''.join(lengths)) or ' '}]")

    def show(self, part: str | _Markup) -> str:
        if isinstance(part, str):
            return self._convert(part) if self._rules else part
        if part.removes:
            for term in part.rules:
                self._rules.pop(term, None)
        else:
            self._rules.update(part.rules)
        return part.shown

    def _convert(self, text: str) -> str:
        pieces: list[str] = []
        done = 0
        for candidate in self._start.finditer(text):
            if (start := candidate.start()) >= done:
                for length in self._lengths[candidate[0]]:
                    if (term := text[start : start + length]) not in self._rules:
                        continue
                    end, words = start + len(term), self._rules[term]
                    before = text[max(done, start - _CONTEXT) : start]
                    if not _cuts_a_word(before, term, words, text[end : end + _CONTEXT]):
                        pieces += text[done:start], words
                        done = end
                        break
        return "".join(pieces) + text[done:]


def _cuts_a_word(before: str, term: str, replacement: str, after: str) -> bool:
    """Whether a longer word overlaps `term` here, and would fall apart if that were replaced.

    魚雷/射程 would become 魚/激光/程, and 軟體動物 软件/動物.
    程式設計 may become 程序設計, which is a word too.
    """
    if _LATIN_PAIR.fullmatch(before[-1:] + term[0]) or _LATIN_PAIR.fullmatch(term[-1] + after[:1]):
        return True
    if _simplified(term) == _simplified(replacement):
        return False
    ends = _word_ends(before + term + after)
    if {len(before), len(before + term)} <= {0, *ends}:
        return False
    return len(_word_ends(before + replacement + after)) > len(ends)


def _word_ends(text: str) -> list[int]:
    return list(accumulate(map(len, standard_jieba().cut(_simplified(text), False))))


@lru_cache(maxsize=1 << 12)
def _simplified(text: str) -> str:
    return opencc_converter(SIMPLIFY)(text)


def _parse(text: str) -> list[str | _Markup]:
    parts: list[str | _Markup] = []
    opened: list[int] = []
    depths = [0]
    for token in _MARK.split(text):
        if token == "-{":
            opened.append(len(parts))
            depths.append(0)
        elif token != "}-":
            parts.append(token)
        elif opened:
            start, depth = opened.pop(), depths.pop() + 1
            depths[-1] = max(depths[-1], depth)
            if depth <= MOST_DEPTH:
                inside = (part if isinstance(part, str) else part.shown for part in parts[start:])
                parts[start:] = [_read_markup("".join(inside))]
    for start in opened:
        if isinstance(unclosed := parts[start], str):
            parts[start] = _BRANCH_LABEL.sub("", unclosed)
    return parts


def _read_markup(inside: str) -> _Markup:
    head, bar, body = inside.partition("|")
    flags = {flag.strip() for flag in head.split(";")} if bar else set()
    body = body if bar else inside
    if "R" in flags or flags.intersection(_FALLBACKS):
        return _Markup(body, {})

    branches: dict[str, str] = {}
    one_way: dict[str, str] = {}
    others: list[str] = []
    for choice in _SEPARATOR.split(body):
        if branch := _BRANCH.match(choice):
            term, variant, words = branch[1], branch[2].lower(), branch[3].strip()
            if term is None:
                branches[variant] = words
            elif variant == "zh-cn":
                one_way[term.strip()] = words
            else:
                others.append(term.strip())
    simplified = [branches[variant] for variant in _SIMPLIFIED if variant in branches]
    fallbacks = [branches[variant] for variant in _FALLBACKS if variant in branches]
    shown = [*simplified, *one_way.values(), *fallbacks, *others, body][0]

    rules = dict.fromkeys(branches.values(), simplified[0]) if simplified else {}
    rules = {
        term: words
        for term, words in (rules | one_way).items()
        if 0 < len(term) <= MOST_TERM_CHARACTERS and 0 < len(words) <= MOST_TERM_CHARACTERS
    }
    return _Markup(
        shown="" if flags & {"H", "T", "-", "N", "D"} else shown,
        rules=rules if flags & {"H", "A", "-"} else {},
        removes="-" in flags,
    )
