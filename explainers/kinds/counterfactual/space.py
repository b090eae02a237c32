"""Everything that a batch of rows may be changed into, and how to score it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from explainers.arrays import Array, stack
from explainers.codec import Codec
from explainers.kinds.counterfactual.levers import CategoryLever, Lever, NumberLever
from explainers.kinds.counterfactual.menus import Menu, ranks_of
from explainers.kinds.counterfactual.skills import SkillLever
from explainers.models.interface import Bag
from explainers.schema import Link
from explainers.scoring.scorers import Scorer

SLACK = 1e-9


class Space:
    """`origin` holds the rows as levels. An output reverses a decision if its margin is not < 0.

    `codec` has the scorer's columns, then any that the model does not read but a link names.
    """

    def __init__(
        self,
        scorer: Scorer,
        codec: Codec,
        menus: list[Menu],
        bags: Mapping[int, Bag | None],
        codes: Array,
        selected: Array,
        thresholds: Array,
    ) -> None:
        self.scorer, self.codec, self.menus, self.rejected = scorer, codec, menus, ~selected
        self.signs = np.where(selected, -1.0, 1.0)
        # Reaching the threshold selects, so a selected row must go clearly below it.
        goals = scorer.to_output(thresholds)
        slack = SLACK * np.maximum(np.abs(thresholds), 1)
        self.goals = goals - np.where(selected, slack, slack / 1000)
        self.own = codec.values(codes)
        distinct, levels = scorer.tabulate(codes[:, : len(scorer.codec.names)])
        offered = [menu.part for menu in menus]
        self.levers: dict[int, Lever] = {}
        for j, (column, menu) in enumerate(zip(codec.schema, menus, strict=True)):
            if j in bags:
                self.levers[j] = skills = SkillLever(scorer, bags[j], j, self.own[j], ~selected)
                offered[j] = skills.shortlist(distinct, levels)
            elif len(menu.values) and column.kind == "number":
                span = codec.spans[j]
                self.levers[j] = NumberLever(j, column, menu, span, self.own[j], ~selected)
            elif len(menu.values):
                self.levers[j] = CategoryLever(j, column, menu, self.own[j], ~selected)
        self.parts = [
            stack([menu_part, part[at]])
            for menu_part, part, at in zip(offered, distinct, levels.T, strict=False)
        ]
        entries = [part.shape[0] for part in offered]
        self.origin = np.add.outer(np.arange(len(codes)), entries).astype(np.int32)
        names = codec.names
        self.links = [
            (link, names.index(link.column), names.index(link.other)) for link in codec.schema.links
        ]
        self.places = {j: self._places(j) for _, *pair in self.links for j in pair}

    def _places(self, column: int) -> Array:
        if column in self.levers:
            return self.levers[column].places
        order = self.codec.schema.columns[column].order
        return ranks_of(self.own[column], order) if order else self.own[column]

    def margins(self, rows: Array, outputs: Array) -> Array:
        return (self.signs[rows] * (outputs - self.goals[rows])).round(13)

    def outputs(self, levels: Array) -> Array:
        return self.scorer.evaluate(self.parts, levels)

    def score(self, rows: Array, levels: Array) -> Array:
        return self.margins(rows, self.outputs(levels))

    def cost(self, rows: Array, levels: Array) -> Array:
        """The cost of each changed row; infinite if it breaks a rule."""
        costs = np.zeros(len(rows))
        for j, lever in self.levers.items():
            costs += lever.cost(rows, levels[:, j])
        for link, column, other in self.links:
            costs[self._shortfall(link, column, other, rows, levels) != 0] = np.inf
        return costs

    def _shortfall(self, link: Link, column: int, other: int, rows: Array, levels: Array) -> Array:
        """How far the link's other column must move for the link to hold."""
        was, other_was = (self.places[j][self.origin[rows, j]] for j in (column, other))
        now, other_now = (self.places[j][levels[:, j]] for j in (column, other))
        if link.kind == "at_most":
            # A row that already breaks the link may not break it further.
            short = np.maximum(now - other_now - np.maximum(link.amount, was - other_was), 0)
        else:
            short = link.amount * (now - was) - (other_now - other_was)
            short = np.where(short * (now - was) > 0, short, 0)
        return np.where(np.abs(short) > SLACK, short, 0)

    def drag(self, rows: Array, levels: Array, moved: int) -> None:
        """Move linked columns just far enough to follow the `moved` one, where they can."""
        for link, column, other in self.links * len(self.links):
            short = self._shortfall(link, column, other, rows, levels)
            if other != moved and other in self.levers:
                self._shift(levels, other, short)
            elif column != moved and column in self.levers and link.kind == "at_most":
                self._shift(levels, column, -short)
        # Where the other column cannot follow, the moved one stops at its limit.
        for link, column, other in self.links:
            if link.kind == "at_most" and moved in (column, other):
                short = self._shortfall(link, column, other, rows, levels)
                self._shift(levels, moved, short if moved == other else -short)

    def _shift(self, levels: Array, column: int, amounts: Array) -> None:
        lever = self.levers[column]
        places, wanted = lever.places[: lever.entries], lever.places[levels[:, column]] + amounts
        above = np.searchsorted(places, wanted - SLACK)
        below = np.searchsorted(places, wanted + SLACK) - 1
        nearest = np.where(amounts > 0, above, below).clip(0, lever.entries - 1)
        levels[:, column] = np.where(amounts != 0, nearest, levels[:, column])

    def changes(self, row: int, levels: Array) -> tuple[dict[int, Any], dict[str, Any]]:
        """A changed row's new values by column, and the edits to its texts by name."""
        values, text_edits = {}, {}
        for j in np.flatnonzero(levels != self.origin[row]).tolist():
            lever = self.levers[j]
            if isinstance(lever, SkillLever):
                values[j], text_edits[lever.column.name] = lever.edited(levels[j])
            else:
                values[j] = self.menus[j].values[levels[j]]
        return values, text_edits
