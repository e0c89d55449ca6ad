"""Files as people have them. The expected tokens are model-labelled."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from w2v_cli.vectors.model import load

CASES = Path(__file__).with_name("cases")
FARMER, STUDENT = "农民 田里 种植 水稻", "学生 教室 里 读书"
RIVER = "河流 陆地 上 流动 天然水 道", "长江 发源 青藏高原"
LAKE = "湖泊 陆地 上 积水 洼地", "洞庭湖 位于 湖南 北部"


@pytest.fixture
def segment(w2v):
    """Segments a case. Each of the options that names a list is made its path."""

    def call(name, *options):
        if "ko" in options:
            pytest.importorskip("kiwipiepy")
        if name.endswith(".parquet"):
            pytest.importorskip("pyarrow")
        paths = {path.name: path for path in CASES.glob("*/*")}
        return w2v("segment", *(paths.get(part, part) for part in (name, *options)), "-o", "-")

    return call


def distinct_lines(outcome):
    assert outcome.code == 0, outcome.err
    return list(dict.fromkeys(outcome.out.splitlines()))


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        ("reviews.csv", ["房间 干净 早餐 丰富", "wifi 很 慢", "位置 不错 离 地铁 很近"]),
        ("ratings.tsv --lang ko", ["배우 연기 정말 좋다", "시간 아깝다 영화"]),
        ("json-escaped.jsonl", [" ".join(["河流", *RIVER]), " ".join(["湖泊", *LAKE])]),
        ("json-newline.jsonl", ["比赛 结束 nba 总决赛 明天 开始", "第一段 the end"]),
        ("corpus.xlsx", [FARMER, STUDENT]),
        ("corpus.parquet", [FARMER, STUDENT]),
        ("corpus.zip", [FARMER]),
        ("folder", ["球队 赢得 比赛", "股票价格 上涨"]),
        ("doc-tags.txt", ["河流", *RIVER, "湖泊", *LAKE]),
        ("entities.txt", ["他 说 质量 很 好 价格 100 元 物流 快 便宜", "学生 喜欢 本书"]),
        ("weibo.txt", ["今天 去 爬山 哈哈 泪 风景 真 好 周末 去 哪儿", "回复 详情 见 写信 到"]),
        ("hashtag.txt", ["nba 今晚 开赛 新款 iphone 发布 我 学 c# 编程"]),
        ("euro.gbk.txt", [f"{FARMER} 今年 收成 比 去年 好", "门票价格 20 学生 半价"]),
        ("euro.big5.txt", ["台湾 学生 喜欢 图书馆 看书 本书 价格 20"]),
        (
            "english.cp1252.txt",
            ["the students don't read in the café and they won't write there either"],
        ),
        ("korean-dot.txt --lang ko", ["영화 드라마 좋아하다"]),
        (
            "korean-jamo.txt --lang ko",
            ["웃기다 ㅋㅋㅠㅠ", "정말 슬프다 ㅎㅎㅠㅠ", "대박 ㅋㅋㅜㅜ", "재밌다 ㅋㅋ"],
        ),
        ("dict-low-text.txt --user-dict dict-low-count.txt", ["金融市场 今天 很 平静"]),
        ("stop-text.txt --stopwords stop-commas.txt", ["东西 好 好"]),
        ("stop-text.txt --stopwords stop-list.json", ["东西 好 好"]),
        *(
            (
                f"dict-text.txt --user-dict dict-{layout}",
                ["区块链钱包 量子纠缠态 很 热门 螺蛳 粉 工厂"],
            )
            for layout in ("tag-then-count.txt", "pinyin.txt", "float.txt", "excel.csv")
        ),
        *(
            (
                f"dict-ko-text.txt --lang ko --user-dict dict-{layout}",
                ["무지개떡볶이 맛있다 달빛도서관 가다"],
            )
            for layout in ("kiwi.txt", "mecab.csv")
        ),
    ],
)
def test_the_text_alone_becomes_tokens(segment, arguments, lines):
    assert distinct_lines(segment(*arguments.split())) == lines


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("reviews.csv", 0, r"Reading column text of \S*reviews.csv; --column"),
        ("pre-segmented.txt", 0, r"pre-segmented.txt looks already cut .* `w2v train`"),
        ("wiki-page-only.xml", 1, r"wiki-page-only.xml is Wikipedia pages"),
        ("japanese.txt", 1, r"japanese.txt looks like Japanese.* `w2v train`"),
        ("one-bad-byte.gbk.txt", 0, r"(?s)as gb18030.*Replaced 1 .*one-bad-byte.gbk.txt, line 7"),
        ("one-bad-byte.gbk.txt --encoding gbk", 0, r"Replaced 1 .*one-bad-byte.gbk.txt, line 7"),
        ("three-parts-second-damaged.txt.xz", 1, "cut short or corrupt"),
        (
            "dict-text.txt --user-dict dict-zero-count.txt",
            0,
            "2 of the 2 entries .* frequency of 0",
        ),
        ("dict-text.txt --user-dict dict-sogou.scel", 1, "is a Sogou dictionary"),
        ("stop-text.txt --stopwords gbk-reads-as-utf8.txt", 0, "No entry of .* as UTF-8"),
    ],
)
def test_the_user_is_told(segment, arguments, code, message):
    outcome = segment(*arguments.split())
    assert outcome.code == code
    assert re.search(message, outcome.err)


@pytest.mark.skipif(not shutil.which("sed"), reason="The steps are for a POSIX shell.")
@pytest.mark.parametrize(
    ("name", "result", "words"),
    [
        ("subtitles.srt", "text.txt", "我们 明天 去 北京 火车 几点 出发"),
        ("pos-tagged.txt", "words.txt", "科学家 北京 大学 发表 新 成果 农民 种植 水稻"),
    ],
)
def test_the_step_that_a_refusal_gives_works(w2v, segment, name, result, words):
    refusal = segment(name)
    assert refusal.code == 1 and name in refusal.err
    shutil.copy(CASES / "corpora" / name, "FILE")
    subprocess.run(re.search(r"with: (.* > \w+\.txt)", refusal.err)[1], shell=True, check=True)
    assert w2v("segment", result, "-o", "-").out.split() == words.split()


def test_the_step_for_bare_wiki_pages_works(w2v):
    pages = (CASES / "corpora/wiki-page-only.xml").read_bytes()
    Path("pages.xml").write_bytes(b"<mediawiki>" + pages + b"</mediawiki>")
    assert w2v("extract", "pages.xml", "-o", "-").out == "河流是天然的水道。\n"


def test_hard_wrapped_words_are_whole(segment):
    [line] = distinct_lines(segment("hard-wrapped.txt"))
    assert {"北京", "数学", "图书馆"} <= set(line.split())


def test_entities_are_not_taken_for_english(segment):
    outcome = segment("false-english.txt")
    assert distinct_lines(outcome) == [FARMER] and "--lang" not in outcome.err
    assert "--lang" not in segment("false-english.txt", "--raw").err


def test_many_files_give_one_notice_and_the_language_settles_a_short_one(segment):
    outcome = segment("gbk-files", "--no-stopwords")
    assert outcome.out.splitlines()[2].replace(" ", "") == "没给啊"
    assert outcome.err.count("--encoding") == 1


def test_a_particle_after_a_user_word_is_a_particle(segment):
    outcome = segment(
        "dict-ko-spaced-text.txt", "--lang", "ko", "--user-dict", "dict-ko-spaced.txt"
    )
    assert {"코로나19 막다", "코로나19 문 닫다", "치즈_돈가스 밥"} <= set(distinct_lines(outcome))


def test_stopwords_with_counts_are_removed(segment):
    Path("in.txt").write_bytes("学生喜欢数学和物理".encode())
    outcome = segment("in.txt", "--stopwords", "stopwords-with-counts.tsv")
    assert distinct_lines(outcome) == ["学生 喜欢"] and "No entry" not in outcome.err


def test_python_lists_are_refused_by_train_and_read_by_run(w2v):
    lists = CASES / "corpora/python-lists.txt"
    assert re.search("python-lists.txt holds Python lists.* `w2v run`", w2v("train", lists).err)
    assert w2v("run", lists, "--min-count", 1).code == 0
    assert load("w2v-data/model.w2v").count("房间") == 6


def test_decomposed_tokens_are_found(w2v):
    assert w2v("train", CASES / "corpora/nfd.tok").code == 0
    assert set(load("w2v-data/model.w2v")) == {"학교", "학생", "공부", "수학", "café"}


def test_run_learns_no_label_or_id(w2v):
    assert w2v("run", CASES / "corpora/reviews.csv", "--min-count", 1).code == 0
    words = "房间 干净 早餐 丰富 wifi 很 慢 位置 不错 离 地铁 很近"
    assert set(load("w2v-data/model.w2v")) == set(words.split())
