"""Results, on standard output."""

import json
from typing import Any

from w2v_cli.recipe import Recipe


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False))


def print_recipe(recipe: Recipe, as_json: bool) -> None:
    if as_json:
        print_json(recipe.as_dict())
