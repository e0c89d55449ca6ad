"""`w2v compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from w2v_cli.cli.model_options import MemberName
from w2v_cli.cli.options import AsJson
from w2v_cli.cli.printing import count_text, print_json, print_table

if TYPE_CHECKING:
    from w2v_cli.analysis.comparison import Change


def compare(
    a: Annotated[Path, typer.Argument(help="A model.")],
    b: Annotated[Path, typer.Argument(help="A model of another period or source.")],
    topn: Annotated[int, typer.Option(help="How many words to list.")] = 20,
    neighbours: Annotated[int, typer.Option(help="How many to show on each side.")] = 5,
    member: MemberName = None,
    as_json: AsJson = False,
) -> None:
    """List the words whose use differs most between two models.

    \b
    Example:
      w2v compare news-1998.w2v news-2020.w2v --topn 30
    """
    from w2v_cli.analysis import comparison
    from w2v_cli.vectors.model import load

    changes = comparison.compare(load(a, member), load(b, member), topn=topn, neighbours=neighbours)
    if as_json:
        print_json([_as_dict(change) for change in changes])
        return
    rows = [["word", "score", "distance", "model", "count", "neighbours"]]
    for change in changes:
        start = [change.word, f"{change.score:.1f}", f"{change.distance:.2f}"]
        for path, count, near in zip((a, b), change.counts, change.neighbours, strict=True):
            rows.append([*start, str(path), count_text(count), " ".join(word for word, _ in near)])
            start = [""] * len(start)
    print_table(rows, "<>><><")


def _as_dict(change: "Change") -> dict[str, Any]:
    sides = {
        side: {"count": count, "neighbours": [neighbour._asdict() for neighbour in near]}
        for side, count, near in zip("ab", change.counts, change.neighbours, strict=True)
    }
    return {"word": change.word, "score": change.score, "distance": change.distance, **sides}
