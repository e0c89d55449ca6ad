"""The model file: named arrays and a recipe in one safetensors file. See docs/model-format.md."""

import json
import mmap
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from w2v_cli.arrays import Array, spans
from w2v_cli.errors import W2VError
from w2v_cli.recipe import Recipe

FORMAT_VERSION = 1

_KINDS = {"U8": "u1", "I8": "i1", "U32": "<u4", "U64": "<u8", "I64": "<i8"}
_KINDS |= {"F16": "<f2", "F32": "<f4", "F64": "<f8"}
_LONGEST_HEADER = 100_000_000  # safetensors' own limit


@dataclass(frozen=True)
class Member:
    """One trained network. `input` and `output` are the raw weights that `--update` needs."""

    input: Array
    output: Array
    vectors: Array | None = None
    """This member's own finished vectors; only the members of an ensemble have them."""
    norms: Array | None = None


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
    scales: Array | None = None
    """What each row of int8 vectors is multiplied by."""
    norms: Array | None = None
    """The length of each stored row. Filled on reading; writing works them out afresh."""


def row_norms(rows: Array) -> NDArray[np.float32]:
    norms = np.empty(len(rows), np.float32)
    for span in spans(len(rows)):
        # In float64, where the square of a float32 can neither overflow nor vanish.
        block = rows[span].astype(np.float64)
        with np.errstate(over="ignore"):
            norms[span] = np.sqrt(np.vecdot(block, block))
    return norms


def write_model(draft: Path, model: ModelFile) -> None:
    """Write straight to `draft`, a name from `files.whole_path`. Copies no contiguous array."""
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    arrays = {name: np.ascontiguousarray(array) for name, array in _arrays_of(model).items()}
    if not all(np.isfinite(array).all() for name, array in arrays.items() if "norms" in name):
        raise W2VError("The vectors hold NaN or numbers too large to use, so nothing was saved.")
    recipe = json.dumps(model.recipe.as_dict())
    checksums = {name: _checksum(array) for name, array in arrays.items()}
    checksums["recipe"] = xxhash.xxh3_64_hexdigest(recipe.encode())
    # One key, since safetensors writes several in an order that changes from run to run.
    about = {"format": FORMAT_VERSION, "recipe": json.loads(recipe), "checksums": checksums}
    usual = draft.with_name(draft.name + ".mode")
    usual.touch()
    try:
        save_file(arrays, draft, {"w2v": json.dumps(about)})
        shutil.copymode(usual, draft)  # safetensors ignores the umask.
    except SafetensorError as error:
        raise OSError(str(error)) from error
    finally:
        usual.unlink()


def read_model(path: Path, check_matrices: bool = True) -> ModelFile:
    """Map the file, read-only. Without `check_matrices`, no matrix is touched."""
    if not path.is_file():
        raise W2VError(f"There is no model at {path}. Run `w2v train`, or name one with -m.")
    with path.open("rb") as stream:
        head = stream.read(9)
        start = 8 + int.from_bytes(head[:8], "little")
        if head[8:] != b"{" or start > _LONGEST_HEADER:
            raise _foreign(path)
        data = np.frombuffer(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)
    try:
        header = json.loads(data[8:start].tobytes())
        if "w2v" not in header.get("__metadata__", ()):
            raise _foreign(path)
        about = json.loads(header.pop("__metadata__")["w2v"])
        if about["format"] > FORMAT_VERSION:
            raise W2VError(
                f"{path} is in model format {about['format']}, and this w2v reads up to "
                f"{FORMAT_VERSION}. Upgrade w2v."
            )
        arrays = _mapped_arrays(header, data[start:])
        found = {"recipe": xxhash.xxh3_64_hexdigest(json.dumps(about["recipe"]).encode())}
        found |= {k: _checksum(v) for k, v in arrays.items() if check_matrices or v.ndim == 1}
        if {*arrays, "recipe"} != set(about["checksums"]):
            raise ValueError("an array is missing")
        for name, checksum in found.items():
            if checksum != about["checksums"][name]:
                raise ValueError(f"the checksum of `{name}` is wrong")
        return _checked(_model_of(arrays, Recipe.from_dict(about["recipe"])))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        reason = str(error) if type(error) is ValueError else "its header is unreadable"
        raise damaged(path, reason) from error


