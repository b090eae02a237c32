"""Which nodes of a forest a row can reach, if only one of its columns is known."""

import numpy as np
from scipy import sparse

from explainers.arrays import Array
from explainers.models.forest import Forest

# A word has a bit for each.
VALUES_AT_ONCE = 64


def reached(forest: Forest, nodes: Array, features: Array, values: sparse.csr_array) -> Array:
    """For each row of `values`, which are those of the sorted `features`, a mark for each node."""
    left, right = forest.children()
    splits = np.flatnonzero((left >= 0) & np.isin(forest.nodes["feature"], features))
    read = features.searchsorted(forest.nodes["feature"][splits])
    table = values.toarray().T
    # Most splits see nothing but zeros.
    is_held = table.any(axis=1)[read]
    idle, busy = splits[~is_held], splits[is_held]
    ways = np.full(len(left), ~np.uint64(0))
    ways[left[idle]] *= forest.goes_left(idle, np.zeros((len(idle), 1)))[:, 0]
    ways[left[busy]] = _words(forest.goes_left(busy, table[read[is_held]]))
    ways[right[splits]] = ~ways[left[splits]]
    for layer in forest.layers:
        ways[left[layer]] &= ways[layer]
        ways[right[layer]] &= ways[layer]
    octets = ways[nodes].astype("<u8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(octets.T, axis=0, count=values.shape[0], bitorder="little").view(bool)


def _words(marks: Array) -> Array:
    return marks @ (np.uint64(1) << np.arange(marks.shape[1], dtype=np.uint64))
