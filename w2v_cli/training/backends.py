"""Where training runs: this machine's cores, a GPU or a cluster, and what each refuses."""

from pathlib import Path

from w2v_cli.base.errors import W2VError
from w2v_cli.base.parallel import Compute
from w2v_cli.base.recipe import Recipe
from w2v_cli.tokens.encoding import EncodedCorpus, read_parts
from w2v_cli.tokens.parts import Part
from w2v_cli.training.cpu import CpuEngine
from w2v_cli.training.engine import Engine, TrainingTask
from w2v_cli.training.gpu.requirements import check_gpu, check_options
from w2v_cli.training.methods import DEFAULT_MODEL, check_takes
from w2v_cli.training.network import Network
from w2v_cli.training.plan import Plan, given_settings, make_plan
from w2v_cli.training.settings import TrainSettings

LIBRARIES = ("numpy", "numba")


def check_can_train(
    settings: TrainSettings, compute: Compute, updated: Recipe | None = None
) -> None:
    """Refuse the settings that cannot work here, whatever the text."""
    given = given_settings(settings, updated)
    asked = {
        "--update": settings.update,
        "--ray": compute.ray,
        "--device cuda": settings.device == "cuda",
        "--loss softmax": settings.loss == "softmax",
    }
    check_takes(given.get("model", DEFAULT_MODEL), given, filter(asked.get, asked))
    if compute.ray is None and settings.shards:
        raise W2VError("--shards is for a cluster. Add --ray ADDRESS or --ray local.")
    if compute.ray is None and settings.device == "cuda":
        check_options(given)
        check_gpu()
        from w2v_cli.training.gpu.engine import try_out

        try_out(make_plan(given, tokens=1))  # No default that shapes a kernel follows the text.
    if compute.ray is not None:
        loss = given.get("loss")
        if settings.device != "cpu" or loss == "softmax":
            other = "--loss softmax" if settings.device == "cpu" else f"--device {settings.device}"
            raise W2VError(f"{other} runs on one machine. Leave out either it or --ray.")
        from w2v_cli.cluster.checking import checked_cluster

        checked_cluster(compute, LIBRARIES)


def count_parts(
    inputs: list[Path], folder: Path, encoding: str | None, compute: Compute
) -> list[Part]:
    if compute.ray is None:
        return read_parts(inputs, folder, compute.cores, encoding)
    from w2v_cli.tokens.cluster_counting import count_on_cluster

    return count_on_cluster(inputs, folder, encoding, compute)


def threads_for(plan: Plan, compute: Compute) -> int:
    return 1 if plan.deterministic else compute.cores


def open_engine(
    task: TrainingTask,
    network: Network,
    compute: Compute,
    corpus: EncodedCorpus,
    shards: int | None,
) -> Engine:
    if compute.ray is not None:
        from w2v_cli.training.sharded import ShardedEngine

        return ShardedEngine(task, network, corpus.ids_path, shards, compute)
    if task.plan.device == "cuda":
        from w2v_cli.training.gpu.engine import GpuEngine

        return GpuEngine(task, network, compute.cores)
    if task.plan.loss == "softmax":
        from w2v_cli.training.softmax import SoftmaxEngine

        return SoftmaxEngine(task, network, threads_for(task.plan, compute))
    return CpuEngine(task, network, threads_for(task.plan, compute))
