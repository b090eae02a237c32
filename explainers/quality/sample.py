"""Some candidates, and what the model does to them whichever explanation is being scored."""

from functools import cached_property

import numpy as np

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

    @cached_property
    def to_pool(self) -> Array:
        return self.bench.distance.between(self.rows, self.bench.codes[self.bench.pool])

    @cached_property
    def to_others(self) -> Array:
        """As `to_pool`, with a candidate infinitely far from itself."""
        return np.where(self.positions[:, None] == self.bench.pool, np.inf, self.to_pool)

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
