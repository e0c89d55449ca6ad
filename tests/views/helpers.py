from itertools import combinations

import numpy as np

from w2v_cli.base.recipe import Recipe
from w2v_cli.vectors.model_file import ModelFile, write_model

MATHS = ["数学", "数学家", "函数", "定理", "实数", "复数", "学院"]
MUSIC = ["音乐", "钢琴", "歌曲", "乐队", "交响乐"]
KOREAN = ["수학", "음악", "한국어", "서울"]
ENGLISH = ["mammal", "wow", "illicit", "WWW", "covid-19", "new york"]
TOPICS = [MATHS, MUSIC, KOREAN, ENGLISH]
ODD_WORDS = [
    "<script>",
    "</svg><b>bold</b>",
    "=1+1",
    "$x$",
    r"$\frac{$",
    'say"so',
    "it's",
    "a&amp;b",
    "{{7*7}}",
    "-->",
    "$&",
    "a?b#c%41",
]
ODD_SENTENCE = "🧪<Tom and Jerry>數學 {{7*7}} a<b & c>d $& it's"


def save_model(path, vectors, recipe=None, **parts):
    words = "".join(word + "\n" for word in vectors).encode()
    matrix = np.array(list(vectors.values()), np.float32)
    counts = 1000 * np.arange(len(vectors), 0, -1)
    write_model(path, ModelFile(words, matrix, recipe or Recipe("import"), counts, **parts))
    return path


def overlaps(boxes):
    """The pairs of (left, top, right, bottom) that share some area."""
    return [
        (a, b)
        for a, b in combinations(boxes, 2)
        if min(a[2], b[2]) > max(a[0], b[0]) and min(a[3], b[3]) > max(a[1], b[1])
    ]
