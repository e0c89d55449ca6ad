import random
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from w2v_cli.base.arrays import word_hashes
from w2v_cli.base.errors import W2VError
from w2v_cli.tokens import parts, vocabulary
from w2v_cli.tokens.encoding import encode_files, encode_parts
from w2v_cli.tokens.scanning import LINE_END


def encode(text, min_count=1):
    scratch = Path(tempfile.mkdtemp(dir="."))
    (scratch / "tokens.txt").write_bytes(text.encode())
    return encode_files([scratch / "tokens.txt"], scratch, 2, min_count, "utf-8")


def decode(corpus):
    words = corpus.vocabulary.words
    text = b" ".join(b"\n" if id_ == LINE_END else words[id_] for id_ in corpus.ids)
    return [line.split() for line in text.split(b"\n")[:-1]]


def counts_of(corpus):
    return dict(zip(corpus.vocabulary.words, corpus.vocabulary.counts.tolist(), strict=True))


@settings(max_examples=40)
@given(st.lists(st.text("ab学é \t", max_size=40), max_size=8))
def test_ids_spell_the_text(lines):
    corpus = encode("".join(line + "\n" for line in lines))
    expected = [line.encode().split() for line in lines if line.split()]
    assert decode(corpus) == expected
    assert counts_of(corpus) == Counter(word for line in expected for word in line)
    assert corpus.counts.tolist() == sorted(corpus.counts, reverse=True)


def test_rare_words_are_counted_but_left_out():
    corpus = encode("a b a\nc a b", min_count=2)
    assert decode(corpus) == [[b"a", b"b", b"a"], [b"a", b"b"]]
    assert corpus.vocabulary.rare_hashes.tolist() == word_hashes([b"c"]).tolist()
    assert (corpus.tokens, corpus.vocabulary.rare_counts.tolist()) == (6, [1])


def test_counts_stay_exact_when_words_outgrow_the_table(monkeypatch, tmp_path):
    monkeypatch.setattr(parts, "WORDS_PER_PART", 50)
    monkeypatch.setattr(vocabulary, "WORDS_PER_PART", 50)
    generator = random.Random(0)
    lines = [[b"w%d" % generator.randrange(300) for _ in range(20)] for _ in range(30)]
    written = parts.write_parts((b" ".join(line) + b"\n" for line in lines), tmp_path / "p", 2)
    corpus = encode_parts(written, tmp_path, 3)
    counts = Counter(word for line in lines for word in line)
    assert len(written) > 3
    assert counts_of(corpus) == {word: count for word, count in counts.items() if count >= 3}
    assert decode(corpus) == [[word for word in line if counts[word] >= 3] for line in lines]
    rare = sorted(word_hashes(word for word in counts if counts[word] < 3))
    assert corpus.vocabulary.rare_hashes.tolist() == rare


def test_an_earlier_vocabulary_keeps_its_words_and_adds_its_counts(tmp_path):
    earlier = encode("old old both both rare gone", min_count=2).vocabulary
    written = parts.write_parts([b"both rare rare new new new once\n"], tmp_path / "p", 1)
    corpus = encode_parts(written, tmp_path, 3, earlier)
    assert counts_of(corpus) == {b"old": 2, b"both": 3, b"rare": 3, b"new": 3}
    assert corpus.counts.sum() == 6
    assert len(corpus.vocabulary.rare_hashes) == 2


def test_a_line_longer_than_a_block_keeps_every_token():
    corpus = encode("alpha beta 学院 " * 200_000)
    assert set(counts_of(corpus).values()) == {200_000}
    assert (corpus.ids == LINE_END).sum() == 1


@pytest.mark.parametrize(
    "text",
    [
        "数学是研究数量、结构与变化的学科。\n",
        "今天天气很好\n我们去公园散步\n",
        "使用 Python 编写，速度很快，而且免费。\n",
        "x" * 100_001,
    ],
    ids=["sentence", "no punctuation", "spaces around Latin", "endless token"],
)
def test_unsegmented_text_is_refused(text):
    with pytest.raises(W2VError, match="w2v segment"):
        encode(text)


@pytest.mark.parametrize(
    "text",
    [
        "数学 是 研究 数量 、 结构 的 学科 。\n数学\n",
        "中华人民共和国国务院 中国科学技术大学研究生院\n",
        "the name is written 数学，算术 in some old books that few people still read today\n",
        "x" * 100_000,
    ],
    ids=["punctuation kept", "long names", "mostly English", "longest token"],
)
def test_segmented_text_is_accepted(text):
    assert encode(text).tokens == len(text.split())


def test_full_width_and_no_break_spaces_part_words():
    corpus = encode("学院\u3000研究\xa0a·b \u3000。\u3000")
    assert decode(corpus) == [[word.encode() for word in ("学院", "研究", "a·b", "。")]]
