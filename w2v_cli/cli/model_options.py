"""The options of every command that reads a model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from w2v_cli.base.workdir import WorkFolder
from w2v_cli.cli.parameters import Option

if TYPE_CHECKING:
    from w2v_cli.vectors.model import Model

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


def open_model(folder: WorkFolder, path: Path | None, member: str | None) -> "Model":
    from w2v_cli.vectors.model import load

    return load(path or folder.model, member, folder.root, mmap=True)
