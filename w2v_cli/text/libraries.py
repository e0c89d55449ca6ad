"""OpenCC and jieba's dictionary, loaded on first use."""

from collections.abc import Callable
from functools import cache
from typing import Any

from w2v_cli.base.errors import W2VError

# Both install as `opencc`. We use only `OpenCC(config).convert(text)`, which they share.
OPENCC = ("opencc", "opencc-python-reimplemented")


@cache
def opencc_converter(config: str) -> Callable[[str], str]:
    import opencc

    try:
        converter: Callable[[str], str] = opencc.OpenCC(config).convert
    except (RuntimeError, OSError, ValueError, TypeError):
        raise W2VError(
            f"--config {config} is not an OpenCC configuration. Try t2s, tw2s, hk2s or s2t."
        ) from None
    return converter


def if_installed(config: str | None) -> str | None:
    """The bare name of `config`, if it is one of this OpenCC's own. Never a path."""
    name = (config or "").removesuffix(".json")
    try:
        return name if name.isalnum() and opencc_converter(name) is not None else None
    except W2VError:
        return None


@cache
def standard_jieba() -> Any:
    """rjieba with its own dictionary. Shared by the whole process: never add words to it."""
    import rjieba

    return rjieba
