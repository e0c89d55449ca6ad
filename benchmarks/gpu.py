"""Checks the GPU's step, then measures its words a second and its scores beside the CPU's.

python -m benchmarks.gpu w2v-data/tokens.txt ca8_semantic.txt ca8_morphological.txt
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.train import describe
from w2v_cli.analysis.evaluation import evaluate
from w2v_cli.base.errors import W2VError
from w2v_cli.base.parallel import Compute
from w2v_cli.training import fitting, loop, train
from w2v_cli.training.gpu.requirements import check_gpu
from w2v_cli.training.settings import TrainSettings
from w2v_cli.vectors.model import load

MODELS = ["skipgram", "cbow"]


def check_kernel() -> None:
    check_gpu()
    from tests.training.gpu import checks
    from w2v_cli.training.gpu.warp import cuda

    print("Checking the kernel on", getattr(cuda.current_context().device, "name", "the simulator"))
    checks.check_steps()
    checks.check_examples()
    print("The step agrees with the oracle, and the examples with the CPU's.", flush=True)


def measure(tokens: Path, tests: list[Path], output: Path, settings: TrainSettings) -> None:
    """Words are those of the text before thinning. The rate leaves out counting and compiling."""
    seconds = []

    def timed_epochs(*arguments: Any) -> None:
        start = time.perf_counter()
        loop.run_epochs(*arguments)
        seconds.append(time.perf_counter() - start)

    start = time.perf_counter()
    with patch.object(fitting, "run_epochs", timed_epochs):
        recipe = train.train([tokens], output, settings, Compute())
    whole = time.perf_counter() - start
    rate = recipe.counts["tokens"] * recipe.settings["epochs"] / sum(seconds)
    print(
        f"{settings.model:9}{settings.device:5}{rate / 1e6:8.1f}M words/s, {whole:7.1f} s in all;",
        f"sample {recipe.settings['sample']:g};",
        f"last loss {recipe.counts['losses'][settings.model][-1]:.4f};",
        "; ".join(map(describe, evaluate(load(output), tests))),
        flush=True,
    )


def compare(tokens: Path, tests: list[Path], models: list[str], rounds: int, **given: Any) -> None:
    check_kernel()
    with tempfile.TemporaryDirectory() as scratch:
        for model in models:
            for seed in range(1, rounds + 1):
                for device in ("cuda", "cpu"):
                    chosen: dict[str, Any] = given | {
                        "model": model,
                        "seed": seed,
                        "device": device,
                    }
                    output = Path(scratch, f"{model}-{seed}-{device}.w2v")
                    measure(tokens, tests, output, TrainSettings(**chosen))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tokens", type=Path)
    parser.add_argument("tests", type=Path, nargs="*", help="default: the built-in set")
    parser.add_argument("--models", nargs="+", default=MODELS, choices=MODELS)
    parser.add_argument("--rounds", type=int, default=2, help="each has a seed of its own")
    parser.add_argument("--dim", type=int, default=128)
    for name, kind in {"window": int, "negative": int, "sample": float, "epochs": int}.items():
        parser.add_argument(f"--{name}", type=kind, help="default: as in w2v train")
    try:
        compare(**vars(parser.parse_args()))
    except W2VError as error:
        sys.exit(str(error))
