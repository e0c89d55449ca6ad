"""Other tools' vectors to a model file."""

from pathlib import Path
from typing import BinaryIO

import numpy as np

from w2v_cli import __version__
from w2v_cli.arrays import Array, spans
from w2v_cli.errors import W2VError
from w2v_cli.files import AnyPath
from w2v_cli.formats.layout import Layout, is_number, is_text
from w2v_cli.formats.vector_rows import read_rows
from w2v_cli.reading import BLOCK_BYTES, check_inputs, detect_encoding, open_source
from w2v_cli.recipe import Input, Recipe, read_recipe
from w2v_cli.report import log, progress
from w2v_cli.settings import check_positive
from w2v_cli.vectors.model import Model, load
from w2v_cli.vectors.model_file import ModelFile, whole_model, write_model
from w2v_cli.workdir import WorkFolder


def import_vectors(
    file: AnyPath,
    output: AnyPath,
    *,
    limit: int | None = None,
    encoding: str | None = None,
    dir: AnyPath | None = None,
) -> Model:
    """Convert word2vec text or binary, GloVe, fastText `.vec` or a table, compressed or not.

    `limit` keeps the first rows only. The vectors pass through the disk, not through memory.
    """
    source, target = Path(file), Path(output)
    check_positive("--limit", limit)
    check_inputs([source])
    folder = None if dir is None else WorkFolder(Path(dir))
    with whole_model(target, [source], folder) as draft:
        spool = draft.with_name("rows")
        with spool.open("wb") as stream:
            layout, raw_words = _spool_rows(source, stream, limit)
        words, mended = _decoded(raw_words, encoding, str(source))
        first_rows = dict(zip(reversed(words), range(len(words) - 1, -1, -1), strict=True))
        kept = sorted(first_rows.values())
        counts = {"words": len(kept), "duplicates": len(words) - len(kept), "cut_words": mended}
        settings = {"format": "binary" if layout.binary else "text", "dim": layout.dim}
        # A digest would mean reading all of a file that --limit is there to avoid reading.
        origin = Input.unread(source, read_recipe(source)) if limit else Input.of(source)
        recipe = Recipe(
            "import", settings | {"limit": limit}, counts, [origin], {"w2v": __version__}
        )
        text = "".join(f"{words[row]}\n" for row in kept).encode()
        write_model(draft, ModelFile(text, _kept_rows(spool, layout.dim, kept), recipe), folder)
    if counts["duplicates"]:
        log.warning(
            "Duplicate words left out, keeping the first of each: %d.", counts["duplicates"]
        )
    if mended:
        log.warning("Words cut in mid-character, kept with \ufffd in its place: %d.", mended)
    log.info("Imported %s words by %d to %s.", f"{len(kept):,}", layout.dim, target)
    return load(target, dir=dir)


def _spool_rows(path: Path, spool: BinaryIO, limit: int | None) -> tuple[Layout, list[bytes]]:
    words: list[bytes] = []
    total = path.stat().st_size if path.is_file() and not limit else None
    with progress("import", total, "B") as bar, open_source(path, 0, bar.update) as source:
        layout, blocks = read_rows(source, limit)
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
    return layout, words


def _check_labelled(words: list[bytes], name: str) -> None:
    """Whole numbers may be ids, but a first column of fractions belongs to the vectors."""
    numbers = [word.replace(b",", b".") for word in words]
    if all(map(is_number, numbers)) and any(b"." in number for number in numbers):
        raise W2VError(
            f"{name} has no words: its rows hold only numbers. Put each row's word before them. "
            "For an Embedding Projector file, the words are in its metadata file."
        )


def _kept_rows(spool: Path, dim: int, kept: list[int]) -> Array:
    """Those rows, mapped. Windows can remove the spool only once nothing refers to them."""
    vectors = np.memmap(spool, np.float32, "r+").reshape(-1, dim)
    if len(kept) < len(vectors):
        for span in spans(len(kept)):
            vectors[span] = vectors[kept[span]]
    return vectors[: len(kept)]


def _decoded(words: list[bytes], encoding: str | None, name: str) -> tuple[list[str], int]:
    """The words, and how many of them could not be read whole."""
    text = b"\n".join(words)
    if encoding is None:
        # A detector would take a few cut words for a sign that the file is not UTF-8.
        foreign = [word for word in words[:100_000] if not word.isascii()]
        broken = sum(not is_text(word, whole=False) for word in foreign)
        encoding = (
            "utf-8" if 2 * broken <= len(foreign) else detect_encoding(text[:BLOCK_BYTES], name)
        )
    try:
        decoded = text.decode(encoding, "replace").split("\n")
        own_marks = "\ufffd".encode(encoding, "ignore") or b"\n"
    except (LookupError, UnicodeError):
        decoded = []
    if len(decoded) != len(words):
        raise W2VError(f"--encoding {encoding} does not fit {name}. Try gbk, big5 or cp949.")
    pairs = zip(decoded, words, strict=True)
    return decoded, sum("\ufffd" in word and own_marks not in raw for word, raw in pairs)
