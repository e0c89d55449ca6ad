"""Comments, extension tags such as <ref>, HTML tags, and bold and italic marks."""

import re
from html.entities import html5

from w2v_cli.wiki.tidy import LINE_BREAK


def _either(names: str) -> str:
    return "|".join(names.split())


# What is inside these is not wikitext, or not part of the article's prose.
_OPAQUE = """ref references math chem ce nowiki code syntaxhighlight source pre gallery imagemap
    timeline score graph hiero mapframe maplink templatedata templatestyles inputbox categorytree
    charinsert indicator includeonly dynamicpagelist quiz script style rt rp"""
_BLOCK = "p div center blockquote poem ul ol li dl dt dd hr h[1-6] table tr td th caption"
_INLINE = """span small big sup sub b i u s em strong font tt var kbd samp cite abbr dfn q del ins
    strike mark bdi bdo ruby rb rtc wbr time data noinclude onlyinclude section nobr langconvert"""

_OPENING = re.compile(rf"<(?:!--|({_either(_OPAQUE)})(?=[\s/>])([^<>]*+)>)", re.IGNORECASE)
_CLOSING = {name: re.compile(rf"</{name}\s*+>", re.IGNORECASE) for name in _OPAQUE.split()}
# References do not nest, so one that meets the next was left open, and what follows it is prose.
_CLOSING["ref"] = re.compile(r"<(?:/ref\s*+|(ref)(?=[\s/>])[^<>]*+(?<!/)(?<!/ ))>", re.IGNORECASE)
# After a one-letter name attributes need a `=`, or "a <b and c> d" would lose its middle.
_ATTRIBUTES = r"(?:\s[^<>=]*+=[^<>]*+|\s*+/?|(?<=\w\w)[\s/\\][ -;?-~]*+)>"
_BREAK_TAG = re.compile(rf"</?br{_ATTRIBUTES}", re.IGNORECASE)
_BLOCK_TAG = re.compile(rf"</?(?:{_either(_BLOCK)}){_ATTRIBUTES}", re.IGNORECASE)
_INLINE_TAG = re.compile(rf"</?(?:{_either(_INLINE + ' ' + _OPAQUE)}){_ATTRIBUTES}", re.IGNORECASE)
_EXPONENT = re.compile(r"<sup>([-−+]?[0-9]{1,4})</sup>")
_SUPERSCRIPTS = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")
_EMPHASIS = re.compile(r"'''{0,3}")
_SWITCH = re.compile(r"__(?:[A-Z]{3,24}(?:_[A-Z]{3,12})?|[无無不隐隱强強目][一-鿿]{1,8})__")

_LITERAL = {ord(mark): f"&#{ord(mark)};" for mark in "{}[]|<>'=*#:;!_"}
_TEX_COMMAND = re.compile(r"\\([A-Za-z]+|[,;! ])")
_TEX_DECORATION = re.compile(r"math[a-z]+|[a-z]+style|boldsymbol|text|left|right|vec|hat|bar|\W")
_SHORT_FORMULA = re.compile(r"[^\\^_\n]{1,24}")
_SHORT_CODE = re.compile(r"[^\n{};]{1,40}")


def resolve_opaque_tags(text: str) -> str:
    kept: list[str] = []
    never_closed = set()
    position = 0
    while tag := _OPENING.search(text, position):
        kept.append(text[position : tag.start()])
        position = tag.end()
        name, attributes = tag.groups()
        if name is None:
            # MediaWiki too hides all that follows an unclosed comment.
            end = text.find("-->", position)
            position = end + 3 if end >= 0 else len(text)
        elif not attributes.endswith(("/", "/ ")) and (name := name.lower()) not in never_closed:
            closing = _CLOSING[name].search(text, position) if name in _CLOSING else None
            if not closing:
                never_closed.add(name)
            elif not closing.lastindex:
                kept.append(_words_in(name, attributes, text[position : closing.start()]))
                position = closing.end()
    kept.append(text[position:])
    return "".join(kept)


def strip_formatting(text: str) -> str:
    if "<" in text:
        text = _EXPONENT.sub(lambda power: power[1].translate(_SUPERSCRIPTS), text)
        text = _BLOCK_TAG.sub("\n\n", _INLINE_TAG.sub("", _BREAK_TAG.sub(LINE_BREAK, text)))
    return _SWITCH.sub("", _EMPHASIS.sub("", text))


def _words_in(name: str, attributes: str, content: str) -> str:
    """What is kept of a tag's content.

    A symbol or an identifier is a word of its sentence. Formulas and listings are not.
    """
    if name == "nowiki":
        return content.translate(_LITERAL)
    if name in ("math", "chem", "ce"):
        formula = _TEX_COMMAND.sub(_symbol, content).replace("{", "").replace("}", "").strip()
        return formula.translate(_LITERAL) if _SHORT_FORMULA.fullmatch(formula) else ""
    if name == "code":
        bare = content.replace("<nowiki>", "").replace("</nowiki>", "")
        if not _SHORT_CODE.fullmatch(bare):
            return ""
        return content if bare == content else bare.translate(_LITERAL)
    if name in ("syntaxhighlight", "source") and "inline" in attributes:
        return content.translate(_LITERAL) if _SHORT_CODE.fullmatch(content) else ""
    return ""


def _symbol(command: re.Match[str]) -> str:
    """The sign for a TeX command.

    HTML and TeX share their names for Greek letters and the common signs.
    """
    name = command[1]
    return "" if _TEX_DECORATION.fullmatch(name) else html5.get(f"{name};", command[0])
