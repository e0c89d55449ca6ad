import pytest

from w2v_cli.text.rules import Rules
from w2v_cli.text.written_forms import WrittenForms


def matches(token, text, **rules):
    return any(pattern.search(text) for pattern in WrittenForms(token, Rules(**rules)).patterns)


@pytest.mark.parametrize(
    ("token", "text"),
    [
        ("头发", "頭髮"),
        ("看着", "看著"),
        ("计划", "計畫"),
        ("大学", "⼤學"),
        ("学生", "&#23398;&#29983;"),
        ("北京", "北\n　京"),
        ("gödel", "GO\u0308DEL"),
        ("don't", "Don’t"),
        ("c++", "Ｃ＋＋"),
        ("bank_england", "Bank of England"),
        ("意大利语", "義大利語"),
        ("软件", "軟體"),
    ],
)
def test_other_spellings_match(token, text):
    assert matches(token, text, merges_regional=True)


@pytest.mark.parametrize(("token", "text"), [("he", "The hen"), ("a.b", "axb"), ("软件", "軟體")])
def test_other_words_do_not(token, text):
    assert not matches(token, text)
