"""fastText's `.bin`, read and written as a stream.

    header      the settings, and the sizes of the dictionary
    dictionary  each word, then each label: its bytes, a zero, its count and its kind
    inputs      a row for each word, then one for each bucket of n-grams
    outputs     a row for each word, or for each label of a classifier

A known word's vector is the mean of its own row and its n-grams' rows.
"""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from w2v_cli.base.arrays import Array, map_array, slices
from w2v_cli.base.errors import W2VError
from w2v_cli.base.reading import BLOCK_BYTES, Source, damaged
from w2v_cli.base.report import log, progress
from w2v_cli.formats.layout import MOST_DIMENSIONS
from w2v_cli.vectors.hashed_ngrams import LONGEST_NGRAM, NgramTable
from w2v_cli.vectors.model import Model

MAGIC = struct.pack("<i", 793712314)

_VERSIONS = 11, 12
_SKIPGRAM, _SUPERVISED = 2, 3
_NEGATIVE_SAMPLING = 2
_HEADER = struct.Struct("<4s13id3i2q")
_ENTRY = re.compile(rb"([^\0\n]*)\0(.{8})[\0\1]", re.DOTALL)
_MATRIX = struct.Struct("<?2q")  # Whether it is quantised, its rows and its columns.


class _Header(NamedTuple):
    """In the file's order. The defaults are fastText's."""

    magic: bytes = MAGIC
    version: int = _VERSIONS[-1]
    dim: int = 100
    window: int = 5
    epochs: int = 5
    min_count: int = 5
    negative: int = 5
    word_ngrams: int = 1
    loss: int = _NEGATIVE_SAMPLING
    model: int = _SKIPGRAM
    buckets: int = 0
    shortest: int = 0
    longest: int = 0
    rate_updates: int = 100
    sample: float = 1e-4
    entries: int = 0
    words: int = 0
    labels: int = 0
    tokens: int = 0
    pruned: int = -1


class FastTextModel(NamedTuple):
    words: list[bytes]
    counts: Array
    vectors: Array
    ngrams: NgramTable | None


def read_fasttext(source: Source, scratch: Path, limit: int | None) -> FastTextModel:
    """The first `limit` words, and all buckets but those of zeros, mapped from `scratch`."""
    header = _read_header(source)
    words, counts = _read_dictionary(source, header)
    words, counts = words[: header.words][:limit], counts[: header.words][:limit]
    _read_shape(source, header.dim, header.words + header.buckets)
    own_rows = scratch / "rows"
    with own_rows.open("wb") as spool:
        for span in _blocks(len(words), header.dim):
            spool.write(_read_rows(source, span, header.dim).data)
    _skip_rows(source, header.words - len(words), header.dim)
    ngrams = _read_buckets(source, header, scratch / "buckets")
    # To the end, where a compressed file's checksum is.
    _skip_rows(source, _read_shape(source, header.dim), header.dim)
    source.read(1)

    vectors = np.asarray(np.memmap(own_rows, np.float32, "r+")).reshape(-1, header.dim)
    if ngrams:
        with progress("subwords", len(words), " words") as bar:
            for span in slices(len(words)):
                sums, numbers = ngrams.sums(words[span])
                vectors[span] = (vectors[span] + sums) / np.float32(1 + numbers[:, None])
                bar.update(len(sums))
    if header.model == _SUPERVISED:
        log.warning("%s is a classifier. Its word vectors are kept, not its labels.", source.name)
    return FastTextModel(words, counts, vectors, ngrams)


def write_fasttext(stream: BinaryIO, model: Model, size: int) -> None:
    """The first `size` words. Each one's own row is what its n-grams leave of its vector."""
    words, ngrams = [word.encode() for word in model.words[:size]], model.file.ngrams
    if any(b"\0" in word for word in words):
        raise W2VError("A word holds a zero byte, which fastText cannot store. Use --format npz.")
    if ngrams is None:
        log.warning(
            "%s has no n-grams, so fastText will have no vectors for unknown words. "
            "--model fasttext trains them.",
            model.path,
        )
    elif size < len(model):
        ngrams = ngrams.only_of(words)
    counts = [1] * size if model.counts is None else model.counts[:size].tolist()
    header = _Header(dim=model.dim, min_count=1, entries=size, words=size, tokens=sum(counts))
    if ngrams:
        header = header._replace(
            buckets=ngrams.buckets, shortest=ngrams.shortest, longest=ngrams.longest
        )
    stream.write(_HEADER.pack(*header))
    stream.write(b"".join(map(bytes.__add__, words, (struct.pack("<xqx", n) for n in counts))))
    stream.write(_MATRIX.pack(False, size + header.buckets, model.dim))
    with progress("export", size + header.buckets, " rows") as bar:
        for span in _blocks(size, model.dim):
            rows = model.matrix.rows(span)
            if ngrams:
                sums, numbers = ngrams.sums(words[span])
                rows = rows * np.float32(1 + numbers[:, None]) - sums
            stream.write(rows.tobytes())
            bar.update(len(rows))
        for span in _blocks(header.buckets, model.dim):
            assert ngrams
            stream.write(ngrams.dense(span).data)
            bar.update(span.stop - span.start)
    # Finished vectors have no output weights to go with them.
    stream.write(_MATRIX.pack(False, size, model.dim))
    for span in _blocks(size, model.dim):
        stream.write(bytes(4 * model.dim * (span.stop - span.start)))


