"""The `w2v` command: finds the subcommand, and turns faults into short messages."""

import atexit
import errno
import gc
import importlib
import io
import logging
import os
import signal
import sys
from typing import Any

import click

from w2v_cli import __version__
from w2v_cli.base.errors import W2VError
from w2v_cli.base.report import log
from w2v_cli.cli.options import command_for

# Each command's module and function. Only the module that is asked for gets imported.
_COMMANDS_BY_JOB = {
    "Make a model": {
        "run": "run.run",
        "extract": "extract.extract",
        "convert": "text.convert",
        "segment": "text.segment",
        "phrases": "text.phrases",
        "train": "train.train",
        "finish": "train.finish",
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


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(128 + signal.SIGINT)
        except OSError as error:
            # How Windows reports a closed pipe. Elsewhere, click takes care of that.
            if os.name == "nt" and error.errno == errno.EINVAL and not error.filename:
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                ctx.exit(1)
            raise

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in COMMANDS else None

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in COMMANDS:  # So that click can suggest one.
            self.commands = {name: click.Command(name) for name in COMMANDS}
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for job, names in _COMMANDS_BY_JOB.items():
            with formatter.section(job):
                summaries = (_command(name).get_short_help_str(100) for name in names)
                formatter.write_dl([(n.ljust(width), next(summaries)) for n in names])


def _command(name: str) -> click.Command:
    module, function = COMMANDS[name].split(".")
    return command_for(name, getattr(importlib.import_module(f"w2v_cli.cli.{module}"), function))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="w2v %(version)s", help="Print the version.")
def _w2v() -> None:
    """Word vectors from a Wikipedia dump or your own text.

    \b
    Example:
      w2v run zhwiki-latest-pages-articles.xml.bz2
      w2v similar 学院
    """


def run(arguments: list[str]) -> None:
    """Always ends in SystemExit."""
    log.handlers = [logging.StreamHandler()]
    try:
        _w2v(arguments, prog_name="w2v")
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
