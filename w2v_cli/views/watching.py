"""The model that a file holds now, for a server that outlives retraining and copying."""

import threading
from copy import deepcopy
from dataclasses import replace

from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import version_of
from w2v_cli.vectors.model import Model
from w2v_cli.vectors.model_file import read_model


class WatchedModel:
    """Read into memory, since `cp` truncates a file, and a truncated mapping is a bus error."""

    def __init__(self, model: Model) -> None:
        self._path, self._member, self._folder = model.path, model.member, model.folder
        self._lock = threading.Lock()
        self._version = self._version_on_disk()
        self._model = self._read()
        self._trouble: str | None = None

    def current(self) -> tuple[Model, str | None]:
        """The latest model that could be read, and why, if the file now holds no such model."""
        with self._lock:
            if (version := self._version_on_disk()) != self._version:
                self._version = version
                try:
                    self._model, self._trouble = self._read(), None
                except (W2VError, OSError) as error:
                    self._trouble = str(error)
            return self._model, self._trouble

    def _version_on_disk(self) -> tuple[int, ...] | None:
        try:
            return version_of(self._path)
        except OSError:
            return None

    def _read(self) -> Model:
        whole = read_model(self._path, folder=self._folder, mapped=False)
        file = Model(whole, self._path, self._member).file
        # A copy of what queries need lets go of the raw weights, two thirds of the file.
        model = Model(
            deepcopy(replace(file, members={}, verify=lambda: None)),
            self._path,
            folder=self._folder,
        )
        model.suggest("词")  # Loads the segmenter, which the first key pressed should not wait for.
        return model
