"""What learning words does to a text's names, and to word F1 on the People's Daily.

python -m benchmarks.new_words whole novel.txt 郭靖 黄蓉
python -m benchmarks.new_words f1                        # needs the `demo` extra
python -m benchmarks.new_words time corpus.txt earlier/bin/w2v
"""

import argparse
import re
import tempfile
from collections import Counter
from pathlib import Path

import w2v_cli as w2v
from benchmarks.timing import W2V, alternate
from examples.demo_corpus import lines_of
from w2v_cli.text.rules import Rules
from w2v_cli.text.tokeniser import Tokeniser


def whole(output: Path, corpus: Path, words: list[str]) -> None:
    """The share of each word's mentions that are one token."""
    w2v.convert(corpus, output)
    text = output.read_text("utf-8")
    for new_words in (False, True):
        w2v.segment(corpus, output, new_words=new_words)
        counts = Counter(output.read_text("utf-8").split())
        total = sum(counts[word] for word in words) / sum(map(text.count, words))
        each = " ".join(f"{word} {counts[word] / text.count(word):.0%}" for word in words)
        print(f"new words {new_words}: {total:.1%} in all; {each}")


def f1(output: Path) -> None:
    """Against the corpus's own segmentation, without punctuation."""
    gold = [
        [item.rpartition("/")[0] for item in line.split()] for line in lines_of("tag/199801.txt")
    ]
    lines, corpus = list(map("".join, gold)), output.with_name("corpus.txt")
    corpus.write_text("\n".join(lines), "utf-8")
    for new_words in (False, True):
        recipe = w2v.segment(corpus, output, new_words=new_words, no_stopwords=True)
        cut = Tokeniser(Rules.from_recipe(recipe)).tokens_of_each(lines)
        pairs = list(zip(map(_spans, gold), map(_spans, cut), strict=True))
        score = 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)
        print(f"new words {new_words}: F1 {100 * score:.1f}")


def time(output: Path, corpus: Path, earlier: Path) -> None:
    """Beside the `w2v` command of an earlier version."""
    arguments = ("segment", corpus, "-o", output)
    commands = {"earlier": (earlier, *arguments), "now": (*W2V, *arguments)}
    alternate(commands | {"--no-new-words": (*W2V, *arguments, "--no-new-words")}, rounds=3)


def _spans(words: list[str]) -> set[tuple[int, int]]:
    spans, start = set(), 0
    for word in words:
        if length := len(re.findall(r"[^\W_]", word)):
            spans.add((start, start + length))
            start += length
    return spans


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    parsers = {measure: commands.add_parser(measure.__name__) for measure in (whole, f1, time)}
    for measure, its_parser in parsers.items():
        its_parser.set_defaults(measure=measure)
    for measure in (whole, time):
        parsers[measure].add_argument("corpus", type=Path)
    parsers[whole].add_argument("words", nargs="+")
    parsers[time].add_argument("earlier", type=Path)
    given = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as folder:
        given.pop("measure")(Path(folder, "tokens.txt"), **given)
