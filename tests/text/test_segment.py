import bz2
import gzip
import lzma
import os
import pickle
import sys
from pathlib import Path

import pytest

from w2v_cli.base.parallel import Compute
from w2v_cli.base.recipe import Recipe, write_recipe
from w2v_cli.corpus.documents import Batch
from w2v_cli.text.segment import NumberedBlock, SegmentStage, segment
from w2v_cli.text.settings import SegmentSettings
from w2v_cli.text.tokeniser import Tokeniser

TEXT = "我們在臺灣學習數學。\n這位老師的學生喜歡歷史和音樂。\n"
TOKENS = "我们 台湾 学习 数学\n这位 老师 学生 喜欢 历史 音乐\n"


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode())


def extracted(text, language="zh", name="w2v-data/extracted.txt"):
    write(name, text)
    write_recipe(Path(name), Recipe("extract", counts={"language": language}))


def tokens():
    return Path("w2v-data/tokens.txt").read_bytes().decode()


SAVED = {
    "BOM": TEXT.encode("utf-8-sig"),
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "blank lines": ("\n" + TEXT.replace("\n", "\n \n\n")).encode(),
    "no final newline": TEXT.strip().encode(),
    **{name: TEXT.encode(name) for name in ("utf-8", "utf-16", "gbk", "big5")},
    **{module.__name__: module.compress(TEXT.encode()) for module in (gzip, bz2, lzma)},
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(w2v, form):
    Path("我的 语料.txt").write_bytes(SAVED[form])
    outcome = w2v("segment", "我的 语料.txt", "--json")
    assert tokens() == TOKENS
    counts = {"documents": 1, "lines": 2, "tokens": 10, "stopwords": 3, "too_long": 0}
    assert outcome.json["counts"] == counts
    assert "removed 3 stopwords" in outcome.err


def test_korean_under_the_default_stays_whole_and_is_named(w2v):
    Path("ko.txt").write_bytes("학생들이 학교에서 맛있는 밥을 먹었다.".encode("cp949"))
    assert "--lang ko" in w2v("segment", "ko.txt", "--quiet").err
    assert tokens() == "학생들이 학교에서 맛있는 밥을 먹었다\n"


def test_english_under_the_default_stays_whole_and_is_named(w2v):
    write("en.txt", "The café isn't open.")
    assert "--lang en" in w2v("segment", "en.txt").err
    assert tokens() == "the café isn't open\n"
    assert "--lang" not in w2v("segment", "en.txt", "--lang", "zh").err


def test_pipes_are_utf8_in_any_locale(w2v_process):
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert w2v_process("segment", "-", "-o", "-", stdin=TEXT.encode(), env=env).out == TOKENS


def test_workers_keep_the_order_and_get_the_user_words(w2v):
    write("in.txt", "".join(f"{n}詞向量模型的學院\n" for n in range(100_000)))
    write("words.txt", "词向量模型")
    assert w2v("segment", "in.txt", "--user-dict", "words.txt", "--workers", 2).code == 0
    assert tokens().splitlines() == [f"{n} 词向量模型 学院" for n in range(100_000)]


def test_a_huge_line_loses_nothing(w2v):
    write("in.txt", "學院的老師，" * 100_000)
    assert w2v("segment", "in.txt", "--workers", 1).code == 0
    assert tokens().split() == ["学院", "老师"] * 100_000


def test_the_stage_travels_without_its_files():
    write("words.txt", "词向量模型")
    settings = SegmentSettings(user_dict=(Path("words.txt"),))
    stage = SegmentStage(Tokeniser.of(settings).rules, settings, "")
    Path("words.txt").unlink()
    block = NumberedBlock([Batch("", [1], ["詞向量模型"], False)], 0)
    assert stage.transform(block).text == "词向量模型\n".encode()
    assert pickle.loads(pickle.dumps(stage)).transform(block).text == "词向量模型\n".encode()


def test_the_language_comes_from_the_dump(w2v):
    extracted("The king's men", "en")
    assert w2v("segment", "--json").json["settings"]["lang"] == "en"
    assert tokens() == "king men\n"


def test_languages_that_need_a_choice(w2v):
    extracted("Der König", "de")
    assert "--lang en --no-stopwords" in w2v("segment").err
    assert w2v("segment", "--lang", "en").code == 0
    extracted("學院", "zh-yue", "a.txt")
    extracted("king", "en", "b.txt")
    assert "en and zh-yue" in w2v("segment", "a.txt", "b.txt").err


def test_converted_input_is_not_converted_again(w2v):
    extracted("学院与老师")
    w2v("convert", "--config", "s2t")
    assert w2v("segment", "--json").json["inputs"][0]["name"] == "simplified.txt"
    assert tokens() == "學院 老師\n"


def test_text_converted_with_a_configuration_of_the_users_own(w2v):
    write("own.txt", "學院與老师")
    write_recipe(Path("own.txt"), Recipe("convert", {"config": "my-rules.json"}))
    assert w2v("segment", "own.txt").code == 0
    assert tokens() == "學院 老师\n"


@pytest.mark.parametrize("seconds_newer", [-100, 100])
def test_a_stale_simplified_file_is_never_picked(w2v, seconds_newer):
    extracted("學院")
    w2v("convert")
    extracted("老師")
    when = Path("w2v-data/extracted.txt").stat().st_mtime + seconds_newer
    os.utime("w2v-data/simplified.txt", (when, when))
    w2v("segment")
    assert tokens() == "老师\n"


def test_encoding_is_for_plain_text_and_not_for_our_own_files(w2v):
    extracted("學院")
    Path("old.txt").write_bytes("老師".encode("big5"))
    w2v("segment", "w2v-data/extracted.txt", "old.txt", "--encoding", "big5")
    assert tokens() == "学院\n老师\n"


def test_reuse_notices_an_edited_word_list():
    write("in.txt", TEXT)
    output, settings = Path("out.txt"), SegmentSettings(stopwords=(Path("stop.txt"),))

    def written_with(stopword):
        write("stop.txt", stopword)
        segment([Path("in.txt")], output, settings, Compute(workers=1), reuse=True)
        return output.stat().st_ino, output.read_bytes().decode()

    assert written_with("数学") == written_with("数学")
    assert "数学" in written_with("历史")[1]


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (b"", (), "in.txt holds no words"),
        ("。！\n".encode(), (), "in.txt holds no words"),
        ("的".encode(), (), "--no-stopwords"),
        (b"ok\n\xff\xff\n", ("--encoding", "utf-8"), "first in line 2"),
        (b'<mediawiki xmlns="x">', (), "w2v extract"),
        (b"ok", ("--workers", "-1"), "--workers"),
        (b"ok", ("--stopwords", "absent.txt"), "absent.txt does not exist"),
        (b"ok", ("--lang", "ko"), "`ko` extra"),
        (b"ok", ("--segmenter", "kiwi"), "Add --lang ko"),
    ],
)
def test_mistakes_leave_the_earlier_output(w2v, monkeypatch, content, arguments, message):
    monkeypatch.setitem(sys.modules, "mecab_ko", None)
    write("w2v-data/tokens.txt", "earlier\n")
    Path("in.txt").write_bytes(content)
    outcome = w2v("segment", "in.txt", *arguments)
    assert outcome.code == 1
    assert message in outcome.err
    assert tokens() == "earlier\n"


