"""`w2v run`."""

from pathlib import Path
from typing import Annotated

from w2v_cli.base.parallel import Compute
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.cli.options import AsJson, Output
from w2v_cli.cli.parameters import Argument, Option
from w2v_cli.cli.printing import print_recipe
from w2v_cli.text.settings import SegmentSettings
from w2v_cli.training.settings import TrainSettings
from w2v_cli.wiki.settings import ExtractSettings

Inputs = Annotated[
    list[Path] | None,
    Argument(
        metavar="[INPUT]...",
        help="Dumps, text files, tables, JSON, folders and archives, in any mix. "
        "Default: the one dump here or in the work folder.",
    ),
]
Phrases = Annotated[bool, Option("--phrases", help="Join collocations before training.")]
Threshold = Annotated[
    float | None, Option(help="As for `w2v phrases`, which this option switches on.")
]
By = Annotated[
    str | None,
    Option(
        metavar="COLUMN",
        help="Also train a model for each value of this column, or with `folder` for each "
        "subfolder, as groups/VALUE.w2v in the work folder.",
    ),
]


def run(
    *,
    inputs: Inputs = None,
    output: Output = None,
    extracting: ExtractSettings,
    segmenting: SegmentSettings,
    phrases: Phrases = False,
    threshold: Threshold = None,
    by: By = None,
    training: TrainSettings,
    compute: Compute,
    folder: WorkFolder,
    as_json: AsJson = False,
) -> None:
    """Run every stage, from dumps or text to a model.

    Stages whose output in the work folder is up to date are skipped.

    \b
    Example:
      w2v run zhwiki-latest-pages-articles.xml.bz2
      w2v run reviews.csv --column review
      w2v run novels/ --lang ko --model cbow
      w2v run news/ --by folder --replicates 5
    """
    from w2v_cli.pipeline import Stages, run_pipeline

    stages = Stages(extracting, segmenting, phrases, threshold, training, by)
    recipe = run_pipeline(inputs or [], folder, output or folder.model, stages, compute)
    print_recipe(recipe, as_json)
