"""`w2v finish`."""

from typing import Annotated

from w2v_cli.base.parallel import Compute
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.cli.model_options import ModelPath
from w2v_cli.cli.options import AsJson, Output
from w2v_cli.cli.parameters import Option
from w2v_cli.cli.printing import print_recipe
from w2v_cli.finishing.settings import FinishSettings

Workers = Annotated[int | None, Option(help="Cores to use. Default: all allowed.")]


def finish(
    *,
    model_file: ModelPath = None,
    output: Output = None,
    settings: FinishSettings,
    workers: Workers = None,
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

    source, threads = model_file or folder.model, Compute(workers=workers).cores
    print_recipe(refinish(source, output or source, settings, threads, folder), as_json)
