"""A function's annotated parameters as a command's arguments and options."""

import glob
import inspect
import os
from collections.abc import Iterable
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import click

from w2v_cli.base.settings import flag_for

SHELL_EXPANDS_WILDCARDS = os.name != "nt"


class Option:
    """Marks a parameter in `Annotated`. With no `flags`, the option takes the parameter's name."""

    def __init__(self, *flags: str, **details: Any) -> None:
        self.flags, self.details = flags, details


class Argument(Option):
    """Marks a parameter that is given by its place."""


def parameter_for(name: str, annotation: Any, default: Any) -> click.Parameter:
    """A list or a tuple takes several values, a `Literal` one of its own, and a `bool` none."""
    kind, mark = get_args(annotation)
    if get_origin(kind) in (Union, UnionType):
        [kind] = (each for each in get_args(kind) if each is not NoneType)
    details = dict(mark.details)
    if several := get_origin(kind) in (list, tuple):
        collect, kind = get_origin(kind), get_args(kind)[0]
        expands = kind is Path and not SHELL_EXPANDS_WILDCARDS
        details["callback"] = lambda _, __, given: collect(_expanded(given) if expands else given)
    if get_origin(kind) is Literal:
        kind = click.Choice(get_args(kind))
    details["type"] = click.Path(path_type=Path, readable=False) if kind is Path else kind
    if default is inspect.Parameter.empty:
        details["required"] = True
    elif not several:
        details["default"] = default
    if isinstance(mark, Argument):
        return click.Argument([name], nargs=-1 if several else 1, **details)
    flags = mark.flags or [flag_for(name)]
    details |= {"show_default": True, "show_envvar": True}
    return click.Option([name, *flags], multiple=several, is_flag=kind is bool, **details)


def _expanded(paths: Iterable[Path]) -> Iterable[Path]:
    """`*` and `?` as a Unix shell would expand them. No Windows file has one in its name."""
    for path in paths:
        pattern = str(path).replace("[", "[[]")
        yield from sorted(map(Path, glob.glob(pattern))) or [path]  # noqa: PTH207
