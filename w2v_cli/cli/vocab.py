"""`w2v vocab`."""

import sys
from typing import Annotated

from w2v_cli.base.report import log, printable
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.cli.options import AsJson, ModelPath, open_model
from w2v_cli.cli.parameters import Option
from w2v_cli.cli.printing import TableOutput, count_text, print_json, print_table, save_table


def vocab(
    folder: WorkFolder,
    limit: Annotated[int | None, Option(help="List only this many. Default: all.")] = None,
    min_count: Annotated[int | None, Option(help="Leave out words rarer than this.")] = None,
    new: Annotated[
        bool, Option("--new", help="List only the words that `segment` learnt.")
    ] = False,
    output: TableOutput = None,
    model_file: ModelPath = None,
    as_json: AsJson = False,
) -> None:
    """List the words with their counts, commonest first.

    Into a file or a pipe, a tab parts the two, which --stopwords and --user-dict can read.

    \b
    Example:
      w2v vocab --limit 50
      w2v vocab --min-count 100 > words.tsv
      w2v vocab --new > learnt.tsv
    """
    from w2v_cli.vectors.word_counts import new_words_in, vocab

    if new and not model_file and not folder.model.exists() and folder.tokens.exists():
        words = new_words_in(folder.tokens, limit, min_count)
    else:
        words = vocab(open_model(folder, model_file, None), limit, min_count, new)
    if new and not words:
        log.info("There are no learnt words to list.")
    if output:
        save_table(output, "vocab", ["word", "count"], words, [])
    if as_json:
        print_json([{"word": word, "count": count} for word, count in words])
    elif output:
        return
    elif words and sys.stdout.isatty():
        print_table([(word, count_text(count)) for word, count in words], "<")
    else:
        lines = (printable(word) + ("\n" if n is None else f"\t{n}\n") for word, n in words)
        print("".join(lines), end="")
