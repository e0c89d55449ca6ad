"""Epochs, in rounds. Between rounds the weights are at rest, and can be checked and saved."""

import math
import time

import numpy as np

from w2v_cli.base.arrays import Array
from w2v_cli.base.errors import W2VError
from w2v_cli.base.report import log
from w2v_cli.base.report import progress as progress_bar
from w2v_cli.training.checkpoint import Checkpoint, Progress
from w2v_cli.training.engine import Engine, TrainingTask
from w2v_cli.training.schedule import sample_spans, spans_of_epoch
from w2v_cli.training.stopping import stop_requests

_SECONDS_PER_ROUND = 0.3
_EPOCHS_LOGGED_AT_MOST = 30
# As multiples of the loss of a model that knows nothing, or of the one updated if that is worse.
_WORST_ROUND, _WORST_EPOCH = 10, 1.25


def run_epochs(engine: Engine, progress: Progress, checkpoint: Checkpoint) -> None:
    task, plan = engine.task, engine.task.plan
    bounds, losses = engine.bounds(), progress.losses.setdefault(task.member, [])
    length = int(bounds[-1])
    sample, size = sample_spans(length), engine.spans_per_round or 1
    baseline = engine.untrained_loss()
    if task.noise_weights is not None:
        baseline = max(baseline, _mean_loss(*engine.train(sample).sum(axis=0)))
    bar = progress_bar(task.member, plan.epochs * length, engine.unit)
    bar.update(len(losses) * length)
    with bar, stop_requests() as stop_requested:
        for epoch in range(len(losses), plan.epochs):
            spans = spans_of_epoch(bounds, plan, epoch, engine.has_short_spans)
            bar.update(_length_of(spans[: progress.spans]))
            while len(batch := spans[progress.spans : progress.spans + size]):
                start = time.perf_counter()
                results = engine.train(batch)
                size = engine.spans_per_round or _resized(size, batch, time.perf_counter() - start)
                loss, predictions = results.sum(axis=0)
                _check_loss(loss, predictions, _WORST_ROUND * baseline, task)
                # Added one by one, so that the sum does not depend on where rounds ended.
                running = np.vstack([[progress.loss, progress.predictions], results]).cumsum(0)
                progress.loss, progress.predictions = running[-1].tolist()
                progress.spans += len(batch)
                bar.update(_length_of(batch))
                if stop_requested():
                    engine.flush()
                    log.warning("\nStopped. %s", checkpoint.rescue(progress))
                    raise KeyboardInterrupt
                if checkpoint.is_due:
                    engine.flush()
                    checkpoint.save(progress)
            _check_loss(progress.loss, progress.predictions, _WORST_EPOCH * baseline, task)
            # The running loss flatters a high rate, at which weights adapt to each passage.
            measured = _mean_loss(*engine.train(sample).sum(axis=0))
            _check_loss(measured, 1, _WORST_ROUND * baseline, task)
            losses.append(measured or _mean_loss(progress.loss, progress.predictions))
            progress.spans, progress.loss, progress.predictions = 0, 0.0, 0.0
            if (plan.epochs - len(losses)) % math.ceil(plan.epochs / _EPOCHS_LOGGED_AT_MOST) == 0:
                bar.clear()
                _log_epoch(task, losses)
        engine.flush()
    if not any(losses):
        raise W2VError(
            "No two words stand together on a line, once rare and frequent words are left out. "
            "Give whole sentences of space-separated words, or try --min-count 1 --sample 0."
        )


def _mean_loss(loss: float, predictions: float) -> float:
    return float(loss / predictions) if predictions else 0.0


def _log_epoch(task: TrainingTask, losses: list[float]) -> None:
    epoch = f"{len(losses)}/{task.plan.epochs}"
    log.info("%s: epoch %s, loss %.4f", task.member, epoch, losses[-1])


def _check_loss(loss: float, predictions: float, worst: float, task: TrainingTask) -> None:
    if not loss <= worst * predictions:  # NaN fails too.
        raise W2VError(
            f"Training diverged at --lr {task.plan.lr:g}, so nothing was saved. "
            f"Try a lower one, such as --lr {min(task.plan.lr / 4, 0.025):g}."
        )


def _resized(size: int, batch: Array, seconds: float) -> int:
    return max(1, min(4 * size, int(len(batch) * _SECONDS_PER_ROUND / max(seconds, 1e-6))))


def _length_of(spans: Array) -> int:
    return int((spans["end"] - spans["start"]).sum())
