import textwrap
from pathlib import Path

import pytest

from w2v_cli.base.recipe import Recipe, write_recipe
from w2v_cli.text.cleaning import unwrapped

PARAGRAPHS = [
    "　　那年秋天，他独自坐火车来到北京，在一所很小的学校里面教数学，每天晚上都到附近的图书馆看书，"
    "直到管理员过来提醒他已经到了关门的时间，才慢慢地沿着马路走回宿舍。",
    "　　“你为什么不回家？”",
    "　　他没有回答这个问题，只是望着窗户外面正在下雪的操场，想起了许多年以前母亲在厨房里做饭"
    "的样子，还有父亲骑着自行车从工厂回来时候的铃声。",
]
ENGLISH = (
    "It was late in the autumn when he came to the city alone, and he took a room near the school "
    "where he was to teach, and every evening he walked to the library by the river and read there "
    "until the keeper came to tell him that it was time for the doors to be closed for the night. "
    "Then he would go home along the water, and think of the farm that he had left, and of the "
    "letters that he had meant to write to his mother and to his sister before the winter came."
)


def wrapped(width, line_end="\n"):
    lines = [text[at : at + width] for text in PARAGRAPHS for at in range(0, len(text), width)]
    return line_end.join(lines) + line_end


@pytest.mark.parametrize("width", [16, 20, 22, 25])
@pytest.mark.parametrize("line_end", ["\n", " \n", "\n\n"])
def test_wrapped_chinese_is_rejoined(width, line_end):
    assert unwrapped(wrapped(width, line_end)).split() == "".join(PARAGRAPHS).split()


def test_a_heading_in_wrapped_text_stays_apart():
    heading = "第一章　一个独自来到北京的数学老师\n"
    assert unwrapped(heading + wrapped(16)).startswith(heading)


def test_wrapped_english_is_rejoined():
    assert unwrapped(textwrap.fill(ENGLISH, 70)) == ENGLISH
    hyphenated = textwrap.fill(ENGLISH, 70).replace("\n", " ri-\nver ", 1)
    assert unwrapped(hyphenated).count(" river ") == 2


UNWRAPPED = """床前明月光
疑是地上霜
举头望明月
低头思故乡。

白日依山尽，黄河入海流，欲穷千里目
更上一层楼，春眠不觉晓，处处闻啼鸟
夜来风雨声。

国务院召开会议部署明年经济工作
北京今天迎来入冬以后第一场大雪
上海地铁新线路月底开始试运营。

送餐很快，味道也不错，下次还会再来
分量太少了，而且送到的时候已经凉了
包装很好，就是价格稍微有一点点贵
好。

一心一意
意气风发
发扬光大
大公无私。

And did those feet in ancient time walk upon the mountains green
And was the holy lamb of god upon the pleasant pastures seen
And did the countenance divine shine forth upon our clouded hills
Amen.

the market fell sharply on monday after the bank raised its rates
shares of the company rose by three points in the early trading
it was not clear"""


@pytest.mark.parametrize("lines", UNWRAPPED.split("\n\n"), ids=range(7))
def test_verse_titles_and_reviews_are_never_joined(lines):
    text = f"{lines}\n" * 3
    assert unwrapped(text) == text


def test_a_long_wrapped_file_gives_the_tokens_of_the_unwrapped_one(w2v):
    Path("wrapped.txt").write_bytes(wrapped(20).encode() * 3000)
    Path("whole.txt").write_bytes("\n".join([*PARAGRAPHS, ""]).encode() * 3000)
    wrapped_tokens, tokens = (w2v("segment", name, "-o", "-").out for name in Path().glob("w*.txt"))
    assert tokens.count("\n") == 9000 and (wrapped_tokens == tokens) is True


def test_raw_text_and_our_own_are_left_as_they_are(w2v):
    text = wrapped(16) + "标签<br>的写法是&amp;\n"
    Path("in.txt").write_bytes(text.encode())
    assert w2v("convert", "in.txt", "-o", "-").out != text
    assert w2v("convert", "in.txt", "-o", "-", "--raw").out == text
    raw = w2v("segment", "in.txt", "-o", "-", "--raw").out
    write_recipe(Path("in.txt"), Recipe("extract"))
    assert w2v("segment", "in.txt", "-o", "-").out == raw


def test_half_an_emoji_in_json_is_dropped(w2v):
    Path("in.jsonl").write_bytes(rb'{"text": "\u5b78\u9662\ud83d"}')
    assert w2v("segment", "in.jsonl", "-o", "-").out == "学院\n"
