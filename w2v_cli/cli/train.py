"""`w2v train` and `w2v finish`."""

from pathlib import Path
from typing import Annotated

from w2v_cli.base.parallel import Compute, Cores
from w2v_cli.base.report import log
from w2v_cli.base.workdir import WorkFolder, newest
from w2v_cli.cli.options import AsJson, ModelPath, Output
from w2v_cli.cli.parameters import Argument
from w2v_cli.cli.printing import print_recipe
from w2v_cli.finishing.settings import FinishSettings
from w2v_cli.training.settings import TrainSettings

Files = Annotated[
    list[Path] | None,
    Argument(
        metavar="[FILE]...",
        help="Space-separated tokens, a sentence or paragraph a line, or - for standard input. "
        "Default: the last stage's output in the work folder.",
    ),
]


def train(
    *,
    files: Files = None,
    output: Output = None,
    settings: TrainSettings,
    compute: Compute,
    folder: WorkFolder,
    as_json: AsJson = False,
) -> None:
    """Train word vectors on tokens.

    Writes model.w2v in the work folder. Ctrl-C saves a checkpoint for --resume.

    \b
    Example:
      w2v train --model cbow
      w2v train tokens.txt --dim 300 -o wide.w2v
    """
    from w2v_cli.corpus.sources import remember_sources
    from w2v_cli.training.train import train

    if not files:
        files = [newest(folder.tokens, folder.phrases, made_by="segment")]
        log.info("train: reading %s.", files[0])
    recipe = train(files, output or folder.model, settings, compute, folder=folder)
    remember_sources(folder, recipe, files)
    print_recipe(recipe, as_json)


def finish(
    *,
    model_file: ModelPath = None,
    output: Output = None,
    settings: FinishSettings,
    compute: Cores,
    folder: WorkFolder,
    as_json: AsJson = False,
) -> None:
    """Make new vectors from a model's weights, without training.

    Without -o, they replace the model's own, and the earlier file is kept beside it.

    \b
    Example:
      w2v finish --plain -o plain.w2v
      w2v finish --teacher sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    """
    from w2v_cli.finishing.refinish import refinish

    source, threads = model_file or folder.model, compute.cores
    print_recipe(refinish(source, output or source, settings, threads, folder), as_json)
