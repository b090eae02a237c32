"""A forest's steps (see `paths`) as boxes: each is a range of every feature."""

import numpy as np
import pandas as pd

from explainers.arrays import Array
from explainers.compiled import compiled
from explainers.models.forest import Forest
from explainers.scoring.paths import steps_of

TINY = 1e-200
# In the largest output. Whole numbers add up to the same in any order, and these cannot overflow.
GRAINS = 2.0**58
# So many features fit into one key to sort by.
SORTED_FEATURES = 39


class Boxes:
    """A row's output is `offset`, plus `grain` times the `values` of the boxes that it lies in.

    A value's *rank* is the number of its feature's `thresholds` below it, and a blank's is one more
    than any other. `lows`, `highs` and `blanks` have a row for each feature: the ranks that each
    box holds, and whether it holds a blank. Boxes that hold the same rows tend to be neighbours.
    """

    def __init__(self, forest: Forest, width: int) -> None:
        nodes, self.precision = forest.nodes, forest.precision
        splits = np.flatnonzero(nodes["left"] >= 0)
        read, cuts = nodes["feature"][splits], np.zeros(len(nodes), dtype=np.intp)
        self.thresholds = []
        for feature in range(width):
            own = splits[read == feature]
            cuts[own], found = pd.factorize(nodes["threshold"][own], sort=True)
            self.thresholds.append(found)
        self.counts = np.array([len(found) + 1 for found in self.thresholds])
        self.rank = np.promote_types(np.min_scalar_type(self.counts.max() + 1), np.uint16)

        steps, starts = steps_of(forest)
        self.offset = forest.offset + starts.sum()
        heights = np.where(nodes["left"] < 0, np.abs(nodes["value"]), 0)
        self.grain = max(np.maximum.reduceat(heights, forest.roots).sum(), TINY) / GRAINS
        way = np.ones((len(forest.layers) + 1, 3, width), self.rank)
        way[0, 0], way[0, 1] = 0, self.counts - 1
        bounds = np.empty((np.count_nonzero(steps), 3, width), self.rank)
        stepping = _bound(nodes, forest.roots, cuts, steps, way, bounds)
        order = self._alike_together(bounds)
        self.nodes = stepping[order]
        self.values = np.rint(steps[self.nodes] / self.grain).astype(np.int64)
        self.lows, self.highs, self.blanks = (bounds[order, side].T.copy() for side in range(3))

    def _alike_together(self, bounds: Array) -> Array:
        """By the side of each feature's middle that a box lies on, the simplest features first."""
        keys = np.zeros(len(bounds), dtype=np.int64)
        read = [one for one in np.argsort(self.counts, kind="stable") if self.counts[one] > 1]
        for feature in read[:SORTED_FEATURES]:
            keys *= 3
            for side in (0, 1):
                keys += bounds[:, side, feature] >= self.counts[feature] // 2
        return np.argsort(keys, kind="stable")

    def ranks(self, feature: int, values: Array) -> Array:
        ranks = np.searchsorted(self.thresholds[feature], values.astype(self.precision))
        return np.where(np.isnan(values), self.counts[feature], ranks).astype(self.rank)

    def touching(self, feature: int, first: int, last: int) -> Array:
        """Which boxes hold any of these ranks."""
        if first == self.counts[feature]:
            return self.blanks[feature] > 0
        return (self.lows[feature] <= last) & (first <= self.highs[feature])

    def bounded(self, feature: int) -> Array:
        """Which boxes leave out some of its ranks."""
        is_cut = (self.lows[feature] > 0) | (self.highs[feature] < self.counts[feature] - 1)
        return is_cut | (self.blanks[feature] == 0)


@compiled
def _bound(
    nodes: Array, roots: Array, cuts: Array, steps: Array, way: Array, bounds: Array
) -> Array:
    """Fills in the `bounds` of every step, and returns their nodes.

    `way` has the bounds of a root, and room for those of a node that waits at each depth.
    """
    stepping, waiting = np.empty(len(bounds), np.intp), np.empty(len(way), np.intp)
    whole, found = way[0].copy(), 0
    for root in roots:
        waiting[0], top = root, 0
        _copy(whole, way[0])
        while top >= 0:
            at = waiting[top]
            if steps[at]:
                stepping[found] = at
                _copy(way[top], bounds[found])
                found += 1
            node = nodes[at]
            if node["left"] < 0:
                top -= 1
                continue
            right, left, feature = way[top], way[top + 1], node["feature"]
            _copy(right, left)
            left[1, feature] = min(left[1, feature], cuts[at])
            right[0, feature] = max(right[0, feature], cuts[at] + 1)
            (right if node["blank_goes_left"] else left)[2, feature] = 0
            waiting[top], waiting[top + 1] = node["right"], node["left"]
            top += 1
    return stepping


@compiled
def _copy(source: Array, target: Array) -> None:
    """Numba takes seconds to compile an assignment of arrays."""
    for side in range(3):
        for feature in range(source.shape[1]):
            target[side, feature] = source[side, feature]
