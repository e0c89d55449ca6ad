"""`w2v examples`."""

from pathlib import Path
from typing import Annotated

import click

from w2v_cli.base.report import log, printable
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.cli.options import AsJson, ModelPath, open_model
from w2v_cli.cli.parameters import Argument, Option
from w2v_cli.cli.printing import TableOutput, print_json
from w2v_cli.corpus.settings import ReadSettings


def examples(
    folder: WorkFolder,
    settings: ReadSettings,
    word: Annotated[str, Argument()],
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE]...", help="Text to search. Default: the model's corpus."),
    ] = None,
    topn: Annotated[int, Option("--topn", "-n", help="How many sentences to list.")] = 10,
    output: TableOutput = None,
    model_file: ModelPath = None,
    as_json: AsJson = False,
) -> None:
    """List real sentences that use a word, with their sources.

    They come from all over the corpus, as they were written.

    \b
    Example:
      w2v examples 学院
      w2v examples 配送 reviews.csv --topn 50 -o sentences.xlsx
    """
    from w2v_cli.analysis.examples import examples

    model = open_model(folder, model_file, None)
    found = examples(model, word, files or (), topn=topn, output=output, **vars(settings))
    if not found:
        log.warning("No sentence with the word %s was found.", printable(word))
    if as_json:
        print_json([example._asdict() for example in found])
    elif not output:
        for example in found:
            before, marked, after = map(printable, example.parts)
            source = click.style(f"{printable(example.file)}:{example.place}", dim=True)
            click.echo(f"{source}  {before}{click.style(marked, bold=True, underline=True)}{after}")
