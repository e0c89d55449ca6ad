"""The one error that users are meant to see."""

import importlib
from types import ModuleType


class W2VError(Exception):
    """A fault that the user can mend. The message names the cause and the remedy."""


def import_extra(module: str, extra: str, needed_for: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise W2VError(
            f"{needed_for} needs the `{extra}` extra ({error}). "
            f'In the w2v checkout, run: pip install ".[{extra}]"'
        ) from error
