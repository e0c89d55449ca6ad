"""Whether intervals cover, and whether `compare` tells change from noise, where the truth is known.

    python -m benchmarks.noise coverage tokens.txt --large model.w2v
    python -m benchmarks.noise change tokens.txt

Both draw documents, of 20 lines each, at random from a large file of tokens.
"""

import argparse
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

import w2v_cli as w2v
from w2v_cli.base.parallel import Compute
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.tokens.document_index import DocumentRun, IndexWriter
from w2v_cli.training.groups import GroupTrainer
from w2v_cli.training.settings import TrainSettings
from w2v_cli.training.train import Trainer
from w2v_cli.vectors.matrix import unit

LINES = 20
BANDS = 5, 10, 20, 50, 200, 1000, 10**9
PLANTED_COUNTS = 100, 2000
SHARES_OF_A_SECOND_SENSE = 0.2, 0.5


def draw(tokens: Path, sizes: list[float], random: np.random.Generator) -> list[list[str]]:
    """Samples of so many MB, which have no document in common."""
    lines = tokens.read_bytes().splitlines(keepends=True)
    documents = [b"".join(lines[at : at + LINES]) for at in range(0, len(lines), LINES)]
    documents = [documents[at] for at in random.permutation(len(documents))]
    ends = np.cumsum(list(map(len, documents))).searchsorted(np.cumsum([0, *sizes]) * 1e6)
    return [[text.decode() for text in documents[a:b]] for a, b in pairwise(ends)]


def trained(
    groups: list[list[str]], folder: WorkFolder, replicates: int, options: dict[str, Any]
) -> list[w2v.Model]:
    """What `run` would make of these documents, had it cut them so. Two groups stand for --by."""
    folder.root.mkdir(parents=True, exist_ok=True)
    folder.tokens.write_bytes("".join(text for group in groups for text in group).encode())
    index = IndexWriter()
    for name, group in zip("ab", groups, strict=False):
        index.add(DocumentRun(None, [text.count("\n") for text in group], [name] * len(group)))
    index.write(folder.tokens)
    settings = TrainSettings(replicates=replicates if len(groups) == 1 else 0, **options["train"])
    trainer = Trainer(settings, Compute(workers=options["workers"]), folder)
    if len(groups) == 1:
        trainer.train([folder.tokens], folder.model, reuse=True)
        return [w2v.load(folder.model)]
    GroupTrainer(trainer, folder, "side", replicates).train(folder.tokens, folder.model)
    return w2v.load_groups(folder.root)


def coverage(args: argparse.Namespace, root: Path, options: dict[str, Any]) -> None:
    """The first samples get intervals. The truth is the other samples' mean, or the large model."""
    random = np.random.default_rng(args.seed)
    samples = draw(args.tokens, [args.sample_mb] * args.samples, random)
    models = [
        trained([sample], WorkFolder(root / f"sample-{n}"), args.replicates * (n < 3), options)[0]
        for n, sample in enumerate(samples)
    ]
    large = w2v.load(args.large)
    words = [word for word in models[0].words if all(word in each for each in [*models, large])]
    counts = np.mean([[model.count(word) for word in words] for model in models], axis=0)
    directions = unit(large[words])
    # Each word meets one that is commoner: among its ten nearest in the large model, or any.
    near = [
        random.choice(np.argsort(-(directions[:row] @ directions[row]))[:10])
        for row in range(10, len(words))
    ]
    rows = np.arange(10, len(words))
    others, poles = random.integers(rows), random.integers(100, 2000, (len(rows), 2, 4))

    def measures(model: w2v.Model) -> np.ndarray:
        own = unit(model[words])
        axes = unit(own[poles[:, 0]].mean(axis=1) - own[poles[:, 1]].mean(axis=1))
        return np.stack([np.vecdot(own[rows], them) for them in (own[near], own[others], axes)])

    values = np.array(list(map(measures, models)))
    low, high = np.swapaxes([model.interval(measures) for model in models[:3]], 0, 1)
    truths = {
        "the other samples' mean": (values.sum(axis=0) - values[:3]) / (len(models) - 1),
        "the large model": measures(large),
    }
    print(f"{'count':14}{'words':>7}{'near':>7}{'any':>7}{'axis':>7}  half-widths")
    for name, truth in truths.items():
        print(f"Per cent that cover {name}:")
        for least, most in [*pairwise(BANDS), (BANDS[0], BANDS[-1])]:
            if (band := (least <= counts[rows]) & (counts[rows] < most)).any():
                shares = ((low <= truth) & (truth <= high))[:, :, band].mean(axis=(0, 2))
                widths = np.median((high - low)[:, :, band], axis=(0, 2)) / 2
                cells = "".join(f"{100 * share:7.1f}" for share in shares)
                span = f"{least}-{most - 1}" if most < BANDS[-1] else f"{least}+"
                print(f"{span:14}{band.sum():7}{cells} ", *(f"{one:.2f}" for one in widths))


