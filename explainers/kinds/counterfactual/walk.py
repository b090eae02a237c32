"""The search of a wide table under small trees, which can score all of a row's edits at once.

Each row walks, an edit a step, to where its gain most exceeds a charge for its cost. The charge
falls from step to step, so a round goes from the few best bargains to the edge of a reversal. At
each step, the cheapest edit that would finish the job is noted. A row stops after a vain round.
"""

import numpy as np

from explainers.arrays import Array, blocks
from explainers.kinds.counterfactual.levers import NumberLever
from explainers.kinds.counterfactual.search import NUMBERS_BY_ROUND, Search
from explainers.kinds.counterfactual.space import Space
from explainers.scoring.mask_gains import GRAINS, Gains
from explainers.scoring.masks import MaskScorer

# A round's charges. At 1, the cheapest reversal so far just pays for itself.
CHARGES = (1.3, 1.1, 0.95, 0.85, 0.75, 0.65, 0.55, 0.45, 0.35, 0.25)
MOST_ROUNDS = 10
MOST_PRICES, BARS_AT_ONCE = 2_000_000, 800_000
# Costs are added up in single precision, so they must differ by this share to count as unequal.
ROUNDING = 1e-5


class WalkingSearch(Search):
    @staticmethod
    def suits(space: Space) -> bool:
        """A walk knows neither links nor texts. If sweeps reach every number, they do better."""
        scorer, levers = space.scorer, space.levers.values()
        numbers = sum(isinstance(lever, NumberLever) and lever.size > 1 for lever in levers)
        return (
            isinstance(scorer, MaskScorer)
            and scorer.has_small_trees
            and not space.links
            and "text" not in space.codec.kinds
            and numbers > NUMBERS_BY_ROUND[-1]
        )

    def run(self) -> None:
        space = self.space
        assert isinstance(space.scorer, MaskScorer)
        gains = space.scorer.gains(space.parts)
        for block in blocks(len(self.rows), MOST_PRICES // len(gains.columns)):
            rows = self.rows[block]
            own = gains.held(space.origin[rows])
            prices = self._prices(gains, rows, own)
            walk = Walk(gains, own, prices, space.signs[rows], -self.start.margins[block])
            self._offer(rows, self._levels(gains, rows, own, walk.run()), keep=False)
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


class Walk:
    """Rows start with their `own` options. An output must move by its gap, the way of its sign."""

    def __init__(self, gains: Gains, own: Array, prices: Array, signs: Array, gaps: Array) -> None:
        self.gains, self.prices, self.signs = gains, prices, signs.astype(np.int32)
        grains = np.ceil(gaps / gains.grain).clip(0, 2 * GRAINS)
        self.needs = grains.astype(np.int32) + gains.doubt
        self.held, self.best = own.copy(), own.copy()
        self.budgets = np.full(len(own), np.inf, np.float32)
        # How far each row had come after each of its latest steps.
        self.trail = np.zeros((len(CHARGES), len(own)), np.int32)

    def run(self) -> Array:
        """The options of each row's cheapest reversal; its own if none was met."""
        rows = np.arange(len(self.held))
        for _ in range(MOST_ROUNDS):
            before = self.budgets[rows]
            for block in blocks(len(rows), BARS_AT_ONCE // self.gains.bars):
                self._round(rows[block])
            rows = rows[self.budgets[rows] < before]
        return self.best

    def _round(self, rows: Array) -> None:
        gains, each = self.gains, np.arange(len(rows))
        held, prices, trail = self.held[rows], self.prices[rows], self.trail[:, rows]
        needs, barred = self.needs[rows, None], gains.barred(held)
        for step, charge in enumerate(CHARGES):
            progress = gains.of(barred, held)
            progress *= self.signs[rows, None]
            progress += trail[step - 1, :, None]
            paid = np.take_along_axis(prices, held, axis=1)
            costs = (paid.sum(axis=1, keepdims=True) - paid).repeat(gains.sizes, axis=1)
            costs += prices
            self._note(rows, held, np.where(progress >= needs, costs, np.inf))

            budgets = self.budgets[rows, None]
            merits = np.minimum(progress, needs).astype(np.float32)
            with np.errstate(invalid="ignore"):
                merits -= costs * (charge * needs / budgets).astype(np.float32)
            # Never to stand still or turn back is what gets a row off a local peak.
            is_shut = costs >= budgets * (1 + ROUNDING)
            for earlier in trail:
                is_shut |= progress == earlier[:, None]
            np.putmask(merits, is_shut, -np.inf)
            taken = merits.argmax(axis=1)
            taken = np.where(is_shut[each, taken], held[:, 0], taken)
            trail[step], held[each, gains.columns[taken]] = progress[each, taken], taken
            gains.take(barred, taken)
        self.held[rows], self.trail[:, rows] = held, trail

    def _note(self, rows: Array, held: Array, costs: Array) -> None:
        """Keep each row's cheapest reversal. `costs` has those of the options that make one."""
        options = costs.argmin(axis=1)
        least = costs[np.arange(len(rows)), options]
        won = least < self.budgets[rows] * (1 - ROUNDING)
        rows, options = rows[won], options[won]
        self.budgets[rows], self.best[rows] = least[won], held[won]
        self.best[rows, self.gains.columns[options]] = options
