"""Other tools' vectors to a model file."""

from pathlib import Path

import numpy as np

from w2v_cli import __version__
from w2v_cli.base.arrays import Array, slices
from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import AnyPath
from w2v_cli.base.reading import (
    BLOCK_BYTES,
    Source,
    check_inputs,
    codec_for,
    detect_encoding,
    open_source,
)
from w2v_cli.base.recipe import Input, Recipe, read_recipe
from w2v_cli.base.report import log, progress
from w2v_cli.base.settings import check_positive
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.formats.fasttext_binary import MAGIC, read_fasttext
from w2v_cli.formats.layout import is_number, is_text
from w2v_cli.formats.vector_rows import read_rows
from w2v_cli.vectors.model import Model, load
from w2v_cli.vectors.model_file import ModelFile, whole_model, write_model


def import_vectors(
    file: AnyPath,
    output: AnyPath,
    *,
    limit: int | None = None,
    encoding: str | None = None,
    dir: AnyPath | None = None,
) -> Model:
    """Convert word2vec text or binary, GloVe, fastText or a table, compressed or not.

    `limit` keeps the first words only. The vectors pass through the disk, not through memory.
    """
    source, target = Path(file), Path(output)
    check_positive("--limit", limit)
    check_inputs([source])
    folder = None if dir is None else WorkFolder(Path(dir))
    with whole_model(target, [source], folder) as draft:
        model = _converted(source, draft.parent, limit, encoding)
        write_model(draft, model, folder)
        counts, dim = model.recipe.counts, model.vectors.shape[1]
        del model  # Windows can remove its mapped files only once nothing refers to them.
    if counts["duplicates"]:
        log.warning(
            "Duplicate words left out, keeping the first of each: %d.", counts["duplicates"]
        )
    if mended := counts["cut_words"]:
        log.warning("Words cut in mid-character, kept with \ufffd in its place: %d.", mended)
    log.info("Imported %s words by %d to %s.", f"{counts['words']:,}", dim, target)
    return load(target, dir=dir)


def _converted(path: Path, scratch: Path, limit: int | None, encoding: str | None) -> ModelFile:
    occurrences = ngrams = None
    total = path.stat().st_size if path.is_file() and not limit else None
    with progress("import", total, "B") as bar, open_source(path, 0, bar.update) as source:
        if source.peek(len(MAGIC)) == MAGIC:
            format = "fasttext"
            raw_words, occurrences, vectors, ngrams = read_fasttext(source, scratch, limit)
        else:
            format, raw_words, vectors = _spool_rows(source, scratch / "rows", limit)
    encoding = encoding or _encoding_of(raw_words, str(path))
    words, mended = _decoded(raw_words, encoding, str(path))
    if ngrams and codec_for(encoding) != "utf-8":
        log.warning("Unknown words will get no vectors: fastText's n-grams work only in UTF-8.")
        ngrams = None
    first_rows = dict(zip(reversed(words), range(len(words) - 1, -1, -1), strict=True))
    kept = sorted(first_rows.values())
    counts = {"words": len(kept), "duplicates": len(words) - len(kept), "cut_words": mended}
    settings = {"format": format, "dim": vectors.shape[1], "limit": limit}
    # A digest would mean reading all of a file that --limit is there to avoid reading.
    origin = Input.unread(path, read_recipe(path)) if limit else Input.of(path)
    return ModelFile(
        "".join(f"{words[row]}\n" for row in kept).encode(),
        _kept_rows(vectors, kept),
        Recipe("import", settings, counts, [origin], {"w2v": __version__}),
        None if occurrences is None else occurrences[kept],
        ngrams=ngrams,
    )


def _spool_rows(source: Source, path: Path, limit: int | None) -> tuple[str, list[bytes], Array]:
    """The name of the format, the words, and their vectors, mapped from `path`."""
    words: list[bytes] = []
    layout, blocks = read_rows(source, limit)
    with path.open("wb") as spool:
        for found, vectors in blocks:
            if not words and layout.promised is None:
                _check_labelled(found, source.name)
            words += found
            spool.write(vectors.tobytes())
    promised = len(words) if layout.promised is None else layout.promised
    if not words or len(words) > promised or (len(words) < promised and len(words) != limit):
        raise W2VError(
            f"The header of {source.name} promises {promised:,} words, but it holds "
            f"{len(words):,}. Download it again, or mend its first line."
        )
    mapped = np.memmap(path, np.float32, "r+").reshape(-1, layout.dim)
    return "binary" if layout.binary else "text", words, mapped


def _check_labelled(words: list[bytes], name: str) -> None:
    """Refuses rows that have no words.

    Whole numbers may be ids, but a first column of fractions belongs to the vectors.
    """
    numbers = [word.replace(b",", b".") for word in words]
    if all(map(is_number, numbers)) and any(b"." in number for number in numbers):
        raise W2VError(
            f"{name} has no words: its rows hold only numbers. Put each row's word before them. "
            "For an Embedding Projector file, the words are in its metadata file."
        )


def _kept_rows(vectors: Array, kept: list[int]) -> Array:
    """Those rows, moved together in place."""
    if len(kept) < len(vectors):
        for span in slices(len(kept)):
            vectors[span] = vectors[kept[span]]
    return vectors[: len(kept)]


def _encoding_of(words: list[bytes], name: str) -> str:
    # A detector would take a few cut words for a sign that the file is not UTF-8.
    foreign = [word for word in words[:100_000] if not word.isascii()]
    if 2 * sum(not is_text(word, whole=False) for word in foreign) <= len(foreign):
        return "utf-8"
    return detect_encoding(b"\n".join(words)[:BLOCK_BYTES], name)


def _decoded(words: list[bytes], encoding: str, name: str) -> tuple[list[str], int]:
    """The words, and how many of them could not be read whole."""
    try:
        decoded = b"\n".join(words).decode(encoding, "replace").split("\n")
        own_marks = "\ufffd".encode(encoding, "ignore") or b"\n"
    except (LookupError, UnicodeError):
        decoded = []
    if len(decoded) != len(words):
        raise W2VError(f"--encoding {encoding} does not fit {name}. Try gbk, big5 or cp949.")
    pairs = zip(decoded, words, strict=True)
    return decoded, sum("\ufffd" in word and own_marks not in raw for word, raw in pairs)
