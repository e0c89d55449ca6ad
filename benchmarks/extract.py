"""`w2v extract` beside gensim's WikiCorpus and wikiextractor, all on the same cores.

pip install gensim wikiextractor
python -m benchmarks.extract zhwiki-large.xml.bz2
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import W2V, alternate

# The usual script. An empty dictionary spares it a first pass over the dump.
WIKICORPUS = """
import sys
from gensim.corpora import WikiCorpus

with open(sys.argv[2], "w", encoding="utf-8") as output:
    for tokens in WikiCorpus(sys.argv[1], processes=int(sys.argv[3]), dictionary={}).get_texts():
        output.write(" ".join(tokens) + "\\n")
"""


def compare(dump: Path, workers: int, rounds: int, peers: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "text.txt")
        commands = {
            "WikiCorpus": (sys.executable, "-c", WIKICORPUS, dump, output, workers),
            "wikiextractor": (
                *(sys.executable, "-m", "wikiextractor.WikiExtractor", dump, "--quiet"),
                *("--no-templates", "--processes", workers, "-o", Path(folder, "parts")),
            ),
        }
        ours = (*W2V, "extract", dump, "-o", output, "--workers", workers)
        alternate({"w2v extract": ours} | {peer: commands[peer] for peer in peers}, rounds)


if __name__ == "__main__":
    peers = ["WikiCorpus", "wikiextractor"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("dump", type=Path, help="a bz2 dump, as from benchmarks.make_dump")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peers", nargs="*", choices=peers, default=peers)
    compare(**vars(parser.parse_args()))
