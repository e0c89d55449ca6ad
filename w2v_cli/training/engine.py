"""What trains a network: the CPU kernels, the exact softmax, a GPU or a cluster."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from w2v_cli.base.arrays import Array
from w2v_cli.training.network import Network
from w2v_cli.training.plan import Plan
from w2v_cli.training.sampling import alias_table, as_chances, keep_probabilities
from w2v_cli.training.schedule import span_bounds

# word2vec has 0.75. fastText's 0.5 measures as well or better, most of all on small corpora.
NOISE_EXPONENT = 0.5


@dataclass(frozen=True)
class TrainingTask:
    """What one member is to learn, and from what."""

    member: str
    plan: Plan
    ids: Array
    counts: Array
    noise_weights: Array | None = None
    """Only an update has them, whose `counts` include earlier text."""

    @property
    def cbow(self) -> bool:
        return self.member == "cbow"

    def keep_chances(self) -> Array:
        """Each word's chance to survive `random.subsample`, up to the first that always does."""
        kept = keep_probabilities(self.counts, self.plan.sample)
        return as_chances(np.append(0, kept[: np.count_nonzero(kept < 1) + 1]))

    def noise_aliases(self) -> Array:
        weights = self.noise_weights
        return alias_table(self.counts**NOISE_EXPONENT if weights is None else weights)


class Engine(ABC):
    spans_per_round: int | None = None
    """By default, a round is as many spans as take a fraction of a second."""
    unit = " words"
    """What spans are of, for the progress bar."""
    has_short_spans = True
    """Whether they are too short to be fetched from a disk one by one."""

    def __init__(self, task: TrainingTask, network: Network) -> None:
        self.task, self.network = task, network

    @abstractmethod
    def train(self, spans: Array) -> Array:
        """One row for each span, in float64: its summed loss and its number of predictions."""

    def bounds(self) -> Array:
        """Where an epoch's spans start, and the last one ends."""
        return span_bounds(self.task.ids)

    def untrained_loss(self) -> float:
        """The loss while all scores are zero. For the two softmaxes, that of the rarest word."""
        plan, counts = self.task.plan, self.task.counts
        if plan.loss == "negative":
            return (1 + plan.negative) * math.log(2)
        return math.log(2 * counts.sum() / counts[-1])

    def flush(self) -> None:  # noqa: B027
        """Bring `network` up to date, if the weights are trained elsewhere."""

    def close(self) -> None:  # noqa: B027
        """Let go of threads, devices or workers."""
