"""Some candidates, and what the model does to them whichever explanation is being scored."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from explainers.arrays import Array
from explainers.quality.bench import Bench
from explainers.quality.methods import NOBODY

NEIGHBOURS = 3
DONORS = 6
STEADYING_ROWS = 4


class Sample:
    def __init__(self, bench: Bench, positions: Array) -> None:
        self.bench, self.positions = bench, positions
        self.rows, self.selected = bench.codes[positions], bench.selected[positions]

    def __len__(self) -> int:
        return len(self.positions)

    def random(self, purpose: str) -> np.random.Generator:
        return self.bench.random(purpose, int(self.positions[0]))

    @cached_property
    def outputs(self) -> Array:
        return self.bench.scorer.output(self.rows)

    def gaps_to(self, others: Array) -> list[Array]:
        """For each column, the gaps from `others`, with a row for each of its distinct values."""
        return [
            distance.between(self.rows[first], others).astype(np.float32)
            for distance, (first, _) in zip(
                self.bench.column_distances, self._distinct, strict=True
            )
        ]

    def summed(self, tables: Sequence[Array]) -> Array:
        """Each candidate's total over the columns, from tables with the rows of `gaps_to`."""
        return self._has_value @ np.concatenate(tables)

    @cached_property
    def _distinct(self) -> list[tuple[Array, ...]]:
        return [
            np.unique(codes, return_index=True, return_inverse=True)[1:] for codes in self.rows.T
        ]

    @cached_property
    def _has_value(self) -> Any:
        """A row a candidate, with 1 under their own among each column's distinct values."""
        starts = np.cumsum([0, *(len(first) for first, _ in self._distinct)])
        own = (np.column_stack([places for _, places in self._distinct]) + starts[:-1]).ravel()
        ends = np.arange(len(self) + 1) * self.bench.width
        return sparse.csr_array((np.ones(len(own), dtype=np.float32), own, ends))

    @cached_property
    def gaps_to_pool(self) -> list[Array]:
        return self.gaps_to(self.bench.codes[self.bench.pool])

    def distances(self, gaps: list[Array]) -> Array:
        """Gower's distance, from the gaps in each column."""
        weights = self.bench.distance.weights.tolist()
        return self.summed([weight * table for weight, table in zip(weights, gaps, strict=True)])

    @cached_property
    def in_pool(self) -> tuple[Array, Array]:
        """The rows of the candidates who are in the pool, and their places there."""
        return np.intersect1d(self.positions, self.bench.pool, return_indices=True)[1:]

    @cached_property
    def to_pool(self) -> Array:
        return self.distances(self.gaps_to_pool)

    @cached_property
    def to_others(self) -> Array:
        """As `to_pool`, with a candidate infinitely far from itself."""
        distances = self.to_pool.copy()
        distances[self.in_pool] = np.inf
        return distances

    @cached_property
    def neighbours(self) -> Array:
        """The positions of the nearest similar candidates with the same decision, nearest first."""
        bench = self.bench
        alike = self.selected[:, None] == bench.selected[bench.pool]
        distances = np.where(alike, self.to_others, np.inf)
        found = np.empty((len(self), NEIGHBOURS), dtype=np.intp)
        for place in range(NEIGHBOURS):
            nearest = np.arange(len(self)), distances.argmin(axis=1)
            similar = bench.is_similar(distances[nearest])
            found[:, place] = np.where(similar, bench.pool[nearest[1]], NOBODY)
            distances[nearest] = np.inf
        return found

    def similar_pairs(self, count: int) -> list[dict[str, Any]]:
        """Examples of neighbours, spread from the closest pair to the furthest."""
        rows, places = np.nonzero(self.neighbours != NOBODY)
        if not len(rows):
            return []
        pairs = np.column_stack([self.positions[rows], self.neighbours[rows, places]])
        pairs = np.unique(np.sort(pairs, axis=1), axis=0)
        apart = self.bench.distance.paired(*self.bench.codes[pairs.T])
        spread = np.linspace(0, len(pairs) - 1, min(count, len(pairs))).round().astype(int)
        return [
            {"positions": pairs[place].tolist(), "distance": float(apart[place])}
            for place in apart.argsort(kind="stable")[spread]
        ]

    @cached_property
    def _donors(self) -> Array:
        count = len(self.bench.explainer.background)
        return self.random("donors").integers(count, size=(len(self), DONORS))

    def without(self, removed: Array) -> Array:
        """The outputs with sets of columns removed: each taken from a few background rows."""
        return self.bench.blend(self.rows, removed, self.bench.explainer.background, self._donors)

    @cached_property
    def without_subsets(self) -> Array:
        return self.without(self.bench.subsets)

    @cached_property
    def subset_drops(self) -> Array:
        return self._drops(self.bench.subsets, self.without_subsets)

    @cached_property
    def column_drops(self) -> Array:
        singly = np.eye(self.bench.width, dtype=bool)
        return self._drops(singly, self.without(singly))

    def _drops(self, removed: Array, outputs: Array) -> Array:
        """How far the output falls on removing each set, on average over the whole background.

        Each row meets only a few donors. How those differ from the whole background is learned on
        other rows and taken out, which leaves no error at all for an additive model.
        """
        bench, background = self.bench, self.bench.explainer.background
        others = background[:STEADYING_ROWS]
        everyone = np.tile(np.arange(len(background)), (len(others), 1))
        usual = bench.blend(others, removed, background, everyone).mean(axis=0)
        luck = usual[:, self._donors].mean(axis=2).T - usual.mean(axis=1)
        return self.outputs[:, None] - (outputs.mean(axis=2) - luck)
