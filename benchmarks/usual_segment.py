"""The usual way to segment a corpus: one process, opencc-python-reimplemented and jieba.

Usage: python usual_segment.py INPUT OUTPUT
"""

import sys
from pathlib import Path

import jieba
from opencc import OpenCC

source, target = map(Path, sys.argv[1:])
stopwords = set((Path(__file__).parents[1] / "stopwords/zh.txt").read_text("utf-8").splitlines())
simplify = OpenCC("t2s").convert
with source.open(encoding="utf-8") as lines, target.open("w", encoding="utf-8") as output:
    for line in lines:
        words = jieba.cut(simplify(line))
        kept = [word for word in words if word[0].isalnum() and word not in stopwords]
        output.write(" ".join(kept) + "\n")
