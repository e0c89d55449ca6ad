"""`w2v extract`."""

from pathlib import Path
from typing import Annotated

from w2v_cli.base.parallel import Compute
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.cli.options import AsJson, Output
from w2v_cli.cli.parameters import Argument
from w2v_cli.cli.printing import print_recipe
from w2v_cli.wiki.settings import ExtractSettings

Dumps = Annotated[
    list[Path] | None,
    Argument(
        metavar="[DUMP]...",
        help="Dumps, folders of parts, or -. Default: the one dump here or in the work folder.",
    ),
]


def extract(
    *,
    dumps: Dumps = None,
    output: Output = None,
    settings: ExtractSettings,
    compute: Compute,
    folder: WorkFolder,
    as_json: AsJson = False,
) -> None:
    """Turn a Wikipedia dump into readable text, one paragraph a line.

    \b
    Example:
      w2v extract zhwiki-latest-pages-articles.xml.bz2
      w2v extract parts/ --limit 100 -o -
    """
    from w2v_cli.wiki import discovery
    from w2v_cli.wiki.extract import extract

    dumps = dumps or discovery.find_dumps([Path(), folder.root])
    print_recipe(extract(dumps, output or folder.extracted, settings, compute), as_json)
