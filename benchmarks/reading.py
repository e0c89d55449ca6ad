"""What the reader of documents costs `w2v segment`, on one text saved in several ways.

python -m benchmarks.reading corpus.txt                    # times
python -m benchmarks.reading corpus.txt --memory 1000      # and peak memory at 1 GB

`--raw` stands for `segment` without the reader's work. `--baseline` adds another `w2v` to time.
"""

import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import W2V, Command

SMALL_FILES = 20_000
# About as long as a review. Short rows cost the most for their size.
ROW_CHARACTERS = 60


def lines_of(corpus: Path, megabytes: int) -> Iterator[str]:
    """The corpus's first lines, over again if it is too short."""
    room = megabytes * 1_000_000
    while True:
        with corpus.open("rb") as stream:
            for line in stream:
                if (room := room - len(line)) < 0:
                    return
                yield line.decode()


def save_rows(lines: Iterator[str], folder: Path) -> None:
    with (
        (folder / "rows.txt").open("w", encoding="utf-8") as plain,
        (folder / "rows.csv").open("w", encoding="utf-8", newline="") as table,
        (folder / "rows.jsonl").open("w", encoding="utf-8") as records,
    ):
        writer = csv.writer(table)
        writer.writerow(["id", "label", "text"])
        starts = ((line, at) for line in lines for at in range(0, len(line) - 1, ROW_CHARACTERS))
        for number, (line, at) in enumerate(starts):
            text = line[at : at + ROW_CHARACTERS].strip()
            plain.write(text + "\n")
            writer.writerow([number, number % 2, text])
            record = {"id": number, "label": number % 2, "text": text}
            records.write(json.dumps(record, ensure_ascii=False) + "\n")


def save_small_files(lines: list[str], folder: Path, encoding: str) -> None:
    for number in range(SMALL_FILES):
        path = folder / str(number // 1000) / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        start, end = (n * len(lines) // SMALL_FILES for n in (number, number + 1))
        path.write_text("".join(lines[start:end]), encoding=encoding)


def measure(command: Command) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds with the workers', and the largest process's peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen([str(part) for part in command], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def report(title: str, commands: dict[str, Command], rounds: int) -> None:
    """Medians of runs in turns, and the ratio of each to the first."""
    runs = [[measure(command) for command in commands.values()] for _ in range(rounds)]
    medians = [list(map(statistics.median, zip(*one))) for one in zip(*runs)]  # noqa: B905
    print(f"\n{title}")
    for name, (wall, cpu, memory) in zip(commands, medians, strict=True):
        print(
            f"  {name:24}{wall:7.2f} s {wall / medians[0][0]:5.2f}x"
            f"{cpu:9.2f} CPU-s {cpu / medians[0][1]:5.2f}x{memory:7.0f} MB",
            flush=True,
        )


def compare(
    corpus: Path, megabytes: int, memory: int, workers: int, rounds: int, baseline: Path | None
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def segment(name: str, *options: str, w2v: Command = W2V) -> Command:
            output = folder / "tokens.txt"
            if w2v == W2V:  # Learning words would hide the reader's share.
                options += ("--no-new-words",)
            return *w2v, "segment", folder / name, "-o", output, "--workers", workers, *options

        def save_text(name: str, size: int, encoding: str = "utf-8") -> None:
            with (folder / name).open("w", encoding=encoding) as stream:
                stream.writelines(lines_of(corpus, size))

        save_text("text.txt", megabytes)
        plain = {"--raw": segment("text.txt", "--raw"), "default": segment("text.txt")}
        if baseline:
            plain = {"baseline": segment("text.txt", w2v=[baseline])} | plain
        report(f"Plain text, {megabytes} MB", plain, rounds)

        save_rows(lines_of(corpus, megabytes), folder)
        rows = {name: segment(name) for name in ("rows.txt", "rows.csv", "rows.jsonl")}
        report(f"The same in rows of up to {ROW_CHARACTERS} characters", rows, rounds)

        for encoding in ("utf-8", "gb18030"):
            save_text("one.txt", 20, encoding)
            save_small_files(list(lines_of(corpus, 20)), folder / encoding, encoding)
            files = {"one file": segment("one.txt"), f"{SMALL_FILES:,} files": segment(encoding)}
            files["the same, --encoding"] = segment(encoding, "--encoding", encoding)
            report(f"20 MB in {encoding}", files, rounds)

        if memory:
            save_rows(lines_of(corpus, memory), folder)
            with zipfile.ZipFile(folder / "csv.zip", "w", zipfile.ZIP_DEFLATED, True, 1) as packed:
                packed.write(folder / "rows.csv", "rows.csv")
            with tarfile.open(folder / "jsonl.tar.gz", "w:gz", compresslevel=1) as packed:
                packed.add(folder / "rows.jsonl", "rows.jsonl")
            archives = {name: segment(name) for name in ("csv.zip", "jsonl.tar.gz")}
            report(f"Rows, {memory:,} MB", rows | archives, 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="Chinese text in UTF-8")
    parser.add_argument("--megabytes", type=int, default=100, help="how much of it to time")
    parser.add_argument("--memory", type=int, default=0, help="megabytes for one run of each form")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--baseline", type=Path, help="another w2v program")
    compare(**vars(parser.parse_args()))
