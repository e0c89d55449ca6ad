import ast
from pathlib import Path

import w2v_cli

# Each may import those before it.
LAYERS = [
    "base",
    "cluster",
    "corpus",
    "tokens",
    "text",
    "wiki",
    "vectors",
    "formats",
    "finishing",
    "training",
    "analysis",
    "views",
    "pipeline",
    "api",
    "cli",
]
# `Model.embed` is a short cut to `analysis`, and `segment` names a model's type.
EXCEPTIONS = {("vectors/model.py", "analysis"), ("text/segment.py", "vectors")}


def test_imports_point_one_way():
    package, backwards = Path(w2v_cli.__file__).parent, set()
    for path in package.rglob("[!_]*.py"):
        name = path.relative_to(package)
        allowed = LAYERS[: LAYERS.index(name.parts[0].removesuffix(".py")) + 1]
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            top, _, rest = (getattr(node, "module", None) or "").partition(".")
            if top == "w2v_cli" and rest and (layer := rest.split(".")[0]) not in allowed:
                backwards.add((name.as_posix(), layer))
    assert backwards == EXCEPTIONS
