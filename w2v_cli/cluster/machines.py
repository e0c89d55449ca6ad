"""A cluster's machines, and calls on them whose faults come back as this program's own."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from w2v_cli.base.errors import W2VError
from w2v_cli.base.parallel import Compute
from w2v_cli.cluster.connection import connect

Handle = Any
"""Stands for a value that is, or will be, on some machine. As an argument, it becomes the value."""


class WorkerLost(W2VError):
    def __init__(self) -> None:
        super().__init__(
            "Workers keep dying, perhaps for lack of memory. "
            "See `ray status` and Ray's logs, or try fewer --shards or --workers."
        )


class Machine(NamedTuple):
    id: str
    name: str
    cores: int
    memory: float


class Cluster:
    def __init__(self, compute: Compute) -> None:
        assert compute.ray is not None
        self.ray = connect(compute.ray, compute.cores)
        self._cores_at_most = compute.workers

    def machines(self) -> list[Machine]:
        """Those that are alive now and offer cores, largest first."""
        machines = []
        for node in self.ray.nodes():
            offered = node["Resources"] if node["Alive"] else {}
            if cores := int(offered.get("CPU", 0)):
                cores = min(cores, self._cores_at_most or cores)
                name = node["NodeManagerHostname"]
                machines.append(Machine(node["NodeID"], name, cores, offered["memory"]))
        if not machines:
            raise W2VError("No machine of the cluster offers a core. Add one with `ray start`.")
        return sorted(machines, key=lambda machine: (-machine.cores, machine.id))

    @property
    def cores(self) -> int:
        return sum(machine.cores for machine in self.machines())

    @property
    def is_capped(self) -> bool:
        """Whether --workers leaves some of the cluster's cores unused."""
        return bool(self.cores < self.ray.cluster_resources()["CPU"])

    def on(self, machine: Machine) -> dict[str, Any]:
        """Ray's options for running there at once. A soft wish would be ignored for actors."""
        strategy = self.ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy
        return {"num_cpus": 0, "scheduling_strategy": strategy(machine.id, soft=False)}

    def share(self, value: Any) -> Handle:
        return self.ray.put(value)

    def fetch(self, handles: list[Handle]) -> list[Any]:
        faults = self.ray.exceptions
        try:
            return list(self.ray.get(handles))
        except faults.RayError as error:
            cause: BaseException = error
            while isinstance(cause, faults.RayTaskError):
                cause = cause.cause
            if isinstance(cause, faults.RayError):
                raise WorkerLost from error
            if isinstance(cause, W2VError):
                raise cause from None
            raise


def call_in(folder: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls `function` on a worker, in the folder where the command was typed."""
    with suppress(OSError):  # Work that opens no file needs no shared folder.
        os.chdir(folder)
    try:
        return function(*arguments)
    except (OSError, MemoryError) as error:
        reason = "out of memory" if isinstance(error, MemoryError) else error
        raise W2VError(f"A worker on {socket.gethostname()} failed: {reason}.") from None
