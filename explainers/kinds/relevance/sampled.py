"""Shapley values of any model, from random orders of its columns.

Each background row gets orders of its own, walked forwards and backwards, which is exact for
interactions of two columns. The disagreement between one row's orders measures the error.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from scipy import special

from explainers.arrays import Array, blocks
from explainers.kinds.relevance.walks import choose_walks
from explainers.scoring.scorers import FeatureScorer, Scorer

# Orders to walk for one column, and at most. A walk over more columns is dearer, so gets fewer.
ORDERS, MOST_ORDERS = 25_000, 1100
FEWEST_REPEATS = 75
CELLS = 2_000_000
# As a share of a value. A smaller error is only rounding, which varies with the batch.
LEAST_ERROR = 1e-9


class SampledShapley:
    """The values of the scorer's output, or of a `curve` of it.

    With fewer `orders` than background rows, only so many rows are walked from, once each. What
    sets those rows apart is taken out, and their disagreement then gives the error.
    """

    method = "sampled"

    def __init__(
        self,
        scorer: Scorer,
        background: Array,
        seed: int,
        *,
        orders: int | None = None,
        curve: Callable[[Array], Array] = np.asarray,
    ) -> None:
        self.scorer, self.background, self.curve = scorer, background, curve
        count, width = background.shape
        random = np.random.default_rng(seed)
        if orders is None:
            affordable = int(ORDERS / width**1.5) if isinstance(scorer, FeatureScorer) else 0
            orders = max(min(affordable, MOST_ORDERS), count)
        self.meets_all = orders >= count
        total = max(orders, count + FEWEST_REPEATS) if self.meets_all else orders
        starts = np.sort(np.resize(random.permutation(count), total))
        self.counts = np.bincount(starts)
        # The orders are the same for every row, so a row's values do not depend on its batch.
        forwards = random.permuted(np.tile(np.arange(width), (total, 1)), axis=1)
        self.orders = np.concatenate([forwards, forwards[:, ::-1]])
        self.walks = choose_walks(scorer, np.tile(starts, 2), self.orders)
        # Where each walk's step onto each column stands among all of a row's steps.
        self.steps = self.orders.argsort(axis=1) + width * np.arange(2 * total)[:, None]

    def __call__(self, codes: Array) -> tuple[Array, Array]:
        values, errors = np.empty(codes.shape), np.empty(codes.shape)
        estimate = self._from_all if self.meets_all else self._from_some
        for block, pairs, totals in self._walked(codes):
            found, errors[block] = estimate(pairs)
            # Walks in single precision leave a little over.
            values[block] = adding_up(found, errors[block], totals)
        return values, errors

    def _walked(self, codes: Array) -> Iterator[tuple[slice, Array, Array]]:
        """Some rows, each column's gain on each of their pairs of walks, and their totals."""
        count, width = self.background.shape
        parts, levels = self.scorer.tabulate(np.concatenate([self.background, codes]))
        outputs = self.scorer.evaluate(parts, levels)
        ends = self.curve(outputs)
        for block in blocks(len(codes), CELLS // (self.orders.size * width)):
            rows = np.arange(block.start, block.stop) + count
            gains = np.diff(self.curve(self.walks(parts, levels, outputs, rows)), axis=2)
            gains = gains.reshape(len(rows), -1).take(self.steps, axis=1)
            pairs = gains.reshape(len(rows), 2, -1, width).mean(axis=1)
            yield block, pairs, ends[rows] - ends[:count].mean()

    def _from_all(self, pairs: Array) -> tuple[Array, Array]:
        counts = self.counts
        means = np.add.reduceat(pairs, counts.cumsum() - counts, axis=1) / counts[:, None]
        repeats = counts.sum() - len(counts)
        variance = ((pairs - means.repeat(counts, axis=1)) ** 2).sum(axis=1) / repeats
        error = np.sqrt(variance * (1 / counts).sum()) / len(counts)
        # A few large disagreements carry the variance, so it is worth fewer degrees of freedom.
        return means.mean(axis=1), error * special.stdtrit(repeats / 8, 0.975)

    def _from_some(self, pairs: Array) -> tuple[Array, Array]:
        pairs, count = pairs - self._luck, pairs.shape[1]
        error = pairs.std(axis=1, ddof=1) / np.sqrt(count)
        return pairs.mean(axis=1), error * special.stdtrit(count - 1, 0.975)

    @cached_property
    def _luck(self) -> Array:
        """What each pair of walks gives the background's own rows, whose true values average 0."""
        return np.concatenate([pairs for _, pairs, _ in self._walked(self.background)]).mean(axis=0)


def adding_up(values: Array, errors: Array, totals: Array) -> Array:
    """What each row's values lack of its total goes to the least certain of them."""
    weights = errors + LEAST_ERROR * np.abs(values) + np.finfo(float).tiny
    gaps = totals - values.sum(axis=-1)
    return values + gaps[..., None] * (weights / weights.sum(axis=-1, keepdims=True))
