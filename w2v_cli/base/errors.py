"""The one error that users are meant to see."""

import importlib
from types import ModuleType


class W2VError(Exception):
    """A fault that the user can mend. The message names the cause and the remedy."""


def import_extra(module: str, extra: str, needed_for: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        # On a later Python, the extra installs nothing.
        with_python = " and on Python 3.13, gensim's latest" if extra == "gensim" else ""
        raise W2VError(
            f"{needed_for} needs the `{extra}` extra ({error}). "
            f'In the w2v checkout{with_python}, run: pip install ".[{extra}]"'
        ) from error
