"""The model file: named arrays and a recipe in one safetensors file. See docs/model-format.md."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v_cli.errors import W2VError
from w2v_cli.recipe import Recipe

FORMAT_VERSION = 1
Array = NDArray[Any]


@dataclass(frozen=True)
class Member:
    """One trained network. `input` and `output` are the raw weights that `--update` needs."""

    input: Array
    output: Array
    vectors: Array | None = None
    """This member's own finished vectors; only the members of an ensemble have them."""


@dataclass(frozen=True)
class RareWords:
    """Words under min-count, by sorted hash, so that a shared model does not spell them out."""

    hashes: NDArray[np.uint64]
    counts: NDArray[np.uint32]


@dataclass(frozen=True)
class Features:
    """Parts of words (`subwords.features_of`). Their mean stands in for an unknown word."""

    names: bytes
    vectors: Array


@dataclass(frozen=True)
class ModelFile:
    words: bytes
    """UTF-8, each word followed by a newline, in the order of the rows."""
    vectors: Array
    recipe: Recipe
    counts: NDArray[np.int64] | None = None
    members: dict[str, Member] = field(default_factory=dict)
    rare: RareWords | None = None
    features: Features | None = None


def word_hashes(words: Iterable[bytes]) -> NDArray[np.uint64]:
    import xxhash

    return np.fromiter(map(xxhash.xxh3_64_intdigest, words), np.uint64)


def write_model(draft: Path, model: ModelFile) -> None:
    """Write straight to `draft`, a name from `files.whole_path`."""
    from safetensors.numpy import save_file

    tensors = {"words": np.frombuffer(model.words, np.uint8), "vectors": model.vectors}
    if model.counts is not None:
        tensors["counts"] = model.counts
    for name, member in model.members.items():
        tensors |= {f"{name}.{k}": v for k, v in vars(member).items() if v is not None}
    if model.rare:
        tensors |= {"rare.hashes": model.rare.hashes, "rare.counts": model.rare.counts}
    if model.features:
        tensors["features.names"] = np.frombuffer(model.features.names, np.uint8)
        tensors["features.vectors"] = model.features.vectors
    metadata = {"w2v": str(FORMAT_VERSION), "recipe": json.dumps(model.recipe.as_dict())}
    save_file({k: np.ascontiguousarray(v) for k, v in tensors.items()}, draft, metadata)


def read_model(path: Path) -> ModelFile:
    if not path.is_file():
        raise W2VError(f"There is no model at {path}. Run `w2v train`, or name one with -m.")
    data = np.memmap(path, np.uint8, "r")
    start = 8 + int(data[:8].view("<u8")[0])
    header = json.loads(data[8:start].tobytes())
    metadata = header.pop("__metadata__")
    kinds = {"U8": "u1", "U32": "<u4", "U64": "<u8", "I64": "<i8", "F32": "<f4"}
    tensors = {
        name: data[start:][slice(*item["data_offsets"])]
        .view(kinds[item["dtype"]])
        .reshape(item["shape"])
        for name, item in header.items()
    }
    return ModelFile(
        tensors["words"].tobytes(),
        tensors["vectors"],
        Recipe.from_dict(json.loads(metadata["recipe"])),
        tensors.get("counts"),
        {
            name: Member(*(tensors.get(f"{name}.{k}") for k in ("input", "output", "vectors")))
            for name in ("skipgram", "cbow")
            if f"{name}.input" in tensors
        },
        RareWords(tensors["rare.hashes"], tensors["rare.counts"])
        if "rare.hashes" in tensors
        else None,
        Features(tensors["features.names"].tobytes(), tensors["features.vectors"])
        if "features.names" in tensors
        else None,
    )
