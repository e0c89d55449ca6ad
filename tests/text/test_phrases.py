import math
import random
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

from w2v_cli.base.parallel import Compute
from w2v_cli.text import joining
from w2v_cli.text.model_phrases import ModelPhrases
from w2v_cli.text.phrases import join_phrases, list_phrases
from w2v_cli.text.settings import PhraseSettings
from w2v_cli.tokens import pairs


@pytest.fixture
def lines():
    generator = random.Random(1)
    pieces = [f"w{n}" for n in range(40)] + ["new york", "new york times", "机器 学习", "a a a"]
    text = [" ".join(generator.choices(pieces, k=generator.randrange(1, 9))) for _ in range(600)]
    Path("in.txt").write_bytes("".join(f"{line}\n" for line in text).encode())
    return [line.split() for line in text]


def plain_scores(lines, settings):
    words = Counter(word for line in lines for word in line)
    total, scores = words.total(), {}
    for (a, b), count in Counter(pair for line in lines for pair in pairwise(line)).items():
        ratio = total / (words[a] * words[b])
        npmi = math.log(count * ratio) / -math.log(count / total)
        score = npmi if settings.method == "npmi" else (count - settings.min_count) * ratio
        if count >= settings.min_count and score > settings.cutoff:
            scores[f"{a}_{b}"] = score
    return scores


def plain_join(line, ranked):
    ranks = {phrase: rank for rank, phrase in enumerate(ranked)}
    joined = enumerate(map("_".join, pairwise(line)))
    seams = set()
    for _, seam in sorted((ranks[pair], seam) for seam, pair in joined if pair in ranks):
        if not {seam - 1, seam + 1} & seams:
            seams.add(seam)
    return "".join(word + " _"[at in seams] for at, word in enumerate(line))[:-1] + "\n"


@pytest.mark.parametrize(
    "settings",
    [PhraseSettings(), PhraseSettings(threshold=3), PhraseSettings(threshold=0.1, min_count=2)],
)
def test_agrees_with_plain_python_across_every_seam(lines, monkeypatch, settings):
    monkeypatch.setattr(pairs, "STRETCH", 101)
    monkeypatch.setattr(joining, "IDS_AT_A_TIME", 7)
    expected = plain_scores(lines, settings)
    assert "new_york" in expected
    listed = list_phrases([Path("in.txt")], settings, Compute())
    assert {phrase.phrase: phrase.score for phrase in listed} == pytest.approx(expected)
    assert listed == sorted(listed, key=lambda phrase: -phrase.score)
    recipe = join_phrases([Path("in.txt")], Path("out.txt"), settings, Compute())
    text = Path("out.txt").read_bytes().decode()
    assert text == "".join(plain_join(line, [entry.phrase for entry in listed]) for line in lines)
    assert ModelPhrases.of(recipe, b"").join(Path("in.txt").read_text("utf-8")) == text
    assert recipe.counts["tokens"] == len(text.split())


def test_the_best_pair_is_joined_and_not_the_leftmost(w2v):
    lines = ["hong kong"] * 30 + ["in hong kong"] * 10 + [f"w{n} w{n + 1}" for n in range(300)]
    Path("in.txt").write_text("\n".join(lines))
    assert "in_hong" in w2v("phrases", "in.txt", "--list").out
    assert w2v("phrases", "in.txt", "-o", "-").out.count("in hong_kong\n") == 10


def test_follows_segment_in_the_work_folder(w2v, lines):
    w2v("segment", "in.txt", "--lang", "en")
    assert "new_york" in w2v("phrases", "--list").out
    assert w2v("phrases", "--list", "--json").json[0].keys() == {"phrase", "score", "count"}
    assert not Path("w2v-data/phrases.txt").exists()
    assert w2v("phrases", "--json").json["inputs"][0]["recipe"]["stage"] == "segment"
    assert b" new_york " in Path("w2v-data/phrases.txt").read_bytes()
    assert {path.name.split(".")[0] for path in Path("w2v-data").iterdir()} == {
        "tokens",
        "phrases",
        "notes",
    }


def test_never_joins_punctuation_or_across_lines(w2v):
    Path("in.txt").write_bytes(b"hong\nkong ,\n" * 20)
    outcome = w2v("phrases", "in.txt", "-o", "-")
    assert outcome.out == "hong\nkong ,\n" * 20
    assert "lower --threshold" in outcome.err


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("\n", (), "in.txt holds no words"),
        ("我们在台湾学习数学，老师很好。\n" * 9, (), "w2v segment"),
        ("a b", ("--scoring", "npmi", "--threshold", "10"), "--threshold must be below 1"),
        ("a b", ("--min-count", "0"), "--min-count"),
        ("a b", ("--list", "-o", "out.txt"), "--list"),
    ],
)
def test_mistakes(w2v, content, arguments, message):
    Path("in.txt").write_bytes(content.encode())
    outcome = w2v("phrases", "in.txt", *arguments)
    assert outcome.code == 1
    assert message in outcome.err
    assert not Path("w2v-data/phrases.txt").exists()
