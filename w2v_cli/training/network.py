"""The two matrices that training changes."""

from dataclasses import dataclass, field

import numpy as np

from w2v_cli.base.arrays import Array, row_blocks
from w2v_cli.training.kernels.memory import padded_rows
from w2v_cli.training.plan import Plan
from w2v_cli.vectors.hashed_ngrams import NgramTable


@dataclass(frozen=True)
class Network:
    """The input and output matrices, whose rows are padded with zeros beyond `dim`."""

    inputs: Array
    outputs: Array
    ngrams: NgramTable | None = field(default=None, kw_only=True)
    """fastText's buckets, which have their vectors once the network is without padding."""

    @classmethod
    def fresh(cls, words: int, plan: Plan) -> "Network":
        network = cls(padded_rows(words, plan.dim), padded_rows(words, plan.dim))
        generator = np.random.default_rng(plan.seed)
        for block in row_blocks(network.inputs):
            rows = network.inputs[block, : plan.dim]
            rows[:] = (generator.random(rows.shape, np.float32) - 0.5) * (2 / plan.dim)
        return network

    def state(self, dim: int) -> dict[str, Array]:
        """All that a checkpoint holds, as views without padding."""
        return {"inputs": self.inputs[:, :dim], "outputs": self.outputs[:, :dim]}

    def without_padding(self, dim: int) -> "Network":
        """Squeezes the padding out in place, which is the end of this network."""
        return Network(_unpadded(self.inputs, dim), _unpadded(self.outputs, dim))


def _unpadded(matrix: Array, dim: int) -> Array:
    packed = matrix.reshape(-1)[: len(matrix) * dim].reshape(-1, dim)
    if dim < matrix.shape[1]:
        for block in row_blocks(matrix):
            packed[block] = matrix[block, :dim].copy()
    return packed
