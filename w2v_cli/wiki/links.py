"""Links become their labels. Files, categories and links to other languages go."""

import re
from functools import lru_cache

from w2v_cli.wiki.site import CATEGORY, FILE, Site

# A link in a caption in a caption is as deep as pages go.
_MOST_LINK_DEPTH = 4

# Up to the next link or the end of this one; single brackets may come in pairs.
_INSIDE = r"[^\[\]]*+(?:\[[^\[\]]*+\][^\[\]]*+){0,20}?"
_LINK = re.compile(rf"\[\[(?:[^\[\]|\n]*+\|(?!\]))?({_INSIDE})\]\]")
# Nearly all links are of this kind, and the slower patterns need not see them.
_PLAIN_LINK = re.compile(r"\[\[(?:[^\[\]|:\n]*+\|)?+([^\[\]|:\n]++)\]\]")
_EXTERNAL = re.compile(
    r"\[(?:(?:https?:|ftps?:|ircs?:)?//|mailto:|news:)[^\s\[\]]*+ ?([^\[\]\n]*+)\]"
)
_BARE_ADDRESS = re.compile(r"https?://[!#-&*-;=?-Z_a-z~]*+")
_PROJECTS = "w|s|q|b|n|v|m|c|d|wikt|wiktionary|wikisource|wikiquote|wikibooks|commons|meta|species"
_LANGUAGE = r"(?!doi|rfc|hdl|mw|voy)(?:[a-z]{2,3}(?:-[a-z]{1,9}){0,2}|simple)"
_BROKEN_LINK = re.compile(r"\[\[(?:[^\[\]|\n，。]{0,80}\|)?")


def resolve_links(text: str, site: Site) -> str:
    hidden, prefix, unclosed_file = _patterns(site)
    text = prefix.sub("[[", "".join(_PLAIN_LINK.split(text)))
    for _ in range(_MOST_LINK_DEPTH):
        # Splitting on a pattern with one group keeps just that group, without a call per match.
        text = "".join(_LINK.split(hidden.sub("", text)))
        if "[[" not in text:
            break
    else:
        text = _BROKEN_LINK.sub("", unclosed_file.sub("", text))
    text = "".join(_EXTERNAL.split(text))
    return _BARE_ADDRESS.sub("", text).replace("]]", "")


@lru_cache(maxsize=16)
def _patterns(site: Site) -> tuple[re.Pattern[str], ...]:
    names = "|".join(map(re.escape, site.names(FILE, CATEGORY)))
    # Most links have no colon, and this is the quickest way to pass them by.
    start = r"\[\[(?=[^:\]\[|]{0,40}+:)"
    embedded = rf"[ _]*+(?i:{names})[ _]*+:"
    return (
        re.compile(rf"{start}(?:{embedded}{_INSIDE}|{_LANGUAGE}:[^\[\]|\n]*+)\]\]"),
        re.compile(rf"{start}(?::?(?:{_PROJECTS}):|:)(?:{embedded}|{_LANGUAGE}:)?"),
        re.compile(rf"{start}{embedded}.*?(?:\]\]|$)", re.MULTILINE),
    )
