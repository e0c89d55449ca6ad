"""A text stage on a cluster. Workers read whole files, or else get blocks that are read here."""

import secrets
from collections import Counter
from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import Any

from w2v_cli.base.files import is_on_disk
from w2v_cli.base.reading import BLOCK_BYTES, bytes_on_disk
from w2v_cli.base.report import progress
from w2v_cli.base.stage import Inputs, Piece, Stage
from w2v_cli.cluster.checking import check_storage
from w2v_cli.cluster.machines import Cluster
from w2v_cli.cluster.mapping import cluster_map

# About as many as one process can keep supplied with blocks.
_CORES_FED_FROM_HERE = 32


def worth_sharing_out(inputs: list[Path], cluster: Cluster) -> bool:
    """Whether whole files would keep busy at least half the cores that blocks could."""
    if not inputs or not all(map(is_on_disk, inputs)):
        return False
    sizes = [path.stat().st_size for path in inputs]
    return sum(sizes) > max(sizes) * max(1, min(cluster.cores, _CORES_FED_FROM_HERE) / 2)


def pieces_by_file(
    stage: Stage[Any], inputs: Inputs, scratch: Path, cluster: Cluster
) -> Generator[Piece]:
    files = inputs.files
    check_storage(cluster, files, scratch)
    results = cluster_map(partial(_transform_file, stage, inputs, scratch), files, cluster)
    with progress(stage.name, bytes_on_disk(files), "B") as bar:
        for path, (written, summary) in zip(files, results, strict=True):
            yield summary
            with written.open("rb") as stream:
                while text := stream.read(BLOCK_BYTES):
                    yield Piece(text, Counter())
            written.unlink()
            bar.update(path.stat().st_size)


def _transform_file(
    stage: Stage[Any], inputs: Inputs, scratch: Path, path: Path
) -> tuple[Path, Piece]:
    # A worker that was given up for dead may still be writing, so each try has its own file.
    written, total = scratch / secrets.token_hex(8), Counter[str]()
    documents: list[Any] = []
    with written.open("wb") as stream:
        for piece in map(stage.transform, stage.blocks(inputs.read([path]))):
            stream.write(piece.text)
            total.update(piece.counts)
            documents += piece.documents
    return written, Piece(b"", total, documents)