def test_text_in_another_language_than_its_dump_or_option_is_named(w2v):
    extracted("The king's men", "en", "wiki.txt")
    write("zh.txt", TEXT)
    write("ru.txt", "Король и его люди")
    assert "zh.txt looks like Chinese" in w2v("segment", "wiki.txt", "zh.txt").err
    assert "zh.txt looks like Chinese" in w2v("segment", "zh.txt", "--lang", "en").err
    assert "looks like" not in w2v("segment", "ru.txt", "wiki.txt", "--lang", "en").err


def test_a_recipe_with_a_senseless_language_gives_a_message(w2v):
    extracted("學院", 5)
    assert "language is 5" in w2v("segment").err


@pytest.mark.parametrize("repeats", [1, 60_000])
def test_segment_ends_with_the_commonest_words(w2v, repeats):
    write("in.txt", "学生的老师，学生的数学，老师的学生\n" * repeats)
    assert w2v("segment", "in.txt").err.endswith("commonest words: 学生 老师 数学\n")


def test_an_input_that_is_rewritten_meanwhile_is_an_error(w2v, monkeypatch):
    write("in.txt", TEXT * 30_000)
    transform = SegmentStage.transform
    monkeypatch.setattr(
        SegmentStage, "transform", lambda *given: write("in.txt", TEXT) or transform(*given)
    )
    outcome = w2v("run", "in.txt", "--workers", 1)
    assert outcome.code == 1 and "in.txt changed while it was read" in outcome.err
    assert not Path("w2v-data/tokens.txt").exists()
