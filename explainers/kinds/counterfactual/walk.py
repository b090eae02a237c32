"""The search of a wide table under small trees, which can score all of a row's edits at once.

Each row walks, an edit a step, to where its gain most exceeds a charge for its cost. The charge
falls from step to step, so a round goes from the few best bargains to the edge of a reversal. At
each step, the cheapest edit that would finish the job is noted. A row stops after a vain round.
"""

import numpy as np

from explainers.arrays import Array, blocks
from explainers.kinds.counterfactual.search import Search
from explainers.kinds.counterfactual.walk_rounds import walk
from explainers.scoring.mask_gains import GRAINS, Gains
from explainers.scoring.masks import MaskScorer

MOST_PRICES = 2_000_000


class WalkingSearch(Search):
    def run(self) -> None:
        space = self.space
        assert isinstance(space.scorer, MaskScorer)
        gains = space.scorer.gains(space.parts)
        for block in blocks(len(self.rows), MOST_PRICES // len(gains.columns)):
            rows = self.rows[block]
            own = gains.held(space.origin[rows])
            prices = self._prices(gains, rows, own)
            grains = np.ceil(-self.start.margins[block] / gains.grain).clip(0, 2 * GRAINS)
            signs, needs = space.signs[rows].astype(np.int64), grains.astype(np.int64) + gains.doubt
            chosen = own.copy()
            walk(gains.bars, gains.room(), chosen, prices, signs, needs)
            self._offer(rows, self._levels(gains, rows, own, chosen), keep=False)
        self._tidy()
        # A walk finds no way across a plateau, as where two edits help only together.
        if len(stuck := self.rows[np.isinf(self.budgets[self.rows])]):
            sweeping = Search(space, stuck, self.effort)
            sweeping.run()
            self.budgets[stuck], self.best[stuck] = sweeping.budgets[stuck], sweeping.best[stuck]

    def _prices(self, gains: Gains, rows: Array, own: Array) -> Array:
        """What each row pays for each option: the cost of its cheapest level."""
        prices = np.full((len(rows), len(gains.columns)), np.inf, np.float32)
        for lever in self.levers:
            options = gains.options[lever.position][: lever.entries]
            levels = options.argsort(kind="stable")
            offered, firsts = np.unique(options[levels], return_index=True)
            costs = lever.cost(rows[:, None], levels)
            prices[:, offered] = np.minimum.reduceat(costs, firsts, axis=1)
        np.put_along_axis(prices, own, 0, axis=1)
        return prices

    def _levels(self, gains: Gains, rows: Array, own: Array, chosen: Array) -> Array:
        """The rows, with the cheapest level of each `chosen` option that is not their `own`."""
        levels, is_changed = self.space.origin[rows], chosen != own
        for lever in self.levers:
            column = lever.position
            if len(changed := np.flatnonzero(is_changed[:, column])):
                costs = lever.cost(rows[changed, None], np.arange(lever.entries))
                fits = gains.options[column][: lever.entries] == chosen[changed, column, None]
                levels[changed, column] = np.where(fits, costs, np.inf).argmin(axis=1)
        return levels
