"""Finds `{{templates}}`, innermost first, and renders those in the table. The rest are dropped."""

import re
from collections import Counter
from functools import lru_cache

from w2v_cli.wiki.renderers import Call, Renderer
from w2v_cli.wiki.site import TEMPLATE, Site
from w2v_cli.wiki.template_table import renderer_for

# MediaWiki gives up at the same depth. Each level copies its text, so this bounds the work.
MOST_DEPTH = 100
_LONGEST_NAME = 255

# Of three braces the last two open the template, as in -{{{lang|en|x}}}-.
_BRACES = re.compile(r"(\{\{(?!\{)|\}\})")
_PARAMETER = re.compile(r"\{\{\{(?<!-\{\{\{)[^{}|]*+\|?([^{}]*+)\}\}\}")
_NAMED = re.compile(r"\s*+([\w\- ]{1,40}+)\s*+=(?!>)")
_UNCLOSED_HEAD = re.compile(r"\A(?:[^|\n\[。]*+\|)++(?:[\w\- ]{1,40}+=)?")
_CALL_PREFIXES = ("subst", "safesubst", "t")


def expand_templates(text: str, title: str, site: Site, dropped: Counter[str]) -> str:
    if "{{{" in text:
        text = "".join(_PARAMETER.split(text))
    tokens = iter(_BRACES.split(text))
    pieces = [next(tokens)]
    opened: list[int] = []
    depths = [0]
    for brace, following in zip(tokens, tokens, strict=True):
        if brace == "{{":
            opened.append(len(pieces))
            depths.append(0)
        elif opened:
            start, depth = opened.pop(), depths.pop() + 1
            if depth > depths[-1]:
                depths[-1] = depth
            name, renderer, skip = _look_up(pieces[start][:_LONGEST_NAME].partition("|")[0], site)
            if renderer and depth <= MOST_DEPTH:
                call = _read_call(name, "".join(pieces[start:])[skip:], title, site)
                pieces[start:] = [renderer(call)]
            else:
                dropped[name] += 1
                del pieces[start:]
        pieces.append(following)
    for start in opened:
        pieces[start] = _UNCLOSED_HEAD.sub("", pieces[start])
    return "".join(pieces)


@lru_cache(maxsize=1 << 14)
def _look_up(head: str, site: Site) -> tuple[str, Renderer | None, int]:
    """The template's name, its renderer, and where its first argument starts."""
    name, colon, rest = head.partition(":")
    if colon and name.strip().lower() in (*_CALL_PREFIXES, *site.names(TEMPLATE)):
        inner, renderer, skip = _look_up(rest, site)
        return inner, renderer, skip + len(name) + 1
    # A colon ends the name of a parser function, as in {{formatnum:45000}}.
    plain = " ".join(name.replace("_", " ").lower().split()) + colon
    return plain, renderer_for(plain), len(name) + 1


def _read_call(name: str, arguments: str, title: str, site: Site) -> Call:
    values = {}
    position = 0
    for argument in _split(arguments) if arguments else ():
        if "=" in argument and not name.endswith(":") and (named := _NAMED.match(argument)):
            values[named[1].strip().lower()] = argument[named.end() :].strip()
        else:
            position += 1
            values[str(position)] = argument.strip(" ")
    return Call(values, site.language or "zh", title[:_LONGEST_NAME])


def _split(arguments: str) -> list[str]:
    """At each bar that is outside links and conversion markup."""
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
