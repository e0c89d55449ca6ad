import pytest

from tests.wiki.helpers import cleaned

BRANCHES = {
    "-{zh-tw:甲;zh-hans:乙;zh-cn:丙}-": "丙",
    "-{zh-tw:甲;zh-sg:乙;zh-hans:丙}-": "丙",
    "-{zh-tw:甲;zh-my:乙;zh-sg:丙}-": "丙",
    "-{zh-hk:甲;zh-tw:乙}-": "乙",
    "-{ZH-CN:甲;乙;zh-tw:丙;}-": "甲;乙",
    "-{zh-cn:甲&amp;乙;zh-tw:丙}-": "甲&乙",
    "-{甲=>zh-cn:乙;甲=>zh-tw:丙}-": "乙",
    "-{甲=>zh-tw:丙}-": "甲",
    "甲-{zh-cn:;zh-tw:乙}-": "甲",
    "-{zh-cn:[[甲|乙]];zh-tw:[[甲|丙]]}-": "乙",
    "[[甲|-{zh-cn:乙;zh-tw:丙}-]]": "乙",
    "-{zh-cn:甲-{乙}-;zh-tw:丙}-": "甲乙",
    "-{{{lang|ja|東京}}}-": "東京",
    "{{lang|ja|-{R|東京}-}}": "東京",
    "-{时间:十点}-": "时间:十点",
    "甲-{zh-cn:乙。\n\n丙-{丁}-": "甲乙。\n丙丁",
}
FLAGS = {
    "-{A|zh-cn:软件;zh-tw:軟體}-和軟體": "软件和软件",
    "-{zh-cn:软件;zh-tw:軟體}-和軟體": "软件和軟體",
    "-{T|zh-cn:软件;zh-tw:軟體}-軟體": "軟體",
    "-{R|zh-cn:甲;zh-tw:乙}-": "zh-cn:甲;zh-tw:乙",
    "-{zh-hans;zh-hant|軟體}-": "軟體",
    "-{D|zh-cn:甲;zh-tw:乙}--{N|zh-cn}-丙": "丙",
    "軟體-{H|zh-cn:软件;zh-tw:軟體}-軟體-{-|zh-cn:软件;zh-tw:軟體}-軟體": "軟體软件軟體",
}
RULES = {
    "{{NoteTA|1=zh-cn:激光;zh-tw:雷射}}魚雷射程，用雷射切割": "魚雷射程，用激光切割",
    "{{NoteTA|1=zh-cn:软件;zh-tw:軟體}}軟體動物和軟體公司": "軟體動物和软件公司",
    "{{NoteTA|1=zh-cn:程序;zh-tw:程式}}方程式與程式設計": "方程式與程序設計",
    "{{NoteTA|1=zh-cn:电脑;zh-tw:PC}}PC的PCI和NPC": "电脑的PCI和NPC",
    "-{H|zh-hans:软件;zh-tw:軟體;zh-hk:軟件}-軟體、軟件": "软件、软件",
    "-{H|zh-cn:软件;zh-tw:軟體}--{軟體}-动物，軟-{}-體": "軟體动物，軟體",
    "-{H|zh-cn:程序;zh-tw:程式}--{H|zh-cn:方程;zh-tw:方程式}-方程式與程式": "方程與程序",
    "-{H|zh-cn:乙;zh-tw:甲}--{H|丙=>zh-cn:甲}-丙甲": "甲乙",
    "-{H|zh-cn:计算机;zh-tw:计算}-计算机": "计算机",
    "-{H|甲=>zh-tw:乙}--{H|zh-tw:丙;zh-hk:丁}-甲乙丙丁": "甲乙丙丁",
    "-{H|zh-cn:甲;zh-tw:^]\\-}-^]\\-": "甲",
    "{{noteTA\n|T=zh-cn:甲;zh-tw:乙\n|3=丙=>zh-cn:丁;\n|戊=>zh-cn:己\n}}乙、丙、戊": "乙、丁、己",
    "{{全文字詞轉換|zh-cn:激光;zh-tw:雷射}}\n== [[雷射]] ==\n'''雷射'''": "激光\n激光",
}


@pytest.mark.parametrize(("wikitext", "text"), (BRANCHES | FLAGS | RULES).items())
def test_shown_as_to_a_mainland_reader(wikitext, text):
    assert cleaned(wikitext) == text


def test_rules_end_with_their_page():
    assert cleaned("-{H|zh-cn:软件;zh-tw:軟體}-軟體") == "软件"
    assert cleaned("-{}-軟體") == "軟體"
