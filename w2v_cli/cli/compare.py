"""`w2v compare`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import STANDARD_STREAM
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.cli.options import AsJson, MemberName, open_model
from w2v_cli.cli.parameters import Argument, Option
from w2v_cli.cli.printing import count_text, print_json, print_table, save_table
from w2v_cli.cli.views import Font

if TYPE_CHECKING:
    from w2v_cli.analysis.comparison import Change, Comparison, Kind

_TITLES = {
    "meaning": "Meaning",
    "new": "New words",
    "vanished": "Vanished words",
    "frequency": "Frequency",
}
_VERDICTS = {True: "yes", False: "no", None: "?"}


def compare(
    folder: WorkFolder,
    paths: Annotated[
        list[Path] | None,
        Argument(
            metavar="[MODEL]...",
            help="Two or more, earliest first. Default: the work folder's groups.",
        ),
    ] = None,
    word: Annotated[str | None, Option(help="Follow one word through the models.")] = None,
    kind: Annotated[
        Literal["meaning", "new", "vanished", "frequency", "all"] | None,
        Option(help="Which list to give. Default: all, but meaning with --json."),
    ] = None,
    topn: Annotated[int, Option("--topn", "-n", help="How many words in a list.")] = 20,
    neighbours: Annotated[
        int | None, Option(help="How many for each model. Default: 5, or 10 with --word.")
    ] = None,
    min_count: Annotated[int | None, Option(help="Leave rarer words out. Default: 20.")] = None,
    output: Annotated[
        Path | None,
        Option(
            "-o",
            "--output",
            help="Save the lists as .csv, .tsv or .xlsx, or draw --word (by default the first "
            "word listed) as .png, .svg, .pdf or .html.",
        ),
    ] = None,
    font: Font = None,
    member: MemberName = None,
    as_json: AsJson = False,
) -> None:
    """List the words whose meaning or frequency differs between models.

    With replicates, it says which have changed beyond noise.

    \b
    Example:
      w2v run news/ --by folder --replicates 5
      w2v compare
      w2v compare --word 疫情 -o 疫情.png
      w2v compare news-1998.w2v news-2020.w2v --topn 30
    """
    from w2v_cli.analysis.comparison import Comparison, kinds_in
    from w2v_cli.vectors.groups import load_groups

    models = [open_model(folder, path, member) for path in paths or ()]
    comparison = Comparison(models or load_groups(folder.root, member), min_count)
    kinds = kinds_in(kind or ("meaning" if as_json else "all"))
    if word is None:
        changes = comparison.top(kinds, topn, neighbours)
    else:
        changes = comparison.follow(word, kinds, neighbours)
    if output:
        _save(changes, output, font, [model.path for model in comparison.models])
    if as_json:
        print_json(list(map(_as_dict, changes)))
    elif output == STANDARD_STREAM:
        return
    elif word is None:
        _print_lists(comparison, kinds, changes)
    elif changes:
        _print_word(changes)


def _print_lists(
    comparison: "Comparison", kinds: tuple["Kind", ...], found: list["Change"]
) -> None:
    gap = ""
    for kind in kinds:
        compared, changed = comparison.tally(kind)
        verdict = "the noise is unknown" if changed is None else f"{changed:,} beyond noise"
        if not compared and len(kinds) > 1:
            continue
        print(f"{gap}{_TITLES[kind]}: {compared:,} words, {verdict}")
        gap, changes = "\n", [change for change in found if change.kind == kind]
        if changes:
            (_print_meanings if kind == "meaning" else _print_frequencies)(changes)


def _print_meanings(changes: list["Change"]) -> None:
    rows = [["word", "changed", "score", "distance", "model", "count", "neighbours"]]
    for change in changes:
        start = [*_start_of(change), f"{change.distance:.2f}"]
        for side in change.sides:
            near = " ".join(word for word, _ in side.neighbours)
            rows.append([*start, side.name, count_text(side.count), near])
            start = [""] * len(start)
    print_table(rows, "<<>><><")


def _print_frequencies(changes: list["Change"]) -> None:
    rows = [["word", "changed", "score", *(side.name for side in changes[0].sides)]]
    for change in changes:
        rows.append([*_start_of(change), *(_rate_text(side.per_million) for side in change.sides)])
    print_table([[*rows[0], "(uses in a million)"], *([*row, ""] for row in rows[1:])], "<<")


def _print_word(changes: list["Change"]) -> None:
    rows = [["model", "count", "in a million", "neighbours"]]
    for side in changes[0].sides:
        near = [word for word, _ in side.neighbours]
        if side.recurrence:
            pairs = zip(near, side.recurrence, strict=True)
            near = [f"{word}({times}/{side.replicates})" for word, times in pairs]
        rate = _rate_text(side.per_million)
        rows.append([side.name, count_text(side.count), rate, " ".join(near)])
    print_table(rows, "<>><")
    print()
    print_table([[change.verdict] for change in changes], "<")


def _start_of(change: "Change") -> list[str]:
    return [change.word, _VERDICTS[change.changed], f"{change.score:.1f}"]


def _rate_text(per_million: float | None) -> str:
    return "-" if per_million is None else f"{per_million:,.1f}"


def _as_dict(change: "Change") -> dict[str, Any]:
    """`a` and `b` are the two models in which the word differs most."""
    sides = []
    for side in change.sides:
        near = [neighbour._asdict() for neighbour in side.neighbours]
        for neighbour, times in zip(near, side.recurrence or (), strict=False):
            neighbour |= {"recurs": times, "replicates": side.replicates}
        usage = {"count": side.count, "per_million": side.per_million}
        sides.append({"model": side.name, **usage, "neighbours": near})
    first, second = change.between
    return _test_of(change) | {"a": sides[first], "b": sides[second], "models": sides}


def _test_of(change: "Change") -> dict[str, Any]:
    names = "word", "kind", "changed", "score", "p", "q", "distance"
    return {name: getattr(change, name) for name in names}


def _save(changes: list["Change"], path: Path, font: str | None, models: list[Path]) -> None:
    from w2v_cli.base.table_writer import is_table_name
    from w2v_cli.views.change_picture import plot_change

    if not changes:
        raise W2VError(f"No word is listed, so there is nothing to write to {path}.")
    if is_table_name(path):
        rows = list(_table_rows(changes))
        save_table(path, "compare", list(rows[0]), [list(row.values()) for row in rows], models)
    else:
        plot_change(changes[0], path, font=font)


def _table_rows(changes: list["Change"]) -> Iterator[dict[str, Any]]:
    """One for each word in each model."""
    for change in changes:
        for side in change.sides:
            near = " ".join(word for word, _ in side.neighbours)
            usage = {"count": side.count, "per_million": side.per_million}
            yield _test_of(change) | {"model": side.name, **usage, "neighbours": near}
