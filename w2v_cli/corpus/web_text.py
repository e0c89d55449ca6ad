"""Takes out what the web leaves in text: tags, entities, addresses and @names.

Every pattern starts with a literal, which `re` finds several times faster than a class. What
stands before the literal, as in a mail address, is looked for only around a match.
"""

import html
import re
from html.entities import html5

from w2v_cli.base.alphabets import HAN, HANGUL

# A word goes on across these, as in 北<b>京</b>.
_INLINE_TAGS = frozenset("a b big em font i ins mark s small span strong u wbr".split())  # noqa: SIM905
_OTHER_TAGS = frozenset(
    """article audio blockquote body br button center code dd div dl doc dt embed footer form h1 h2
    h3 h4 h5 h6 head header hr html iframe img input li link meta nav ol option p pre section sub
    sup table tbody td th thead title tr ul video""".split()  # noqa: SIM905
)
_VALUE = r"""(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)"""
_TAG = re.compile(
    rf"<(/?)([A-Za-z][A-Za-z0-9:_-]{{0,30}}+)"
    rf"((?:\s*+[A-Za-z_:@][A-Za-z0-9:._-]*+(?:\s*+=\s*+{_VALUE})?+)*+)\s*+(/?)>"
)
_FIRST_ATTRIBUTE = re.compile(r"""\s+[\w:-]+=|.*=\s*["']""", re.DOTALL)
_CLOSING_TAG = re.compile(r"</([A-Za-z][\w:-]*)>")
# Each stops at the next opening, so that many unclosed ones take no longer than one.
_UNSHOWN = re.compile(
    r"<(?:!--(?:(?!<!--).)*?-->|(script|style)\b(?:(?!<\1).)*?</\1\s*>"
    r"|!doctype[^<>]*>|\?xml[^<>]*>|!\[CDATA\[)",
    re.DOTALL | re.IGNORECASE,
)
_ENTITY = re.compile(
    r"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9A-Fa-f]{1,6};|[A-Za-z][A-Za-z0-9]{1,30};|nbsp)"
)

# An address ends before the punctuation of the sentence around it.
_PATH = r"[A-Za-z0-9._~:/?#@!$&*+,;=%|-]*[A-Za-z0-9/_=#~-]"
_ADDRESSES = (
    (re.compile(f"://{_PATH}"), re.compile(r"(?i)(?:https?|s?ftp|file)\Z")),
    (re.compile(rf"www\.(?<![A-Za-z]www\.)[A-Za-z0-9-]+\.{_PATH}"), None),
    (re.compile(rf"WWW\.(?<![A-Za-z]WWW\.)[A-Za-z0-9-]+\.{_PATH}"), None),
    (
        re.compile(rf"\.(?:com|cn|net|org|edu|gov|kr|tw|hk|io|co|ly|be)/{_PATH}"),
        re.compile(r"(?i)(?<![a-z0-9.-])(?:https?:)?(?!asp\Z|vb\Z)[a-z0-9][a-z0-9.-]*\Z"),
    ),
    (
        re.compile(r"@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}"),
        re.compile(r"[A-Za-z0-9][A-Za-z0-9._%+-]*\Z"),
    ),
)
_LONGEST_OPENING = 64

_NAME = rf"[A-Za-z0-9_{HAN}{HANGUL}·-]"
# Chinese has no spaces, so only a short run before punctuation is surely a name and no sentence.
# @ is a verb too, as in 我@了他.
_MENTION = re.compile(
    rf"@(?<!@@)(?![了我你他她]|一下|[\d.]+(?:[^\w]|元|$))"
    rf"(?:(?<![A-Za-z0-9]@)|(?![ -~]))"
    rf"(?:{_NAME}{{2,30}}+(?=[:：@ \u3000])|{_NAME}{{2,12}}+(?!{_NAME})|[A-Za-z_][A-Za-z0-9_]++)"
)
# Its closing mark would stick to a Latin word, as the sign of C# does.
_TOPIC = re.compile(r"#(?<![A-Za-z]#)([^#\s，。]{1,40})#|#(?<=[A-Za-z0-9][A-Za-z]#)(?![A-Za-z0-9])")


def without_web_markup(text: str) -> str:
    """`<p>价格&lt;100元 http://t.cn/a @小林</p>` gives `价格<100元`, between spaces."""
    if "<" in text:
        text = _without_tags(text)
    if "&" in text:
        escapes_tags = "&lt;" in text or "&amp;lt;" in text
        text = _ENTITY.sub(_decoded, text)
        if escapes_tags:
            text = _without_tags(text)
    if "." in text:
        for pattern, opening in _ADDRESSES:
            text = _without(pattern, opening, text)
    if "@" in text:
        text = _MENTION.sub(" ", text)
    if "#" in text:
        text = _TOPIC.sub(_unmarked_topic, text)
    return text


def _without_tags(text: str) -> str:
    """The text without its HTML tags.

    `a<b and c>d` and `<Harry Potter>` are prose: a tag has a known name or a tag's syntax.
    """
    text = _UNSHOWN.sub(" ", text)
    closed = set(_CLOSING_TAG.findall(text))

    def replacement(tag: re.Match[str]) -> str:
        closes, name, attributes, is_empty = tag.groups()
        is_inline = name.lower() in _INLINE_TAGS
        is_known = is_inline or name.lower() in _OTHER_TAGS or name in closed
        if attributes:
            is_tag = _FIRST_ATTRIBUTE.match(attributes) and (is_known or '"' in attributes)
        else:
            is_tag = is_known or bool(closes or is_empty)
        if not is_tag:
            return tag[0]
        parts_two = closes and text.startswith(f"<{name}", tag.end())  # As in a row of links.
        return "" if is_inline and not parts_two else " "

    return _TAG.sub(replacement, text)


def _decoded(entity: re.Match[str]) -> str:
    """Decodes entities. `html.unescape` alone would find ® in `rock&regular`."""
    name = entity[1]
    if name.startswith("#"):
        return html.unescape(f"&{name}")
    return html5.get(name) or entity[0].replace("amp;", "")


def _without(pattern: re.Pattern[str], opening: re.Pattern[str] | None, text: str) -> str:
    """Removes each match that `opening` leads up to, along with that opening."""
    if opening is None:
        return pattern.sub(" ", text)
    kept, done = [], 0
    for found in pattern.finditer(text):
        if start := opening.search(
            text, max(done, found.start() - _LONGEST_OPENING), found.start()
        ):
            kept.append(text[done : start.start()])
            done = found.end()
    return " ".join([*kept, text[done:]]) if kept else text


def _unmarked_topic(topic: re.Match[str]) -> str:
    if topic[1] is None:
        return " "
    return f" {topic[1]} " if topic[1][-1].isascii() else topic[0]
