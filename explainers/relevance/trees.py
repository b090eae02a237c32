"""Exact interventional Shapley values of tree models, with a case's columns as the players.

A leaf tests a few columns, and a row *fails* some of them. A mix of a row and a background row
reaches the leaf only if no column fails for both: it must take the `a` columns that the background
row fails from the row, and the `b` columns that the row fails from the background. Each of the
first gains (a-1)! b! / (a+b)! of the leaf's value, and each of the second loses a! (b-1)! / (a+b)!
(Lundberg et al., 2020). That depends only on the pattern of failures, so it is tabulated.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy import sparse, special

from explainers.arrays import Array, blocks, snap
from explainers.scoring.trees import ForestScorer

MOST_PATH_COLUMNS = 64
MOST_TABULATED_COLUMNS = 8
KEPT_CELLS = 12_000_000
GROUP_CELLS = 100_000
PATTERN_CELLS = 20_000_000
GRAIN = 2.0**-44


@dataclass
class Leaves:
    """Leaves that test equally many columns, few enough for their table to stay in cache."""

    nodes: Array
    values: Array
    columns: Array
    background: Array
    table: Array | None = None

    @property
    def depth(self) -> int:
        return self.columns.shape[1]


def longest_path(scorer: ForestScorer) -> int:
    """The most columns that one leaf can test."""
    return max(min(len(scorer.forest.layers), len(scorer.codec.names)), 1)


class TreeShapley:
    method = "exact, trees"

    def __init__(self, scorer: ForestScorer, background: Array) -> None:
        self.scorer, self.forest = scorer, scorer.forest
        self.width = background.shape[1]
        self._trace_paths()
        self.groups = list(self._groups(self._failures(self._features(background))))
        tabulated = [group for group in self.groups if group.depth <= MOST_TABULATED_COLUMNS]
        cells = np.cumsum([group.columns.size << group.depth for group in tabulated])
        for group in tabulated[: np.searchsorted(cells, KEPT_CELLS)]:
            group.table = _table(group)

    def _trace_paths(self) -> None:
        """List the columns on the way to each node. A split's slot is its column's place there."""
        nodes, layers = self.forest.nodes, self.forest.layers
        longest = longest_path(self.scorer)
        self.pattern = np.min_scalar_type(2**longest - 1)
        self.paths = np.full((len(nodes), longest), -1, dtype=np.int16)
        self.slots = np.zeros(len(nodes), dtype=self.pattern)
        for splits in layers:
            path, column = self.paths[splits], self.scorer.owners[nodes["feature"][splits]]
            slot = ((path == column[:, None]) | (path < 0)).argmax(axis=1)
            path[np.arange(len(splits)), slot] = column
            self.slots[splits] = slot
            self.paths[nodes["left"][splits]] = self.paths[nodes["right"][splits]] = path

    def _groups(self, failures: Array) -> Iterator[Leaves]:
        leaves = self.forest.leaves
        depths = (self.paths[leaves] >= 0).sum(axis=1)
        for depth in np.unique(depths[depths > 0]).tolist():
            alike = leaves[depths == depth]
            size = GROUP_CELLS // (depth << min(depth, MOST_TABULATED_COLUMNS))
            for block in blocks(len(alike), min(size, 256)):
                nodes = alike[block]
                values = self.forest.nodes["value"][nodes] / failures.shape[1]
                yield Leaves(nodes, values, self.paths[nodes, :depth], failures[nodes])

    @cached_property
    def _used(self) -> Array:
        nodes = self.forest.nodes
        return np.unique(nodes["feature"][nodes["left"] >= 0])

    def _features(self, codes: Array) -> Array:
        """The features that some split reads, a row each."""
        values, levels = self.scorer.distinct(codes)
        tables = self.scorer.features.of(values)
        rows = sparse.hstack([table[levels[:, j]] for j, table in enumerate(tables)], format="csr")
        return rows[:, self.scorer.order[self._used]].T.toarray(order="C")

    def _failures(self, features: Array) -> Array:
        """For each node and row, a bit for each slot at which the row leaves the node's path."""
        nodes = self.forest.nodes
        failures = np.zeros((len(nodes), features.shape[1]), dtype=self.pattern)
        for layer in self.forest.layers:
            for block in blocks(len(layer), GROUP_CELLS // features.shape[1]):
                splits = layer[block]
                values = features[np.searchsorted(self._used, nodes["feature"][splits])]
                bit = (self.pattern.type(1) << self.slots[splits])[:, None]
                left = self.forest.goes_left(splits, values) * bit
                above = failures[splits]
                failures[nodes["right"][splits]] = above | left
                failures[nodes["left"][splits]] = above | (left ^ bit)
        return failures

    def __call__(self, codes: Array) -> tuple[Array, None]:
        values = np.zeros(codes.shape)
        for block in blocks(len(codes), min(PATTERN_CELLS // len(self.paths), 1000)):
            failures = self._failures(self._features(codes[block]))
            for group in self.groups:
                values[block] += self._shares(group, failures[group.nodes])
        return values, None

    def _shares(self, group: Leaves, failures: Array) -> Array:
        if group.depth > MOST_TABULATED_COLUMNS:
            table, entries = _met_patterns(group, failures)
        else:
            table = _table(group) if group.table is None else group.table
            entries = failures.T + (np.arange(len(failures)) << group.depth)
        columns, places = np.unique(group.columns.ravel(), return_inverse=True)
        to_columns = np.eye(len(columns))[places]
        shares = np.zeros((len(entries), self.width))
        for block in blocks(len(entries), GROUP_CELLS // len(places)):
            picked = table.take(entries[block], axis=0, mode="wrap")
            shares[block, columns] = picked.reshape(len(picked), -1) @ to_columns
        return shares


def _bits(patterns: Array, depth: int) -> Array:
    return (patterns[..., None] >> np.arange(depth, dtype=patterns.dtype) & 1).astype(float)


def _pair_shares(own: Array, other: Array, depth: int) -> Array:
    """Each slot's share of a leaf, for failure patterns of rows and of background rows."""
    own, other = _bits(own, depth), _bits(other, depth)
    a, b = (bits.sum(axis=-1, keepdims=True).astype(np.intp) for bits in (other, own))
    weights = _weights(depth)
    return other * weights[a, b] - own * weights[b, a]


@cache
def _weights(depth: int) -> Array:
    """(a-1)! b! / (a+b)! at [a, b]."""
    counts = np.arange(depth + 1)
    return special.beta(np.maximum(counts, 1)[:, None], counts + 1)


@cache
def _kernel(depth: int) -> Array:
    """The shares of every pattern of a row, for each pattern of a background row."""
    patterns = np.arange(1 << depth)
    own, other = patterns[None], patterns[:, None]
    shares = _pair_shares(own, other, depth) * (own & other == 0)[..., None]
    return shares.reshape(len(patterns), -1)


def _table(group: Leaves) -> Array:
    """The shares of every pattern at each of these leaves."""
    count, patterns = len(group.nodes), 1 << group.depth
    entries = group.background + (np.arange(count) * patterns)[:, None]
    met = np.bincount(entries.astype(np.intp).ravel(), minlength=count * patterns)
    table = (met.reshape(count, patterns) * group.values[:, None]) @ _kernel(group.depth)
    return snap(table, GRAIN).reshape(-1, group.depth)


def _met_patterns(group: Leaves, failures: Array) -> tuple[Array, Array]:
    """For leaves with too many patterns to list: a table of those met, and each row's entries."""
    order = failures.argsort(axis=1, kind="stable")
    ranked = np.take_along_axis(failures, order, axis=1)
    first = np.ones(ranked.shape, dtype=bool)
    first[:, 1:] = ranked[:, 1:] != ranked[:, :-1]
    entries = np.empty(failures.shape, dtype=np.intp)
    np.put_along_axis(entries, order, first.cumsum().reshape(first.shape) - 1, axis=1)

    leaf, own = np.nonzero(first)[0], ranked[first]
    entry, row = np.nonzero(group.background[leaf] & own[:, None] == 0)
    shares = _pair_shares(own[entry], group.background[leaf[entry], row], group.depth)
    adder = sparse.csr_array(
        (group.values[leaf[entry]], (entry, np.arange(len(entry)))), shape=(len(own), len(entry))
    )
    return snap(adder @ shares, GRAIN), entries.T
