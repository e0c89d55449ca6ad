"""`w2v axis`."""

from dataclasses import asdict, astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import STANDARD_STREAM
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.cli.options import AsJson, MemberName, MinCount, ModelPath, open_model
from w2v_cli.cli.parameters import Argument, Option
from w2v_cli.cli.printing import count_text, print_json, print_table, save_table
from w2v_cli.cli.views import Font

if TYPE_CHECKING:
    from w2v_cli.analysis.placing import Placement

_ENDINGS = ".png, .svg, .pdf or .html for a picture, or .csv, .tsv or .xlsx for a table"


def axis(
    folder: WorkFolder,
    poles: Annotated[str, Argument(help='Two poles, as in "好 不错 / 差 失望".')],
    words: Annotated[
        list[str] | None, Argument(help="Default: the words at each end of the axis.")
    ] = None,
    groups: Annotated[
        str | None, Option(help='Test two groups of words, as in "W X / Y Z" (WEAT).')
    ] = None,
    topn: Annotated[
        int, Option("--topn", "-n", help="With no words: how many to list at each end.")
    ] = 10,
    min_count: MinCount = None,
    output: Annotated[
        Path | None,
        Option("-o", "--output", help=f"A file that ends in {_ENDINGS}."),
    ] = None,
    font: Font = None,
    model_file: ModelPath = None,
    member: MemberName = None,
    as_json: AsJson = False,
) -> None:
    """Place words on an axis between two poles.

    A score is the word's cosine with the axis, and is above 0 towards the first pole.

    \b
    Example:
      w2v axis "好 不错 / 差 失望" 准时 新鲜 油腻 迟到 -o axis.png
      w2v axis "好 不错 / 差 失望" --min-count 50
      w2v axis "男 父亲 / 女 母亲" --groups "工程师 司机 警察 厨师 / 护士 教师 秘书 保姆"
    """
    from w2v_cli.analysis import placing
    from w2v_cli.analysis.axes import words_in

    model = open_model(folder, model_file, member)
    # One pair of quotes may hold several words, as it does for the poles.
    asked = [one for word in words or () for one in ([word] if word in model else words_in(word))]
    placement = placing.axis(model, poles, asked, groups=groups, topn=topn, min_count=min_count)
    if output:
        _save(placement, output, font, model.path)
    if as_json:
        print_json(asdict(placement))
    elif output != STANDARD_STREAM:
        _print(placement)


def _columns(placement: "Placement") -> dict[str, list[Any]]:
    """Those that this placement has values for."""
    words, scores, counts, groups, intervals = zip(*map(astuple, placement.words), strict=True)
    lows, highs = zip(*(interval or (None, None) for interval in intervals), strict=True)
    names = "word", "score", "low", "high", "count", "group"
    columns = zip(names, (words, scores, lows, highs, counts, groups), strict=True)
    return {name: list(cells) for name, cells in columns if any(c is not None for c in cells)}


def _print(placement: "Placement") -> None:
    columns = _columns(placement)
    rows = [list(map(_cell_text, row)) for row in zip(*columns.values(), strict=True)]
    print_table([list(columns), *rows], "<")
    if weat := placement.weat:
        tried = "all" if weat.exact else "a random"
        print(f"\n{weat} ({tried} {weat.permutations:,} permutations)")


def _cell_text(cell: str | float | None) -> str:
    if isinstance(cell, float):
        return f"{cell:.4f}"
    return cell if isinstance(cell, str) else count_text(cell)


def _save(placement: "Placement", path: Path, font: str | None, model: Path) -> None:
    from w2v_cli.base.table_writer import is_table_name
    from w2v_cli.views.plotting import is_picture_name, plot_axis

    if is_table_name(path):
        columns = _columns(placement)
        save_table(path, "axis", list(columns), zip(*columns.values(), strict=True), [model])
    elif is_picture_name(path):
        plot_axis(placement, path, font=font)
    else:
        raise W2VError(f"Cannot tell what to write in {path}. End -o with {_ENDINGS}.")
