"""Ways to turn a template call into words. `template_table` says which template takes which.

A renderer uses no argument twice, or nested calls would double a page at every level.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from w2v_cli.wiki.vocabulary import CHINESE_COUNTRIES, CHINESE_UNITS, MONTHS, RANGE_WORDS

_NUMBER = re.compile(r"[-−+]?[\d.,]+(?:[/+e][\d/]+)?")
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:-[a-z]+)?")
_CHINESE_WORDS = re.compile(r"(?![年月日])[一-鿿]")
_SLOT = re.compile(r"\$(\d)")


class Call(NamedTuple):
    """One use of a template. Unnamed arguments are named "1", "2" and so on, as in MediaWiki."""

    arguments: dict[str, str]
    language: str
    title: str

    def get(self, *names: int | str) -> str:
        """The first of these arguments that has a value."""
        for name in names:
            if value := self.arguments.get(str(name), "").strip():
                return value
        return ""

    def unnamed(self) -> list[str]:
        values = (value.strip() for name, value in self.arguments.items() if name.isdigit())
        return [value for value in values if value]


Renderer = Callable[[Call], str]


def fixed(text: str, **by_language: str) -> Renderer:
    return lambda call: by_language.get(call.language, text)


def first_of(*names: int | str) -> Renderer:
    return lambda call: call.get(*names)


def form(text: str, **by_language: str) -> Renderer:
    """`form("《$1》")` puts the first argument in title marks."""

    def render(call: Call) -> str:
        pattern = by_language.get(call.language, text)
        return _SLOT.sub(lambda slot: call.get(slot[1]), pattern) if call.unnamed() else ""

    return render


def joined(separator: str, **by_language: str) -> Renderer:
    return lambda call: by_language.get(call.language, separator).join(call.unnamed())


def last(call: Call) -> str:
    return "".join(call.unnamed()[-1:])


def flagged(call: Call) -> str:
    """Chinese Wikipedia's {{fact|…}} wraps the doubtful words. Elsewhere it holds only a date."""
    words = call.get("text", 1)
    return words if call.language == "zh" and _CHINESE_WORDS.search(words) else call.get("text")


def country(call: Call) -> str:
    name = call.get("name", 1)
    return CHINESE_COUNTRIES.get(name.lower(), name) if call.language == "zh" else name


def quotation(call: Call) -> str:
    return f"\n\n{call.get('text', 'quote', 'quotetext', 'content', 1)}\n\n"


def block(call: Call) -> str:
    """A wrapper round a list or some paragraphs, which come after its options."""
    return f"\n{call.get('content', 'text') or last(call)}\n"


def page_title(call: Call) -> str:
    return call.title


def bare_title(call: Call) -> str:
    return call.title.partition(" (")[0]


def condition(call: Call) -> str:
    return call.get(2 if call.get(1) else 3)


def comparison(call: Call) -> str:
    return call.get(3 if call.get(1) == call.get(2) else 4)


def conversion_rules(call: Call) -> str:
    """NoteTA's numbered rules. Its groups (G1=…) are kept on other pages."""
    return "".join(f"-{{H|{rule}}}-" for rule in call.unnamed())


def regional_word(call: Call) -> str:
    return call.get("cn", "zh-cn", "hans", "zh-hans", "sg", "tw", "zh-tw", "hant", "hk", 1)


def foreign_link(call: Call) -> str:
    """Written {{ill|title|en|Foreign}} or, in its older form, {{ill|en|title|Foreign}}."""
    older = _LANGUAGE_CODE.fullmatch(call.get(1)) and not _LANGUAGE_CODE.fullmatch(call.get(2))
    return call.get("lt", 4, 2) if older else call.get("lt", 1)


def glossed(*names: int | str) -> Renderer:
    """The first spelling that is given, and the others in brackets."""

    def render(call: Call) -> str:
        first, *others = [call.get(name) for name in names if call.get(name)] or [""]
        if not others:
            return first
        if call.language == "zh":
            return f"{first}（{'，'.join(others)}）"
        return f"{first} ({', '.join(others)})"

    return render


def date(call: Call) -> str:
    """From year, month and day, of which the later may be missing."""
    year, month, day = (call.get(number).lstrip("0") for number in (1, 2, 3))
    if not year.isdigit():
        return year
    if units := {"zh": "年月日", "ko": "년월일"}.get(call.language):
        parts = [part + unit for part, unit in zip((year, month, day), units, strict=True) if part]
        return ("" if call.language == "zh" else " ").join(parts)
    return " ".join(filter(None, (day, MONTHS.get(month, month), year)))


def as_of(call: Call) -> str:
    if alternative := call.get("alt"):
        return alternative
    if call.get("bare"):
        return date(call)
    english = "since {}" if call.get("since") else "as of {}"
    english = english if call.get("lc") else english.capitalize()
    return {"zh": "截至{}", "ko": "{} 기준"}.get(call.language, english).format(date(call))


def lifespan(call: Call) -> str:
    born, died = call.get(1) + call.get(2), call.get(3) + call.get(4)
    return f"{born}－{died}" if born or died else ""


def measure(call: Call) -> str:
    """The quantity as written, without its conversion: 820公里, 3 to 5 km, 6 ft 2 in."""
    chinese = call.language == "zh"
    values = call.unnamed()
    words = values[:1]
    for value, following in zip(values[1::2], [*values[2::2], ""], strict=False):
        if value in RANGE_WORDS:
            words += RANGE_WORDS[value][chinese], following
            continue
        words.append(CHINESE_UNITS.get(value, value) if chinese else value)
        # A number after the unit is a precision, unless a unit follows it in turn.
        if len(values) <= len(words) + 1 or not _NUMBER.fullmatch(following):
            break
        words.append(following)
    return ("" if chinese else " ").join(words)


def named_measure(call: Call) -> str:
    """As in {{height|ft=5|in=9}}."""
    units = [unit for unit in ("m", "cm", "ft", "in") if call.get(unit)]
    values = [part for unit in units for part in (call.get(unit), unit)]
    return measure(call._replace(arguments={str(n): part for n, part in enumerate(values, 1)}))


def value_with_unit(call: Call) -> str:
    power = f"×10<sup>{call.get('e')}</sup>" if call.get("e") else ""
    return f"{call.get(1)}{power} {call.get('u', 'ul')}".rstrip()


def fraction(call: Call) -> str:
    parts = call.unnamed()
    if len(parts) == 1:
        return f"1/{parts[0]}"
    return " ".join([*parts[:-2], "/".join(parts[-2:])])


def coordinates(call: Call) -> str:
    if call.get("display") in ("title", "t"):
        return ""
    parts = [part for part in call.unnamed() if ":" not in part]
    if len(parts) == 2:
        return ", ".join(parts)
    words, marks = [], iter("°′″")
    for part in parts:
        if part.isalpha():
            marks = iter("°′″")
        words.append(part + (" " if part.isalpha() else next(marks, "")))
    return "".join(words).rstrip()


def author_and_year(call: Call) -> str:
    *authors, year = call.unnamed() or [""]
    return f"{', '.join(authors)} ({year})"
