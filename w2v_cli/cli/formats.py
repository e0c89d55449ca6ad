"""`w2v export` and `w2v import`."""

from pathlib import Path
from typing import Annotated

from w2v_cli.base.errors import W2VError
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.cli.options import AsJson, MemberName, ModelPath, Output, open_model
from w2v_cli.cli.parameters import Argument, Option
from w2v_cli.cli.printing import print_recipe
from w2v_cli.formats.format_names import SUFFIXES, Format, Precision

Limit = Annotated[int | None, Option(help="Keep only the first, most frequent words.")]


def export(
    folder: WorkFolder,
    output: Output = None,
    format: Annotated[Format | None, Option(help="Default: by the suffix of -o.")] = None,
    limit: Limit = None,
    quantize: Annotated[Precision | None, Option(help="Make a .w2v smaller.")] = None,
    model_file: ModelPath = None,
    member: MemberName = None,
    as_json: AsJson = False,
) -> None:
    """Write the vectors for other tools, or a small model for queries only.

    \b
    Example:
      w2v export -o vectors.bin
      w2v export -o small.w2v --limit 100000 --quantize int8
    """
    from w2v_cli.formats.exporting import export_vectors

    output = output or folder.root / f"vectors{SUFFIXES[format or ('w2v' if quantize else 'text')]}"
    model = open_model(folder, model_file, member)
    print_recipe(export_vectors(model, output, format, limit=limit, quantize=quantize), as_json)


def import_(
    folder: WorkFolder,
    file: Annotated[Path, Argument(help="word2vec, GloVe, fastText, CSV or TSV.")],
    output: Output = None,
    limit: Limit = None,
    encoding: Annotated[str | None, Option(help="Of the words. Default: detected.")] = None,
    as_json: AsJson = False,
) -> None:
    """Turn another tool's vectors into a model that every command can use.

    \b
    Example:
      w2v import sgns.wiki.word.bz2 -o wiki.w2v --limit 500000
    """
    from w2v_cli.formats.importing import import_vectors

    occupied = output is None and folder.model.exists()
    if occupied and open_model(folder, None, None).recipe.stage != "import":
        raise W2VError(f"Importing would replace {folder.model}. Name the output with -o.")
    output = output or folder.model
    model = import_vectors(file, output, limit=limit, encoding=encoding, dir=folder.root)
    print_recipe(model.recipe, as_json)
