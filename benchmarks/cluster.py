"""What a round of sharded training costs beyond its training, in time and bytes.

python -m benchmarks.cluster tokens.txt --shards 2 8
"""

import argparse
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from w2v_cli.parallel import Compute
from w2v_cli.tokens.encoding import EncodedCorpus, encode_files
from w2v_cli.training.cpu import CpuEngine
from w2v_cli.training.engine import Lesson
from w2v_cli.training.network import Network
from w2v_cli.training.plan import Plan, given_settings, make_plan
from w2v_cli.training.schedule import span_bounds, spans_of_epoch
from w2v_cli.training.settings import TrainSettings
from w2v_cli.training.sharded import Part, Shard, ShardedEngine, share_out

SETTINGS = TrainSettings(dim=100, window=5, negative=5, sample=1e-3, min_count=5, epochs=5)


def measure(corpus: EncodedCorpus, plan: Plan, shards: int, compute: Compute, rounds: int) -> None:
    """Each round on Ray, then on plain threads, and then step by step on one core without Ray."""
    lesson = Lesson("skipgram", plan, corpus.ids, corpus.vocabulary.counts)
    remote, local = (Network.fresh(len(lesson.counts), plan) for _ in range(2))
    shard = Shard(
        lesson, corpus.ids_path, [each[:, : plan.dim] for each in vars(local).values()], 1
    )
    last_epoch = spans_of_epoch(span_bounds(lesson.ids), plan, plan.epochs - 1)
    figures: dict[str, list[float]] = defaultdict(list)

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        figures[f"{name}, ms"].append(1000 * (time.perf_counter() - start))

    with (
        closing(ShardedEngine(lesson, remote, corpus.ids_path, shards, compute)) as on_ray,
        closing(CpuEngine(lesson, local, compute.cores)) as on_threads,
    ):
        size = on_ray.spans_per_round or 1
        for start in range(0, min(size * (rounds + 1), len(last_epoch)), size):
            if start == size:
                figures.clear()  # The first round starts the workers.
            spans = last_epoch[start : start + size]
            figures["tokens"].append(float((spans["end"] - spans["start"]).sum()))
            with timed("the round on Ray"):
                on_ray.train(spans)
            with timed("the same spans on threads"):
                on_threads.train(spans)
            sent = []
            for share in share_out(spans, len(lesson.ids), shards):
                with timed("one core: a shard trains and finds its changes"):
                    sent.append(shard.train(spans[share], 1)[1])
                figures["a shard's changes, MB"].append(megabytes(sent[-1]))
            with timed("one core: combining all shards' changes"):
                combined = shard.combine(*sent)
            with timed("one core: a shard applies them"):
                shard.agree(combined)
            with timed("one core: looking through unchanged rows"):
                shard.train(spans[:0], 1)
            figures["the combined changes, MB"].append(megabytes(combined))
    print(f"{shards} shards, {compute.cores} cores, {len(lesson.counts):,} words; medians:")
    for name, values in figures.items():
        print(f"  {name:56}{statistics.median(values):12,.1f}", flush=True)


def megabytes(part: Part) -> float:
    return sum(changes.nbytes for changes in part) / 1e6


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tokens", type=Path, help="the output of `w2v segment`")
    parser.add_argument("--shards", type=int, nargs="+", default=[2, 8])
    parser.add_argument("--ray", default="local")
    parser.add_argument("--rounds", type=int, default=15)
    given = parser.parse_args()
    compute = Compute(ray=given.ray)
    with tempfile.TemporaryDirectory(dir=Path.cwd()) as scratch:
        corpus = encode_files([given.tokens], Path(scratch), compute.cores, SETTINGS.min_count or 1)
        plan = make_plan(given_settings(SETTINGS, None), corpus.tokens)
        for shards in given.shards:
            measure(corpus, plan, shards, compute, given.rounds)
