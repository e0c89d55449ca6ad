"""What trains a network: the CPU kernels, the exact softmax, a GPU or a cluster."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from w2v_cli.arrays import Array
from w2v_cli.training.network import Network
from w2v_cli.training.plan import Plan
from w2v_cli.training.sampling import alias_table, as_chances, keep_probabilities

# word2vec has 0.75. fastText's 0.5 measures as well or better, most of all on small corpora.
NOISE_EXPONENT = 0.5


@dataclass(frozen=True)
class Lesson:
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
        """For `drawing.subsample`: up to the first word that is always kept."""
        kept = keep_probabilities(self.counts, self.plan.sample)
        return as_chances(np.append(0, kept[: np.count_nonzero(kept < 1) + 1]))

    def noise_aliases(self) -> Array:
        weights = self.noise_weights
        return alias_table(self.counts**NOISE_EXPONENT if weights is None else weights)


class Engine(ABC):
    spans_per_round: int | None = None
    """By default, a round is as many spans as take a fraction of a second."""

    def __init__(self, lesson: Lesson, network: Network) -> None:
        self.lesson, self.network = lesson, network

    @abstractmethod
    def train(self, spans: Array) -> Array:
        """One row for each span, in float64: its summed loss and its number of predictions."""

    def flush(self) -> None:  # noqa: B027
        """Bring `network` up to date, if the weights are trained elsewhere."""

    def close(self) -> None:  # noqa: B027
        """Let go of threads, devices or workers."""
