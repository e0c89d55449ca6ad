"""The colours and typefaces of every picture and page."""

from typing import NamedTuple


class Colour(NamedTuple):
    light: str
    dark: str


# Each is dark enough to be read as text on the light ground, and light enough on the dark one.
_GROUPS = [
    Colour("#1d5fc4", "#7db1ff"),
    Colour("#c2410c", "#ff9d66"),
    Colour("#0b7a54", "#52d1a0"),
    Colour("#8b35c9", "#cf9dff"),
    Colour("#c0216f", "#ff8cc0"),
    Colour("#826a00", "#e3c84e"),
    Colour("#08758c", "#55cfe6"),
    Colour("#7a4a2b", "#d0ab8f"),
    Colour("#4f7a0a", "#a9d65c"),
    Colour("#424a63", "#b9c0d8"),
]

NO_GROUP = -1

COLOURS = {
    "ground": Colour("#ffffff", "#1a1d24"),
    "ink": Colour("#1b1f27", "#e9ebf0"),
    "muted": Colour("#636b7a", "#9aa3b2"),
    "rule": Colour("#e1e4ea", "#323743"),
    **{f"group-{index}": colour for index, colour in enumerate(_GROUPS)},
}

# The usual sans-serif faces of Linux, macOS and Windows; simplified Chinese forms come first.
CJK_FAMILIES = [
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "PingFang SC",
    "Hiragino Sans GB",
    "Microsoft YaHei",
    "WenQuanYi Micro Hei",
    "Noto Sans KR",
    "Apple SD Gothic Neo",
    "Malgun Gothic",
    "NanumGothic",
]


def group_colour(group: int) -> str:
    return "muted" if group == NO_GROUP else f"group-{group % len(_GROUPS)}"
