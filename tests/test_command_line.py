from pathlib import Path

import pytest

from w2v_cli.cli import parameters
from w2v_cli.cli.app import COMMANDS


@pytest.fixture
def without_a_shell(monkeypatch):
    monkeypatch.setattr(parameters, "SHELL_EXPANDS_WILDCARDS", False)
    Path("[1]").mkdir()
    for name in ("b.txt", "a.txt", "c.md"):
        Path("[1]", name).write_text(f"cats {name[0]}x\n", encoding="utf-8")


def test_wildcards_are_expanded_where_no_shell_does(w2v, without_a_shell):
    outcome = w2v("segment", "[1]/*.txt", "--lang", "en", "-o", "-")
    assert outcome.out == "cats ax\ncats bx\n"
    assert "*.csv does not exist" in w2v("segment", "*.csv").err


def test_a_word_is_never_taken_for_a_wildcard(w2v, without_a_shell):
    assert w2v("train", "[1]/?.txt", "--min-count", 1, "--epochs", 1).code == 0
    assert w2v("info", "*", "--json").json["word"] == "*"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_an_example(w2v, command):
    assert f"w2v {command} " in w2v(command, "--help").out.partition("Example:")[2]


def test_a_misspelt_command_gets_a_suggestion(w2v):
    outcome = w2v("simlar")
    assert outcome.code == 2 and "similar" in outcome.err
