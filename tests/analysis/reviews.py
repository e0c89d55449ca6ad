"""A small model of reviews, whose every cosine can be worked out by hand."""

import numpy as np

from tests.vectors.helpers import lines, saved
from w2v_cli.base.recipe import Input, Recipe
from w2v_cli.vectors.model_file import ModelFile

# The count, and then: good or bad, delivery, taste, grammar.
WORDS = {
    "很": (900, 3, 0, 0, 1),
    "不": (800, 0, 0, 0, 1),
    "好": (700, 2, 0, 0, 0),
    "送货员": (600, 0, 5, 0, 2),
    "不错": (500, 3, 0, 1, 0),
    "味道": (400, 0, 0, 1, 0),
    "好吃": (300, 1, 0, 2, 0),
    "差": (200, -1, 0, 0, 0),
    "送餐": (100, 0, 1, 0, 0),
    "失望": (90, -3, 0, 0, 1),
    "慢": (80, -1, 2, 0, 0),
    "骑手": (70, 0, 3, 0, 1),
    "难吃": (60, -1, 0, 2, 0),
    "送餐_速度": (50, 1, 4, 0, 0),
    "员": (40, 0, 1, 0, 0),
    "30": (30, 0, 1, 0, 0),
    "味道啊": (20, 0, 0, 1, 0),
    "满意": (10, 4, 0, 0, 1),
    "镖局": (2, 0, 1, 0, 0),
}


def review_model(stopwords=("的", "但是", "还", "啊"), pairs=None):
    segment = Recipe(
        "segment", {"lang": "zh", "stopwords": list(stopwords)}, {"pairs": pairs or {}}
    )
    recipe = Recipe("import", inputs=[Input("tokens.txt", "00", segment)])
    table = np.array(list(WORDS.values()))
    return saved(ModelFile(lines(WORDS), table[:, 1:].astype(np.float32), recipe, table[:, 0]))
