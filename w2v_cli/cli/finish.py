"""`w2v finish`."""

from w2v_cli.base.parallel import Cores
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.cli.model_options import ModelPath
from w2v_cli.cli.options import AsJson, Output
from w2v_cli.cli.printing import print_recipe
from w2v_cli.finishing.settings import FinishSettings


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
