"""From a Wikipedia dump or your own text to word vectors. docs/python.md describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from w2v_cli.analysis.comparison import compare
    from w2v_cli.analysis.evaluation import evaluate
    from w2v_cli.analysis.examples import examples
    from w2v_cli.analysis.placing import axis
    from w2v_cli.api import (
        convert,
        embed,
        expand,
        extract,
        finish,
        phrases,
        run,
        score,
        segment,
        simplify,
        tokenize,
        train,
    )
    from w2v_cli.base.errors import W2VError
    from w2v_cli.formats.exporting import export_vectors
    from w2v_cli.formats.importing import import_vectors
    from w2v_cli.vectors.groups import load_groups
    from w2v_cli.vectors.lexicon import UnknownWord
    from w2v_cli.vectors.model import Model, load
    from w2v_cli.vectors.word_counts import vocab
    from w2v_cli.views.change_picture import plot_change
    from w2v_cli.views.plotting import plot, plot_axis, plot_loss

__all__ = [
    "Model",
    "UnknownWord",
    "W2VError",
    "axis",
    "compare",
    "convert",
    "embed",
    "evaluate",
    "examples",
    "expand",
    "export_vectors",
    "extract",
    "finish",
    "import_vectors",
    "load",
    "load_groups",
    "phrases",
    "plot",
    "plot_axis",
    "plot_change",
    "plot_loss",
    "run",
    "score",
    "segment",
    "simplify",
    "tokenize",
    "train",
    "vocab",
]

# Imported on first use, so that a query does not pay for the trainer.
_MODULES = {
    "Model": "vectors.model",
    "UnknownWord": "vectors.lexicon",
    "W2VError": "base.errors",
    "axis": "analysis.placing",
    "compare": "analysis.comparison",
    "evaluate": "analysis.evaluation",
    "examples": "analysis.examples",
    "export_vectors": "formats.exporting",
    "import_vectors": "formats.importing",
    "load": "vectors.model",
    "load_groups": "vectors.groups",
    "plot": "views.plotting",
    "plot_axis": "views.plotting",
    "plot_change": "views.change_picture",
    "plot_loss": "views.plotting",
    "vocab": "vectors.word_counts",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
