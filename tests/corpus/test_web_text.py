import pytest

from w2v_cli.corpus.web_text import without_web_markup


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ('<p class="a b" hidden>北<b>京</b></P>很大<BR/>', "北京 很大"),
        ("<a href=/a>Home</a><a href='/b'>News</a>", "Home News"),
        ("<chem>O2</chem>气", "O2 气"),
        ("前<script>if (a<b) {\n}</script><!-- 注\n释 --><style>p{}</style>后", "前 后"),
        ("<!DOCTYPE html>&lt;br&gt;好&amp;nbsp;&#x5b66;&#29983;&nbsp吧", "好 学生 吧"),
        ("AT&amp;T &lt;100", "AT&T <100"),
        ("见HTTPS://t.cn/A6?a=1&amp;b=2。或www.example.com，或t.cn/abc", "见 。或 ，或"),
        ("[原文](https://example.com/a.html) See http://a.org/b.", "[原文]( ) See ."),
        ("abchttp://t.cn/x http:t.cn/y", "abc"),
        ("写信到lin.a+b@mail.example.com吧", "写信到 吧"),
        ("好//@小林爱旅行:是 @john_99 谢谢@阿芳", "好// :是 谢谢"),
        ("#维生素C# #iPhone 15 Pro# 和C#", "维生素C #iPhone 15 Pro 和C#"),
    ],
)
def test_markup_goes(text, left):
    assert without_web_markup(text).split() == left.split()


@pytest.mark.parametrize(
    "prose",
    [
        "价格<100元，销量>50件",
        "if a<b and c>d, or x<y and z=3 then w>2",
        "我读了<色戒>和<<小王子>>，还有<Harry Potter>和<iPhone>",
        "R&D, rock&regular, Q&A; &notes; a&copy=1",
        "(>^ω^<) <3 <!-- 没有结束",
        "我@了他一下，3@5元，NDCG@10，P@ssword，@@不一样",
        "@所有人请在明天上午九点之前到三楼会议室开会。",
        "Amazon.com and node.js, 3.14, ASP.net/PHP, Page#Part, and/or awww.so cute",
        "C#和F#都是语言，#周末去哪儿#，第#1号",
    ],
)
def test_prose_stays(prose):
    assert without_web_markup(prose) == prose
