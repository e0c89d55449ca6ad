"""`w2v info`."""

import textwrap
from typing import TYPE_CHECKING, Annotated, Any

from w2v_cli.base.errors import W2VError
from w2v_cli.base.report import human_bytes, printable
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.cli.options import AsJson, MemberName, ModelPath, open_model
from w2v_cli.cli.parameters import Argument
from w2v_cli.cli.printing import print_json, print_table
from w2v_cli.vectors.expressions import guessed_reading, signed_words

if TYPE_CHECKING:
    from w2v_cli.vectors.model import Model

_LONGEST_LIST = 8
_WIDTH = 88


def info(
    folder: WorkFolder,
    word: Annotated[str | None, Argument(help="Describe this word instead.")] = None,
    model_file: ModelPath = None,
    member: MemberName = None,
    as_json: AsJson = False,
) -> None:
    """Show how the model was made, or a word's count, or why a word is missing.

    \b
    Example:
      w2v info
      w2v info 的
    """
    model = open_model(folder, model_file, member)
    if word is None:
        _describe_model(model, as_json)
    else:
        _describe_word(model, word, as_json)


def _describe_word(model: "Model", word: str, as_json: bool) -> None:
    facts: dict[str, Any]
    if absence := model.why_missing(word):
        composed = model.find(word)
        facts = {"word": word, "in_model": False, "reason": absence.reason}
        facts |= {"count": absence.occurrences or None, "parts": absence.parts}
        facts |= {"suggestions": absence.suggestions, "composed": composed is not None}
        lines = [str(absence)]
        if read_as := _read_as(model, word):
            facts["read_as"] = read_as
            lines = [f"{word} is not in the model. `w2v similar` reads it as {read_as}."]
        if composed:
            facts["composed_from"] = composed.parts
            lines.append(f"Its vector is composed from {composed.source}.")
    else:
        entry, count = model.entry(word), model.count(word)
        rank = (entry.row or 0) + 1
        facts = {"word": entry.word, "in_model": True, "rank": rank, "count": count}
        spelling = "" if entry.word == word else f" as {entry.word}"
        seen = "" if count is None else f", count {count:,}"
        lines = [f"{word} is in the model{spelling}: rank {rank:,} of {len(model):,}{seen}."]
    if as_json:
        print_json(facts)
    else:
        print("\n".join(map(printable, lines)))


def _read_as(model: "Model", text: str) -> str | None:
    """The expression that a query would see in `text`, or None if it would see one word."""
    try:
        terms = signed_words(text, model.__contains__)
    except W2VError:
        return None
    return None if terms == [(1, text.strip())] else guessed_reading(text, terms) or text


def _describe_model(model: "Model", as_json: bool) -> None:
    model.file.verify()  # Checks every byte, which queries have no time for.
    composes = model.file.composes_unknown_words
    facts = {
        "file": str(model.path),
        "bytes": model.path.stat().st_size,
        "words": len(model),
        "dim": model.dim,
        "precision": model.file.vectors.dtype.name,
        "members": list(model.file.members),
        "composes_unknown_words": composes,
        "notes_found": model.file.rare is not None,
    }
    if as_json:
        print_json(facts | {"recipe": model.recipe.as_dict()})
        return
    rows = [
        ["file", f"{model.path} ({human_bytes(model.path.stat().st_size)})"],
        ["vectors", f"{len(model):,} words by {model.dim}, {facts['precision']}"],
        ["networks", ", ".join(model.file.members) or "none kept: for queries only"],
        ["unknown words", "composed from their parts" if composes else "refused"],
    ]
    if model.file.members:
        lacking = "not found: rare words, word lists and file names are unknown"
        rows.append(["notes", "found" if facts["notes_found"] else lacking])
    for recipe in model.recipe.chain():
        counts = dict(recipe.counts)
        losses = counts.pop("losses", {})
        names = [source.name for source in recipe.inputs if source.name]
        rows += [["", ""], [recipe.stage, _text(names) if names else ""]]
        parts = {"settings": _pairs(recipe.settings), "counts": _pairs(counts)}
        parts["withheld"] = _pairs(recipe.withheld)
        parts |= {f"{name} loss": " ".join(f"{x:.4f}" for x in losses[name]) for name in losses}
        for label, text in (parts | {"versions": _pairs(recipe.versions)}).items():
            lines = textwrap.wrap(text, _WIDTH, break_on_hyphens=False)
            rows += [["" if index else f"  {label}", line] for index, line in enumerate(lines)]
    print_table(rows, "<<")


def _pairs(values: dict[str, Any]) -> str:
    return "  ".join(f"{key}={_text(value)}" for key, value in values.items() if value is not None)


def _text(value: Any) -> str:
    """Short, since a recipe may hold a whole word list. `--json` has it all."""
    if isinstance(value, dict):
        value = [f"{key}:{_text(item)}" for key, item in value.items()]
    if isinstance(value, list):
        more = f",...({len(value):,})" if len(value) > _LONGEST_LIST else ""
        return ",".join(map(_text, value[:_LONGEST_LIST])) + more or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
