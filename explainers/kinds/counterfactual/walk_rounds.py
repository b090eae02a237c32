"""The loops of `walk`. Rows walk one at a time, so none depends on its batch."""

from typing import NamedTuple

import numpy as np

from explainers.arrays import Array
from explainers.compiled import compiled
from explainers.scoring.bars import Bars, Standing, find_gains, stand, take

# A round's charges. At 1, the cheapest reversal so far just pays for itself.
CHARGES = (1.3, 1.1, 0.95, 0.85, 0.75, 0.65, 0.55, 0.45, 0.35, 0.25)
MOST_ROUNDS = 10
# Prices are in single precision, so costs must differ by this share to count as unequal.
ROUNDING = 1e-5


class Aim(NamedTuple):
    """A row pays `prices` for options. Its output must move by `need` grains, the way of `sign`."""

    prices: Array
    sign: int
    need: int


@compiled
def walk(bars: Bars, row: Standing, best: Array, prices: Array, signs: Array, needs: Array) -> None:
    """`best` has each row's own options. They become those of its cheapest reversal, if any."""
    for at in range(len(best)):
        for column in range(len(row.held)):
            row.held[column] = best[at, column]
        stand(bars, row)
        _rounds(bars, row, Aim(prices[at], signs[at], needs[at]), best[at])


@compiled
def _rounds(bars: Bars, row: Standing, aim: Aim, best: Array) -> None:
    progress, costs = np.zeros(len(aim.prices), np.int64), np.zeros(len(aim.prices))
    # How far the row had come after each of its latest steps.
    trail, budget = np.zeros(len(CHARGES), np.int64), np.inf
    for _ in range(MOST_ROUNDS):
        before = budget
        for step in range(len(CHARGES)):
            find_gains(bars, row, progress)
            for option in range(len(progress)):
                progress[option] = aim.sign * progress[option] + trail[step - 1]
            _find_costs(bars, row.held, aim.prices, costs)
            last = _cheapest(progress, costs, aim.need, budget)
            if last >= 0:
                for column in range(len(best)):
                    best[column] = row.held[column]
                budget, best[bars.columns[last]] = costs[last], last
            taken = _next(progress, costs, aim.need, budget, CHARGES[step], trail)
            if taken < 0:
                taken = row.held[0]
            trail[step] = progress[taken]
            take(bars, row, taken)
        if budget == before:
            return


@compiled
def _find_costs(bars: Bars, held: Array, prices: Array, costs: Array) -> None:
    """What the row would pay in all, with each option in place of its column's."""
    paid = 0.0
    for option in held:
        paid += prices[option]
    for column in range(len(held)):
        others = paid - prices[held[column]]
        for option in range(bars.option_starts[column], bars.option_starts[column + 1]):
            costs[option] = others + prices[option]


@compiled
def _cheapest(progress: Array, costs: Array, need: int, budget: float) -> int:
    """The option that finishes the job below the budget, or -1."""
    found, least = -1, budget * (1 - ROUNDING)
    for option in range(len(costs)):
        if (progress[option] >= need) & (costs[option] < least):
            found, least = option, costs[option]
    return found


@compiled
def _next(
    progress: Array, costs: Array, need: int, budget: float, charge: float, trail: Array
) -> int:
    """The affordable option whose progress most exceeds the charge for its cost, or -1."""
    found, highest, rate, most = -1, -np.inf, charge * need / budget, budget * (1 + ROUNDING)
    for option in range(len(costs)):
        merit = min(progress[option], need) - rate * costs[option]
        if (merit > highest) & (costs[option] < most):
            # Never to stand still or turn back is what gets a row off a local peak.
            is_new = True
            for step in range(len(trail)):
                is_new &= progress[option] != trail[step]
            if is_new:
                found, highest = option, merit
    return found
