"""Named arrays and a recipe in one checksummed safetensors file, as models and their notes are."""

import json
import mmap
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash

from w2v_cli.base.arrays import Array
from w2v_cli.base.errors import W2VError
from w2v_cli.base.recipe import Recipe

FORMAT_VERSION = 1

_KINDS = {"U8": "u1", "I8": "i1", "U32": "<u4", "U64": "<u8", "I64": "<i8"}
_KINDS |= {"F16": "<f2", "F32": "<f4", "F64": "<f8"}
_LONGEST_HEADER = 100_000_000  # safetensors' own limit


class ArrayFile(NamedTuple):
    arrays: dict[str, Array]
    recipe: Recipe
    fingerprint: str
    """A hash of the checksums, which tells the file from any other under whatever name."""
    verify: Callable[[], None]
    """Raises `damaged` unless every array, as it was read, matches its checksum."""


def write_arrays(draft: Path, arrays: dict[str, Array], recipe: Recipe) -> str:
    """Write straight to `draft`, and return its fingerprint. Copies no contiguous array."""
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    text = json.dumps(recipe.as_dict())
    checksums = {name: _checksum(array) for name, array in arrays.items()}
    checksums["recipe"] = xxhash.xxh3_64_hexdigest(text.encode())
    # One key, since safetensors writes several in an order that changes from run to run.
    about = {"format": FORMAT_VERSION, "recipe": json.loads(text), "checksums": checksums}
    usual = draft.with_name(draft.name + ".mode")
    usual.touch()
    try:
        save_file(arrays, draft, {"w2v": json.dumps(about)})
        shutil.copymode(usual, draft)  # safetensors ignores the umask.
    except SafetensorError as error:
        raise OSError(str(error)) from error
    finally:
        usual.unlink()
    return _fingerprint(checksums)


def read_arrays(path: Path, mapped: bool = True) -> ArrayFile:
    """Map the file, or read it into memory, and check all but its matrices."""
    with path.open("rb") as stream:
        head = stream.read(9)
        start = 8 + int.from_bytes(head[:8], "little")
        if head[8:] != b"{" or start > _LONGEST_HEADER:
            raise _foreign(path)
        stream.seek(0)
        whole = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) if mapped else stream.read()
    data = np.frombuffer(whole, np.uint8)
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
        arrays, checksums = _mapped_arrays(header, data[start:]), about["checksums"]
        if {*arrays, "recipe"} != set(checksums):
            raise ValueError("an array is missing")
        text = np.frombuffer(json.dumps(about["recipe"]).encode(), np.uint8)
        _verify(
            {"recipe": text} | {k: v for k, v in arrays.items() if v.ndim == 1}, checksums, path
        )
        recipe, verify = (
            Recipe.from_dict(about["recipe"]),
            partial(_verify, arrays, checksums, path),
        )
        return ArrayFile(arrays, recipe, _fingerprint(checksums), verify)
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


def _verify(arrays: dict[str, Array], checksums: dict[str, str], path: Path) -> None:
    for name, array in arrays.items():
        if _checksum(array) != checksums[name]:
            raise damaged(path, f"the checksum of `{name}` is wrong")


def _checksum(array: Array) -> str:
    return xxhash.xxh3_64_hexdigest(array.reshape(-1).view(np.uint8).data)


def _fingerprint(checksums: dict[str, str]) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(checksums, sort_keys=True).encode())


def _mapped_arrays(header: dict[str, Any], data: Array) -> dict[str, Array]:
    promised = max((item["data_offsets"][1] for item in header.values()), default=0)
    if promised != len(data):
        raise ValueError(f"its arrays take {len(data):,} bytes instead of {promised:,}")
    return {
        name: data[slice(*item["data_offsets"])].view(_KINDS[item["dtype"]]).reshape(item["shape"])
        for name, item in header.items()
    }
