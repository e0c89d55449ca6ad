"""A cold `w2v examples`, for words from the commonest to the rarest, in a trained work folder.

python -m benchmarks.examples w2v-data
"""

import argparse
import statistics
from pathlib import Path

import numpy as np

from benchmarks.timing import W2V, seconds_for
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.vectors.model import load


def time_words(folder: Path, words: int) -> None:
    model = load(WorkFolder(folder).model)
    times = []
    for row in np.geomspace(10, len(model), words).astype(int) - 1:
        word = model.words[row]
        times.append(seconds_for((*W2V, "examples", "--dir", folder, "--", word)))
        print(f"{times[-1]:6.2f} s{model.count(word):12,}  {word}", flush=True)
    print(f"median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--words", type=int, default=20)
    time_words(**vars(parser.parse_args()))
