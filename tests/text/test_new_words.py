import random
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2v_cli
from w2v_cli.base.recipe import Recipe, write_recipe
from w2v_cli.corpus.documents import Batch
from w2v_cli.text import learning
from w2v_cli.text.glue import Glue
from w2v_cli.text.ngrams import ngrams
from w2v_cli.text.rewriting import Rewriter
from w2v_cli.text.rules import Rules
from w2v_cli.text.tokeniser import Tokeniser

MODEL = "w2v-data/model.w2v"
# jieba's dictionary lacks the name, but has it glued to many a verb. The term ends in a stopword.
NAME, TERM = "杨过", "氮中和"
NOUNS = ["学校", "城市", "工厂", "农民", "老师", "森林", "河流", "医生", "技术", "经济", "历史"]
VERBS = ["讨论", "研究", "喜欢", "发现", "支持", "了解", "介绍", "关心", "改变", "保护"]
DEEDS = ["笑道", "心想", "听了", "见到", "叹了口气", "说", "正要出门", "大喜", "伸手", "忙问"]


def story(lines, seed=1):
    pick = random.Random(seed).choice
    for number in range(lines):
        line = f"{pick(NOUNS)}与{pick(NOUNS)}{pick(VERBS)}了{pick(NOUNS)}的{pick(NOUNS)}。"
        if number % 5 == 0:
            line += f"{pick(['', '对', '只见', '向'])}{NAME}{pick(DEEDS)}。"
        if number % 25 == 0:
            line += f"{pick(VERBS)}{TERM}{pick(['，', '的', '以后'])}{pick(NOUNS)}具有重大意义。"
        yield line + "\n"


@pytest.fixture
def text():
    text = "".join(story(1500))
    Path("in.txt").write_bytes(text.encode())
    return text


def tokens(path="w2v-data/tokens.txt"):
    return Path(path).read_bytes().decode()


def counts(path="w2v-data/tokens.txt"):
    return Counter(tokens(path).split())


def test_names_and_terms_are_learnt_and_phrases_are_not(w2v, text):
    assert f"{NAME} {TERM}" in w2v("segment", "in.txt").err
    assert (counts()[NAME], counts()[TERM], counts()["具有"]) == (300, 60, 60)
    assert w2v("vocab", "--new").out == f"{NAME}\t300\n{TERM}\t60\n"
    w2v("segment", "in.txt", "--no-new-words")
    assert counts()[NAME] < 150 and not counts()[TERM]


def test_the_list_can_be_corrected_and_handed_back(w2v, text):
    w2v("run", "in.txt", "--epochs", 1)
    listed = w2v("vocab", "--new").out
    assert listed == f"{NAME}\t300\n{TERM}\t60\n"
    assert "tokens.txt is up to date" in w2v("run", "in.txt", "--epochs", 1).err
    Path("words.tsv").write_bytes(listed.replace("\t60", "\t0").encode())
    w2v("segment", "in.txt", "--user-dict", "words.tsv")
    assert (counts()[NAME], counts()[TERM]) == (300, 0)


def test_tokens_do_not_depend_on_workers_or_on_a_pipe(w2v, w2v_process, text, monkeypatch):
    piped = w2v_process("segment", "-", "-o", "-", stdin=text.encode()).out
    monkeypatch.setattr(learning, "_PASSAGE", 500)
    monkeypatch.setattr(learning, "_BLOCK_BYTES", 20_000)
    for workers in (1, 2):
        assert w2v("segment", "in.txt", "-o", "-", "--workers", workers).out == piped


def test_samples_are_bounded_and_even(monkeypatch):
    for name, value in {"STRETCH": 50_000, "SAMPLE": 5000, "_PASSAGE": 100}.items():
        monkeypatch.setattr(learning, name, value)
    text = "".join(f"{number:9}\n" for number in range(12_000))
    found = list(learning.samples([Batch("in.txt", [1], [text], False)]))
    lines = [[int(line) for batch in each for line in batch.texts[0].split()] for each in found]
    assert len(found) == 3 and all(450 < len(each) <= 500 for each in lines)
    assert np.diff([0, *np.concatenate(lines), 12_000]).max() < 350


def test_a_short_text_is_cut_as_jieba_cuts_it(w2v):
    Path("in.txt").write_bytes("位置离地铁很近".encode())
    assert w2v("segment", "in.txt", "-o", "-").out == "位置 离 地铁 很近\n"


@pytest.mark.parametrize(
    "cut",
    [
        "对 祥子",
        "以 大",
        "我 要",
        "令狐冲 笑",
        "杨过 见",
        "加夫里",
        "于洪洋",
        "看一看",
        "孔明灯",
        "北京市",
    ],
)
def test_glued_tokens_come_apart_and_words_do_not(cut):
    assert Glue({NAME}, []).apart(cut.replace(" ", "")) == cut


def test_a_listed_word_is_whole_except_inside_a_longer_word():
    Path("words.txt").write_bytes(f"{NAME} 1\n大学\n".encode())
    cut = w2v_cli.tokenize(f"{NAME}心想，{NAME}笑道，北京大学", user_dict="words.txt")
    assert cut == [NAME, "心想", NAME, "笑", "道", "北京大学"]


