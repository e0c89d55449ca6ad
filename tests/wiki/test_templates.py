from collections import Counter

import pytest

from tests.wiki.helpers import cleaned
from w2v_cli.wiki import template_table
from w2v_cli.wiki.site import Site
from w2v_cli.wiki.templates import MOST_DEPTH, expand_templates

SYNTAX = {
    "{{ Template:No_wrap |甲}}{{ 模板:NOWRAP\n|乙}}{{subst:lang|en|C}}": "乙C",
    "{{lang|en|2=a=b}}{{lang|en|c{{=}}d|italic=no}}": "a=bc=d",
    "{{nowrap|[[甲|乙]]和{{small|[[丙|丁]]}}}}": "乙和丁",
    "甲{{{1|乙}}}{{{2}}}": "甲乙",
    "甲}}乙{{没有闭合|名=丙。\n\n丁{{lang|en|E}}": "甲乙丙。\n丁E",
    "{{Infobox\n| 名 = 甲\n| 图 = {{b|乙}}\n\n正文。": "Infobox\n正文。",
    "{{#if:有|甲|乙}}{{#if:|丙|丁}}{{#ifeq:a|a|戊|己}}{{#tag:ref|庚}}": "甲丁戊",
    "'''{{PAGENAME}}'''是一个村。": "标题是一个村。",
}
CHINESE = {
    "{{lang-ja|東京|Tōkyō}}{{langx|ko|서울}}{{zh|t=學|p=xué}}": "東京서울學",
    "{{nihongo|东京|東京|Tōkyō}}": "东京（東京，Tōkyō）",
    "{{le|甲|A}}{{link-de|乙|B|丙}}{{tsl|en|D|丁|戊}}{{tsl|en|F}}": "甲丙戊F",
    "{{ill|en|甲|A}}{{ill|乙|en|B}}{{ill|丙|fr|C|lt=丁}}": "甲乙丁",
    "{{convert|820|km|mi|0}}，{{cvt|3|to|5|m}}，{{convert|9|km2|1}}": "820公里，3至5米，9平方公里",
    "{{convert|6|ft|2|in|m}}，{{convert|5|furlong}}": "6英尺2英寸，5furlong",
    "{{val|1.5|e=8|u=km}}，{{frac|1|3}}，{{frac|2|1|4}}": "1.5×10⁸ km，1/3，2 1/4",
    "{{height|m=1.80}}，{{height|ft=5|in=9}}": "1.80米，5英尺9英寸",
    "{{US$|5}}，{{formatnum:45000|R}}": "5美元，45000",
    "{{birth date and age|1950|03|04|df=y}}，{{as of|2020|5}}": "1950年3月4日，截至2020年5月",
    "甲（{{bd|1950年|3月4日|||catIdx=J}}）": "甲（1950年3月4日－）",
    "位于{{coord|31|23|N|121|59|E|type:city}}": "位于31°23′N 121°59′E",
    "{{CHN}}、{{JPN}}、{{jpn|j=東京}}、{{flag|GER}}、{{flag|不丹}}": "中国、日本、東京、德国、不丹",
    "{{fact|他很有名|time=2020}}{{Citation needed|2020年1月}}{{谁|有人}}说": "他很有名有人说",
    "他说：{{quote|学而时习之。|孔子}}于是": "他说：\n学而时习之。\n于是",
    "{{columns-list|2|\n* 甲\n* 乙\n}}{{ubl|丙|丁}}{{hlist|戊|己}}": "甲\n乙\n丙\n丁\n戊、己",
    "{{color|red|甲}}{{ruby|乙|yǐ}}{{書名|丙}}{{地区用词|tw=丁|cn=戊}}": "甲乙《丙》戊",
    "甲{{efn|脚注}}{{sfn|某人|2001}}{{ca}}{{en}}。": "甲。",
}
ENGLISH = {
    "{{convert|3|-|5|km|mi}} and {{convert|6|ft|2|in}}": "3 to 5 km and 6 ft 2 in",
    "{{As of|2020|5|7}}, {{circa|1900}}{{snd}}{{as of|2001|lc=y}}": (
        "As of 7 May 2020, c. 1900 – as of 2001"
    ),
    "''Times''{{'s}} {{transl|ar|ALA|kitāb}}{{fact|June 2010}}": "Times's kitāb",
    "{{USS|Iowa|BB-61}}, {{harvtxt|Doe|Roe|1999}}": "USS Iowa, Doe, Roe (1999)",
}
KOREAN = {
    "서울({{llang|en|Seoul}})은 {{임시링크|한강|en|Han}}에": "서울(Seoul)은 한강에",
    "{{출생일|1950|3|4}} {{틀:단위 변환|5|km}}{{출처|날짜=2020}}": "1950년 3월 4일 5 km",
}


@pytest.mark.parametrize(
    ("language", "wikitext", "text"),
    [
        (language, *case)
        for language, cases in {"zh": SYNTAX | CHINESE, "en": ENGLISH, "ko": KOREAN}.items()
        for case in cases.items()
    ],
)
def test_rendering(language, wikitext, text):
    assert cleaned(wikitext, language) == text


def test_dropped_templates_are_counted_by_name():
    dropped = Counter()
    expand_templates("{{Cite_web|a}}{{cite web}}{{DEFAULTSORT:a}}{{b|c}}", "", Site(), dropped)
    assert dropped == {"cite web": 2, "defaultsort:": 1}


@pytest.mark.parametrize(("depth", "text"), [(MOST_DEPTH, "甲乙丙"), (MOST_DEPTH + 1, "甲丙")])
def test_nesting_limit(depth, text):
    assert cleaned("甲" + "{{small|" * depth + "乙" + "}}" * depth + "丙") == text


def test_no_name_is_in_two_rows():
    names = Counter(name for row in template_table._ROWS for name in row.split(", "))
    assert [name for name, rows in names.items() if rows > 1 or name != name.lower()] == []


@pytest.mark.parametrize("language", ["zh", "en", "ko"])
def test_no_renderer_fails_or_repeats_an_argument(language):
    words = [f"<{letter}>" for letter in "甲乙丙丁戊己"]
    for name in template_table._TABLE:
        for count in range(len(words) + 1):
            call = "{{" + "|".join([name, *words[:count]]).replace(":|", ":") + "}}"
            text = expand_templates(call, "", Site(language), Counter())
            assert max(map(text.count, words)) <= 1, call
