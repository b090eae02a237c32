"""Feature relevance: a value for each column."""

import numpy as np

from explainers.arrays import Array
from explainers.explainer import Explainer
from explainers.quality import reader
from explainers.quality.kinds.shown import Shown
from explainers.quality.sample import Sample

NEGLIGIBLE = 1e-9
NEAR = 0.01
# The largest gap at which two values count as the same condition.
SAME_CONDITION = {"number": 0.1, "category": 0.0, "text": 0.6}


class Relevances(Shown):
    kind = "relevance"

    def scramble(self, positions: Array, real: Array, stream: str) -> Array:
        random = self.bench.random(stream, *positions[[0, -1]])
        drawn = random.normal(size=real.shape)
        return drawn * (np.abs(real).sum(axis=1) / np.abs(drawn).sum(axis=1))[:, None]

    def gist(self, positions: Array, explainer: Explainer | None = None) -> Array:
        return self.strongest(self.at(positions, explainer))

    def strongest(self, values: Array) -> Array:
        """The direction of the strongest columns, and 0 for the rest."""
        strongest = ranks(np.abs(values)) < self.bench.top
        return np.sign(values) * (strongest & (np.abs(values) > NEGLIGIBLE))

    def teach(self, sample: Sample, lessons: list[Array]) -> Array:
        """The reader adds up, column by column, the relevance of the nearest values seen."""
        bench, seen = self.bench, reader.seen_in(lessons, len(self.bench.pool)).astype(np.float32)
        # Equal values all count, and a value that is a little nearer does not decide alone.
        closeness = 1 / (sample.gaps_to_pool + NEAR) ** 2
        told = closeness * sample.values.spread(self.at(bench.pool).T)
        return sample.values.summed(told @ seen / (closeness @ seen)) >= bench.cut - bench.base

    def claims(self, sample: Sample, places: Array) -> tuple[Array, Array]:
        bench, values, examples = self.bench, sample.values, self.bench.pool[places]
        limits = np.array([[SAME_CONDITION[column.kind] + 1e-6] for column in bench.columns])
        conditions = self.gist(examples) != 0
        unmet = (sample.gaps_to_pool[:, places] > values.spread(limits)) * values.spread(
            conditions.T
        )
        applies = (values.summed(unmet) == 0) & conditions.any(axis=1)
        return applies, sample.selected[:, None] == bench.selected[examples]


def ranks(values: Array) -> Array:
    """0 for each row's largest value."""
    return np.argsort(-values, axis=-1, kind="stable").argsort(axis=-1)
