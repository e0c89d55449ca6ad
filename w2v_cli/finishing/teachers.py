"""What `--teacher` names: another `.w2v` model, or a transformer in a folder or on the hub."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

import numpy as np
import xxhash

from w2v_cli.base.array_file import read_arrays, write_arrays
from w2v_cli.base.arrays import Array, slices, word_hashes
from w2v_cli.base.errors import W2VError, import_extra
from w2v_cli.base.files import digest_of, whole_path
from w2v_cli.base.recipe import Recipe
from w2v_cli.base.report import log, progress
from w2v_cli.tokens.vocabulary import WordIndex
from w2v_cli.vectors.model import load

# Settings, vocabularies and weights. Neither code nor pickles.
_MODEL_FILES = ("*.json", "*.txt", "*.model", "*.safetensors")
_PICKLED_WEIGHTS = ("pytorch_model*.bin", "adapter_model.bin")
# An interrupted run loses at most this many words' work.
_WORDS_PER_CACHE_FILE = 8192


class Teacher(Protocol):
    @property
    def label(self) -> str:
        """Fit for a shared recipe: a hub's name, and never a path."""

    @property
    def digest(self) -> str:
        """Changes whenever the teacher does."""

    def vectors(self, words: list[str], threads: int) -> Array:
        """A row for each word, which is zero if the teacher does not know it."""


def open_teacher(name: str) -> Teacher:
    """Finds the teacher, and downloads it if need be, so that a fault shows before training."""
    path = Path(name).expanduser()
    if path.is_file():
        return _StoredVectors(path)
    is_path = path.suffix == ".w2v" or path.is_absolute() or name.startswith(".")
    if not path.is_dir() and (is_path or Path(path.parts[0]).is_dir()):
        raise W2VError(f"There is no teacher at {name}. Name a .w2v file or a model's folder.")
    if not find_spec("sentence_transformers"):  # Importing it takes seconds, and may be needless.
        import_extra("sentence_transformers", "teacher", f"--teacher {name}")
    if path.is_dir():
        return _Transformer(path, name, "a local transformer")
    return _Transformer(_downloaded(name), name, name)


class _StoredVectors:
    label = "a local .w2v model"

    def __init__(self, path: Path) -> None:
        self._model, self.digest = load(path), str(digest_of(path))
        self._model.file.verify()

    def vectors(self, words: list[str], threads: int) -> Array:
        rows = np.array([-1 if row is None else row for row in map(self._model.row, words)])
        meanings = self._model.meanings
        vectors = np.zeros((len(words), meanings.dim), np.float16)
        for span in slices(len(words)):
            known = rows[span] >= 0
            vectors[span][known] = meanings.matrix.unit_rows(rows[span][known])
        return vectors


class _Transformer:
    """Reads each word once: its vectors are kept in the user's cache folder, by the word's hash."""

    def __init__(self, folder: Path, name: str, label: str) -> None:
        import platformdirs

        _check_weights(folder, name)
        files = sorted(path for pattern in _MODEL_FILES for path in folder.rglob(pattern))
        self.label, self._folder, self._name = label, folder, name
        self.digest = xxhash.xxh3_128_hexdigest(str(list(map(digest_of, files))).encode())
        self._cache = platformdirs.user_cache_path("w2v") / "teachers" / self.digest

    def vectors(self, words: list[str], threads: int) -> Array:
        hashes = word_hashes(map(str.encode, words))
        parts = list(self._cached())
        held = np.concatenate([hashes[:0], *(keys for keys, _ in parts)])
        if len(missing := np.flatnonzero(~np.isin(hashes, held))):
            parts += self._read([words[row] for row in missing], hashes[missing], threads)
        index = WordIndex(hashes)
        vectors = np.zeros((len(words), parts[0][1].shape[1]), np.float16)
        for keys, values in parts:
            rows = index.find(keys)
            vectors[rows[rows >= 0]] = values[rows >= 0]
        return vectors

    def _cached(self) -> Iterator[tuple[Array, Array]]:
        for path in sorted(self._cache.glob("*.safetensors")):
            try:
                file = read_arrays(path)
                file.verify()
            except (W2VError, OSError):
                continue  # Its words are read again.
            yield file.arrays["hashes"], file.arrays["vectors"]

    def _read(self, words: list[str], hashes: Array, threads: int) -> Iterator[tuple[Array, Array]]:
        log.info("finish: %s reads %s words, once.", self._name, f"{len(words):,}")
        from w2v_cli.finishing.transformer import WordEncoder

        encoder = WordEncoder(self._folder, self._name, threads)
        with progress("teacher", len(words), " words") as bar:
            for span in slices(len(words), _WORDS_PER_CACHE_FILE):
                vectors = encoder.encode(words[span], bar.update)
                self._keep(hashes[span], vectors)
                yield hashes[span], vectors

    def _keep(self, hashes: Array, vectors: Array) -> None:
        path = self._cache / f"{xxhash.xxh3_64_hexdigest(hashes.tobytes())}.safetensors"
        with suppress(W2VError, OSError):  # With no folder to write in, each run reads anew.
            path.unlink(missing_ok=True)
            with whole_path(path) as draft:
                write_arrays(draft, {"hashes": hashes, "vectors": vectors}, Recipe("teacher"))


def _downloaded(name: str) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if not log.isEnabledFor(logging.INFO):
        disable_progress_bars()
    try:
        return Path(snapshot_download(name, allow_patterns=list(_MODEL_FILES)))
    except Exception as error:  # The hub's client and its HTTP library raise many kinds.
        raise W2VError(
            f"--teacher {name} is no file or folder here, and Hugging Face did not give it: "
            f"{str(error).strip().splitlines()[0]}"
        ) from error


def _check_weights(folder: Path, name: str) -> None:
    pickled = (path for pattern in _PICKLED_WEIGHTS for path in folder.rglob(pattern))
    if not any(folder.rglob("*.safetensors")) or any(
        not any(path.parent.glob("model.safetensors*")) for path in pickled
    ):
        raise W2VError(
            f"{name} lacks weights in the safetensors format. w2v reads no others, since pickled "
            "ones can run code. If you trust it, convert it with transformers' `save_pretrained`."
        )
