"""The step in plain numpy, against which the compiled ones are checked.

An example is (sources, targets, weights), as in `kernels/step.py`.
"""

import numpy as np

from w2v_cli.training.kernels.step import REACH


def loss(inputs, outputs, examples):
    total = 0.0
    for sources, targets, weights in examples:
        scores = outputs[targets] @ inputs[sources].mean(axis=0)
        total += np.abs(weights) @ np.logaddexp(0, -np.sign(weights) * scores)
    return total


def step(inputs, outputs, examples, rate):
    """New matrices. No example sees the others' changes."""
    new_inputs, new_outputs = inputs.copy(), outputs.copy()
    for sources, targets, weights in examples:
        hidden = inputs[sources].mean(axis=0)
        errors = weights / (1 + np.exp(np.sign(weights) * (outputs[targets] @ hidden)))
        moves = errors * rate / max(1, rate * (hidden @ hidden) / REACH)
        np.add.at(new_outputs, targets, np.outer(moves, hidden))
        np.add.at(new_inputs, sources, moves @ outputs[targets])
    return new_inputs, new_outputs


def contrast(sources, true, noise, negative):
    """Negative sampling: the true words share the noise words."""
    weights = [-negative / len(noise) * sum(word != other for other in true) for word in noise]
    return list(sources), [*true, *noise], np.array([1.0] * len(true) + weights)


def ngram_buckets(word, shortest, longest, buckets):
    """fastText's: FNV-1a of the signed bytes of each n-gram of `<word>`, but a lone mark."""
    marked, found = f"<{word}>", []
    for start in range(len(marked)):
        for n in range(shortest, min(longest, len(marked) - start) + 1):
            if n > 1 or 0 < start < len(marked) - 1:
                value = 2166136261
                for byte in np.frombuffer(marked[start : start + n].encode(), np.int8).tolist():
                    value = (value ^ byte) * 16777619 % 2**32
                found.append(value % buckets)
    return found


def numerical_gradient(function, matrix, nudge=1e-5):
    """Of `function()`, which reads `matrix`, by central differences."""
    gradient = np.zeros_like(matrix)
    for index in np.ndindex(matrix.shape):
        value = matrix[index]
        matrix[index] = value + nudge
        above = function()
        matrix[index] = value - nudge
        gradient[index] = (above - function()) / (2 * nudge)
        matrix[index] = value
    return gradient
