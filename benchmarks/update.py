"""The quality of `--update` with more text, beside retraining on everything and gensim's update."""

import argparse
import copy
import os
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import w2v_cli as w2v
from benchmarks.peers import gensim_model

PERCENTS = 1, 10, 100
Trained = Iterator[tuple[str, w2v.Model]]


def cut(tokens: Path, size: int, scratch: Path) -> tuple[Path, dict[int, Path]]:
    """The first `size` bytes, in whole lines, and each of the shares of that size that follow."""
    base, more = scratch / "base", {percent: scratch / f"more-{percent}" for percent in PERCENTS}
    with tokens.open("rb") as stream:
        base.write_bytes(stream.read(size) + stream.readline())
        for percent, path in more.items():
            stream.seek(base.stat().st_size)
            path.write_bytes(stream.read(size * percent // 100) + stream.readline())
    return base, more


def ours(old: w2v.Model, base: Path, more: dict[int, Path], options: dict[str, Any]) -> Trained:
    yield "w2v, before", old
    for percent, path in more.items():
        yield f"w2v, update +{percent}%", w2v.train(path, update=old.path, **options)
        yield f"w2v, retrained +{percent}%", w2v.train([base, path], **options)


def gensims(settings: dict[str, Any], base: Path, more: dict[int, Path]) -> Trained:
    def imported(model: Any) -> w2v.Model:
        model.wv.save_word2vec_format(str(base.with_name("peer.bin")), binary=True)
        return w2v.import_vectors(base.with_name("peer.bin"), base.with_name("peer.w2v"))

    old = gensim_model(str(base), settings)
    yield "gensim, before", imported(old)
    for percent, path in more.items():
        model = copy.deepcopy(old)
        model.build_vocab(corpus_file=str(path), update=True)
        model.train(corpus_file=str(path), total_words=model.corpus_total_words, epochs=old.epochs)
        yield f"gensim, update +{percent}%", imported(model)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tokens", type=Path)
    parser.add_argument("--test", nargs="+", default=[], help="default: the built-in questions")
    parser.add_argument("--megabytes", type=float, default=25, help="of the first training")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--model", default="skipgram")
    parser.add_argument("--loss", default="negative")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--trainers", nargs="+", default=["w2v", "gensim"])
    arguments = parser.parse_args()

    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ["W2V_DIR"] = scratch  # For the models' notes.
        base, more = cut(arguments.tokens, int(arguments.megabytes * 1e6), Path(scratch))
        for seed in range(1, arguments.seeds + 1):
            options = {name: getattr(arguments, name) for name in ("model", "loss", "workers")}
            options["seed"] = seed
            old = w2v.train(base, Path(scratch, "old.w2v"), **options)
            trainers = {
                "w2v": ours(old, base, more, options),
                "gensim": gensims(old.recipe.settings | options, base, more),
            }
            for label, model in (pair for name in arguments.trainers for pair in trainers[name]):
                for score in w2v.evaluate(model, arguments.test):
                    figure = (score.spearman or 0) if score.add is None else 100 * score.add
                    scores[label][score.name].append(figure)
                print(
                    f"seed {seed}: {label}",
                    *(f"{x[-1]:.3f}" for x in scores[label].values()),
                    flush=True,
                )

    print("\nMeans, with the least and the most:")
    for label, by_test in scores.items():
        cells = (
            f"{name} {statistics.mean(x):.3f} ({min(x):.3f} to {max(x):.3f})"
            for name, x in by_test.items()
        )
        print(f"{label:24}", "; ".join(cells))


if __name__ == "__main__":
    main()
