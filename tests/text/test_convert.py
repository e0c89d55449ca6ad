from pathlib import Path

import pytest


def test_keeps_lines_case_and_punctuation(w2v):
    Path("in.txt").write_bytes("他看著ＮＢＡ。\r\n\r\n简体 Text".encode())
    recipe = w2v("convert", "in.txt", "--json").json
    assert Path("w2v-data/simplified.txt").read_bytes() == "他看着ＮＢＡ。\n\n简体 Text\n".encode()
    assert recipe["counts"] == {"lines": 3, "lines_changed": 1}


def test_standard_streams(w2v_process):
    assert w2v_process("convert", "-", "-o", "-", stdin="蕭乾\n".encode()).out == "萧乾\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "w2v extract"),
        (("empty.txt",), "empty.txt holds no text"),
        (("in.txt", "--config", "t2x"), "--config t2x"),
        (("in.txt", "-o", "in.txt"), "both an input and the output"),
        (("in.txt", "-o", "-", "--json"), "standard output"),
    ],
)
def test_mistakes(w2v, arguments, message):
    Path("empty.txt").write_bytes(b"\n")
    Path("in.txt").write_bytes("學院".encode())
    outcome = w2v("convert", *arguments)
    assert outcome.code == 1
    assert message in outcome.err
    assert not Path("w2v-data/simplified.txt").exists()


def test_t2s_is_mended_under_its_file_name_too(w2v):
    Path("in.txt").write_bytes("看著乾清宫\n".encode())
    assert w2v("convert", "in.txt", "--config", "t2s.json", "-o", "-").out == "看着乾清宫\n"
