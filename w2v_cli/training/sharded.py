"""Training on a cluster: copies of the network train apart for a leg, and then agree.

In a leg, each shard trains on its share of the spans and splits its changes into parts by row.
One shard combines each part, and every shard fetches the combined parts, so no machine's traffic
grows with the number of shards. Rare rows drift slowly, so most legs exchange only the first rows,
and the last leg of a round exchanges all. The network here follows whole rounds only. When a worker
dies, new shards start from it and do the round again.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numba.core.codegen import get_host_cpu_features

from w2v_cli.base.arrays import Array, map_array
from w2v_cli.base.errors import W2VError
from w2v_cli.base.parallel import Compute
from w2v_cli.base.report import log
from w2v_cli.cluster.actors import ActorPool
from w2v_cli.cluster.machines import Cluster, WorkerLost
from w2v_cli.training.cpu import CpuEngine
from w2v_cli.training.engine import Engine, TrainingTask
from w2v_cli.training.kernels.memory import padded_rows
from w2v_cli.training.merging import Changes, apply_changes, combine, take_changes
from w2v_cli.training.network import Network
from w2v_cli.training.schedule import span_bounds

RowChanges = list[Changes]
"""Some of the changed rows, of the inputs and of the outputs."""

_ROUNDS_PER_RUN = 20
_LEGS_PER_ROUND_AT_LEAST = 8
_ROWS_IN_EVERY_LEG_AT_LEAST = 2000
# A round is the longest wait for a checkpoint, and the most work that is lost with a worker.
_SPANS_PER_SHARD_AT_MOST = 200_000
_PARTS_AT_MOST = 32
_STRIPES_PER_SHARD = 64
_TRIES_PER_ROUND = 4
# The trained copy, the agreed one, and changes on their way in and out.
_NETWORKS_PER_SHARD = 3


class ShardedEngine(Engine):
    def __init__(
        self,
        task: TrainingTask,
        network: Network,
        ids_path: Path,
        shards: int | None,
        compute: Compute,
    ) -> None:
        super().__init__(task, network)
        self._ids_path, self._cluster = ids_path.absolute(), Cluster(compute)
        self._shards = shards or len(self._cluster.machines())
        self._threads = compute.cores
        self._actors: ActorPool | None = None
        spans = len(span_bounds(task.ids)) - 1
        self.spans_per_round = round_size(spans, task.plan.epochs, self._shards)

    def close(self) -> None:
        if self._actors:
            self._actors.close()
        self._actors = None

    def train(self, spans: Array) -> Array:
        for tries in count(1):
            try:
                results, legs = self._round(self._actors or self._start(), spans)
                break
            except WorkerLost:
                if tries == _TRIES_PER_ROUND:
                    raise
                log.warning("A worker died. New ones will do its round again.")
                self.close()
        for parts in legs:
            _apply(parts, [self.network], self._threads)
        return results

    def _start(self) -> ActorPool:
        plan, cluster = self.task.plan, self._cluster
        matrices = _matrices(self.network)
        self._actors = actors = ActorPool(
            cluster, self._shards, _NETWORKS_PER_SHARD * 2 * matrices[0].nbytes
        )
        task = cluster.share(replace(self.task, ids=self.task.ids[:0]))
        # Without padding, whose width depends on the processor.
        weights = cluster.share([np.ascontiguousarray(each[:, : plan.dim]) for each in matrices])
        threads = [1 if plan.deterministic else cores for cores in actors.cores]
        shards = range(self._shards)
        built = [actors.build(n, Shard, task, self._ids_path, weights, threads[n]) for n in shards]
        cluster.fetch(built)
        processors = cluster.fetch([actors.call(shard, "processor") for shard in shards])
        if plan.deterministic and len(set(processors)) > 1:
            raise W2VError(
                "The cluster's machines have different processors, which round differently. "
                "Leave out --deterministic, or use machines of one kind."
            )
        return actors

    def _round(self, actors: ActorPool, spans: Array) -> tuple[Array, list[list[RowChanges]]]:
        legs = cut_into_legs(spans, self.task.plan.lr, self._shards)
        rows = rows_exchanged(len(legs), len(self.network.inputs))
        results, parts = zip(*map(partial(self._leg, actors), legs, rows), strict=True)
        return np.vstack(results), list(parts)

    def _leg(self, actors: ActorPool, spans: Array, rows: int) -> tuple[Array, list[RowChanges]]:
        shares = share_out(spans, len(self.task.ids), self._shards)
        parts = min(self._shards, _PARTS_AT_MOST)
        trained = [
            actors.call(shard, "train", spans[share], rows, parts, results=1 + parts)
            for shard, share in enumerate(shares)
        ]
        losses, *changes = zip(*trained, strict=True)
        combined = [
            actors.call(number * self._shards // parts, "combine", *part)
            for number, part in enumerate(changes)
        ]
        agreed = [actors.call(shard, "agree", *combined) for shard in range(self._shards)]
        results = np.empty((len(spans), 2))
        results[np.concatenate(shares)] = np.vstack(self._cluster.fetch(list(losses)))
        return results, self._cluster.fetch(combined + agreed)[:parts]


class Shard:
    """One worker's copy of the network."""

    def __init__(
        self, task: TrainingTask, ids_path: Path, weights: list[Array], threads: int
    ) -> None:
        self._agreed = Network(*(np.array(matrix) for matrix in weights))
        self._trained = Network(*(padded_rows(*matrix.shape) for matrix in weights))
        for padded, matrix in zip(_matrices(self._trained), weights, strict=True):
            padded[:, : matrix.shape[1]] = matrix
        task = replace(task, ids=map_array(ids_path, np.int32))
        self._engine, self._threads = CpuEngine(task, self._trained, threads), threads

    def processor(self) -> str:
        return str(get_host_cpu_features())

    def train(self, spans: Array, rows: int, parts: int) -> list[Any]:
        """The spans' results, and then each part of the changes to the first `rows` rows."""
        results = self._engine.train(spans.copy())  # Ray's is read-only, a new type to numba.
        pairs = list(zip(_matrices(self._trained), _matrices(self._agreed), strict=True))

        def take(number: int) -> RowChanges:
            return [
                take_changes(trained, agreed[:rows], number, parts) for trained, agreed in pairs
            ]

        return [results, *_on_threads(take, range(parts), self._threads)]

    def combine(self, *from_each_shard: RowChanges) -> RowChanges:
        return _on_threads(combine, zip(*from_each_shard, strict=True), self._threads)

    def agree(self, *parts: RowChanges) -> None:
        _apply(parts, [self._trained, self._agreed], self._threads)


