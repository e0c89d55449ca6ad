"""Also run with opencc-python-reimplemented in place of opencc."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2v_cli.base.errors import W2VError
from w2v_cli.text.ambiguous_characters import AMBIGUOUS
from w2v_cli.text.libraries import opencc_converter
from w2v_cli.text.scripts import convert_text

MENDED = {
    "我們在臺灣學習數學": "我们在台湾学习数学",
    "他看著窗外": "他看着窗外",
    "這標誌著新的開始": "这标志着新的开始",
    "她拿著一把傘，慢慢走著。": "她拿着一把伞，慢慢走着。",
    "飛機著陸後，他們著手調查": "飞机着陆后，他们着手调查",
    "随著时间过去": "随着时间过去",
    "他的著作影響顯著": "他的著作影响显著",
    "成效卓著的土著學校": "成效卓著的土著学校",
    "這是魯迅所著的書": "这是鲁迅所著的书",
    "她著有三本詩集": "她著有三本诗集",
    "這裡有著名的寺廟": "这里有著名的寺庙",
    "總部位於倫敦": "总部位于伦敦",
    "他生於1950年": "他生于1950年",
    "乾隆住在乾清宮，天氣很乾燥": "乾隆住在乾清宫，天气很干燥",
    "衣服還沒乾": "衣服还没干",
    "天气很乾燥": "天气很干燥",
    "作家蕭乾": "作家萧乾",
    "他打壞了杯子": "他打坏了杯子",
    "秦將樊於期": "秦将樊於期",
}
ALREADY_SIMPLIFIED = [
    "法律程序是核心问题，尼日利亚也一样。",
    "孩子打坏了玻璃，又拉坏了窗帘。",
    "保险提供多重覆盖。",
    "乾清宫在故宫，乾县在陕西。",
    "这个年号是乾宁，不是乾符。",
    "《呐喊》，鲁迅著。",
    "Plain ASCII, ひらがな and 한국어 \0 too.",
]


@pytest.mark.parametrize(("written", "simplified"), MENDED.items())
def test_converts_and_mends(written, simplified):
    assert convert_text(written) == simplified
    assert convert_text(simplified) == simplified


@pytest.mark.parametrize("text", ALREADY_SIMPLIFIED)
def test_simplified_text_is_safe(text):
    assert convert_text(text) == text


@given(st.text(AMBIGUOUS + "蕭萧宮宫清打土迴回反倫伦看顯显作壞薴梨華𠮷 ，\na", max_size=24))
def test_converting_twice_changes_nothing(text):
    once = convert_text(text)
    assert convert_text(once) == once
    assert len(once) == len(text)


def test_every_other_character_converts_as_in_opencc():
    codes = [*range(0x3400, 0xA000), *range(0x20000, 0x20400)]
    text = "\n".join(chr(code) for code in codes if chr(code) not in AMBIGUOUS + "薴")
    assert convert_text(text) == opencc_converter("t2s")(text)


def test_a_line_converts_the_same_among_others():
    lines = [*MENDED, *ALREADY_SIMPLIFIED]
    assert convert_text("\n".join(lines)).split("\n") == [convert_text(line) for line in lines]


def test_other_configurations_are_plain_opencc():
    assert convert_text("学习", "s2t") == "學習"
    with pytest.raises(W2VError, match="--config nonsense"):
        convert_text("学习", "nonsense")
