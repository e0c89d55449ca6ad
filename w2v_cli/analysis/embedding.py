"""Vectors for documents, and the embedding matrix for another program's vocabulary."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v_cli.analysis.bags import Bagger
from w2v_cli.analysis.row_results import recipe_of, report_empty, write_rows
from w2v_cli.base.arrays import Array, slices
from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import whole_file
from w2v_cli.base.recipe import Recipe, write_recipe
from w2v_cli.base.report import log
from w2v_cli.base.table_writer import is_table_name, is_workbook
from w2v_cli.corpus.columns import Row
from w2v_cli.corpus.rows import Documents, open_documents
from w2v_cli.corpus.settings import RowSettings
from w2v_cli.vectors.matrix import Floats, unit
from w2v_cli.vectors.model import Model
from w2v_cli.vectors.word_table import rows_by_word

_TOKENS_AT_ONCE = 4096


def frequencies(model: Model) -> Array:
    """Its counts. Vectors without any are taken to be in order of frequency, under Zipf's law."""
    return 1 / np.arange(1, len(model) + 1) if model.counts is None else model.counts


class Embedder:
    """Adds up documents' unit word vectors, each weighted by its rarity, -log p(word)."""

    def __init__(self, model: Model) -> None:
        self._matrix, self._dim = model.matrix, model.dim
        counts = frequencies(model)
        counts = np.maximum(counts, counts[counts > 0].min(initial=1))
        self.weights: Floats = np.log1p(counts.sum() / counts).astype(np.float32)
        self._scales = np.zeros(len(model), np.float32)
        self._is_scaled = np.zeros(len(model), bool)

    def sums(self, rows: Array, sizes: Array) -> Floats:
        """A vector for each document. `rows` are their words, end to end."""
        self._scale(rows)
        sums = np.zeros((len(sizes), self._dim), np.float32)
        starts = np.cumsum(sizes) - sizes
        # Documents of one length make a box, which numpy adds up far faster than ragged runs.
        order = np.argsort(sizes, kind="stable")
        lengths, firsts = np.unique(sizes[order], return_index=True)
        for length, alike in zip(lengths.tolist(), np.split(order, firsts[1:]), strict=False):
            for some in slices(len(alike), _TOKENS_AT_ONCE // (length + 1) + 1):
                for part in slices(length, _TOKENS_AT_ONCE):
                    box = rows[starts[alike[some], None] + np.arange(part.start, part.stop)]
                    vectors = self._matrix.rows(box.ravel()).reshape(*box.shape, -1)
                    sums[alike[some]] += (self._scales[box][:, None] @ vectors)[:, 0]
        return sums

    def _scale(self, rows: Array) -> None:
        """Works out the factors of rows that are new.

        Only the rows that are met are read, since a model may be far larger than the text.
        """
        new = np.unique(rows[~self._is_scaled[rows]])
        self._matrix.check_rows(new)
        lengths = np.linalg.norm(self._matrix.rows(new), axis=1)
        self._scales[new] = self.weights[new] / np.where(lengths > 0, lengths, 1)
        self._is_scaled[new] = True


class TextEmbedder:
    """Texts to unit vectors. One with no known word gets zeros."""

    def __init__(self, model: Model, raw: bool = False) -> None:
        self._bagger, self._embedder = Bagger(model.file, raw=raw), Embedder(model)
        self.lang, self._dim = self._bagger.lang, model.dim

    def __call__(self, source: Any, settings: RowSettings, cores: int) -> Floats:
        with open_documents(source, settings, self.lang, cores) as documents:
            blocks = [vectors for _, vectors in self.blocks(documents, cores)]
        return np.concatenate([np.empty((0, self._dim), np.float32), *blocks])

    def blocks(self, documents: Documents, cores: int) -> Iterator[tuple[list[Row], Floats]]:
        rows = empty = 0
        for cells, bags in self._bagger.each(documents.blocks("embed"), cores):
            sizes = bags.sizes
            rows, empty = rows + len(cells), empty + int((sizes == 0).sum())
            yield cells, unit(self._embedder.sums(bags.rows, sizes))
        report_empty("embed", rows, empty, "their vectors are zero")


def embed(model: Model, source: Any, output: Path, settings: RowSettings, cores: int) -> Recipe:
    """Write a vector for each row of `source`: as a .npy array, or in a table beside its cells."""
    if output.suffix != ".npy" and not is_table_name(output):
        raise W2VError(f"{output} is no name for vectors. End it in .npy, .csv, .tsv or .xlsx.")
    embedder = TextEmbedder(model, settings.raw)
    with open_documents(source, settings, embedder.lang, cores, is_workbook(output)) as documents:
        recipe = recipe_of("embed", model, documents, settings)
        blocks = embedder.blocks(documents, cores)
        if output.suffix == ".npy":
            arrays = (vectors for _, vectors in blocks)
            _write_array(output, arrays, model.dim, [model.path, *documents.paths])
            write_recipe(output, recipe)
            log.info("Wrote %s.", output)
        else:
            columns = [f"v{at + 1}" for at in range(model.dim)]
            filled = ((row, np.where(v.any(1, keepdims=True), v, np.nan)) for row, v in blocks)
            write_rows(output, documents, columns, filled, recipe, [model.path])
    return recipe


def _write_array(path: Path, blocks: Iterable[Floats], dim: int, inputs: list[Path]) -> None:
    """Streams rows to a .npy file.

    numpy pads the header, so that the number of rows can be filled in at the end.
    """
    with whole_file(path, inputs) as file:
        header: dict[str, Any] = {"descr": "<f4", "fortran_order": False, "shape": (0, dim)}
        np.lib.format.write_array_header_1_0(file, header)
        rows = 0
        for block in blocks:
            file.write(block.astype("<f4", copy=False).data)
            rows += len(block)
        file.seek(0)
        np.lib.format.write_array_header_1_0(file, header | {"shape": (rows, dim)})


class EmbeddingMatrix(NamedTuple):
    vectors: Floats
    """A row for each word, as the model stores it. A missing word's row is zero."""
    missing: NDArray[np.bool_]


def embedding_matrix(
    model: Model, vocabulary: Iterable[str] | Mapping[str, int]
) -> EmbeddingMatrix:
    """Rows in the order of a list of words, or at the numbers that a mapping gives them."""
    if isinstance(vocabulary, str | set | frozenset):
        raise W2VError("A vocabulary is a list of words in order, or a dict of words to their ids.")
    words = list(vocabulary)
    places = list(vocabulary.values() if isinstance(vocabulary, Mapping) else range(len(words)))
    if not all(isinstance(at, int | np.integer) and at >= 0 for at in places) or len(
        set(places)
    ) < len(places):
        raise W2VError("A vocabulary's ids must be distinct whole numbers, from 0 up.")
    known = rows_by_word(model.file.words)
    found = (known[word] if word in known else model.row(word) for word in words)
    rows = {at: row for at, row in zip(places, found, strict=True) if row is not None}
    size = max(places, default=-1) + 1
    vectors, missing = np.zeros((size, model.dim), np.float32), np.ones(size, bool)
    model.matrix.check_rows(list(rows.values()))
    vectors[list(rows)], missing[list(rows)] = model.matrix.rows(list(rows.values())), False
    return EmbeddingMatrix(vectors, missing)
