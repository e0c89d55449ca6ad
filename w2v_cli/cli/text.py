"""`w2v convert`, `w2v segment` and `w2v phrases`."""

from pathlib import Path
from typing import Annotated

import typer

from w2v_cli.cli.options import AsJson, Output
from w2v_cli.cli.printing import print_recipe
from w2v_cli.errors import W2VError
from w2v_cli.files import STANDARD_STREAM
from w2v_cli.parallel import Compute
from w2v_cli.text.settings import ConvertSettings, PhraseSettings, SegmentSettings
from w2v_cli.workdir import WorkFolder, newest

Files = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[FILE]...",
        help="Text files, compressed or not, or - for standard input. "
        "Default: the last stage's output in the work folder.",
    ),
]


def convert(
    settings: ConvertSettings,
    compute: Compute,
    folder: WorkFolder,
    files: Files = None,
    output: Output = None,
    as_json: AsJson = False,
) -> None:
    """Convert traditional Chinese to simplified.

    Safe on mixed and on simplified text. `segment` does this itself, so you need it only for
    the simplified text or for another --config. Writes simplified.txt in the work folder.

    \b
    Example:
      w2v convert novel.txt -o novel-simplified.txt
    """
    from w2v_cli.text.convert import convert

    inputs = files or [newest(folder.extracted, made_by="extract")]
    output = _destination(output or folder.simplified, as_json)
    print_recipe(convert(inputs, output, settings, compute), as_json)


def segment(
    settings: SegmentSettings,
    compute: Compute,
    folder: WorkFolder,
    files: Files = None,
    output: Output = None,
    as_json: AsJson = False,
) -> None:
    """Split text into words, without stopwords and punctuation.

    Chinese is converted to simplified first. Writes tokens.txt in the work folder.

    \b
    Example:
      w2v segment news.txt --user-dict names.txt
      echo 我們在臺灣學習數學 | w2v segment - -o -
    """
    from w2v_cli.text.segment import segment, usual_input

    output = _destination(output or folder.tokens, as_json)
    print_recipe(segment(files or [usual_input(folder)], output, settings, compute), as_json)


def phrases(settings: PhraseSettings) -> None:
    """Join collocations with `_`."""
    raise W2VError("Not built yet.")


def _destination(output: Path, as_json: bool) -> Path:
    if as_json and output == STANDARD_STREAM:
        raise W2VError("--json and `-o -` both write to standard output. Leave one out.")
    return output
