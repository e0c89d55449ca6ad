"""Options that commands share, and the adapter that turns settings classes into options."""

import functools
import inspect
import logging
import sys
from collections.abc import Callable
from dataclasses import Field, fields
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

import typer

from w2v_cli.errors import W2VError
from w2v_cli.files import STANDARD_STREAM
from w2v_cli.report import log
from w2v_cli.settings import Settings, flag_of
from w2v_cli.workdir import DEFAULT_FOLDER, WorkFolder

Output = Annotated[Path | None, typer.Option("-o", "--output", help="File to write.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

_Folder = Annotated[Path, typer.Option("--dir", envvar="W2V_DIR", help="The work folder.")]
_Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="No progress and no notes.")]


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take `Settings` objects and a `WorkFolder`, and give it `--quiet`.

    Each field becomes an option. Fields of one name in several classes share one option.
    """
    declared = inspect.signature(command).parameters
    groups = {name: p.annotation for name, p in declared.items() if _is_settings(p.annotation)}
    own = [name for name in declared if name not in groups and name != "folder"]
    parameters = {name: declared[name].replace(kind=inspect.Parameter.KEYWORD_ONLY) for name in own}
    for group in groups.values():
        for setting in fields(group):
            parameters.setdefault(setting.name, _option_for(setting))
    if "folder" in declared:
        parameters["folder"] = _parameter("folder", _Folder, DEFAULT_FOLDER)
    parameters["quiet"] = _parameter("quiet", _Quiet, False)

    @functools.wraps(command)
    def call(**given: Any) -> None:
        log.setLevel(logging.WARNING if given["quiet"] else logging.INFO)
        if given.get("as_json") and given.get("output") == STANDARD_STREAM:
            raise W2VError("--json and -o - both write to standard output. Leave one out.")
        arguments = {name: given[name] for name in own}
        for name, group in groups.items():
            values = {f.name: given[f.name] for f in fields(group) if given[f.name] is not None}
            arguments[name] = group(
                **{key: tuple(v) if isinstance(v, list) else v for key, v in values.items()}
            )
        if "folder" in declared:
            arguments["folder"] = WorkFolder(given["folder"])
        command(**arguments)
        sys.stdout.flush()  # Here, where Typer takes a closed pipe quietly, and not at exit.

    call.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    call.__annotations__ = {name: p.annotation for name, p in parameters.items()}
    return call


def _is_settings(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Settings)


def _option_for(setting: Field[Any]) -> inspect.Parameter:
    kind: Any = setting.type
    default = setting.default
    if get_origin(kind) is tuple:
        kind, default = list[get_args(kind)[0]] | None, None  # type: ignore[misc]
    described = typer.Option(flag_of(setting), help=setting.metadata["help"])
    return _parameter(setting.name, Annotated[kind, described], default)


def _parameter(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default
    )
