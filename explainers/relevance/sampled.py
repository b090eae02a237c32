"""Shapley values of any model, from random orders of its columns.

Each background row gets an order of its own, walked forwards and backwards, which is exact for
interactions of two columns. Some get a second order; the disagreement measures the error.
"""

import numpy as np
from scipy import special

from explainers.arrays import Array, blocks
from explainers.scoring.scorers import Parts, Scorer

FEWEST_ORDERS = 100
REPEATED = 40
CELLS = 2_000_000


class SampledShapley:
    method = "sampled"

    def __init__(self, scorer: Scorer, background: Array, seed: int) -> None:
        self.scorer = scorer
        self.background = np.tile(background, (-(-FEWEST_ORDERS // len(background)), 1))
        count, width = self.background.shape
        random = np.random.default_rng(seed)
        self.repeated = random.permutation(count)[:REPEATED]
        # The orders are the same for every row, so a row's values do not depend on its batch.
        starts = np.concatenate([np.arange(count), self.repeated])
        orders = random.permuted(np.tile(np.arange(width), (len(starts), 1)), axis=1)
        self.starts = np.tile(starts, 2)
        self.orders = np.concatenate([orders, orders[:, ::-1]])
        self.ranks = self.orders.argsort(axis=1)

    def __call__(self, codes: Array) -> tuple[Array, Array]:
        count, width = self.background.shape
        parts, levels = self.scorer.tabulate(np.concatenate([self.background, codes]))
        outputs = self.scorer.evaluate(parts, levels)
        values, errors = np.empty(codes.shape), np.empty(codes.shape)
        for block in blocks(len(codes), CELLS // (self.orders.size * width)):
            rows = np.arange(block.start, block.stop) + count
            gains = self._gains(parts, levels, outputs, rows)
            pairs = gains.reshape(len(rows), 2, -1, width).mean(axis=1)
            estimates, again = pairs[:, :count], pairs[:, count:]
            variance = ((estimates[:, self.repeated] - again) ** 2).mean(axis=1) / 2
            estimates[:, self.repeated] = (estimates[:, self.repeated] + again) / 2
            values[block] = estimates.mean(axis=1)
            errors[block] = np.sqrt(variance * (count - REPEATED / 2)) / count
        # A few large disagreements carry the variance, so it is worth fewer degrees of freedom.
        return values, errors * special.stdtrit(REPEATED / 8, 0.975)

    def _gains(self, parts: Parts, levels: Array, outputs: Array, rows: Array) -> Array:
        """What each column adds as a walk turns a background row into each of `rows`."""
        own, starts = levels[rows], levels[self.starts]
        differs = np.take_along_axis(own[:, None] != starts, self.orders[None], axis=2)
        moves = differs.cumsum(axis=2)
        arrived = moves == moves[..., -1:]
        path = np.where(arrived, outputs[rows, None, None], outputs[self.starts, None])
        # A step onto an equal value changes nothing, and the last change arrives at the row.
        row, walk, step = np.nonzero(differs & ~arrived)
        mixed = np.where(self.ranks[walk] <= step[:, None], own[row], starts[walk])
        path[row, walk, step] = self.scorer.evaluate(parts, mixed)
        latest = np.maximum.accumulate(differs * np.arange(differs.shape[2]), axis=2)
        path = np.take_along_axis(path, latest, axis=2)
        first = np.broadcast_to(outputs[self.starts, None], (*path.shape[:2], 1))
        gains = np.diff(path, axis=2, prepend=first) * differs
        return np.take_along_axis(gains, self.ranks[None], axis=2)
