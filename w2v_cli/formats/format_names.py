"""The export formats and their suffixes, apart from the writers so that `--help` stays quick."""

from pathlib import Path
from typing import Literal

from w2v_cli.base.files import COMPRESSORS

Format = Literal["text", "binary", "glove", "fasttext", "gensim", "npz", "projector", "w2v"]
Precision = Literal["float16", "int8"]

SUFFIXES: dict[Format, str] = {
    "text": ".txt",
    "glove": ".glove.txt",
    "binary": ".bin",
    "fasttext": ".fasttext.bin",
    "gensim": ".kv",
    "npz": ".npz",
    "projector": ".tsv",
    "w2v": ".w2v",
}


def format_for(path: Path) -> Format:
    name = (path.stem if path.suffix in COMPRESSORS else path.name).lower()
    matching = [format for format, suffix in SUFFIXES.items() if name.endswith(suffix)]
    return matching[-1] if matching else "text"