def test_the_rules_of_an_earlier_model_cut_as_they_did():
    rules = Rules.from_recipe(Recipe("segment", {"lang": "zh", "user_words": {NAME: None}}))
    assert Tokeniser(rules).tokens(f"{NAME}笑道，义大利很近") == ["杨过笑", "道", "义大利", "很近"]


@pytest.mark.parametrize("options", [(), ("--threshold", 0.1)])
def test_a_model_cuts_text_as_its_corpus_was_cut(w2v, text, options):
    w2v("run", "in.txt", "--epochs", 1, *options)
    corpus = tokens("w2v-data/phrases.txt" if options else "w2v-data/tokens.txt")
    assert ("_" in corpus) == bool(options)
    assert w2v("segment", "in.txt", "-m", MODEL, "-o", "-").out == corpus
    cut = w2v_cli.load(MODEL).tokenize(["", None, "。", *text.splitlines()])
    assert cut == [[], [], [], *map(str.split, corpus.splitlines())]
    assert "without --no-new-words" in w2v("segment", "in.txt", "-m", MODEL, "--no-new-words").err


def test_a_shared_model_has_the_learnt_words_of_its_vocabulary_and_no_other(w2v, text):
    w2v("run", "in.txt", "--epochs", 1, "--min-count", 100, "--threshold", 0.6)
    assert w2v_cli.load(MODEL).tokenize(TERM) == [TERM]
    shutil.move(MODEL, "shared.w2v")
    shutil.rmtree("w2v-data")
    shared = w2v_cli.load("shared.w2v")
    assert shared.tokenize(f"对{NAME}") == [NAME]
    assert TERM not in str(shared.recipe)


@pytest.mark.parametrize("by_hand", [False, True])
def test_an_update_counts_the_model_s_words_in_a_text_too_short_to_show_them(w2v, text, by_hand):
    w2v("run", "in.txt", "--epochs", 1)
    Path("new.txt").write_bytes("".join(f"{NAME}{deed}。\n" for deed in DEEDS[:4]).encode())
    if by_hand:
        w2v("segment", "new.txt", "-o", "new-tokens.txt")
        assert counts("new-tokens.txt")[NAME] < 4
    command = ("train", "new-tokens.txt") if by_hand else ("run", "new.txt")
    assert w2v(*command, "--update", MODEL, "-o", "newer.w2v").code == 0
    newer = w2v_cli.load("newer.w2v")
    assert newer.count(NAME) == 304 and newer.tokenize(TERM) == [TERM]


def test_an_update_takes_the_model_s_phrases_in_place_of_the_new_text_s(w2v):
    filler = "".join(f"w{n % 40} w{n % 37}\n" for n in range(400))
    Path("words.txt").write_text("big data")
    Path("old.txt").write_text(filler + "new york big data\n" * 9 + "w1 big data\n" * 9)
    Path("new.txt").write_text(filler + "old town big data\n" * 9 + "new york\n")
    options = "--lang", "en", "--user-dict", "words.txt"
    w2v("run", "old.txt", *options, "--threshold", 0.9, "--epochs", 1)
    w2v("segment", "new.txt", *options)
    w2v("phrases")
    assert "old_town" in tokens("w2v-data/phrases.txt")
    assert w2v("train", "--update", MODEL).code == 0
    model = w2v_cli.load(MODEL)
    assert [model.count(word) for word in ("new_york", "big_data", "town")] == [10, 27, 9]


def test_regional_spellings_are_merged_in_dumps_alone(w2v):
    Path("in.txt").write_bytes(("義大利和紐西蘭的網路軟體，軟體動物，義大利語\n" * 9).encode())
    assert w2v("segment", "in.txt", "-o", "-").out.startswith("义大利 ")
    write_recipe(Path("in.txt"), Recipe("extract", counts={"language": "zh"}))
    w2v("run", "in.txt", "--epochs", 1)
    assert tokens().startswith("意大利 新西兰 网络 软件 软体动物 意大利")
    assert w2v_cli.load(MODEL).entry("紐西蘭").word == "新西兰"


def test_runs_of_tokens_worked_by_hand():
    ids = np.array([0, 2, 3, 4, 0, 2, 3, 4, 2, 3, 0, 2, 0], np.int32)
    joins = np.arange(5) > 1
    [run] = ngrams(ids, joins, ~joins, longest=3, min_count=3, min_cohesion=0)
    assert run[:4] == ([2, 3], 3, [4], [3])
    assert run.variety == pytest.approx(np.log(3) - 2 / 3 * np.log(2))
    assert run.share_at_an_edge == pytest.approx(1 / 3)


def doubled(token):
    return f"{token} 的" if token.endswith("b") else token


REWRITE = Rewriter(doubled, frozenset(["的", "𠀀", "aaaaa"]))


@given(st.text("ab的学𠀀\n  ", max_size=40))
def test_the_rewriter_agrees_with_a_plain_loop(text):
    words = [word for token in text.split(" ") if token for word in doubled(token).split(" ")]
    kept = [word for word in words if word not in ("的", "𠀀", "aaaaa")]
    assert REWRITE(text) == ("".join(word + " " for word in kept).encode(), len(words) - len(kept))
