import json
from collections import Counter
from pathlib import Path

import pytest

from tests.wiki.helpers import cleaned
from w2v_cli.wiki.cleaner import clean
from w2v_cli.wiki.site import Site

CASES = Path(__file__).with_name("wikitext.jsonl").read_bytes().splitlines()


@pytest.mark.parametrize("case", [json.loads(case) for case in CASES])
def test_pages_that_break_other_extractors(case):
    text = cleaned(case["input"])
    assert [words for words in case["has"] if words not in text] == []
    assert [words for words in case["lacks"] if words in text] == []


TAGS = {
    "甲<REF NAME=a>书</Ref >乙<ref name='a/b' / >丙": "甲乙丙",
    "甲<ref>没有关闭。\n\n乙<ref>书</ref>丙": "甲没有关闭。\n乙丙",
    "甲<ref>书<ref name=b />{{cite|</ref>乙": "甲乙",
    "甲<!-- <ref> {{ -->乙<ref>书</ref>": "甲乙",
    "甲<!-- 没有关闭\n\n乙": "甲",
    "写作<nowiki>{{甲|[[乙]]}} ''丙''</nowiki>。": "写作{{甲|[[乙]]}} ''丙''。",
    r"设<math>\alpha</math>与<math>\mathbf{v}</math>。": "设α与v。",
    "得到\n:<math>\\int_0^1 \\frac{x}{2}</math>\n证毕。": "得到\n证毕。",
    "调用<code>printf</code>。<code>int main() { return 0; }</code>": "调用printf。",
    '用<syntaxhighlight lang="c" inline>a|b</syntaxhighlight>表示': "用a|b表示",
    "约10<sup>23</sup>个H<sub>2</sub>O": "约10²³个H2O",
    '<span style="color:red">红</span><font red>字</font><br clear=all>下一行': "红字\n下一行",
    "<ruby>漢<rp>(</rp><rt>かん</rt><rp>)</rp></ruby>字": "漢字",
    "若 a <b and c> d，则 List<T> 成立": "若 a <b and c> d，则 List<T> 成立",
    "'''''粗斜'''''与''斜''，l'eau": "粗斜与斜，l'eau",
    "__NOTOC____无目录__调用__init__": "调用__init__",
}
LINKS = {
    "[[檔案:a.jpg|thumb|[[甲|乙]]和[http://a.org [[丙]]][1]]]正文": "正文",
    "[[ image : a.jpg |说明\n两行]]正文[[분류:도시]][[zh-min-nan:A]]": "正文",
    "[[File:a.jpg|多了[括号]]正文": "正文",
    "[[File:a.jpg|没有关闭\n正文": "正文",
    "见[[:Category:河流]]、[[:en:River|河]]、[[wikt:水]]、[[:en:Lake]]": "见河流、河、水、Lake",
    "[[CSI:迈阿密]]与[[Re:从零开始]]": "CSI:迈阿密与Re:从零开始",
    "[[bus]]es and [[a|b [c] d]]": "buses and b [c] d",
    "网站[http://a.org/x?y=1]（https://a.org/b）在[//a.org 这里]。": "网站在这里。",
    "他在[[北京|首都工作，住在[[上海]]。": "他在首都工作，住在上海。",
}
LAYOUT = {
    "第一行，\n第二行。\n\n另一段。": "第一行，第二行。\n另一段。",
    "one\ntwo": "one two",
    "* 甲\n** 乙\n# 丙\n; 丁\n: -0.5度\n----\n戊": "甲\n乙\n丙\n丁\n-0.5度\n戊",
    "甲\n:{|\n|乙\n丙\n |}丁": "甲\n丁",
    "{|\n|-\n| 甲<br>乙\n{{end}}\n丙\n== 丁 ==\n戊\n{{start}}\n| 己\n|}\n庚": "丙\n丁\n戊\n庚",
    "甲<TABLE border=1><tr><td><table><td>乙</table>丙</TABLE>丁": "甲\n丁",
    "甲\n x = f(y);\n 误缩进的正文。": "甲\n误缩进的正文。",
    "甲\n== 乙 ==\n=== 丙 ===\n丁\n== 空 ==\n{{main|戊}}\n:主條目：[[戊]]": "甲\n乙\n丙\n丁",
    "甲\n== 注释与参考资料 ==\n=== 书籍 ===\n某书\n== 后记 ==\n乙": "甲\n后记\n乙",
    "甲\n== 来源 ==\n* 雪水\n== 流域 ==\n乙": "甲\n来源\n雪水\n流域\n乙",
    "甲\n== 来源 ==\n* 某书\n== 参见 ==\n* 乙": "甲",
    "甲\n== 来源 ==\n名字来自一条河。": "甲\n来源\n名字来自一条河。",
    "A\n==See also==\n*B\n== Notes and references ==\nC\n==External Links==\n*D": "A",
    "가\n== 같이 보기 ==\n* 나\n== 각주 ==\n다\n== 외부 링크 ==\n* 라": "가",
    "甲\r\n== 参考文献 ==\r\n* 乙\r\n": "甲",
}
TIDYING = {
    "甲（{{a}}，{{b}}；拼音：{{c}}）乙《{{d}}》（（{{e}}））": "甲乙",
    "甲（{{a}}；英语：{{b}}，1901年，{{c}}）": "甲（1901年）",
    "Paris ({{a}}; {{b}}) is, {{c}}, big ({{d}}; old) {{e}}.": "Paris is, big (old).",
    "甲、{{a}}、乙，{{b}}。": "甲、乙。",
    "甲&nbsp;&#x4e59;\u200b&lt;b&gt;&amp;amp; AT&T &copy=1": "甲 乙<b>&amp; AT&T &copy=1",
    "甲&#10;乙\t丙\u3000丁\x85戊": "甲\n乙 丙 丁 戊",
    "영화 《기생충》 감독": "영화 《기생충》 감독",
}


@pytest.mark.parametrize(("wikitext", "text"), (TAGS | LINKS | LAYOUT | TIDYING).items())
def test_markup(wikitext, text):
    assert cleaned(wikitext) == text


def test_namespace_names_come_from_the_dump():
    wikitext = "[[Datei:a.jpg|mini|Bild]]{{Vorlage:nowrap|Text}}[[Kategorie:Fluss]]"
    site = Site("de", ((6, "Datei"), (10, "Vorlage"), (14, "Kategorie")))
    assert clean(wikitext, "", site, Counter()) == ["Text"]