def damaged(path: Path, reason: str) -> W2VError:
    return W2VError(f"{path} is damaged: {reason}. Copy it again, or make it anew.")


def _foreign(path: Path) -> W2VError:
    return W2VError(
        f"{path} is not a w2v model, or is damaged. "
        "If it holds another tool's vectors, convert it with `w2v import`."
    )


def _checksum(array: Array) -> str:
    return xxhash.xxh3_64_hexdigest(array.reshape(-1).view(np.uint8).data)


def _mapped_arrays(header: dict[str, Any], data: Array) -> dict[str, Array]:
    promised = max(item["data_offsets"][1] for item in header.values())
    if promised != len(data):
        raise ValueError(f"its arrays take {len(data):,} bytes instead of {promised:,}")
    return {
        name: data[slice(*item["data_offsets"])].view(_KINDS[item["dtype"]]).reshape(item["shape"])
        for name, item in header.items()
    }


def _arrays_of(model: ModelFile) -> dict[str, Array]:
    arrays = {
        "words": np.frombuffer(model.words, np.uint8),
        "vectors": model.vectors,
        "norms": row_norms(model.vectors),
        "scales": model.scales,
        "counts": model.counts,
    }
    for name, member in model.members.items():
        arrays |= {f"{name}.input": member.input, f"{name}.output": member.output}
        if member.vectors is not None:
            arrays[f"{name}.vectors"] = member.vectors
            arrays[f"{name}.norms"] = row_norms(member.vectors)
    if model.rare:
        arrays |= {"rare.hashes": model.rare.hashes, "rare.counts": model.rare.counts}
    if model.features:
        arrays["features.names"] = np.frombuffer(model.features.names, np.uint8)
        arrays["features.vectors"] = model.features.vectors
    return {name: array for name, array in arrays.items() if array is not None}


def _model_of(arrays: dict[str, Array], recipe: Recipe) -> ModelFile:
    members = {
        name: Member(
            arrays[f"{name}.input"],
            arrays[f"{name}.output"],
            arrays.get(f"{name}.vectors"),
            arrays[f"{name}.norms"] if f"{name}.vectors" in arrays else None,
        )
        for name in ("skipgram", "cbow")
        if f"{name}.input" in arrays
    }
    rare = features = None
    if "rare.hashes" in arrays:
        rare = RareWords(arrays["rare.hashes"], arrays["rare.counts"])
    if "features.names" in arrays:
        features = Features(arrays["features.names"].tobytes(), arrays["features.vectors"])
    words, counts, scales = arrays["words"].tobytes(), arrays.get("counts"), arrays.get("scales")
    return ModelFile(
        words, arrays["vectors"], recipe, counts, members, rare, features, scales, arrays["norms"]
    )


def _checked(model: ModelFile) -> ModelFile:
    """Raises ValueError unless the arrays fit together."""
    size, dim = _count_lines(model.words), model.vectors.shape[-1]
    shapes: list[tuple[Array | None, tuple[int, ...]]] = [(model.vectors, (size, dim))]
    shapes += [(array, (size,)) for array in (model.norms, model.counts, model.scales)]
    for member in model.members.values():
        if member.vectors is not None:
            shapes += [(member.vectors, (size, member.vectors.shape[-1])), (member.norms, (size,))]
    if model.rare:
        shapes.append((model.rare.counts, model.rare.hashes.shape))
    if model.features:
        shapes.append((model.features.vectors, (_count_lines(model.features.names), dim)))
    if not size * dim or any(array is not None and array.shape != shape for array, shape in shapes):
        raise ValueError("its arrays do not fit together")
    return model


def _count_lines(text: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))
