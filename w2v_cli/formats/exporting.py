"""A model's vectors in other tools' formats, or as a smaller model."""

import re
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, get_args

import numpy as np

from w2v_cli import __version__
from w2v_cli.base.arrays import Array, slices
from w2v_cli.base.errors import W2VError, import_extra
from w2v_cli.base.files import COMPRESSORS, STANDARD_STREAM, AnyPath, compressing, whole_file
from w2v_cli.base.recipe import Input, Recipe, write_recipe
from w2v_cli.base.report import human_bytes, log, progress
from w2v_cli.base.settings import check_positive
from w2v_cli.formats.fasttext_binary import write_fasttext
from w2v_cli.formats.format_names import Format, Precision, format_for
from w2v_cli.vectors.matrix import Floats
from w2v_cli.vectors.model import Model
from w2v_cli.vectors.model_file import ModelFile, whole_model, write_model

# Plain Python writes this many numbers in the time that numba takes to load.
NUMBERS_WORTH_COMPILING = 3_000_000
_NUMBERS_AT_ONCE = 1 << 17
_SEPARATORS = re.compile("[ \t\r]")


def export_vectors(
    model: Model,
    output: AnyPath,
    format: Format | None = None,
    *,
    limit: int | None = None,
    quantize: Precision | None = None,
) -> Recipe:
    """Write the `limit` most frequent words, or all. By default the suffix picks the format."""
    path = Path(output)
    format = format or format_for(path)
    _check_options(path, format, limit, quantize)
    size = min(limit or len(model), len(model))
    model.file.verify()  # Or damage would pass into a copy whose checksums vouch for it.
    recipe = Recipe(
        "export",
        {"format": format, "limit": limit, "quantize": quantize},
        {"words": size},
        [Input.unread(model.path, model.recipe)],
        {"w2v": __version__},
    )
    if format == "w2v":
        with whole_model(path, [model.path], model.folder) as draft:
            write_model(draft, _query_only(model, size, quantize, recipe), model.folder)
    else:
        recipe = recipe.public(_word_lines(model, size))
        with whole_file(path, [model.path]) as file, compressing(file, path) as stream:
            if format == "gensim":
                _write_gensim(stream, model, size)
            elif format == "fasttext":
                write_fasttext(stream, model, size)
            elif format == "npz":
                _write_npz(stream, model, size)
            else:
                _write_rows(stream, model, size, format)
            if format == "projector":
                _write_labels(path.with_name(f"{path.stem}.metadata.tsv"), model, size, recipe)
        write_recipe(path, recipe)
    if path != STANDARD_STREAM:
        written = human_bytes(path.stat().st_size)
        log.info("Wrote %s words to %s (%s, %s).", f"{size:,}", path, format, written)
    return recipe


def _check_options(path: Path, format: str, limit: int | None, quantize: str | None) -> None:
    check_positive("--limit", limit)
    if format not in get_args(Format):
        raise W2VError(f"--format must be one of {', '.join(get_args(Format))}, not {format}.")
    if quantize and quantize not in get_args(Precision):
        raise W2VError(f"--quantize must be float16 or int8, not {quantize}.")
    if quantize and format != "w2v":
        raise W2VError("--quantize is for the w2v format only. Name an output that ends in .w2v.")
    if format in ("w2v", "npz", "projector") and path.suffix in COMPRESSORS:
        raise W2VError(f"The {format} format cannot be compressed. Leave {path.suffix} off -o.")
    if format == "projector" and path == STANDARD_STREAM:
        raise W2VError("The projector format is two files. Name the first with -o.")


