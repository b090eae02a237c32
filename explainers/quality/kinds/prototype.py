"""Prototypes: the typical profiles nearest to each candidate."""

from functools import cached_property

import numpy as np

from explainers.arrays import Array
from explainers.explainer import Explainer
from explainers.quality import reader
from explainers.quality.estimates import ratio
from explainers.quality.kinds.shown import Shown
from explainers.quality.methods import NOBODY
from explainers.quality.sample import Sample


class Prototypes(Shown):
    kind = "prototype"

    def nearest(self, positions: Array) -> Array:
        return self.at(positions)[..., 0]

    def where_found(self, sample: Sample, scores: Array) -> Array:
        return np.where(self.nearest(sample.positions) != NOBODY, scores, np.nan)

    @cached_property
    def profiles(self) -> Array:
        """Every profile that the pool is shown."""
        return np.setdiff1d(self.at(self.bench.pool), NOBODY)

    @cached_property
    def _random_profiles(self) -> Array:
        bench, wanted = self.bench, self.bench.selected[self.profiles]
        rows = bench.random("profiles").permutation(bench.pool)
        sides = [
            rows[bench.selected[rows] == side][: (wanted == side).sum()] for side in (True, False)
        ]
        return np.concatenate(sides)

    def scramble(self, positions: Array, real: Array, random: np.random.Generator) -> Array:
        """Any of a random set of profiles, with as many of each decision as the real set."""
        offered = np.pad(self._random_profiles, (0, real.shape[1]), constant_values=NOBODY)
        order = (random.random((len(real), len(offered))) + (offered == NOBODY)).argsort(axis=1)
        return np.where(real == NOBODY, NOBODY, offered[order[:, : real.shape[1]]])

    def gist(self, positions: Array, explainer: Explainer | None = None) -> Array:
        return self.at(positions, explainer)

    @staticmethod
    def overlap(one: Array, other: Array) -> Array:
        """The share of two candidates' profiles that the other is shown too."""
        both = ((one[..., None] == other[..., None, :]).any(axis=-1) & (one != NOBODY)).sum(axis=-1)
        return ratio(2 * both, (one != NOBODY).sum(axis=-1) + (other != NOBODY).sum(axis=-1))

    def teach(self, sample: Sample, lessons: list[Array]) -> Array:
        bench, shown = self.bench, self.at(self.bench.pool)
        links = np.where(shown == NOBODY, -1, np.searchsorted(self.profiles, shown))
        labels = reader.signs(bench.selected[self.profiles])
        return reader.predict(sample, lessons, bench.codes[self.profiles], labels, links)

    def claims(self, sample: Sample, examples: Array) -> tuple[Array, Array]:
        bench, nearest = self.bench, self.nearest(examples)
        similar = bench.is_similar(bench.distance.between(sample.rows, bench.codes[nearest]))
        return similar & (nearest != NOBODY), sample.selected[:, None] == bench.selected[nearest]
