"""A whole run on shards beside one without Ray: time, scores, and the bytes that merging moves.

python -m benchmarks.cluster tokens.txt --shards 2 8 --test ca8_semantic.txt wordsim240.txt
"""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any
from unittest.mock import patch

import w2v_cli as w2v
from benchmarks.train import LEARNING_RATES, SETTINGS, describe
from w2v_cli.cluster.actors import ActorPool


def measure(tokens: Path, output: Path, tests: list[str], **options: Any) -> None:
    moved, call = Counter[str](), ActorPool.call

    def counting(actors: ActorPool, shard: int, method: str, *arguments: Any, **named: int) -> Any:
        """What the first shard sends and fetches. It has been computed once it is to agree."""
        handles = call(actors, shard, method, *arguments, **named)
        if shard == 0 and method == "train":
            waiting[:] = handles[1:]
        if shard == 0 and method == "agree":
            for name, parts in ("sends", waiting), ("fetches", list(arguments)):
                moved[name] += sum(c.nbytes for part in actors._cluster.fetch(parts) for c in part)
        return handles

    waiting: list[Any] = []
    start = time.perf_counter()
    with patch.object(ActorPool, "call", counting):
        model = w2v.train(tokens, output, **options)
    figures = [f"{time.perf_counter() - start:.1f} s", f"{len(model):,} words"]
    figures += [f"a shard {name} {size / 1e6:,.0f} MB" for name, size in moved.items()]
    figures += map(describe, w2v.evaluate(model, tests))
    print(f"{options.get('shards', 'no')} shards:", "; ".join(figures), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tokens", type=Path, help="the output of `w2v segment`")
    parser.add_argument("--shards", type=int, nargs="+", default=[0, 2, 8], help="0: without Ray")
    parser.add_argument("--ray", default="local")
    parser.add_argument("--model", choices=LEARNING_RATES, default="skipgram")
    parser.add_argument("--test", nargs="+", default=[], help="default: the built-in questions")
    given = parser.parse_args()
    settings = SETTINGS | {"model": given.model, "lr": LEARNING_RATES[given.model], "chars": False}
    for shards in given.shards:
        with tempfile.TemporaryDirectory(dir=Path.cwd(), ignore_cleanup_errors=True) as scratch:
            on_ray = {"ray": given.ray, "shards": shards} if shards else {}
            measure(given.tokens, Path(scratch, "model.w2v"), given.test, **settings, **on_ray)
