"""A page's lines: tables, sections, lists and paragraphs."""

import re
from functools import lru_cache
from typing import NamedTuple

_TABLE_MARK = re.compile(r"\n[ \t:]*+(?:(\{\|)|(\|\})(?!-)|==[^=])")
_HTML_TABLE_MARK = re.compile(r"<(?:(table)|(/table))(?:\s[^<>]*+)?>", re.IGNORECASE)
_HEADING = re.compile(r"\n(={1,6}+)([^\n]*=)[ \t\r]*+(?=\n)")
_LIST_MARKS = ("*", "#", ":", ";", "==", "----")
_TABLE_ROWS = ("|", "!", "{|")
_POINTERS = ("主條目：", "主条目：", "Main article:")
_NOT_PROSE = _LIST_MARKS + _TABLE_ROWS + _POINTERS
_SENTENCE_END = re.compile(r"[a-z)][.?!]\W{0,3}$")


_BIBLIOGRAPHY_NAMES = """
    (?:主要|其他)?[参參]考(?:文[献獻]|[资資][料讯訊]|[来來]源|[书書][目籍刊]|[链鏈连連][接结結]|[网網][站页頁址])
    (?:外部|[对對]外|站外|相[关關]|[网網][络絡路])(?:[链鏈连連联聯][接结結]|[网網][站页頁]|[资資]源)
    (?:延伸|[扩擴拓]展|推[荐薦]|深入|[进進]一步|[进進][阶階]|相[关關])[阅閱][读讀]
    (?:[资資]料|文[献獻]|引用)[来來]源 引用文[献獻] 研究[书書]目 [脚腳][注註] [注註][脚腳]
    [参參][见見看阅閱] 另[见見] 另[请請][参參][见見阅閱] 相[关關](?:[条條]目|[词詞][条條]|[页頁]面)
    [内內]部[链鏈连連][接结結]
    references? externallinks? furtherreading seealso footnotes citations workscited
    (?:general|cited|primary|secondary)(?:sources|references)
    각주 참고(?:문헌|자료) 외부(?:링크|연결) 바깥고리 같이보기 함께보기 관련항목
"""
# These also head real content: a river's 来源, a programming language's 注释.
_AMBIGUOUS_NAMES = """
    [参參]考 [来來]源 [注註][释釋解记記]? [备備附][注註] 文[献獻] [书書]目 引用 引文 出[处處]
    [链鏈连連][接结結] [资資]料
    notes? sources? bibliography literature explanatorynotes 주석 주해 출처 참고 참조 내용주
"""
_BIBLIOGRAPHY = re.compile("|".join(_BIBLIOGRAPHY_NAMES.split()))
_NAME = f"(?:{'|'.join((_BIBLIOGRAPHY_NAMES + _AMBIGUOUS_NAMES).split())})"
# One name, or several joined, as in 注释与参考资料.
_BACK_MATTER = re.compile(rf"(?:{_NAME}(?:[与與及和、/&,·과와및]|以及|and)?){{1,4}}")


class _Section(NamedTuple):
    level: int
    title: str
    body: str


def drop_tables(text: str) -> str:
    if "{|" in text:
        text = _drop_pairs("\n" + text, _TABLE_MARK)
    return _drop_pairs(text, _HTML_TABLE_MARK)


def _drop_pairs(text: str, marks: re.Pattern[str]) -> str:
    """The text without the tables that `marks` open and close.

    Templates often open or close a table, so one that reaches a heading counts as unclosed.

    It then loses its rows in `paragraphs`, and the prose after it is safe.
    """
    kept: list[str] = []
    opened: list[int] = []
    position = 0
    for mark in marks.finditer(text):
        kept.append(text[position : mark.start()])
        position = mark.start()
        if mark[1]:
            opened.append(len(kept))
        elif not mark[2]:
            opened.clear()
        elif opened:
            kept[opened.pop() :] = ["\n\n"]
            position = mark.end()
    kept.append(text[position:])
    return "".join(kept)


def paragraphs(text: str) -> list[str]:
    """Each paragraph, list item and heading, less back matter and the headings of nothing."""
    backwards: list[list[str]] = []
    closing = True
    next_level = 0
    for level, title, body in reversed(_sections(text)):
        closing = closing and bool(_back_matter_name(title) or not body.strip())
        lines = _lines(body, lists=not closing)
        if lines or next_level > level:
            backwards.append([title, *lines])
            next_level = level
    return [line for section in reversed(backwards) for line in section]


def _sections(text: str) -> list[_Section]:
    """All but the bibliographies and their subsections."""
    lead, *parts = _HEADING.split(f"\n{text}\n")
    sections = [_Section(0, "", lead)]
    skip_below = None
    for marks, title, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        level, title = len(marks), title.rstrip("=").strip()
        if skip_below is None or level <= skip_below:
            name = _back_matter_name(title)
            # A page that strays into level 1 still means its later sections as equals.
            skip_below = max(level, 2) if name and _BIBLIOGRAPHY.search(name) else None
            if skip_below is None:
                sections.append(_Section(level, title, body))
    return sections


@lru_cache(maxsize=1 << 12)
def _back_matter_name(title: str) -> str:
    """The title without case and spaces if it may head back matter, or else nothing."""
    name = "".join(title.lower().split()).rstrip(":：")
    return name if _BACK_MATTER.fullmatch(name) else ""


def _lines(body: str, lists: bool) -> list[str]:
    lines: list[str] = []
    paragraph: list[str] = []
    for line in [*body.split("\n"), ""]:
        words = line.strip()
        if words and not words.startswith(_NOT_PROSE) and not (line[0] == " " and _is_code(line)):
            paragraph.append(words)
            continue
        if paragraph:
            lines.append(" ".join(paragraph))
            paragraph = []
        if lists and words.startswith(_LIST_MARKS):
            item = words.lstrip("-").lstrip("*#:; \t").strip("=")
            if item and not item.startswith(_NOT_PROSE):
                lines.append(item)
    return lines


def _is_code(line: str) -> bool:
    """Whether an indented line is code.

    Indenting marks a listing, but prose is often indented by mistake.
    """
    has_symbols = line.isascii() and any(mark in line for mark in ";{}=")
    return has_symbols and not _SENTENCE_END.search(line[-6:])
