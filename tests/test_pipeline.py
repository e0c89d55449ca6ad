import bz2
import os
import shutil
from pathlib import Path

import pytest

from w2v_cli import train
from w2v_cli.base.files import claim
from w2v_cli.cli.app import COMMANDS
from w2v_cli.vectors.model import load

SAMPLE = Path(__file__).parents[1] / "examples" / "zhwiki-sample.xml"
MODEL = Path("w2v-data/model.w2v")
FAIRY_TALE = "王子是男的，公主是女的。王子和公主在學院學習數學。\n" * 20


@pytest.fixture
def dump():
    path = Path("zhwiki-latest-pages-articles.xml.bz2")
    text = SAMPLE.read_text(encoding="utf-8").replace("</text>", f"\n{FAIRY_TALE}</text>")
    path.write_bytes(bz2.compress(text.encode()))
    return path


def test_text_that_lies_beside_a_dump_is_not_left_out_in_silence(w2v, dump):
    assert "Reading only the dumps" not in w2v("run", ".", "--epochs", 1).err
    Path("diary.txt").write_text(FAIRY_TALE, encoding="utf-8")
    outcome = w2v("run", ".", "--epochs", 1)
    assert outcome.code == 0 and "such as diary.txt, name them" in outcome.err


def test_the_five_lines_work_as_typed(w2v, dump):
    for line in ("extract", "segment", "train --model cbow"):
        assert w2v(*line.split()).code == 0
    assert len(w2v("similar", "学院", "--topn", 20, "--json").json) == 20
    assert len(w2v("analogy", "王子", "男", "女", "--json").json) == 10
    assert [step.stage for step in load(MODEL).recipe.chain()] == ["train", "segment", "extract"]


def test_run_does_only_the_stages_that_are_out_of_date(w2v, dump):
    def skipped(*options):
        outcome = w2v("run", dump, *options)
        assert outcome.code == 0
        return [line.split(":")[0] for line in outcome.err.splitlines() if "up to date" in line]

    assert skipped() == []
    assert skipped() == ["extract", "segment", "train"]
    assert skipped("--dim", 97) == ["extract", "segment"]
    assert skipped("--dim", 97, "--no-stopwords") == ["extract"]
    Path("w2v-data/tokens.txt").write_bytes(b"edited by hand\n")
    assert skipped("--dim", 97, "--no-stopwords") == ["extract", "train"]
    MODEL.write_bytes(MODEL.read_bytes()[:-1])
    assert skipped("--dim", 97, "--no-stopwords") == ["extract", "segment"]


def test_run_mixes_a_dump_with_text_in_another_encoding(w2v, dump):
    Path("我的 笔记.txt").write_bytes("熊猫喜欢竹子。\n".encode("gbk") * 5)
    assert w2v("run", "我的 笔记.txt", dump, "--encoding", "gbk", "--phrases").code == 0
    model = load(MODEL)
    assert "學習數學" in model and "熊猫喜欢" in model
    assert model.recipe.find("phrases")


def test_run_never_writes_over_an_input(w2v, dump):
    Path("w2v-data").mkdir()
    Path("w2v-data/extracted.txt").write_bytes(b"mine")
    before = dump.read_bytes()
    assert "both an input" in w2v("run", dump, "w2v-data/extracted.txt").err
    assert "both an input" in w2v("run", dump, "-o", dump).err
    assert "earlier stage" in w2v("run", dump, "-o", "w2v-data/tokens.txt").err
    assert (Path("w2v-data/extracted.txt").read_bytes(), dump.read_bytes()) == (b"mine", before)


def test_a_second_run_in_one_folder_is_refused(w2v_process, dump):
    with claim(Path("w2v-data/run")):
        outcome = w2v_process("run", dump)
    assert outcome.code == 1 and "Another w2v process" in outcome.err


def test_chinese_paths_work_in_an_ascii_locale(w2v_process):
    shutil.copy(SAMPLE, "维基 百科.xml")
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert w2v_process("run", "维基 百科.xml", "--dir", "工作 目录", env=env).code == 0
    found = w2v_process("similar", "數學", "--dir", "工作 目录", "--json", env=env).json
    assert found[0]["word"] in load("工作 目录/model.w2v")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_an_example(w2v, command):
    outcome = w2v(command, "--help")
    assert outcome.code == 0 and f"  w2v {command}" in outcome.out.split("Example")[1]


def test_run_takes_a_file_that_opens_with_idioms_and_long_names(w2v):
    Path("in.txt").write_bytes(("一心一意\n中华人民共和国\n" * 3000 + FAIRY_TALE).encode())
    assert w2v("run", "in.txt", "--epochs", 1).code == 0
    assert "一心一意" in load(MODEL)


def test_run_refuses_an_unreadable_text_before_it_extracts(w2v, dump):
    Path("paper.pdf").write_bytes(b"%PDF-1.7")
    assert "paper.pdf is a PDF" in w2v("run", dump, "paper.pdf").err
    assert not Path("w2v-data/extracted.txt").exists()


@pytest.fixture
def english_model(w2v):
    lines = [f"the w{n} saw new york with w{n % 7} and machine learning secret" for n in range(60)]
    Path("old.txt").write_text("\n".join([*lines, *(f"w{n % 7} saw w{n % 5}" for n in range(200))]))
    Path("words.txt").write_text("machine learning")
    Path("stop.txt").write_text("secret")
    options = "--lang en --user-dict words.txt --stopwords stop.txt --threshold 0.9 --raw"
    assert w2v("run", "old.txt", *options.split(), "--epochs", 1).code == 0
    Path("words.txt").unlink()
    Path("stop.txt").unlink()


NEW_TEXT = "The secret of New York's zebras <br> is machine learning"


def test_an_update_cuts_new_text_as_the_model_was_cut(w2v, english_model):
    Path("new.csv").write_text("id,text\n" + f"1,{NEW_TEXT}\n" * 9)
    for _ in range(2):
        assert w2v("run", "new.csv", "--update", MODEL).code == 0
        lines = set(Path("w2v-data/tokens.txt").read_text().splitlines())
        assert lines == {"new_york zebras br machine_learning"}
    assert "without --lang zh" in w2v("run", "new.csv", "--update", MODEL, "--lang", "zh").err


def test_an_update_from_python_does_too(english_model):
    old, new = load(MODEL), train([NEW_TEXT] * 9, update=MODEL)
    assert set(new) - set(old) == {"zebras", "br"}
    assert new.count("new_york") == old.count("new_york") + 9


def test_a_model_without_its_notes_still_drops_the_built_in_stopwords(w2v, english_model):
    shutil.move(MODEL, "shared.w2v")
    shutil.rmtree("w2v-data")
    model = train([NEW_TEXT] * 9, update="shared.w2v")
    assert "zebras" in model and "the" not in model and "york" not in model


def test_vocab_lists_words_with_their_counts(w2v):
    train([["a", "b", "a", "c", "a", "b"]] * 5, "m.w2v")
    assert w2v("vocab", "-m", "m.w2v").out == "a\t15\nb\t10\nc\t5\n"
    assert w2v("vocab", "-m", "m.w2v", "--min-count", 10).out == "a\t15\nb\t10\n"
    assert w2v("vocab", "-m", "m.w2v", "--limit", 1, "--json").json == [{"word": "a", "count": 15}]
    assert "--limit must be at least 1" in w2v("vocab", "-m", "m.w2v", "--limit", 0).err


def test_help_lists_every_command_under_its_job(w2v):
    listing = w2v("--help").out.partition("Make a model:")[2]
    assert all(f"\n  {command} " in listing for command in COMMANDS)
