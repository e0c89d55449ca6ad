"""Each stage's time and memory on a Chinese text, and on ten times as much with more words.

python -m benchmarks.scale corpus.txt
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

import w2v_cli as w2v
from benchmarks.make_dump import HEADER, pages_of_text
from benchmarks.timing import W2V

STAGES = ["extract"], ["segment"], ["train", "--epochs=2", "--sample=7e-5", "--min-count=5"]


def varied_copies(text: str, copies: int) -> Iterator[bytes]:
    """Each copy swaps one Han character in twenty for another, which makes new words."""
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
    swapped = np.arange(0x4E00, 0x9F00, 20)
    for copy in range(copies):
        table = np.arange(0x110000, dtype="<u4")
        table[swapped] = np.roll(swapped, copy)
        yield table[codes].tobytes().decode("utf-32-le").encode()


def write_dump(text: Path, copies: int, dump: Path) -> None:
    with dump.open("wb") as stream:
        stream.write(HEADER.format("zh").encode())
        stream.writelines(varied_copies(b"".join(pages_of_text(text)).decode(), copies))
        stream.write(b"</mediawiki>\n")


def measure(arguments: list[str], folder: Path) -> str:
    """Memory is the peak over all the stage's processes together, without mapped files."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen([*W2V, *arguments, "--quiet"], cwd=folder) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                usage = [member.memory_info() for member in (process, *process.children())]
                peak = max(peak, sum(use.rss - getattr(use, "shared", 0) for use in usage))
            time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return f"{arguments[0]:8}{time.perf_counter() - start:7.1f} s{peak / 1e6:7.0f} MB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="Chinese text in UTF-8")
    corpus = parser.parse_args().corpus
    for copies in (1, 10):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
            write_dump(corpus, copies, dump := Path(name, "zhwiki.xml"))
            print(f"{dump.stat().st_size / 1e6:,.0f} MB of XML")
            for stage in STAGES:
                print(measure(stage, Path(name)), flush=True)
            counts = w2v.load(Path(name, "w2v-data", "model.w2v")).recipe.counts
            print({key: counts[key] for key in ("tokens", "words", "rare_words")}, flush=True)
