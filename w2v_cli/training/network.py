"""The two matrices that training changes."""

from dataclasses import dataclass

import numpy as np
import psutil

from w2v_cli.arrays import Array, row_blocks
from w2v_cli.errors import W2VError
from w2v_cli.report import human_bytes
from w2v_cli.training.kernels.memory import padded_rows, padded_width
from w2v_cli.training.plan import Plan
from w2v_cli.vectors.model_file import Member


@dataclass(frozen=True)
class Network:
    """Rows are padded with zeros beyond the plan's `dim`."""

    inputs: Array
    outputs: Array

    @classmethod
    def fresh(cls, words: int, plan: Plan) -> "Network":
        network = cls(padded_rows(words, plan.dim), padded_rows(words, plan.dim))
        generator = np.random.default_rng(plan.seed)
        for block in row_blocks(network.inputs):
            rows = network.inputs[block, : plan.dim]
            rows[:] = (generator.random(rows.shape, np.float32) - 0.5) * (2 / plan.dim)
        return network

    def adopt(self, earlier: Member, rows: Array, plan: Plan) -> None:
        """Take over an earlier model's weights, whose words are now at `rows`."""
        for block in row_blocks(earlier.input):
            self.inputs[rows[block], : plan.dim] = earlier.input[block]
            # New counts make a new Huffman tree, whose nodes start afresh.
            if plan.loss != "hierarchical":
                self.outputs[rows[block], : plan.dim] = earlier.output[block]

    def into_member(self, dim: int) -> Member:
        """Squeezes the padding out in place, which is the end of this network."""
        return Member(_unpadded(self.inputs, dim), _unpadded(self.outputs, dim))


def check_memory(words: int, plan: Plan) -> None:
    needed = 2 * len(plan.members) * words * padded_width(plan.dim) * 4
    if needed > (available := psutil.virtual_memory().available):
        raise W2VError(
            f"{words:,} words at --dim {plan.dim} need {human_bytes(needed)} of memory, and "
            f"{human_bytes(available)} is free. Raise --min-count or lower --dim."
        )


def _unpadded(matrix: Array, dim: int) -> Array:
    packed = matrix.reshape(-1)[: len(matrix) * dim].reshape(-1, dim)
    if dim < matrix.shape[1]:
        for block in row_blocks(matrix):
            packed[block] = matrix[block, :dim].copy()
    return packed
