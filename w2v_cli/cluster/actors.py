"""Workers that keep their state between calls, spread over the machines by their cores."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from w2v_cli.base.errors import W2VError
from w2v_cli.base.report import human_bytes
from w2v_cli.cluster.machines import Cluster, Handle, Machine, call_in

_BYTES_PER_PROCESS = 200e6


class ActorPool:
    """Ray actors, called members. They may outnumber the cores, and so reserve none."""

    def __init__(self, cluster: Cluster, size: int, bytes_each: float) -> None:
        self._cluster = cluster
        self.cores: list[int] = []
        """For each member, its share of its machine."""
        self._members = []
        member = cluster.ray.remote(_Member)
        seats = _seats(cluster.machines(), size, bytes_each + _BYTES_PER_PROCESS)
        for machine, count in seats.items():
            for seat in range(count):
                self.cores.append(max(1, (machine.cores + seat) // count))
                self._members.append(member.options(**cluster.on(machine)).remote(str(Path.cwd())))

    def build(self, member: int, factory: Callable[..., Any], *arguments: Any) -> Handle:
        """Gives the member its state: the object whose methods `call` names."""
        return self._members[member].build.remote(factory, *arguments)

    def call(self, member: int, method: str, *arguments: Any, results: int = 1) -> Handle:
        """Calls a method of a member's state.

        Several `results` give a list of handles, whose values travel separately.
        """
        return self._members[member].call.options(num_returns=results).remote(method, *arguments)

    def close(self) -> None:
        while self._members:
            self._cluster.ray.kill(self._members.pop())


class _Member:
    def __init__(self, folder: str) -> None:
        self._folder = folder

    def build(self, factory: Callable[..., Any], *arguments: Any) -> None:
        self._state = call_in(self._folder, factory, *arguments)

    def call(self, method: str, *arguments: Any) -> Any:
        return call_in(self._folder, getattr(self._state, method), *arguments)


def _seats(machines: list[Machine], size: int, bytes_each: float) -> Counter[Machine]:
    seats: Counter[Machine] = Counter()
    for _ in range(size):
        roomy = [each for each in machines if (seats[each] + 1) * bytes_each <= each.memory]
        if not roomy:
            raise W2VError(
                f"Each of {size} shards needs {human_bytes(bytes_each)} of memory, and the cluster "
                f"has room for {seats.total()}. Lower --shards or --dim, or raise --min-count."
            )
        seats[min(roomy, key=lambda each: (seats[each] + 1) / each.cores)] += 1
    return seats