def change(args: argparse.Namespace, root: Path, options: dict[str, Any]) -> None:
    random = np.random.default_rng(args.seed)
    for name, share in {"halves": 0.5, "four-to-one": 0.8, "planted": 0.5}.items():
        sides = draw(args.tokens, [args.mb * share, args.mb * (1 - share)], random)
        if args.only and name not in args.only:
            continue
        planted = plant(sides, random) if name == "planted" else {}
        models = trained(sides, WorkFolder(root / name), args.replicates, options)
        report(name, models, planted)


def plant(sides: list[list[str]], random: np.random.Generator) -> dict[str, list[str]]:
    """Alters the second side, and returns the words of each kind of change.

    A word gains a sense by taking over uses of an unrelated word, the donor, which keeps its own.
    """
    counts = Counter(word for text in sides[1] for word in text.split())
    least, most = PLANTED_COUNTS
    pool = list(random.permutation([word for word, n in counts.items() if least <= n <= most]))
    swapped = [pool.pop() for _ in range(40)]
    takers = {word: (swapped[at ^ 1], 1.0) for at, word in enumerate(swapped)}
    planted = {"swapped": swapped, "donors": []}
    for share in SHARES_OF_A_SECOND_SENSE:
        for _ in range(40):
            word = next(word for word in pool if counts[word] <= most / 4)
            donor = next(other for other in pool if counts[other] >= 2 * counts[word])
            pool = [other for other in pool if other not in (word, donor)]
            takers[donor] = word, share / (1 - share) * counts[word] / counts[donor]
            planted.setdefault(f"a second sense in {share:.0%} of uses", []).append(word)
            planted["donors"].append(donor)

    def altered(word: str) -> str:
        return takers[word][0] if word in takers and random.random() < takers[word][1] else word

    sides[1] = [
        "".join(" ".join(map(altered, line.split())) + "\n" for line in text.split("\n")[:-1])
        for text in sides[1]
    ]
    return planted


def report(name: str, models: list[w2v.Model], planted: dict[str, list[str]]) -> None:
    touched = {word for words in planted.values() for word in words}
    for kind in ("meaning", "frequency", "new", "vanished"):
        rows = w2v.compare(*models, kind=kind, topn=10**9, neighbours=1)
        changed = {row.word for row in rows if row.changed}
        others = sum(row.word not in touched for row in rows)
        print(f"{name}, {kind}: {len(changed - touched)} of {others:,} untouched words changed")
        for label, words in planted.items() if kind == "meaning" else ():
            print(f"  {label}: {len(changed.intersection(words))} of {len(words)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("check", choices=["coverage", "change"])
    parser.add_argument("tokens", type=Path)
    parser.add_argument("--large", type=Path, help="coverage: a model of all the tokens")
    parser.add_argument("--samples", type=int, default=10)
    parser.add_argument("--sample-mb", type=float, default=6)
    parser.add_argument("--mb", type=float, default=30, help="change: both sides together")
    parser.add_argument("--only", nargs="+", choices=["halves", "four-to-one", "planted"])
    parser.add_argument("--replicates", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--model")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--keep", type=Path, help="a folder for the models, which are reused")
    args = parser.parse_args()
    options = {"train": {"model": args.model, "epochs": args.epochs}, "workers": args.workers}
    with tempfile.TemporaryDirectory() as scratch:
        check = coverage if args.check == "coverage" else change
        check(args, args.keep or Path(scratch), options)


if __name__ == "__main__":
    main()
