"""Ordered, bounded work on several processes."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from w2v_cli.base.errors import W2VError
from w2v_cli.base.settings import Settings, option

# Fewer items than this are done before a pool would have started.
_ITEMS_WORTH_A_POOL = 4
_ITEMS_AHEAD_PER_WORKER = 3

_worker_function: Callable[[Any], Any]


@dataclass(frozen=True, kw_only=True)
class Cores(Settings):
    workers: int | None = option(None, "Cores to use. Default: all allowed.", least=1, most=1024)

    @property
    def cores(self) -> int:
        if self.workers:
            return self.workers
        import loky  # Its count honours affinity and container limits.

        return int(loky.cpu_count())


@dataclass(frozen=True, kw_only=True)
class Compute(Cores):
    """Where work runs. It never changes what a text stage writes."""

    ray: str | None = option(
        None, "Run on a Ray cluster: its HOST:PORT, or `local` to start one on this machine."
    )


def ordered_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[Result]:
    """`map` on processes that each get `function` once, reading only a few items ahead."""
    items = iter(items)
    first = list(islice(items, _ITEMS_WORTH_A_POOL))
    if workers == 1 or len(first) < _ITEMS_WORTH_A_POOL:
        yield from map(function, chain(first, items))
        return

    import loky  # Unlike multiprocessing's spawn, it does not run the caller's script again.

    pool = loky.ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(function, os.getpid())
    )
    try:
        submitted = (pool.submit(_call, item) for item in chain(first, items))
        yield from map(Future.result, kept_ahead(submitted, workers * _ITEMS_AHEAD_PER_WORKER))
    except BrokenExecutor as error:
        raise W2VError(
            "A worker process died, perhaps for lack of memory. Try again with fewer --workers."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def kept_ahead[Item](items: Iterable[Item], count: int) -> Iterator[Item]:
    """The same items, each given once `count` have been drawn. Drawing one may start its work."""
    waiting: deque[Item] = deque()
    for item in items:
        waiting.append(item)
        if len(waiting) >= count:
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()


def _start_worker(function: Callable[[Any], Any], parent: int) -> None:
    global _worker_function
    _worker_function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        process, pause = psutil.Process(parent), threading.Event()
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            pause.wait(0.5)
    os._exit(1)


def _call(item: Any) -> Any:
    return _worker_function(item)
