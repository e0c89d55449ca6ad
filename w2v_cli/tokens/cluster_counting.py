"""Counting on a cluster: each worker reads its own stretch of the text and writes its own parts."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from w2v_cli.base.files import is_on_disk
from w2v_cli.base.parallel import Compute
from w2v_cli.base.reading import BLOCK_BYTES, Source, detect_encoding, open_source
from w2v_cli.base.report import progress
from w2v_cli.cluster.checking import check_storage
from w2v_cli.cluster.machines import Cluster
from w2v_cli.cluster.mapping import cluster_map
from w2v_cli.tokens.checking import token_blocks
from w2v_cli.tokens.encoding import read_parts
from w2v_cli.tokens.parts import Part, write_parts

# Each portion lists its words again, so small ones make work for the merge.
_PORTION_BYTES = 1 << 20, 1 << 30


class Stretch(NamedTuple):
    """Whole lines of a plain UTF-8 file or, without an `end`, all of any file."""

    path: Path
    encoding: str | None
    start: int = 0
    end: int | None = None

    @property
    def size(self) -> int:
        return (self.end or self.path.stat().st_size) - self.start


def count_on_cluster(
    paths: list[Path], folder: Path, encoding: str | None, compute: Compute
) -> list[Part]:
    cluster = Cluster(compute)
    folder.mkdir(parents=True, exist_ok=True)
    if not all(map(is_on_disk, paths)):  # Only this process can read a stream.
        check_storage(cluster, [], folder.parent)
        return read_parts(paths, folder, compute.cores, encoding)
    check_storage(cluster, paths, folder.parent)
    total = sum(path.stat().st_size for path in paths)
    least, most = _PORTION_BYTES
    portions = cut_into_portions(paths, encoding, min(max(total // cluster.cores, least), most))
    parts = []
    with progress("count", total, "B") as bar:
        written = cluster_map(partial(count_portion, folder), portions, cluster)
        for portion, its_parts in zip(portions, written, strict=True):
            parts += its_parts
            bar.update(sum(stretch.size for stretch in portion))
    return parts


def cut_into_portions(paths: list[Path], encoding: str | None, size: int) -> list[list[Stretch]]:
    portions: list[list[Stretch]] = []
    room = 0
    for path in paths:
        for stretch in _stretches(path, encoding, size):
            if room <= 0:
                portions.append([])
                room = size
            portions[-1].append(stretch)
            room -= stretch.size
    return portions


def count_portion(folder: Path, portion: list[Stretch]) -> list[Part]:
    blocks = (block for stretch in portion for block in _blocks(stretch))
    # A worker that was given up for dead may still be writing, so each try has its own folder.
    own = folder / secrets.token_hex(8)
    own.mkdir()  # Fails, as it should, once the run has ended and its scratch folder is gone.
    return write_parts(blocks, own, 1)


def _stretches(path: Path, encoding: str | None, size: int) -> list[Stretch]:
    length = path.stat().st_size
    with open_source(path) as source:
        # Here, since it hashes the file to find its recipe, which this process must do anyway.
        next(token_blocks([source.preview()], encoding), None)
        stream = source.plain_file
        if length <= size or not stream:
            return [Stretch(path, encoding)]
        encoding = encoding or detect_encoding(source.read(), source.name)
        if not _is_utf8(encoding):
            return [Stretch(path, encoding)]
        cuts = [0]
        while stream.seek(cuts[-1] + size) < length:
            while (line := stream.readline(BLOCK_BYTES)) and not line.endswith(b"\n"):
                pass
            cuts.append(stream.tell())
    return [Stretch(path, encoding, *pair) for pair in pairwise(sorted({*cuts, length}))]


def _is_utf8(encoding: str) -> bool:
    return encoding.lower().replace("_", "-") in ("utf8", "utf-8", "utf-8-sig")


def _blocks(stretch: Stretch) -> Iterator[bytes]:
    with open_source(stretch.path) as source:
        if stretch.end is not None and (stream := source.plain_file):
            stream.seek(stretch.start)
            source = _Excerpt(**vars(source), start=stretch.start, end=stretch.end)
        yield from token_blocks([source], stretch.encoding, checks_opening=False)


@dataclass(kw_only=True)
class _Excerpt(Source):
    start: int
    end: int

    @property
    def name(self) -> str:
        """Messages count lines from the excerpt's start."""
        return f"{self.path} from byte {self.start:,} on" if self.start else str(self.path)

    def peek(self, size: int) -> bytes:
        return super().peek(min(size, self.end - self.position() + len(self._peeked)))
