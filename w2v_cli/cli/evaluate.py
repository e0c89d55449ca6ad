"""`w2v evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from w2v_cli.base.report import log
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.cli.options import AsJson, MemberName, open_model
from w2v_cli.cli.parameters import Argument, Option
from w2v_cli.cli.printing import print_json, print_table

if TYPE_CHECKING:
    from w2v_cli.analysis.evaluation import Score

_MEASURES = {"analogies": ("add", "mul"), "pairs": ("spearman",), "synonyms": ("hit", "common_hit")}
_HEADINGS = {"add": "3CosAdd", "mul": "3CosMul", "spearman": "Spearman"}
_HEADINGS |= {"hit": "in top 10", "common_hit": "common words"}


def evaluate(
    folder: WorkFolder,
    files: Annotated[
        list[Path] | None,
        Argument(help="Analogies, word pairs or synonyms. Default: a small built-in set."),
    ] = None,
    model_files: Annotated[
        list[Path] | None,
        Option("-m", "--model-file", help="Repeat it to see several models side by side."),
    ] = None,
    member: MemberName = None,
    encoding: Annotated[str | None, Option(help="Of the files. Default: detected.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score models on analogies, word pairs and synonyms.

    \b
    Example:
      w2v evaluate ca8_semantic.txt wordsim240.txt -m old.w2v -m new.w2v
    """
    from w2v_cli.analysis.built_in import built_in_set
    from w2v_cli.analysis.evaluation import score_sets
    from w2v_cli.analysis.question_sets import read_question_set

    models = [open_model(folder, path, member) for path in model_files or [folder.model]]
    sets = [read_question_set(path, encoding) for path in files or []]
    sets = sets or [built_in_set(models[0])]
    results = {str(model.path): score_sets(model, sets) for model in models}
    if as_json:
        print_json(
            [{"model": name, **_as_dict(score)} for name in results for score in results[name]]
        )
        return
    by_set = list(zip(*results.values(), strict=True))
    for index, kind in enumerate(dict.fromkeys(scores[0].kind for scores in by_set)):
        if index:
            print()
        _print_scores(kind, list(results), [scores for scores in by_set if scores[0].kind == kind])
    if any(len({score.covered for score in scores}) > 1 for scores in by_set):
        log.info("The models cover different questions, so their scores are not like for like.")


def _as_dict(score: "Score") -> dict[str, Any]:
    names = ("name", "kind", "total", "covered", "coverage", *_MEASURES[score.kind])
    sections = {"sections": [_as_dict(section) for section in score.sections]}
    return {name: getattr(score, name) for name in names} | (sections if score.sections else {})


def _print_scores(kind: str, models: list[str], by_set: list[tuple["Score", ...]]) -> None:
    headings = [*(_HEADINGS[measure] for measure in _MEASURES[kind]), "coverage"]
    rows = [[kind, "total", *headings * len(models)]]
    if len(models) > 1:
        gap = [""] * (len(headings) - 1)
        rows.insert(0, ["", "", *(cell for name in models for cell in (name, *gap))])
    for scores in by_set:
        rows.append(_row("", scores))
        rows += [_row("  ", part) for part in zip(*(s.sections for s in scores), strict=True)]
    print_table(rows, "<")


def _row(indent: str, scores: tuple["Score", ...]) -> list[str]:
    cells = [indent + (scores[0].name or "(no section)"), f"{scores[0].total:,}"]
    for score in scores:
        for measure in _MEASURES[score.kind]:
            value = getattr(score, measure)
            form = ".3f" if measure == "spearman" else ".1%"
            cells.append("-" if value is None else format(value, form))
        cells.append(f"{score.coverage:.1%}")
    return cells
