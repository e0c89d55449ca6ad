"""`parallel.ordered_map` on a cluster. Ray does an item again if its worker dies."""

import logging
import secrets
from collections.abc import Callable, Iterable, Iterator
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

from w2v_cli.base.parallel import kept_ahead
from w2v_cli.base.report import log
from w2v_cli.cluster.machines import Cluster, Handle, call_in

_ITEMS_AHEAD_PER_CORE = 3
_WARNINGS_AT_MOST = 10_000

# On a worker: the function of the latest map, with whatever it has built since it came.
_current: dict[str, Callable[[Any], Any]] = {}


def cluster_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], cluster: Cluster
) -> Iterator[Result]:
    task = cluster.ray.remote(_call)
    # In a list, the handle stays a handle, and only a worker's first item fetches the function.
    common = secrets.token_hex(), [cluster.share(function)], str(Path.cwd())
    ahead = cluster.cores * (1 if cluster.is_capped else _ITEMS_AHEAD_PER_CORE)
    # After a fault, pending items are left to end by themselves or with this process:
    # `ray.cancel` can abort the caller if it meets a task that is just finishing.
    for handle in kept_ahead((task.remote(*common, item) for item in items), ahead):
        [(result, warnings)] = cluster.fetch([handle])
        for warning in warnings:
            log.warning("%s", warning)
        yield result


def _call(key: str, function: list[Handle], folder: str, item: Any) -> tuple[Any, list[str]]:
    import ray

    if key not in _current:
        _current.clear()
        _current[key] = ray.get(function)[0]
    warnings = BufferingHandler(_WARNINGS_AT_MOST)
    log.handlers = [warnings]
    log.setLevel(logging.WARNING)
    result = call_in(folder, _current[key], item)
    return result, [record.getMessage() for record in warnings.buffer]