def _write_rows(stream: BinaryIO, model: Model, size: int, format: Format) -> None:
    if format in ("text", "binary"):
        stream.write(f"{size} {model.dim}\n".encode())
    labels = [b""] * size
    if format != "projector":
        labels = [f"{word} ".encode() for word in _without_spaces(model.words[:size])]
    separator = b"\t" if format == "projector" else b" "
    with progress("export", size, " words") as bar:
        for span in slices(size, max(1, _NUMBERS_AT_ONCE // model.dim)):
            block = model.matrix.rows(span)
            if format == "binary":
                rows = [row.tobytes() for row in block]
            else:
                rows = _as_text(block, separator, size * model.dim > NUMBERS_WORTH_COMPILING)
            stream.write(b"\n".join([*map(bytes.__add__, labels[span], rows), b""]))
            bar.update(len(rows))


def _as_text(block: Floats, separator: bytes, compiled: bool) -> list[bytes]:
    """Rows as text, with the nine digits from which every float32 is read back exactly."""
    if compiled:
        from w2v_cli.formats.number_kernels import format_rows

        return format_rows(block, separator)
    template = separator.join([b"%.9g"] * block.shape[1])
    return [template % tuple(row) for row in block.tolist()]


def _without_spaces(words: list[str]) -> list[str]:
    """The words with `_` for each space.

    Other tools end a word at its first space. Only imported words can hold one.
    """
    if not _SEPARATORS.search("".join(words)):
        return words
    words, taken = list(words), set(words)
    spaced = [row for row, word in enumerate(words) if _SEPARATORS.search(word)]
    for row in spaced:
        words[row] = _SEPARATORS.sub("_", words[row])
        while words[row] in taken:
            words[row] += "_"
        taken.add(words[row])
    log.warning("Words written with _ for a space, which this format cannot hold: %d.", len(spaced))
    return words


def _write_labels(path: Path, model: Model, size: int, recipe: Recipe) -> None:
    lines = _without_spaces(model.words[:size])
    if model.counts is not None:  # The projector wants column names only when there are several.
        lines = ["word\tcount", *map("{}\t{}".format, lines, model.counts[:size].tolist())]
    with whole_file(path, [model.path]) as stream:
        stream.write("".join(f"{line}\n" for line in lines).encode())
    write_recipe(path, recipe)
    log.info("Wrote the labels to %s.", path)


def _write_npz(stream: BinaryIO, model: Model, size: int) -> None:
    """Writes numpy's archive of arrays.

    numpy pads every word to the longest, so the words are compressed, a block at a time.
    """
    arrays: dict[str, Array] = {"vectors": model.matrix.rows(slice(size))}
    if model.counts is not None:
        arrays["counts"] = model.counts[:size]
    words = model.words[:size]
    kind = f"<U{max(map(len, words))}"
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open("words.npy", "w", force_zip64=True) as entry:
            header = {"descr": kind, "fortran_order": False, "shape": (size,)}
            np.lib.format.write_array_header_1_0(entry, header)
            for span in slices(size):
                entry.write(np.array(words[span], kind).tobytes())
        for name, array in arrays.items():
            # A ZipInfo is stored as it is. Compressing numbers would be slow and gain little.
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as entry:
                np.save(entry, array)


def _write_gensim(stream: BinaryIO, model: Model, size: int) -> None:
    keyed = import_extra("gensim.models", "gensim", "--format gensim").KeyedVectors(model.dim)
    keyed.index_to_key = model.words[:size]
    keyed.key_to_index = {word: row for row, word in enumerate(keyed.index_to_key)}
    keyed.next_index = size
    keyed.vectors = np.array(model.matrix.rows(slice(size)))
    if model.counts is not None:
        keyed.expandos["count"] = np.array(model.counts[:size])
    keyed.save(stream)


def _word_lines(model: Model, size: int) -> bytes:
    return "".join(f"{word}\n" for word in model.words[:size]).encode()


def _query_only(model: Model, size: int, quantize: Precision | None, recipe: Recipe) -> ModelFile:
    if size == len(model) and not quantize:
        return replace(model.file, members={}, recipe=recipe)
    vectors, scales = model.file.vectors[:size], model.file.scales
    if quantize:
        vectors = np.empty((size, model.dim), quantize)
        scales = np.empty(size, np.float32) if quantize == "int8" else None
        for span in slices(size):
            block = model.matrix.rows(span)
            if scales is not None:
                scales[span] = abs(block).max(axis=1) / 127
                block = np.rint(block / np.where(scales[span] > 0, scales[span], 1)[:, None])
            with np.errstate(over="ignore"):  # `write_model` refuses the result.
                vectors[span] = block
    return ModelFile(
        _word_lines(model, size),
        vectors,
        recipe,
        None if model.counts is None else model.counts[:size],
        scales=None if scales is None else scales[:size],
    )
