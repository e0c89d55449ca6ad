import csv
import shutil
import unicodedata
from pathlib import Path

import pytest

import w2v_cli
from tests.vectors.helpers import refused, saved, school
from w2v_cli.corpus import sifting

TINY = "--min-count", 1, "--dim", 8, "--epochs", 1, "--workers", 1, "--sample", 0
LINES = [
    "今天下雨。他在這所學院教書，很喜歡NBA！明天放晴。",
    "中国科学院发表了报告。",
    "",
    "中国科学院不是学院。",
    "<p>ＮＢＡ球员来到<b>学</b>院。</p>",
    "WNBA也有球员。",
]


def write(name, lines, encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("".join(line + "\n" for line in lines), encoding)


def marked(outcome):
    return [
        (one["place"], f"{text[:start]}[{text[start:end]}]{text[end:]}")
        for one in outcome.json
        for text, start, end in [(one["text"], one["start"], one["end"])]
    ]


@pytest.fixture
def trained(w2v):
    def train(*arguments):
        outcome = w2v("run", *arguments, *TINY)
        assert outcome.code == 0, outcome.err

    return train


@pytest.fixture(params=["decoded", "sifted"])
def either_way(request, monkeypatch):
    if request.param == "sifted":
        monkeypatch.setattr(sifting, "LEAST_FILE_BYTES", 0)
        monkeypatch.setattr(sifting, "_BLOCK_BYTES", 200)


def test_sentences_are_as_written_and_only_where_the_word_is_a_token(w2v, trained, either_way):
    write("texts/a.txt", LINES)
    trained("texts/a.txt")
    assert marked(w2v("examples", "学院", "--json"))[:2] == [
        (1, "他在這所[學院]教書，很喜歡NBA！"),
        (4, "中国科学院不是[学院]。"),
    ]
    assert marked(w2v("examples", "Nba", "--json")) == [
        (1, "他在這所學院教書，很喜歡[NBA]！"),
        (5, "[ＮＢＡ]球员来到学院。"),
    ]
    assert w2v("examples", "报告").out == f"{Path('texts/a.txt')}:2  中国科学院发表了报告。\n"
    assert b"texts" not in Path("w2v-data/model.w2v").read_bytes()
    assert "texts" not in Path("w2v-data/tokens.txt.recipe.json").read_text("utf-8")


def test_sentences_are_different_and_from_all_over_the_corpus(w2v, trained, either_way):
    write("a.txt", [f"第{number}号学院开学了。学院很好。" for number in range(1000)])
    trained("a.txt")
    found = w2v("examples", "学院", "--json", "-n", 20).json
    assert len({one["text"] for one in found}) == 20
    assert {one["place"] // 251 for one in found} == {0, 1, 2, 3}
    assert all(f"第{one['place'] - 1}号" in one["text"] for one in found if "第" in one["text"])
    assert w2v("examples", "学院", "--json", "-n", 20).json == found


def test_a_table_is_read_by_the_column_and_encoding_of_its_training(w2v, trained):
    rows = [
        "title,body",
        "学院的标题写得很长很长很长,我爱学院",
        '别的标题也写得很长很长,"=1+1\n学院不远"',
        "学院,吃饭",
    ]
    write("data/a.csv", rows, "gbk")
    trained("data/a.csv", "--column", "body", "--encoding", "gbk")
    expected = [(2, "我爱[学院]"), (3, "=1+1 [学院]不远")]
    assert marked(w2v("examples", "学院", "--json")) == expected
    assert marked(w2v("examples", "学院", "data/a.csv", "--json")) == expected
    assert len(w2v("examples", "学院", "data/a.csv", "--column", "title", "--json").json) == 2
    assert w2v("examples", "学院", "-o", "out.csv").out == ""
    with Path("out.csv").open(encoding="utf-8-sig") as table:
        assert [row["text"] for row in csv.DictReader(table)] == ["我爱学院", "'=1+1 学院不远"]
    refused(w2v("examples", "学院", "-o", "data/a.csv"), "both an input")
    refused(w2v("examples", "学院", "--column", "title"), "files that you name")


def test_a_wrapped_sentence_is_whole_and_has_the_words_own_line(w2v, trained):
    shutil.copy(Path(__file__).parents[1] / "corpus/cases/corpora/hard-wrapped.txt", "a.txt")
    lines = Path("a.txt").read_text("utf-8").split("\n")
    trained("a.txt")
    [found] = w2v("examples", "图书馆", "--json").json
    assert lines[found["place"] - 1].endswith("图书") and found["text"].endswith("。")
    assert found["text"] in "".join(map(str.strip, lines))


def test_english_phrases_and_case(w2v, trained):
    filler = [f"Word{n} follows word{n + 1}." for n in range(300)]
    york = [f"It rained. Dr. Li left New York at {n}. York's walls stand." for n in range(30)]
    write("a.txt", [*filler, *york, "New-Yorkers like Yorkshire."])
    trained("a.txt", "--lang", "en", "--phrases")
    model = w2v_cli.load("w2v-data/model.w2v")
    for text, words in [("Dr. Li left New York", "New York"), ("York's walls stand.", "walls")]:
        token = next(one for one in model.tokenize(york[0]) if words.split()[0].lower() in one)
        assert "_" in token
        assert w2v_cli.examples(model, token, topn=1)[0].text.startswith(text)
    assert w2v_cli.examples(model, "new") == []


def test_korean_lemmas(w2v, trained):
    pytest.importorskip("kiwipiepy")
    decomposed = unicodedata.normalize("NFD", "친구를 도와 주었다.")
    write(
        "a.txt", ["학생들이 밥을 먹었다.", "먹으로 글씨를 썼다.", "나는 답을 몰랐다.", decomposed]
    )
    trained("a.txt", "--lang", "ko")
    model = w2v_cli.load("w2v-data/model.w2v")
    for word, line in {"먹다": 1, "학생": 1, "쓰다": 2, "모르다": 3, "돕다": 4}.items():
        assert [one.place for one in w2v_cli.examples(model, word)] == [line]


def test_the_text_before_conversion_is_shown(w2v):
    write("texts/a.txt", LINES)
    for command in (["convert", "texts/a.txt"], ["segment"], ["train", *TINY]):
        assert w2v(*command).code == 0
    outcome = w2v("examples", "教书")
    assert "他在這所學院教書" in outcome.out and not outcome.err


def test_tokens_cut_elsewhere_are_not_cut_again(w2v):
    write("texts/a.tok", ["中国 科 学院 Apple", "中国科学院 apple"])
    assert w2v("train", "texts/a.tok", *TINY).code == 0
    for word in ("学院", "Apple"):
        assert [one["place"] for one in w2v("examples", word, "--json").json] == [1]


def test_an_updated_model_has_both_texts(w2v, trained):
    write("old/a.txt", LINES)
    write("new/b.txt", ["新的球员来了。"])
    trained("old")
    assert w2v("run", "new", "--update", "w2v-data/model.w2v", "--workers", 1).code == 0
    outcome = w2v("examples", "球员", "--json")
    assert [Path(one["file"]).name for one in outcome.json] == ["a.txt", "a.txt", "b.txt"]
    assert not outcome.err


@pytest.mark.parametrize("by", ["year", "folder"])
def test_a_groups_model_has_only_its_own_sentences(w2v, trained, either_way, by):
    years = {
        year: [f"{year}年第{n}号学院 开学 招生 考试。" for n in range(2000)]
        for year in (2023, 2024)
    }
    if by == "folder":
        for year, lines in years.items():
            write(f"texts/{year}/a.txt", lines)
    else:
        write("texts/a.csv", ["year,text", *(f"{y},{line}" for y in years for line in years[y])])
    trained("texts", "--by", by)
    for files in ([], ["texts"]):
        found = w2v("examples", "学院", *files, "-m", "w2v-data/groups/2024.w2v", "--json").json
        assert [one["text"][:4] for one in found] == ["2024"] * 10
    assert {one["text"][:4] for one in w2v("examples", "学院", "--json").json} == {"2023", "2024"}


def test_changed_and_moved_sources_are_named(w2v, trained):
    write("texts/a.txt", LINES)
    write("texts/b.txt", ["球员休息。"])
    trained("texts")
    Path("texts/b.txt").rename("c.txt")
    outcome = w2v("examples", "球员")
    assert "b.txt, which the model was made from, was not" in outcome.err and "a.txt" in outcome.out
    write("texts/a.txt", ["球员变了。"])
    outcome = w2v("examples", "球员")
    assert "has changed since" in outcome.err and "球员变了" in outcome.out
    shutil.rmtree("texts")
    refused(w2v("examples", "球员"), "a.txt", "give its text as FILE")
    assert "球员休息" in w2v("examples", "球员", "c.txt").out


def test_a_folder_of_many_files_is_checked_as_one(w2v, trained):
    for number in range(30):
        write(f"texts/{number}.txt", [f"第{number}个球员休息。\r"], "utf-8-sig")
    trained("texts")
    assert not w2v("examples", "球员", "-q").err
    write("texts/more.txt", ["球员来了。"])
    warning = w2v("examples", "球员", "-q").err
    assert "texts has changed" in warning and "moved" not in warning


def test_a_project_that_moves_whole_finds_its_text(w2v, trained):
    write("old/texts/a.txt", LINES)
    trained("old/texts", "--dir", "old/work")
    Path("old").rename("new")
    outcome = w2v("examples", "报告", "-m", "new/work/model.w2v")
    assert "报告" in outcome.out and not outcome.err
    shutil.rmtree("new/work/notes")
    refused(w2v("examples", "报告", "-m", "new/work/model.w2v"), "notes")


def test_words_without_a_vector(w2v):
    saved(school())
    write("a.txt", ["他看见一只麒麟。"])
    assert "一只麒麟" in w2v("examples", "麒麟", "a.txt").out
    refused(w2v("examples", "的", "a.txt"), "stopword")
    assert "No sentence" in w2v("examples", "学院", "a.txt").err


def test_a_dictionarys_entry_of_several_tokens_has_its_sentences(w2v, trained, either_way):
    write(
        "a.txt", ["这家很不好吃。", "不，好吃。", "好吃不贵。", "真的不好吃，还可以退。", "可以。"]
    )
    trained("a.txt", "--no-new-words")
    assert marked(w2v("examples", "不好吃", "--json")) == [
        (1, "这家很[不好吃]。"),
        (4, "真的[不好吃]，还可以退。"),
    ]
    assert [place for place, _ in marked(w2v("examples", "還可以", "--json"))] == [4]


def test_a_saved_table_has_no_folder_above_the_corpus(w2v, trained, monkeypatch):
    for year in (2020, 2021):
        write(f"private/texts/{year}/a.txt", [f"学院在{year}年开学。"])
    Path("study").mkdir()
    monkeypatch.chdir("study")
    trained("../private/texts")
    assert w2v("examples", "学院", "-o", "out.csv").code == 0
    with Path("out.csv").open(encoding="utf-8-sig") as file:
        files = [Path(row["file"]).as_posix() for row in csv.DictReader(file)]
    assert files == ["texts/2020/a.txt", "texts/2021/a.txt"]


def test_a_table_that_was_searched_in_vain_is_not_replaced(w2v):
    model = saved(school())
    w2v_cli.score(model, ["王子在大学读书"], "scored.csv", axis="男 / 女")
    with pytest.raises(w2v_cli.W2VError, match="both an input and the output"):
        w2v_cli.examples(model, "香蕉", "scored.csv", output="scored.csv")
