"""Corpora with known structure."""

import random
from pathlib import Path

import numpy as np

TOPICS, WORDS_PER_TOPIC = 6, 8


def write_topics(path="topics.txt", lines=600, seed=0, prefix="t"):
    """Each line keeps to one topic. Words are named like `t3w5`."""
    generator = random.Random(seed)
    with Path(path).open("w", encoding="utf-8") as stream:
        for _ in range(lines):
            topic = generator.randrange(TOPICS)
            words = [f"{prefix}{topic}w{generator.randrange(WORDS_PER_TOPIC)}" for _ in range(12)]
            print(*words, file=stream)
    return path


def topic_purity(model, prefix="t"):
    """The share of nearest neighbours that are of a word's own topic. Chance is 0.15."""
    words = [word for word in model.words if word.startswith(prefix)]
    nearest = model.most_similar_batch(words, topn=WORDS_PER_TOPIC - 1)
    pairs = zip(words, nearest, strict=True)
    return np.mean([near.word[:2] == word[:2] for word, found in pairs for near in found])
