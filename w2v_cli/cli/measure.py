"""`w2v expand`, `w2v score` and `w2v embed`."""

from pathlib import Path
from typing import Annotated

from w2v_cli.analysis.settings import ExpandSettings, ScoreSettings
from w2v_cli.base.files import STANDARD_STREAM
from w2v_cli.base.parallel import Cores
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.cli.options import AsJson, MemberName, ModelPath, open_model
from w2v_cli.cli.parameters import Argument, Option
from w2v_cli.cli.printing import print_json
from w2v_cli.corpus.settings import RowSettings

Documents = Annotated[
    list[Path], Argument(help="Tables, text files, folders or archives; - is standard input.")
]
TableOutput = Annotated[
    Path | None,
    Option("-o", "--output", help="A .csv, .tsv or .xlsx file. Default: print CSV."),
]


def expand(
    folder: WorkFolder,
    seeds: Annotated[Path, Argument(help="A table of category,word.")],
    settings: ExpandSettings,
    output: TableOutput = None,
    model_file: ModelPath = None,
    member: MemberName = None,
    as_json: AsJson = False,
) -> None:
    """Grow seed words into a dictionary.

    Edit the result in a spreadsheet, and give it to `w2v score --dict`.

    \b
    Example:
      w2v expand seeds.csv -o dictionary.csv --topn 50
    """
    from w2v_cli.analysis.expansion import COLUMNS, expand

    model = open_model(folder, model_file, member)
    entries = expand(model, seeds, output or (None if as_json else STANDARD_STREAM), settings)
    if as_json:
        print_json([dict(zip(COLUMNS, entry, strict=True)) for entry in entries])


def score(
    folder: WorkFolder,
    files: Documents,
    settings: ScoreSettings,
    reading: RowSettings,
    compute: Cores,
    dictionary: Annotated[
        Path | None, Option("--dict", help="A table of category,word: one score for each.")
    ] = None,
    axis: Annotated[
        str | None, Option(help='Two poles, as in "好 不错 / 差 失望", or one phrase.')
    ] = None,
    output: TableOutput = None,
    model_file: ModelPath = None,
    member: MemberName = None,
) -> None:
    """Score each row by a dictionary or along an axis.

    The table comes back row for row, with a column for each category and one named axis.

    \b
    Example:
      w2v score reviews.csv --column review --dict dictionary.csv -o scored.xlsx
      w2v score reviews.csv --axis "好 不错 / 差 失望" -o scored.csv
      w2v score reviews.csv --axis 送餐太慢 --top 10
    """
    from w2v_cli.analysis.scoring import score

    model = open_model(folder, model_file, member)
    score(
        model, files, output or STANDARD_STREAM, dictionary, axis, settings, reading, compute.cores
    )


def embed(
    folder: WorkFolder,
    files: Documents,
    reading: RowSettings,
    compute: Cores,
    output: Annotated[
        Path | None,
        Option("-o", "--output", help="A .npy file, or a table. Default: in the work folder."),
    ] = None,
    model_file: ModelPath = None,
    member: MemberName = None,
) -> None:
    """Make one vector for each row or document.

    \b
    Example:
      w2v embed reviews.csv --column review -o X.npy
    """
    from w2v_cli.analysis.embedding import embed

    model = open_model(folder, model_file, member)
    embed(model, files, output or folder.root / "documents.npy", reading, compute.cores)
