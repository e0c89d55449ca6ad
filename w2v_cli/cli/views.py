"""`w2v plot` and `explore`."""

import sys
from dataclasses import asdict
from pathlib import Path
from threading import Thread
from typing import Annotated

from w2v_cli.base.errors import W2VError
from w2v_cli.base.report import log
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.cli.options import AsJson, MemberName, MinCount, ModelPath, Output, open_model
from w2v_cli.cli.parameters import Argument, Option
from w2v_cli.cli.printing import print_json
from w2v_cli.corpus.settings import ReadSettings

Font = Annotated[
    str | None, Option(help="A font file or family. Default: one that fits the labels.")
]


def plot(
    folder: WorkFolder,
    words: Annotated[list[str] | None, Argument(help="Words or expressions.")] = None,
    output: Output = None,
    neighbours: Annotated[
        int,
        Option("--neighbours", "--neighbors", "-n", help="Add this many of each word's nearest."),
    ] = 0,
    arrows: Annotated[
        bool, Option("--arrows", help="Take the words in pairs, and join each by an arrow.")
    ] = False,
    analogy: Annotated[
        bool, Option("--analogy", help="Take three words, and draw A - B + C and its answer.")
    ] = False,
    loss: Annotated[bool, Option("--loss", help="Draw the training curve instead.")] = False,
    dictionary: Annotated[
        Path | None,
        Option("--dict", help="Colour by its categories. With no words, draw all of its own."),
    ] = None,
    min_count: MinCount = None,
    font: Font = None,
    model_file: ModelPath = None,
    member: MemberName = None,
    as_json: AsJson = False,
) -> None:
    """Draw a 2-D map of words, or the training curve.

    The output's name ends in .png, .svg, .pdf or .html. By default it is map.png or loss.png in
    the work folder.

    \b
    Example:
      w2v plot 研究 电脑 雅典 数学 数学家 学院 函数 定理 实数 复数 -o map.png
      w2v plot 数学 音乐 足球 --neighbours 8 -o map.html
      w2v plot 中国 北京 法国 巴黎 日本 东京 --arrows
      w2v plot --dict dictionary.csv
      w2v plot --loss
    """
    from w2v_cli.views import plotting

    if loss and (words or neighbours or arrows or analogy or dictionary):
        raise W2VError("--loss draws the training curve, not a map. Give it no words.")
    if not (loss or words or dictionary):
        raise W2VError("Name the words to draw, as in `w2v plot 数学 物理 音乐`, or use --loss.")
    model = open_model(folder, model_file, member)
    output = output or folder.root / ("loss.png" if loss else "map.png")
    if loss:
        drawn: object = plotting.plot_loss(model, output, font=font)
    else:
        word_map = plotting.plot(
            model,
            words or (),
            output,
            neighbours=neighbours,
            arrows=arrows,
            analogy=analogy,
            dict=dictionary,
            min_count=min_count,
            font=font,
        )
        drawn = asdict(word_map) | {"points": [point._asdict() for point in word_map.points]}
    if as_json:
        print_json(drawn)


def explore(
    folder: WorkFolder,
    settings: ReadSettings,
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE]...", help="Text for the sentences. Default: the model's corpus."),
    ] = None,
    port: Annotated[
        int | None, Option(help="0 takes any free one. Default: 8642 if it is free.")
    ] = None,
    open_page: Annotated[bool, Option("--open", help="Open it in the browser.")] = False,
    model_file: ModelPath = None,
    member: MemberName = None,
) -> None:
    """Serve a page for exploring the model, to this machine only.

    \b
    Example:
      w2v explore --open
    """
    import webbrowser

    from w2v_cli.base.reading import check_inputs
    from w2v_cli.views.explorer import create_app
    from w2v_cli.views.sentences import SentenceSource
    from w2v_cli.views.server import serve

    model, texts = open_model(folder, model_file, member), files or []
    check_inputs(path for path in texts if not path.is_dir())
    if any(not (path.is_file() or path.is_dir()) for path in texts):
        raise W2VError("The explorer reads its text again and again, so it cannot take a pipe.")
    source = SentenceSource(texts, settings)
    app, keys, needs_key = create_app(model, source), source.keys, source.has_text_for(model)
    del model  # It maps the file, which must stay free to be replaced.

    def announce(address: str) -> None:
        log.info("Exploring %s. Press Ctrl-C to stop.", model_file or folder.model)
        with_key = f"{address}#key={keys.key}" if needs_key else address
        # A script that reads the address adds its own paths to it.
        print(with_key if sys.stdout.isatty() else address, flush=True)
        if needs_key and not sys.stdout.isatty():
            print(f"With example sentences: {with_key}", file=sys.stderr, flush=True)
        if open_page:
            # A browser in the terminal returns only when it is closed, and needs us to answer.
            Thread(
                target=webbrowser.open,
                args=[f"{address}#key={keys.ticket()}" if needs_key else address],
                daemon=True,
            ).start()

    serve(app, port, announce)
