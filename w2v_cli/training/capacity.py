"""Whether a run fits in memory and on the disk, which is asked before any time is spent on it."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from w2v_cli.base.arrays import Array
from w2v_cli.base.errors import W2VError
from w2v_cli.base.report import human_bytes
from w2v_cli.training.glove.cells import expected_disk_bytes
from w2v_cli.training.gpu.requirements import check_gpu_memory
from w2v_cli.training.kernels.memory import padded_width
from w2v_cli.training.plan import Plan

CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")

# Measured: the most that the sampling tables, the tree or the characters take beside the matrices.
_BYTES_PER_WORD = {"negative": 200, "softmax": 200, "hierarchical": 500}
_BYTES_PER_RUN = 100_000_000
_NGRAMS_PER_WORD = 7  # Different ones, in English. Chinese has one.


def check_capacity(counts: Array, plan: Plan, scratch: Path) -> None:
    words = len(counts)
    members = len(plan.members)
    ngrams = min(plan.buckets, _NGRAMS_PER_WORD * words)
    # fastText's buckets and word vectors are copied out of the network at the end.
    rows = 2 * members * words + (2 * ngrams + words if ngrams else 0)
    matrices = rows * padded_width(plan.dim) * 4
    memory = matrices + words * _BYTES_PER_WORD[plan.loss] + _BYTES_PER_RUN
    # The finished vectors are on the disk twice while the model is written.
    finished = 2 * members if members > 1 else 1
    disk = ((2 * members + 2 * finished) * words + ngrams) * plan.dim * 4
    for needed, free, what in (
        (memory, available_memory(), "memory"),
        (disk, shutil.disk_usage(scratch).free, f"disk space in {scratch.parent}"),
    ):
        if needed > free:
            raise W2VError(
                f"{words:,} words at --dim {plan.dim} need {human_bytes(needed)} more {what}, and "
                f"{human_bytes(free)} is free. Raise --min-count or lower --dim."
            )
    if plan.model == "glove":
        needed = expected_disk_bytes(counts, plan.window)
        if needed > (free := shutil.disk_usage(scratch).free):
            raise W2VError(
                f"GloVe's pair counts need about {human_bytes(needed)} of disk space in "
                f"{scratch.parent}, and {human_bytes(free)} is free. Lower --window, raise "
                "--min-count, or put the model on a larger disk with -o."
            )
    if plan.device == "cuda":
        check_gpu_memory(words, plan.dim)


def available_memory() -> int:
    """In bytes: the machine's, or less under the limit of a container or a batch job."""
    return max(0, min([psutil.virtual_memory().available, *_room_in_cgroups()]))


def _room_in_cgroups() -> Iterator[int]:
    """For each limit on this process, what it leaves. Cached files give way, so do not count."""
    lines = OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.is_file() else []
    for _, controllers, name in (line.split(":", 2) for line in lines):
        if not controllers:
            root, limit, used = CGROUPS, "memory.max", "anon"
        elif controllers == "memory":
            root, limit, used = CGROUPS / "memory", "memory.limit_in_bytes", "total_rss"
        else:
            continue
        group = Path(name.lstrip("/"))
        for folder in (root / each for each in (group, *group.parents)):
            with suppress(OSError, ValueError, KeyError):  # No such group here, or no limit.
                usage = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield int((folder / limit).read_text()) - int(usage[used])
