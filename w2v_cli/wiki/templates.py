"""Finds `{{templates}}`, innermost first, and renders those in the table. The rest are dropped."""

import re
from collections import Counter
from functools import lru_cache

from w2v_cli.wiki.renderers import Call, Renderer
from w2v_cli.wiki.site import TEMPLATE, Site
from w2v_cli.wiki.template_table import renderer_for

# Each level copies its text, so this bounds the work. Words are rarely five templates deep.
MOST_DEPTH = 40
_LONGEST_NAME = 255

_PARAMETER = re.compile(r"\{\{\{(?<!-\{\{\{)[^{}|]*+\|?([^{}]*+)\}\}\}")
_NAMED = re.compile(r"\s*+([\w\- ]{1,40}+)\s*+=(?!>)")
_UNCLOSED_HEAD = re.compile(r"\A(?:[^|\n\[。]*+\|)++(?:[\w\- ]{1,40}+=)?")


def expand_templates(text: str, title: str, site: Site, dropped: Counter[str]) -> str:
    if "{{{" in text:
        text = "".join(_PARAMETER.split(text))
    prefixes = _prefixes(site)
    # From the right, since of three braces the last two open the template: -{{{lang|en|x}}}-.
    before, *chunks = text.rsplit("{{")
    pieces = [before.replace("}}", "")]
    opened: list[int] = []
    depths = [0]
    for chunk in chunks:
        head, *after_closers = chunk.split("}}")
        opened.append(len(pieces))
        depths.append(0)
        pieces.append(head)
        for following in after_closers:
            if opened:
                start, depth = opened.pop(), depths.pop() + 1
                depths[-1] = max(depths[-1], depth)
                written = pieces[start][:_LONGEST_NAME].partition("|")[0]
                name, renderer, skip = _look_up(written, prefixes)
                if renderer and depth <= MOST_DEPTH:
                    call = _read_call(name, "".join(pieces[start:])[skip:], title, site)
                    words = renderer(call)
                else:
                    words = ""
                pieces[start:] = [words]
                if not words:
                    dropped[name] += 1
            pieces.append(following)
    for start in opened:
        pieces[start] = _UNCLOSED_HEAD.sub("", pieces[start])
    return "".join(pieces)


@lru_cache(maxsize=16)
def _prefixes(site: Site) -> frozenset[str]:
    return frozenset(("subst", "safesubst", "t", *site.names(TEMPLATE)))


@lru_cache(maxsize=1 << 14)
def _look_up(written: str, prefixes: frozenset[str]) -> tuple[str, Renderer | None, int]:
    """The template's name, its renderer, and where its first argument starts."""
    name, colon, rest = written.partition(":")
    if colon and name.strip().lower() in prefixes:
        inner, renderer, skip = _look_up(rest, prefixes)
        return inner, renderer, skip + len(name) + 1
    # A colon ends the name of a parser function, as in {{formatnum:45000}}.
    plain = " ".join(name.replace("_", " ").lower().split()) + colon
    return plain, renderer_for(plain), len(name) + 1


def _read_call(name: str, arguments: str, title: str, site: Site) -> Call:
    values = {}
    position = 0
    for argument in _split(arguments) if arguments else ():
        if not name.endswith(":") and (named := _NAMED.match(argument)):
            values[named[1].strip().lower()] = argument[named.end() :].strip()
        else:
            position += 1
            values[str(position)] = argument
    return Call(values, site.language or "zh", title[:_LONGEST_NAME])


def _split(arguments: str) -> list[str]:
    """Parts a template's arguments at each bar that is outside links and conversion markup."""
    parts = arguments.split("|")
    if "[[" not in arguments and "-{" not in arguments:
        return parts
    groups: list[list[str]] = []
    depth = 0
    for part in parts:
        if depth:
            groups[-1].append(part)
        else:
            groups.append([part])
        opening, closing = part.count("[[") + part.count("-{"), part.count("]]") + part.count("}-")
        depth = max(0, depth + opening - closing)
    return ["|".join(group) for group in groups]