def round_size(spans: int, epochs: int, shards: int) -> int:
    """How many spans a round has, of the `spans` of an epoch."""
    rounds = math.ceil(_ROUNDS_PER_RUN / epochs)
    return shards * min(math.ceil(spans / rounds / shards), _SPANS_PER_SHARD_AT_MOST)


def cut_into_legs(spans: Array, lr: float, shards: int) -> list[Array]:
    """A round's legs, after each of which the shards agree.

    Early on, weights move fast and copies drift apart soonest. So legs grow with the square root of
    the run's progress, which makes about twice as many as if all were the longest.
    """
    legs: list[Array] = []
    longest = min(_LEGS_PER_ROUND_AT_LEAST, max(1, len(spans) // shards))
    for leg in np.array_split(spans, longest):
        progress = max(1 - float(leg["rate"][-1]) / lr, 1e-4)
        legs += np.array_split(leg, max(1, min(round(progress**-0.5), len(leg) // shards)))
    return legs


def rows_exchanged(legs: int, rows: int) -> list[int]:
    """For each leg of a round: 1/64 of the rows, 1/16 in every second and 1/4 in every fourth."""
    shares = (4 if leg % 4 == 0 else 16 if leg % 2 == 0 else 64 for leg in range(1, legs))
    return [*(max(rows // share, _ROWS_IN_EVERY_LEG_AT_LEAST) for share in shares), rows]


def share_out(spans: Array, tokens: int, shards: int) -> list[Array]:
    """Equal shares, as indices. Each shard keeps to its own stripes of the corpus, which are from
    all over it, so that its machine reads and caches only that much of the shared file."""
    stripes = spans["start"] // math.ceil(tokens / (shards * _STRIPES_PER_SHARD))
    by_owner = np.argsort(stripes % shards, kind="stable")
    return [np.sort(share) for share in np.array_split(by_owner, shards)]


def _matrices(network: Network) -> tuple[Array, Array]:
    return network.inputs, network.outputs


def _apply(parts: Sequence[RowChanges], networks: list[Network], threads: int) -> None:
    def apply(part: RowChanges) -> None:
        for network in networks:
            for changes, matrix in zip(part, _matrices(network), strict=True):
                apply_changes(changes, matrix)

    _on_threads(apply, parts, threads)


def _on_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> list[Result]:
    if threads == 1:
        return list(map(function, items))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))
