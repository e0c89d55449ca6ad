"""Training's rate and reads when memory holds only 128 MB of the ids. Needs Linux.

python -m benchmarks.paging tokens.txt

The ids are repeated ten times. Between rounds, all but the latest 128 blocks of 1 MB are dropped
from the page cache, which is what a limit on memory does.
"""

import argparse
import mmap
import os
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil

from benchmarks.train import SETTINGS
from w2v_cli.tokens.encoding import encode_files
from w2v_cli.training.cpu import CpuEngine
from w2v_cli.training.engine import TrainingTask
from w2v_cli.training.network import Network
from w2v_cli.training.plan import make_plan
from w2v_cli.training.schedule import spans_of_epoch

BLOCK, BLOCKS_HELD, SPANS_PER_ROUND, ROUNDS = 1 << 20, 128, 1000, 40


def measure(path: Path, counts: np.ndarray, is_limited: bool, by_block: bool) -> str:
    given = {name: value for name, value in SETTINGS.items() if name != "workers"}
    plan = make_plan(given | {"model": "cbow", "deterministic": False, "device": "cpu"}, 1)
    with path.open("rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

        def drop(start: int, size: int) -> None:
            mapped.madvise(mmap.MADV_DONTNEED, start, size)
            os.posix_fadvise(file.fileno(), start, size, os.POSIX_FADV_DONTNEED)

        task = TrainingTask("cbow", plan, np.frombuffer(mapped, np.int32), counts)
        network = Network.fresh(len(counts), plan)
        with closing(CpuEngine(task, network, SETTINGS["workers"])) as engine:
            spans = spans_of_epoch(engine.bounds(), plan, 0, by_block)[: SPANS_PER_ROUND * ROUNDS]
            engine.train(spans[:1])  # Compiles.
            if is_limited:  # At once, since it was written in pieces that are larger than a block.
                drop(0, len(mapped))
            last_use = np.full(-(-len(mapped) // BLOCK), -1)
            seconds, read = 0.0, psutil.Process().io_counters().read_bytes
            for rows in np.array_split(np.arange(len(spans)), ROUNDS):
                for block in last_use.argsort()[:-BLOCKS_HELD].tolist() if is_limited else ():
                    drop(block * BLOCK, BLOCK)
                start = time.perf_counter()
                engine.train(spans[rows])
                seconds += time.perf_counter() - start
                last_use[spans["start"][rows] * 4 // BLOCK] = rows
    tokens = (spans["end"] - spans["start"]).sum()
    read = psutil.Process().io_counters().read_bytes - read
    return f"{tokens / seconds / 1e6:5.1f}M words/s; read {read / (4 * tokens):.1f} times the ids"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tokens", type=Path, help="the output of `w2v segment`")
    tokens = parser.parse_args().tokens
    with tempfile.TemporaryDirectory(dir=Path.cwd()) as scratch:
        corpus = encode_files([tokens], Path(scratch), 2, SETTINGS["min_count"])
        with (large := Path(scratch, "large")).open("wb") as stream:
            stream.writelines([corpus.ids.data] * 10)
            os.fsync(stream)
        for name, *options in [
            ("all in memory", False, True),
            ("128 MB", True, True),
            ("128 MB, shuffled span by span", True, False),
        ] * 2:
            print(f"{name:32}{measure(large, corpus.counts, *options)}", flush=True)
