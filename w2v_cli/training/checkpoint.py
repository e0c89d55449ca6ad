"""A run's weights and its place in the schedule, kept beside the model until that is whole."""

import glob
import json
import math
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from w2v_cli.base.arrays import Array, row_blocks
from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import whole_file
from w2v_cli.base.report import log
from w2v_cli.base.settings import flag_for
from w2v_cli.training.network import Network

_BYTES_PER_SECOND = 400e6  # A guess, until the first save has been timed.
_TRAINING_PER_SAVING = 50
_SHORTEST_INTERVAL = 1.0
_NUMBERS_PER_ENTRY = 1 << 22


@dataclass
class Progress:
    losses: dict[str, list[float]] = field(default_factory=dict)
    """The loss after each member's finished epochs. The rest is of the epoch under way."""
    spans: int = 0
    loss: float = 0.0
    predictions: float = 0.0
    merged: bool = False
    """Whether an update has been weighed against the earlier model, which must happen once."""

    @property
    def place(self) -> tuple[int, int]:
        return sum(map(len, self.losses.values())), self.spans


class Checkpoint:
    """A run's state on disk.

    `work` describes the corpus and the settings; only a run of the same work may resume.

    Each work has a file of its own beside the output, and leaves the others' alone.
    """

    def __init__(self, output: Path, work: dict[str, Any], networks: dict[str, Network]) -> None:
        self._output, self._work, self._networks = output, work, networks
        self.path = next(path for path in _names(output) if not path.exists())
        self._saved_place = (0, 0)
        self._put_off(sum(rows.nbytes for rows in self._entries().values()) / _BYTES_PER_SECOND)

    @property
    def is_due(self) -> bool:
        return time.monotonic() > self._due

    def start(self, resume: bool) -> Progress:
        """Where the run begins, with the saved weights if it resumes.

        Someone who forgot --resume keeps the saved state until this run overtakes it.
        """
        complaints = []
        for path in checkpoints_of(self._output):
            try:
                with _opened(path) as (state, saved):
                    self._check_same_work(state["work"], path)
                    progress = Progress(**state["progress"])
                    for name, rows in self._entries().items() if resume else ():
                        rows[:] = saved[name]
            except W2VError as error:
                complaints.append(error)
                if not resume:
                    log.warning("%s is damaged, or of other work, and stays as it is.", path)
                continue
            self.path = path
            if resume:
                log.info("train: going on from %s.", path)
                self._saved_place = progress.place
                return progress
            log.warning("Starting over. With --resume, training would go on from %s.", path)
            self._saved_place = progress.place if _is_whole(path) else (0, 0)
            break
        if resume:
            raise complaints[0]
        return Progress()

    def save(self, progress: Progress) -> None:
        """Saves the state. Training goes on if that fails, since there may be room by its end."""
        start = time.monotonic()
        try:
            self._save(progress)
        except W2VError as error:
            log.warning("\n%s Training goes on without this checkpoint.", error)
        self._put_off(time.monotonic() - start)

    def rescue(self, progress: Progress) -> str:
        """Save a run that is ending early, wherever there is room, and say how to go on."""
        with suppress(W2VError):
            self._save(progress)
            return f"The same command with --resume goes on from {self.path}."
        with suppress(OSError), ExitStack() as on_failure:
            spare = Path(tempfile.mkdtemp(prefix="w2v-")) / self.path.name
            on_failure.callback(shutil.rmtree, spare.parent)
            with spare.open("wb") as stream:
                self._write(stream, progress)
            on_failure.pop_all()
            return f"Move {spare} to {self.path}, and the same command with --resume goes on."
        return "There was no room for a checkpoint either, there or in the temporary folder."

    def _save(self, progress: Progress) -> None:
        if progress.place > self._saved_place:
            with whole_file(self.path) as stream:
                self._write(stream, progress)

    def _write(self, stream: BinaryIO, progress: Progress) -> None:
        state = json.dumps({"work": self._work, "progress": asdict(progress)}).encode()
        entries: dict[str, Any] = {"state": np.frombuffer(state, np.uint8), **self._entries()}
        np.savez(stream, allow_pickle=False, **entries)

    def _check_same_work(self, saved: dict[str, Any], path: Path) -> None:
        changes = [name for name, value in self._work.items() if saved.get(name) != value]
        if "update" in changes:
            raise W2VError(
                f"{path} was saved with another --update model, or none. "
                "Give the same, or train again without --resume."
            )
        if "min_count" not in changes and "corpus" in changes:
            raise W2VError(
                f"The corpus has changed since {path} was saved. "
                "Give the same text, or train again without --resume."
            )
        for name in changes:
            raise W2VError(
                f"{path} was saved with {flag_for(name)} {saved.get(name)}, not "
                f"{self._work[name]}. Give the same text and settings, or leave out --resume."
            )

    def _entries(self) -> dict[str, Array]:
        """The arrays to save.

        In blocks and without padding: reading copies little, and any processor can go on.
        """
        entries = {}
        for member, network in self._networks.items():
            for name, matrix in network.state(self._work["dim"]).items():
                for block in row_blocks(matrix, _NUMBERS_PER_ENTRY):
                    entries[f"{member}.{name}.{block.start}"] = matrix[block]
        return entries

    def _put_off(self, seconds_to_save: float) -> None:
        interval = max(_TRAINING_PER_SAVING * seconds_to_save, _SHORTEST_INTERVAL)
        self._due = time.monotonic() + interval


class NoCheckpoint(Checkpoint):
    """For a replicate or a group, which starts over if it is stopped."""

    def __init__(self) -> None:
        self._due = math.inf

    def rescue(self, progress: Progress) -> str:
        return "The replicate or group that was under way will start over."


def checkpoints_of(output: Path) -> list[Path]:
    name = glob.escape(output.name)
    patterns = f"{name}.checkpoint", f"{name}.[0-9]*.checkpoint"
    return [path for pattern in patterns for path in sorted(output.parent.glob(pattern))]


def released_defaults(output: Path) -> dict[str, Any]:
    """The settings of a checkpoint from w2v 0.1.0 whose defaults have changed since."""
    for path in checkpoints_of(output):
        with suppress(W2VError), _opened(path) as (state, _):
            if "chars" in state["work"]:  # Finishing was part of the work then.
                return {name: state["work"][name] for name in ("model", "epochs")}
    return {}


def _names(output: Path) -> Iterator[Path]:
    yield output.with_name(f"{output.name}.checkpoint")
    yield from (output.with_name(f"{output.name}.{number}.checkpoint") for number in count(2))


@contextmanager
def _opened(path: Path) -> Iterator[tuple[dict[str, Any], Any]]:
    """A checkpoint's state and its arrays."""
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as saved:
            yield json.loads(saved["state"].tobytes()), saved
    except W2VError:
        raise
    except Exception as error:  # zipfile and numpy raise a dozen kinds, by the byte that is hit.
        raise W2VError(f"{path} is damaged. Delete it, and train without --resume.") from error


def _is_whole(path: Path) -> bool:
    with suppress(W2VError), _opened(path) as (_, saved):
        return saved.zip.testzip() is None
    return False
