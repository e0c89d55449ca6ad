"""`w2v phrases` beside gensim's Phrases. Both count, score by NPMI and write the joined text.

pip install gensim
python -m benchmarks.phrases tokens.txt
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import W2V, alternate

GENSIM = """
import sys
from gensim.models.phrases import Phrases
from gensim.models.word2vec import LineSentence

sentences = LineSentence(sys.argv[1])
phrases = Phrases(sentences, min_count=5, threshold=0.5, scoring="npmi").freeze()
with open(sys.argv[2], "w", encoding="utf-8") as output:
    for sentence in sentences:
        output.write(" ".join(phrases[sentence]) + "\\n")
"""

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tokens", type=Path, help="the output of `w2v segment`")
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "phrases.txt")
        ours = (*W2V, "phrases", given.tokens, "-o", output)
        gensim = (sys.executable, "-c", GENSIM, given.tokens, output)
        alternate({"w2v phrases": ours, "gensim Phrases": gensim}, given.rounds)
