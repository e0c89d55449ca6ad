"""The tree of hierarchical softmax, in which frequent words have short paths."""

import numpy as np

from w2v_cli.base.arrays import Array
from w2v_cli.base.compiling import compiled


@compiled()
def huffman_paths(counts: Array) -> tuple[Array, Array, Array]:
    """For falling `counts`: where each word's path starts, its inner nodes, and its turns, ±1.

    Nodes are numbered from the root, by falling weight.
    """
    size = len(counts)
    weights = np.empty(2 * size - 1, np.int64)
    for word in range(size):
        weights[word] = counts[word]
    parents, sides = np.zeros(2 * size - 1, np.int64), np.zeros(2 * size - 1, np.float32)
    # Leaves come sorted and inner nodes are made in order, so the lightest is first in one queue.
    leaf, inner = size - 1, size
    for parent in range(size, 2 * size - 1):
        weights[parent] = 0
        for side in (1, -1):
            if leaf >= 0 and (inner == parent or weights[leaf] <= weights[inner]):
                child, leaf = leaf, leaf - 1
            else:
                child, inner = inner, inner + 1
            parents[child], sides[child] = parent, side
            weights[parent] += weights[child]

    depths = np.zeros(2 * size - 1, np.int64)
    for node in range(2 * size - 3, -1, -1):
        depths[node] = depths[parents[node]] + 1
    starts = np.zeros(size + 1, np.int64)
    for word in range(size):
        starts[word + 1] = starts[word] + depths[word]
    nodes, turns = np.empty(starts[size], np.int32), np.empty(starts[size], np.float32)
    for word in range(size):
        node = word
        for at in range(starts[word], starts[word + 1]):
            nodes[at], turns[at] = 2 * size - 2 - parents[node], sides[node]
            node = parents[node]
    return starts, nodes, turns
