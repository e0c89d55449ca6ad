"""Options that commands share, and the adapter that turns settings classes into options."""

import inspect
import logging
import sys
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import click

from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import STANDARD_STREAM
from w2v_cli.base.report import log
from w2v_cli.base.settings import Settings, flag_of
from w2v_cli.base.workdir import DEFAULT_FOLDER, WorkFolder
from w2v_cli.cli.parameters import Option, parameter_for

if TYPE_CHECKING:
    from w2v_cli.vectors.model import Model

Output = Annotated[Path | None, Option("-o", "--output", help="File to write.")]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
ModelPath = Annotated[
    Path | None, Option("-m", "--model-file", help="The model. Default: the work folder's.")
]
MemberName = Annotated[
    Literal["skipgram", "cbow"] | None,
    Option("--member", help="Use one half of an ensemble."),
]
MinCount = Annotated[
    int | None, Option("--min-count", help="Leave rarer words out of the answers.")
]

_Folder = Annotated[Path, Option("--dir", envvar="W2V_DIR", help="The work folder.")]
_Quiet = Annotated[bool, Option("--quiet", "-q", help="No progress and no notes.")]


def command_for(name: str, function: Callable[..., None]) -> click.Command:
    """The function may take `Settings` objects and a `WorkFolder`. Every command has `--quiet`.

    Each field becomes an option. Fields of one name in several classes share one option.
    """
    declared = inspect.signature(function).parameters
    groups = {key: p.annotation for key, p in declared.items() if _is_settings(p.annotation)}
    own = [key for key in declared if key not in groups and key != "folder"]
    parameters = {key: (declared[key].annotation, declared[key].default) for key in own}
    for setting in (setting for group in groups.values() for setting in fields(group)):
        mark = Option(flag_of(setting), help=setting.metadata["help"])
        parameters.setdefault(setting.name, (Annotated[setting.type, mark], setting.default))
    parameters |= {"folder": (_Folder, DEFAULT_FOLDER), "quiet": (_Quiet, False)}

    def call(**given: Any) -> None:
        log.setLevel(logging.WARNING if given["quiet"] else logging.INFO)
        if given.get("as_json") and given.get("output") == STANDARD_STREAM:
            raise W2VError("--json and -o - both write to standard output. Leave one out.")
        arguments = {key: given[key] for key in own}
        for key, group in groups.items():
            arguments[key] = group(**{each.name: given[each.name] for each in fields(group)})
        function(folder=WorkFolder(given["folder"]), **arguments)
        sys.stdout.flush()  # Here, where click takes a closed pipe quietly, and not at exit.

    made = [parameter_for(key, *described) for key, described in parameters.items()]
    return click.Command(name, callback=call, params=made, help=inspect.getdoc(function))


def _is_settings(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Settings)


def open_model(folder: WorkFolder, path: Path | None, member: str | None) -> "Model":
    from w2v_cli.vectors.model import load

    return load(path or folder.model, member, folder.root, mmap=True)
