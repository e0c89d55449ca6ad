"""`w2v convert`, `w2v segment` and `w2v phrases`."""

from pathlib import Path
from typing import Annotated

from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import STANDARD_STREAM
from w2v_cli.base.parallel import Compute
from w2v_cli.base.workdir import WorkFolder, newest
from w2v_cli.cli.options import AsJson, Output, open_model
from w2v_cli.cli.parameters import Argument, Option
from w2v_cli.cli.printing import print_json, print_recipe, print_table
from w2v_cli.text.settings import ConvertSettings, PhraseSettings, SegmentSettings

_OR_ELSE = "or - for standard input. Default: the last stage's output in the work folder."
Files = Annotated[
    list[Path] | None,
    Argument(
        metavar="[FILE]...", help=f"Text files, tables, JSON, folders or archives, {_OR_ELSE}"
    ),
]
TokenFiles = Annotated[
    list[Path] | None, Argument(metavar="[FILE]...", help=f"Files of tokens, {_OR_ELSE}")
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
    from w2v_cli.corpus.sources import remember_sources
    from w2v_cli.text.convert import convert

    inputs = files or [newest(folder.extracted, made_by="extract")]
    recipe = convert(inputs, output or folder.simplified, settings, compute)
    remember_sources(folder, recipe, inputs)
    print_recipe(recipe, as_json)


def segment(
    settings: SegmentSettings,
    compute: Compute,
    folder: WorkFolder,
    files: Files = None,
    output: Output = None,
    model_file: Annotated[
        Path | None,
        Option("-m", "--model-file", help="Cut the text as this model's corpus was cut."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Split text into words, without stopwords and punctuation.

    Chinese is converted to simplified, and its names and terms are learnt first.
    Writes tokens.txt in the work folder.

    \b
    Example:
      w2v segment news.txt --user-dict names.txt
      w2v segment reviews.csv --column review
      w2v segment more.txt -m w2v-data/model.w2v -o more-tokens.txt
      echo 我們在臺灣學習數學 | w2v segment - -o -
    """
    from w2v_cli.corpus.sources import remember_sources
    from w2v_cli.text.segment import segment

    output = output or folder.tokens
    inputs = files or [newest(folder.extracted, folder.simplified, made_by="extract")]
    like = open_model(folder, model_file, None).file if model_file else None
    recipe = segment(inputs, output, settings, compute, like=like, leave_out=[folder.root])
    remember_sources(folder, recipe, inputs, settings.word_lists)
    print_recipe(recipe, as_json)


def phrases(
    settings: PhraseSettings,
    compute: Compute,
    folder: WorkFolder,
    files: TokenFiles = None,
    output: Output = None,
    only_list: Annotated[
        bool, Option("--list", help="Print the phrases, best first, and write no file.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Join words that belong together, as in new_york.

    Reads tokens, and writes phrases.txt in the work folder, which `train` then picks up.

    \b
    Example:
      w2v phrases --list
      w2v phrases --threshold 0.6
    """
    from w2v_cli.text.phrases import join_phrases, list_phrases

    inputs = files or [newest(folder.tokens, made_by="segment")]
    if not only_list:
        print_recipe(join_phrases(inputs, output or folder.phrases, settings, compute), as_json)
        return
    if output not in (None, STANDARD_STREAM):
        raise W2VError("--list prints the phrases and writes no file. Leave out -o, or --list.")
    found = list_phrases(inputs, settings, compute)
    if as_json:
        print_json([{"phrase": text, "score": score, "count": n} for text, score, n in found])
    elif found:
        print_table([(text, f"{score:.3f}", str(n)) for text, score, n in found], "<")
