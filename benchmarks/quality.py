"""The quality of Chinese models on public test sets, and the mean over the models given.

python -m benchmarks.quality SETS seed1.w2v seed2.w2v seed3.w2v --half held-out

SETS is a folder with ca8_semantic.txt, ca8_morphological.txt, wordsim240.txt, pku500.txt and
cilin_synonyms.txt. Defaults are chosen on the tuning half of each: the first, third and further
odd questions, and the words whose CRC-32 is even.

Synonym hit is `evaluate`'s figure for common words. Rare is the share of the ten neighbours of the
5,000 commonest words that occur under 20 times.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from zlib import crc32

import numpy as np

from w2v_cli.analysis.evaluation import neighbour_rows, score_sets
from w2v_cli.analysis.question_sets import Analogies, QuestionSet, WordPairs, read_question_set
from w2v_cli.vectors.model import Model, load

FILES = ["ca8_semantic", "ca8_morphological", "wordsim240", "pku500", "cilin_synonyms"]
COLUMNS = ["CA8 sem.", "CA8 morph.", "ws-240", "PKU-500", "Syn. hit", "Rare"]
HALVES = {"tuning": slice(0, None, 2), "held-out": slice(1, None, 2), "both": slice(None)}


def in_half(word: str, half: str) -> bool:
    return crc32(word.encode()) % 2 in (0, 1)[HALVES[half]]


def half_of(questions: QuestionSet, half: str, model: Model) -> QuestionSet:
    if isinstance(questions, Analogies):
        sections = {name: part[HALVES[half]] for name, part in questions.sections.items()}
        return replace(questions, sections=sections)
    if isinstance(questions, WordPairs):
        return replace(questions, pairs=questions.pairs[HALVES[half]])
    common = (word for word in model.words[:10_000] if in_half(word, half))
    known = questions.of_word
    return replace(questions, of_word={word: known[word] for word in common if word in known})


def rare_share(model: Model, half: str) -> float:
    rows = np.flatnonzero([in_half(word, half) for word in model.words[:5000]])
    return float(np.mean(model.counts[neighbour_rows(model.matrix, rows)] < 20))


def figures(model: Model, sets: list[QuestionSet], half: str) -> list[float]:
    semantic, morphological, wordsim, pku, synonyms = score_sets(
        model, [half_of(questions, half, model) for questions in sets]
    )
    shares = synonyms.common_hit, rare_share(model, half)
    analogies = 100 * semantic.add, 100 * morphological.add
    return [*analogies, wordsim.spearman, pku.spearman, *(100 * share for share in shares)]


def print_row(values: list[float], name: object) -> None:
    forms = ".1f", ".1f", ".3f", ".3f", ".1f", ".1f"
    print(*(f"{value:10{form}}" for value, form in zip(values, forms, strict=True)), "", name)


def main(sets: Path, models: list[Path], half: str) -> None:
    questions = [read_question_set(sets / f"{name}.txt") for name in FILES]
    print(*(f"{column:>10}" for column in COLUMNS))
    rows = []
    for path in models:
        rows.append(figures(load(path), questions, half))
        print_row(rows[-1], path)
    if len(rows) > 1:
        print_row(np.mean(rows, axis=0), "mean")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--half", choices=HALVES, default="held-out")
    main(**vars(parser.parse_args()))
