"""The `w2v` command: finds the subcommand, and turns faults into short messages."""

import atexit
import gc
import importlib
import io
import logging
import os
import signal
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from w2v_cli import __version__
from w2v_cli.cli.options import with_options
from w2v_cli.errors import W2VError
from w2v_cli.report import log

# Each command's module and function. Only the module that is asked for gets imported.
_COMMANDS_BY_JOB = {
    "Make a model": {
        "run": "run.run",
        "extract": "extract.extract",
        "convert": "text.convert",
        "segment": "text.segment",
        "phrases": "text.phrases",
        "train": "train.train",
        "finish": "finish.finish",
    },
    "Ask it": {
        "similar": "queries.similar",
        "analogy": "queries.analogy",
        "similarity": "queries.similarity",
        "vector": "queries.vector",
        "odd-one-out": "queries.odd_one_out",
        "axis": "axis.axis",
        "examples": "examples.examples",
    },
    "Measure with it": {
        "expand": "measure.expand",
        "score": "measure.score",
        "embed": "measure.embed",
    },
    "Look into it": {
        "info": "info.info",
        "vocab": "vocab.vocab",
        "evaluate": "evaluate.evaluate",
        "compare": "compare.compare",
        "plot": "views.plot",
        "explore": "views.explore",
    },
    "Exchange vectors with other tools": {
        "export": "formats.export",
        "import": "formats.import_",
    },
}
COMMANDS = {name: place for job in _COMMANDS_BY_JOB.values() for name, place in job.items()}


class _GroupedByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        room = formatter.width - width - 6
        for job, names in _COMMANDS_BY_JOB.items():
            with formatter.section(job):
                formatter.write_dl(
                    [
                        (name.ljust(width), self.commands[name].get_short_help_str(room))
                        for name in names
                    ]
                )


def build_app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        cls=_GroupedByJob,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    @app.callback(invoke_without_command=True)
    def about(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
        """Word vectors from a Wikipedia dump or your own text.

        \b
        Example:
          w2v run zhwiki-latest-pages-articles.xml.bz2
          w2v similar 学院
        """
        if version:
            print(f"w2v {__version__}")

    asked = [name for name in arguments[:1] if name in COMMANDS]
    for name in asked or COMMANDS:
        module, function = COMMANDS[name].split(".")
        command = getattr(importlib.import_module(f"w2v_cli.cli.{module}"), function)
        app.command(name)(with_options(command))
    return app


def run(arguments: list[str]) -> None:
    """Always ends in SystemExit."""
    log.handlers = [logging.StreamHandler()]
    try:
        build_app(arguments)(arguments, prog_name="w2v")
    except (W2VError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
    except MemoryError as error:
        print(f"Error: out of memory. {error}", file=sys.stderr)
        sys.exit(1)


def main() -> None:
    # Looking for cycles among freshly imported modules, and again at exit, is a seventh of a query.
    gc.set_threshold(50_000)
    # torch's extensions would list what was never collected, as leaks.
    atexit.register(lambda: None if "torch" in sys.modules else gc.freeze())
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # A polite kill cleans up and checkpoints just as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.getfilesystemencoding() == "ascii" and not sys.flags.utf8_mode:
        # The C locale, with Python's own way out of it switched off: words would be garbled.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    run(sys.argv[1:])
