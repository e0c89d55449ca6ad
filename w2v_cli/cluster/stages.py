"""A text stage on a cluster. Workers read whole files, or else get blocks that are read here."""

import secrets
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from w2v_cli.cluster.checking import check_storage, is_on_disk
from w2v_cli.cluster.machines import Cluster
from w2v_cli.cluster.mapping import cluster_map
from w2v_cli.reading import BLOCK_BYTES, Source, open_source
from w2v_cli.report import progress

Piece = tuple[bytes, Counter[str]]
Blocks = Callable[[Iterable[Source]], Iterator[Any]]

# About as many as one process can keep supplied with blocks.
_CORES_FED_FROM_HERE = 32


def worth_sharing_out(inputs: list[Path], cluster: Cluster) -> bool:
    """Whether whole files would keep busy at least half the cores that blocks could."""
    if not all(map(is_on_disk, inputs)):
        return False
    sizes = [path.stat().st_size for path in inputs]
    return sum(sizes) > max(sizes) * max(1, min(cluster.cores, _CORES_FED_FROM_HERE) / 2)


def pieces_by_file(
    label: str,
    blocks: Blocks,
    transform: Callable[[Any], Piece],
    inputs: list[Path],
    scratch: Path,
    cluster: Cluster,
) -> Generator[Piece]:
    check_storage(cluster, inputs, scratch)
    work = partial(_transform_file, blocks, transform, scratch)
    results = cluster_map(work, inputs, cluster)
    with progress(label, sum(path.stat().st_size for path in inputs), "B") as bar:
        for path, (written, counts) in zip(inputs, results, strict=True):
            yield b"", counts
            with written.open("rb") as stream:
                while text := stream.read(BLOCK_BYTES):
                    yield text, Counter()
            written.unlink()
            bar.update(path.stat().st_size)


def _transform_file(
    blocks: Blocks, transform: Callable[[Any], Piece], scratch: Path, path: Path
) -> tuple[Path, Counter[str]]:
    # A worker that was given up for dead may still be writing, so each try has its own file.
    written, total = scratch / secrets.token_hex(8), Counter[str]()
    with open_source(path) as source, written.open("wb") as stream:
        for text, counts in map(transform, blocks([source])):
            stream.write(text)
            total.update(counts)
    return written, total
