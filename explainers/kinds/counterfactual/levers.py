"""Levers: the edits open to each row of a batch in one column, and what they cost.

A lever's levels are the entries of its menu, followed by each row's own value.
"""

from abc import ABC, abstractmethod

import numpy as np
import pandas as pd

from explainers.arrays import Array, runs, snap
from explainers.kinds.counterfactual.menus import Menu, ranks_of
from explainers.schema import Column

# Costs lie on a grid, so that their sums are exact. At equal cost, fewer and shorter edits win.
GRAIN, TIE = 2.0**-40, 2.0**-36


class Lever(ABC):
    """`places` puts each level on a line, for links; `size` is the most edits that a row has."""

    places: Array
    size: int

    def __init__(self, position: int, column: Column, entries: int, rejected: Array) -> None:
        self.position, self.column = position, column
        self.own = entries + np.arange(len(rejected))
        self.entries = entries
        forwards = rejected == (column.direction == "up")
        self.may_rise = forwards | (column.direction == "any")
        self.may_fall = ~forwards | (column.direction == "any")

    @abstractmethod
    def cost(self, rows: Array, levels: Array) -> Array:
        """Infinite for an edit that is not permitted."""

    @abstractmethod
    def edits(self, rows: Array, budgets: Array, most: int) -> tuple[Array, Array]:
        """Edits worth trying for each of `rows`: which row each is for, and its level."""

    def lock(self, rows: Array) -> None:
        self.may_rise[rows] = self.may_fall[rows] = False


class NumberLever(Lever):
    def __init__(
        self, position: int, column: Column, menu: Menu, span: float, own: Array, rejected: Array
    ) -> None:
        super().__init__(position, column, len(menu.values), rejected)
        self.menu, self.rate = menu, column.cost / span
        self.places = np.concatenate([menu.values, own])
        self.size = max(len(menu.rising), len(menu.falling))
        self.lock(np.flatnonzero(~np.isfinite(own)))

    def cost(self, rows: Array, levels: Array) -> Array:
        step = self.places[levels] - self.places[self.own[rows]]
        permitted = np.where(step > 0, self.may_rise[rows], self.may_fall[rows]) & (step != 0)
        cost = np.where(permitted, snap(np.abs(step) * self.rate, GRAIN) + TIE, np.inf)
        return np.where(levels >= self.entries, 0.0, cost)

    def ladder(self, rows: Array, reach: Array, *, rising: bool) -> tuple[Array, Array, Array]:
        """The levels in one direction, and for each row the first and how many are in reach."""
        levels, sign = (self.menu.rising, 1) if rising else (self.menu.falling[::-1], -1)
        places, own = sign * self.places[levels], sign * self.places[self.own[rows]]
        first = np.searchsorted(places, own, side="right")
        count = np.maximum(np.searchsorted(places, own + reach) - first, 0)
        return levels, first, count * (self.may_rise if rising else self.may_fall)[rows]

    def edits(self, rows: Array, budgets: Array, most: int) -> tuple[Array, Array]:
        found = []
        for rising in (True, False):
            reach = (budgets - 2 * TIE) / self.rate
            levels, first, count = self.ladder(rows, reach, rising=rising)
            # Spread evenly up to the furthest affordable, so they get finer as the budget shrinks.
            tried = np.minimum(count, most)
            row, place = runs(tried)
            found.append((row, levels[first[row] + ((place + 1) * count[row] - 1) // tried[row]]))
        return np.concatenate([row for row, _ in found]), np.concatenate([at for _, at in found])


class ChoiceLever(Lever):
    """A few alternatives for each row, with a table of their `levels` and one of their `costs`."""

    levels: Array
    costs: Array

    def cost(self, rows: Array, levels: Array) -> Array:
        return np.where(levels >= self.entries, 0.0, self.costs[rows, levels % self.size])

    def edits(self, rows: Array, budgets: Array, most: int) -> tuple[Array, Array]:
        row, choice = np.nonzero(self.costs[rows] < budgets[:, None])
        return row, self.levels[rows[row], choice]

    def lock(self, rows: Array) -> None:
        self.costs[rows] = np.inf


class CategoryLever(ChoiceLever):
    def __init__(
        self, position: int, column: Column, menu: Menu, own: Array, rejected: Array
    ) -> None:
        super().__init__(position, column, len(menu.values), rejected)
        self.size = self.entries
        self.places = ranks_of(np.concatenate([menu.values, own]), column.order)
        self.levels = np.broadcast_to(np.arange(self.size), (len(own), self.size))
        steps = self.places[: self.size] - self.places[self.own, None]
        offered, held = (pd.Index(values, dtype=object) for values in (menu.values, own))
        permitted = self.levels != offered.get_indexer(held)[:, None]
        permitted &= ((steps >= 0) | self.may_fall[:, None]) & (
            (steps <= 0) | self.may_rise[:, None]
        )
        ties = TIE * np.fmax(np.abs(steps), 1)
        self.costs = np.where(permitted, snap(np.array(column.cost), GRAIN) + ties, np.inf)
