from itertools import accumulate, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from w2v_cli.text.rules import Rules
from w2v_cli.text.tokeniser import Tokeniser

PIECES = [
    *"，。！,.!~… \n\r\0_阿q恤t1é的",
    "好吃",
    "000",
    "'s",
    "c++",
    "你好",
    "李焕英",
    "st. louis",
]


def test_a_line_for_each_clause():
    lines, counts = Tokeniser(Rules()).clauses_of(["好吃，快,便宜 1,000", "", "ok. node.js"])
    clauses = [line.split() for line in lines.decode().split("\n")[:6]]
    assert clauses == [["好吃"], ["快"], ["便宜", "1,000"], [], ["ok"], ["node.js"]]
    assert counts == [3, 1, 2]


@pytest.mark.parametrize("lang", ["zh", "en"])
@pytest.mark.parametrize("user_words", [(), ("你好，李焕英", "st._louis")])
def test_clauses_have_the_tokens_of_the_whole_text(lang, user_words):
    tokeniser = Tokeniser(Rules(lang, stopwords=["的"], user_words=dict.fromkeys(user_words)))

    @settings(max_examples=300)
    @given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=4))
    def check(texts):
        output, counts = tokeniser.clauses_of(texts)
        lines = output.decode().split("\n")
        tokens = [" ".join(lines[a:b]).split() for a, b in pairwise([0, *accumulate(counts)])]
        assert tokens == tokeniser.tokens_of_documents(texts)

    check()
