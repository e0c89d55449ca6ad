"""Whole processes, timed in turns, since a machine's speed drifts from hour to hour."""

import statistics
import subprocess
import sys
import time
from collections.abc import Sequence

Command = Sequence[object]
W2V = (sys.executable, "-m", "w2v_cli")


def seconds_for(command: Command, stdin: bytes | None = None) -> float:
    start = time.perf_counter()
    done = subprocess.run([str(part) for part in command], input=stdin, capture_output=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr.decode(errors='replace')}")
    return time.perf_counter() - start


def alternate(
    commands: dict[str, Command], rounds: int, stdin: bytes | None = None
) -> dict[str, float]:
    """Each command's median time. Prints them, with the ratio of each to the first."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            times[name].append(seconds_for(command, stdin))
    medians = {name: statistics.median(runs) for name, runs in times.items()}
    first = next(iter(medians.values()))
    for name, runs in times.items():
        listed = ", ".join(f"{run:.2f}" for run in runs)
        print(
            f"{name:28}{medians[name]:9.2f} s{medians[name] / first:7.1f}x   ({listed})", flush=True
        )
    return medians
