"""Before any work: every machine must have the same programs, and see the same files."""

import secrets
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from w2v_cli.base.errors import W2VError
from w2v_cli.base.parallel import Compute
from w2v_cli.base.reading import open_source
from w2v_cli.base.recipe import plan_recipe
from w2v_cli.cluster.machines import Cluster

_SHARE = "Use storage that every machine mounts at the same path."


def checked_cluster(compute: Compute, libraries: tuple[str, ...]) -> Cluster:
    cluster = Cluster(compute)

    def versions() -> dict[str, str]:
        # Sent whole and not by name, since it must also run where w2v is missing.
        try:
            from w2v_cli.base.recipe import plan_recipe
        except ImportError:
            return {}
        return plan_recipe("", {}, [], libraries).versions

    ours = plan_recipe("", {}, [], libraries).versions
    for machine, theirs in _ask_all(cluster, versions):
        for name, version in ours.items():
            if theirs.get(name) != version:
                found = f"{name} {theirs[name]}" if name in theirs else f"no {name}"
                raise W2VError(
                    f"{machine} has {found}, and this machine has {name} {version}. "
                    "Install the same versions in the Python that runs `ray start` on each."
                )
    return cluster


def check_storage(cluster: Cluster, inputs: list[Path], scratch: Path) -> None:
    """Fails unless every machine can read `inputs`, and read and write in `scratch`."""
    for path in inputs:
        with open_source(path):  # A file that nobody can read is not the cluster's fault.
            pass
    paths = [path.absolute() for path in inputs]
    marker = scratch.absolute() / secrets.token_hex()
    marker.touch()
    ours = list(map(_glance, paths))
    answers = _ask_all(cluster, lambda: (list(map(_glance, paths)), _can_write_beside(marker)))
    marker.unlink()
    for machine, (theirs, writable) in answers:
        for path, here, there in zip(paths, ours, theirs, strict=True):
            if here != there:
                fault = "cannot read" if there is None else "see another file at"
                raise W2VError(f"Workers on {machine} {fault} {path}. {_SHARE}")
        if not writable:
            raise W2VError(f"Workers on {machine} cannot write in {marker.parents[1]}. {_SHARE}")


def _ask_all(cluster: Cluster, question: Callable[[], Any]) -> list[tuple[str, Any]]:
    machines, task = cluster.machines(), cluster.ray.remote(question)
    answers = cluster.fetch([task.options(**cluster.on(machine)).remote() for machine in machines])
    return [(machine.name, answer) for machine, answer in zip(machines, answers, strict=True)]


def _glance(path: Path) -> tuple[int, int] | None:
    """A file's size and a checksum of its start, which are enough to tell it from another."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as stream:
            return path.stat().st_size, zlib.crc32(stream.read(4096))
    except OSError:
        return None


def _can_write_beside(marker: Path) -> bool:
    try:
        marker.stat()
        marker.with_name(secrets.token_hex()).touch()
    except OSError:
        return False
    return True
