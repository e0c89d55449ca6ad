"""A run's weights and its place in the schedule, kept beside the model until that is whole."""

import json
import time
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from w2v_cli.arrays import Array, row_blocks
from w2v_cli.errors import W2VError
from w2v_cli.files import whole_file
from w2v_cli.training.network import Network

_BYTES_PER_SECOND = 400e6  # A guess, until the first save has been timed.
_TRAINING_PER_SAVING = 50
_SHORTEST_INTERVAL = 1.0
_NUMBERS_PER_ENTRY = 1 << 22
_UNREADABLE = (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile)


@dataclass
class Progress:
    losses: dict[str, list[float]] = field(default_factory=dict)
    """The mean loss of each member's finished epochs. The rest is of the epoch under way."""
    spans: int = 0
    loss: float = 0.0
    predictions: float = 0.0

    @property
    def place(self) -> tuple[int, int]:
        return sum(map(len, self.losses.values())), self.spans


class Checkpoint:
    """`work` describes the corpus and the settings; only a run of the same work may resume."""

    def __init__(self, output: Path, work: dict[str, Any], networks: dict[str, Network]) -> None:
        self.path = checkpoint_path(output)
        self._work, self._networks = work, networks
        self._saved_place = (0, 0)
        self._put_off(sum(rows.nbytes for rows in self._entries().values()) / _BYTES_PER_SECOND)

    @property
    def is_due(self) -> bool:
        return time.monotonic() > self._due

    def save(self, progress: Progress) -> None:
        start = time.monotonic()
        if progress.place > self._saved_place:
            state = json.dumps({"work": self._work, "progress": asdict(progress)}).encode()
            entries: dict[str, Any] = {"state": np.frombuffer(state, np.uint8), **self._entries()}
            with whole_file(self.path) as stream:
                np.savez(stream, allow_pickle=False, **entries)
        self._put_off(time.monotonic() - start)

    def restore(self) -> Progress:
        try:
            with np.load(self.path, allow_pickle=False) as saved:
                state = json.loads(saved["state"].tobytes())
                self._check_same_work(state["work"])
                for name, rows in self._entries().items():
                    rows[:] = saved[name]
                return Progress(**state["progress"])
        except _UNREADABLE as error:
            raise W2VError(f"{self.path} is damaged. Train again without --resume.") from error

    def spare_earlier(self) -> None:
        """Someone who forgot --resume keeps the earlier checkpoint until this run overtakes it."""
        try:
            with np.load(self.path, allow_pickle=False) as saved:
                state = json.loads(saved["state"].tobytes())
            if state["work"] == self._work:
                self._saved_place = Progress(**state["progress"]).place
        except _UNREADABLE:
            pass

    def _check_same_work(self, saved: dict[str, Any]) -> None:
        changes = [name for name, value in self._work.items() if saved.get(name) != value]
        if "min_count" not in changes and "corpus" in changes:
            raise W2VError(
                f"The corpus has changed since {self.path} was saved. "
                "Give the same text, or train again without --resume."
            )
        for name in changes:
            raise W2VError(
                f"{self.path} was saved with --{name.replace('_', '-')} {saved.get(name)}, not "
                f"{self._work[name]}. Give the same text and settings, or leave out --resume."
            )

    def _entries(self) -> dict[str, Array]:
        """In blocks and without padding: reading copies little, and any processor can go on."""
        entries = {}
        for member, network in self._networks.items():
            for name, padded in vars(network).items():
                matrix = padded[:, : self._work["dim"]]
                for block in row_blocks(matrix, _NUMBERS_PER_ENTRY):
                    entries[f"{member}.{name}.{block.start}"] = matrix[block]
        return entries

    def _put_off(self, seconds_to_save: float) -> None:
        interval = max(_TRAINING_PER_SAVING * seconds_to_save, _SHORTEST_INTERVAL)
        self._due = time.monotonic() + interval


def checkpoint_path(output: Path) -> Path:
    return output.with_name(output.name + ".checkpoint")
