"""Trees as a sum of *steps*, and the columns that a row must pass on the way to each.

Give every split the value of one of its children. A row's output is then the root's value, plus a
step at each node on its way that differs from the node above. There are fewer steps than leaves,
far fewer where many leaves are alike, and they lie nearer to the root.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from explainers.arrays import CACHED_CELLS, Array, blocks, distinct_rows
from explainers.models.forest import Forest

NODES_AT_ONCE = 20_000


def steps_of(forest: Forest) -> tuple[Array, Array]:
    """Each node's step, and each root's value.

    As many steps are 0 as can be found (after Fitch, Syst. Zool. 1971).
    """
    left, right = forest.children()
    # A node keeps two values, either of which would suit the nodes under it equally well.
    first, second = forest.nodes["value"].copy(), forest.nodes["value"].copy()
    sizes = np.ones(len(left), dtype=np.intp)
    for splits in reversed(forest.layers):
        one, other = left[splits], right[splits]
        is_larger = sizes[one] >= sizes[other]
        large, small = np.where(is_larger, one, other), np.where(is_larger, other, one)
        sizes[splits] = sizes[one] + sizes[other]
        a, b, c, d = first[large], second[large], first[small], second[small]
        a_suits, b_suits = (a == c) | (a == d), (b == c) | (b == d)
        first[splits] = np.where(b_suits & ~a_suits, b, a)
        second[splits] = np.where(b_suits, b, np.where(a_suits, a, c))
    steps = np.zeros(len(left))
    for splits in forest.layers:
        above = first[splits]
        for children in (left[splits], right[splits]):
            first[children] = np.where(second[children] == above, above, first[children])
            steps[children] = first[children] - above
    return steps, first[forest.roots]


@dataclass
class Layer:
    """Nodes at one depth: their places, their parents', and the tests that lead to them."""

    places: slice
    parents: Array
    tests: Array
    slots: Array


class Paths:
    """The ways to the steps of some trees. A column's *slot* is its place on such a way.

    For each step, `values` has its value, `columns` the column in each slot or -1, and `places` its
    row in `failures`. `owners` has the column of each feature.
    """

    def __init__(self, forest: Forest, owners: Array, longest: int) -> None:
        nodes, (steps, _) = forest.nodes, steps_of(forest)
        left, right = nodes["left"], nodes["right"]
        is_needed = steps != 0
        for splits in reversed(forest.layers):
            is_needed[splits] |= is_needed[left[splits]] | is_needed[right[splits]]
        tests, self.splits = _distinct_splits(forest, np.flatnonzero(is_needed & (left >= 0)))

        # Every root is at place 0.
        places, end = np.zeros(len(nodes), dtype=np.intp), 1
        signed = np.min_scalar_type(-1 - owners.max(initial=0))
        columns = np.full((is_needed.sum() + 1, longest), -1, dtype=signed)
        self.layers: list[Layer] = []
        for splits in forest.layers:
            children = np.concatenate([left[splits], right[splits]])
            side, at = np.divmod(np.flatnonzero(is_needed[children]), len(splits))
            above, own = splits[at], slice(end, end + len(at))
            places[children[is_needed[children]]], end = np.arange(own.start, own.stop), own.stop
            path, column = columns[places[above]], owners[nodes["feature"][above]]
            slots = ((path == column[:, None]) | (path < 0)).argmax(axis=1)
            path[np.arange(len(path)), slots] = column
            columns[own] = path
            tested = tests[above] + side * len(self.splits.nodes)
            self.layers.append(Layer(own, places[above], tested, slots.astype(np.uint8)))
        self.size, self.values, self.places = end, steps[steps != 0], places[steps != 0]
        self.columns = columns[self.places]
        # A way often tests a column twice, and narrow patterns are much quicker to work with.
        self.pattern = np.min_scalar_type(2 ** int((columns >= 0).sum(axis=1).max()) - 1)

    def failures(self, features: Array, used: Array) -> Array:
        """For each place and row, a bit for each slot at which the row leaves the way there.

        `features` has a row for each of the `used` ones.
        """
        count, rows = len(self.splits.nodes), features.shape[1]
        read = np.searchsorted(used, self.splits.nodes["feature"])
        sides = np.empty((2, count, rows), dtype=bool)
        for block in blocks(count, CACHED_CELLS // rows):
            splits = np.arange(block.start, block.stop)
            sides[1, block] = self.splits.goes_left(splits, features[read[block]])
        np.logical_not(sides[1], out=sides[0])
        fails = sides.reshape(-1, rows).view(np.uint8)

        failures = np.empty((self.size, rows), dtype=self.pattern)
        failures[0] = 0
        for layer in self.layers:
            own, bits = failures[layer.places], 1 << layer.slots.astype(self.pattern)[:, None]
            for block in blocks(len(own), 2 * CACHED_CELLS // rows):
                failed = own[block]
                failed[:] = fails.take(layer.tests[block], axis=0)
                failed *= bits[block]
                failed |= failures.take(layer.parents[block], axis=0)
        return failures


def paths_of(forest: Forest, owners: tuple[int, ...], longest: int) -> list[Paths]:
    return [Paths(stand, np.array(owners), longest) for stand in forest.stands(NODES_AT_ONCE)]


def _distinct_splits(forest: Forest, splits: Array) -> tuple[Array, Forest]:
    """For each of these nodes, its place in a forest that has nothing but the distinct ones."""
    nodes, fields = forest.nodes[splits], ("feature", "threshold", "blank_goes_left", "categories")
    codes = [pd.factorize(nodes[field], use_na_sentinel=False)[0] for field in fields]
    found, keys = distinct_rows(np.column_stack(codes))
    places, distinct = np.zeros(len(forest.nodes), np.intp), np.empty(len(found), nodes.dtype)
    places[splits], distinct[keys] = keys, nodes
    return places, replace(forest, nodes=distinct, roots=forest.roots[:0])
