"""What a replicate costs, with and without groups, beside training once on all the text."""

import argparse
import itertools
import os
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.timing import W2V, seconds_for

REPLICATES = 5


def timed(command: list[object]) -> tuple[float, float]:
    """Seconds on the clock, and on all processors together."""
    before = os.times()
    seconds, after = seconds_for(command), os.times()
    used = after.children_user + after.children_system
    return seconds, used - before.children_user - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--by", default="folder")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    args = parser.parse_args()
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        shared = ["--dir", folder, "--workers", args.workers]
        run = ["run", args.corpus, "--by", args.by]
        seconds_for([*W2V, *run, *shared, "--epochs", 1, "--replicates", 2])  # Cuts and compiles.
        seeds = itertools.count(2)  # Or `run` would find the models up to date.
        for _, command, count in itertools.product(
            range(args.rounds), (["train"], run), (0, REPLICATES)
        ):
            options = ["--replicates", count, "--seed", next(seeds)]
            times[command[0], count].append(timed([*W2V, *command, *shared, *options]))
    for kind, name in enumerate(["on the clock", "of processor time"]):
        median = {key: statistics.median(one[kind] for one in times[key]) for key in times}
        once = median["train", 0]
        print(f"Training once: {once:.1f} s {name}")
        for command, label in (("train", "alone"), ("run", "with --by")):
            each = (median[command, REPLICATES] - median[command, 0]) / REPLICATES
            print(f"  a replicate {label}: {each:.1f} s, or {each / once:.2f} of that", flush=True)


if __name__ == "__main__":
    main()