def _read_header(source: Source) -> _Header:
    header = _Header(*_HEADER.unpack(_read_exactly(source, _HEADER.size)))
    if header.version not in _VERSIONS:
        raise W2VError(
            f"{source.name} is in version {header.version} of fastText's format, and w2v reads "
            f"{_VERSIONS[0]} and {_VERSIONS[1]}. Import its .vec file instead."
        )
    if header.pruned >= 0:
        raise _quantised(source)
    if not (
        0 < header.dim <= MOST_DIMENSIONS
        and 0 < header.words <= header.entries
        and header.buckets >= 0
        and header.longest <= LONGEST_NGRAM
    ):
        raise damaged(source.name, "its header is not that of a fastText model")
    if header.version == _VERSIONS[0] and header.model == _SUPERVISED:
        return header._replace(longest=0)  # These were trained without n-grams, whatever they say.
    return header


def _read_dictionary(source: Source, header: _Header) -> tuple[list[bytes], Array]:
    words: list[bytes] = []
    counts = bytearray()
    while len(words) < header.entries:
        data, at = source.peek(BLOCK_BYTES), 0
        while len(words) < header.entries and (entry := _ENTRY.match(data, at)):
            words.append(entry[1])
            counts += entry[2]
            at = entry.end()
        if not source.read(at):
            raise damaged(source.name, f"word {len(words) + 1:,} of {header.entries:,} is broken")
    return words, np.frombuffer(counts, "<i8")


def _read_shape(source: Source, dim: int, rows: int | None = None) -> int:
    """The number of rows in the matrix that follows. Only the inputs' is known beforehand."""
    quantised, found, columns = _MATRIX.unpack(_read_exactly(source, _MATRIX.size))
    # The outputs' flag may be set in a file that is not quantised, and fastText then ignores it.
    if quantised and rows is not None:
        raise _quantised(source)
    if columns != dim or found < 0 or rows not in (None, found):
        raise damaged(source.name, "a matrix does not have the shape that its header promises")
    return int(found)


def _read_buckets(source: Source, header: _Header, path: Path) -> NgramTable | None:
    shortest = max(header.shortest, 1)
    if header.longest < shortest or not header.buckets:  # A classifier's may hold pairs of words.
        _skip_rows(source, header.buckets, header.dim)
        return None
    stored = []
    with path.open("wb") as spool:
        for span in _blocks(header.buckets, header.dim):
            rows = _read_rows(source, span, header.dim)
            used = np.flatnonzero(rows.any(axis=1))
            stored.append(np.uint32(span.start + used))
            spool.write(rows[used].tobytes())
    vectors = map_array(path, np.float32).reshape(-1, header.dim)
    return NgramTable(shortest, header.longest, header.buckets, np.concatenate(stored), vectors)


def _read_rows(source: Source, span: slice, dim: int) -> Array:
    rows = np.frombuffer(_read_exactly(source, 4 * dim * (span.stop - span.start)), "<f4")
    if not np.isfinite(rows).all():
        raise damaged(source.name, "its vectors hold NaN or infinity")
    return rows.reshape(-1, dim)


def _skip_rows(source: Source, rows: int, dim: int) -> None:
    for span in _blocks(rows, dim):
        _read_exactly(source, 4 * dim * (span.stop - span.start))


def _read_exactly(source: Source, size: int) -> bytes:
    data = source.read(size)
    if len(data) < size:
        raise damaged(source.name, "it ends before its fastText model does")
    return data


def _blocks(rows: int, dim: int) -> Iterator[slice]:
    return slices(rows, max(1, BLOCK_BYTES // (4 * dim)))


def _quantised(source: Source) -> W2VError:
    return W2VError(
        f"{source.name} is a quantised fastText classifier (.ftz), whose vectors are only "
        "approximate. Import the .bin that it was made from."
    )
