"""Counterfactuals and protected flips, each confirmed by the model itself."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from explainers.arrays import Array, blocks
from explainers.codec import Codec
from explainers.errors import InputError
from explainers.kinds.counterfactual.guided import GuidedSearch
from explainers.kinds.counterfactual.levers import NumberLever
from explainers.kinds.counterfactual.menus import MOST_PROTECTED_CATEGORIES, Menu, make_menus
from explainers.kinds.counterfactual.record import Advice, Flip
from explainers.kinds.counterfactual.search import BRIEF, NUMBERS_BY_ROUND, THOROUGH, Search
from explainers.kinds.counterfactual.space import Space
from explainers.models.interface import Bag, steady
from explainers.schema import Schema
from explainers.scoring.bag import bag_of
from explainers.scoring.effort import is_light, rows_at_once
from explainers.scoring.masks import MaskScorer
from explainers.scoring.scorers import Parts, Scorer

MOST_PROTECTED_NUMBERS, MOST_COSTLY_NUMBERS = 100, 8
FLIPS_AT_ONCE = 300_000


class Reversal(NamedTuple):
    """What the search found for a row, before the model has confirmed it."""

    row: int
    cost: float
    values: dict[int, Any]
    text_edits: dict[str, Any]


class Adviser:
    """`coded` names the numbers that the model takes for categories: it knows no others.

    Advice keeps links to columns that the model does not read, so `codec` has those at its end.
    """

    def __init__(
        self,
        scorer: Scorer,
        schema: Schema,
        data: pd.DataFrame,
        coded: Collection[str],
        surrogate: Scorer | None = None,
    ) -> None:
        self.scorer, self.coded, self.surrogate = scorer, coded, surrogate
        self.effort = THOROUGH if is_light(scorer) else BRIEF
        linked = [name for link in schema.links for name in (link.column, link.other)]
        names = list(dict.fromkeys([*scorer.codec.names, *linked]))
        if absent := [name for name in names if name not in data.columns]:
            raise InputError(f"A link names {', '.join(absent)}, which the data lacks.")
        widened = Schema(tuple(schema[name] for name in names), schema.links)
        self.codec = Codec(widened, data, like=scorer.codec)

    def widen(self, codes: Array, rows: pd.DataFrame | Array) -> Array:
        """The model's codes of these rows, with the other linked columns: blank if not given."""
        others = np.full((len(codes), len(self.codec.names) - codes.shape[1]), np.nan)
        for j, field in enumerate(self.codec.fields[codes.shape[1] :]):
            if isinstance(rows, pd.DataFrame) and field.column.name in rows.columns:
                others[:, j] = field.encode(rows[field.column.name])
        return np.hstack([codes, others])

    @cached_property
    def _menus(self) -> list[Menu]:
        editable = [j for j, column in enumerate(self.codec.schema) if column.editable]
        return make_menus(self.scorer, self.codec, editable, self.coded)

    @cached_property
    def _protected_menus(self) -> list[Menu]:
        protected = [j for j, column in enumerate(self.scorer.codec.schema) if column.protected]
        return make_menus(self.scorer, self.scorer.codec, protected, self.coded)

    @cached_property
    def _bags(self) -> dict[int, Bag | None]:
        columns = enumerate(self.codec.schema)
        return {j: bag_of(self.scorer, j) for j, c in columns if c.editable and c.skills}

    def counterfactuals(
        self, codes: Array, selected: Array, thresholds: Array, count: int
    ) -> list[list[Advice]]:
        """Up to `count` for each row. A later one avoids each earlier one's dearest column."""
        found: list[list[Advice]] = [[] for _ in codes]
        for block in blocks(len(codes), rows_at_once(self.scorer)):
            decided = selected[block], thresholds[block]
            space = Space(self.scorer, self.codec, self._menus, self._bags, codes[block], *decided)
            rows = np.arange(len(space.origin) if space.levers else 0)
            reversals: list[Reversal] = []
            for _ in range(count):
                if not len(rows):
                    break
                search = self._search(space, rows)
                search.run()
                rows = rows[np.isfinite(search.budgets[rows])]
                reversals += [
                    Reversal(row, search.budgets[row], *space.changes(row, search.best[row]))
                    for row in rows.tolist()
                ]
                _lock_dearest(space, rows, search.best[rows])
            for row, advice in self._confirmed(space, reversals, thresholds[block]):
                found[block.start + row].append(advice)
        return found

    def _search(self, space: Space, rows: Array) -> Search:
        if suits_walking(space):
            from explainers.kinds.counterfactual.walk import WalkingSearch

            return WalkingSearch(space, rows, self.effort)
        # A surrogate reads no text, so it could never propose a skill.
        if self.surrogate is None or self._bags:
            return Search(space, rows, self.effort)
        return GuidedSearch(space, rows, self.surrogate, self._surrogate_parts)

    @cached_property
    def _surrogate_parts(self) -> Parts:
        assert self.surrogate
        menus = self._menus[: len(self.scorer.codec.names)]
        return self.surrogate.parts([menu.values for menu in menus])

    def _confirmed(
        self, space: Space, reversals: list[Reversal], thresholds: Array
    ) -> Iterator[tuple[int, Advice]]:
        rows = np.array([reversal.row for reversal in reversals], dtype=np.intp)
        scores = self._rescore(space, rows, [reversal.values for reversal in reversals])
        fields = self.codec.fields
        for (row, cost, values, text_edits), score in zip(reversals, scores.tolist(), strict=True):
            if (score >= thresholds[row]) == space.rejected[row]:
                changes = {fields[j].column.name: fields[j].plain(v) for j, v in values.items()}
                cost = round(float(cost), 9)
                yield (
                    row,
                    Advice(changes=changes, cost=cost, probability=score, text_edits=text_edits),
                )

    def _rescore(self, space: Space, rows: Array, changes: list[dict[int, Any]]) -> Array:
        values = [column[rows] for column in space.own]
        for place, changed in enumerate(changes):
            for j, value in changed.items():
                values[j][place] = value
        return steady(self.scorer.model.score(space.codec.frame(values)))

    def protected_flips(self, codes: Array, selected: Array, threshold: float) -> list[list[Flip]]:
        """Each protected category that alone reverses a decision; of numbers, the nearest."""
        found: list[list[Flip]] = [[] for _ in codes]
        if not self.scorer.codec.schema.protected:
            return found
        for block in blocks(len(codes), rows_at_once(self.scorer)):
            thresholds = np.full(block.stop - block.start, threshold)
            codec, menus = self.scorer.codec, self._protected_menus
            space = Space(self.scorer, codec, menus, {}, codes[block], selected[block], thresholds)
            tried = [
                (row, j, value)
                for j in space.levers
                for row, value in zip(*self._flips(space, j), strict=True)
            ]
            # In one call, since a forest pays for each tree in each.
            rows = np.array([row for row, _, _ in tried], dtype=np.intp)
            scores = self._rescore(space, rows, [{j: value} for _, j, value in tried])
            for (row, j, value), score in zip(tried, scores, strict=True):
                if (score >= threshold) == space.rejected[row]:
                    field = self.codec.fields[j]
                    flip = Flip(column=field.column.name, value=field.plain(value))
                    found[block.start + row].append(flip)
        return found

    def _flips(self, space: Space, column: int) -> tuple[Array, Array]:
        values, number = space.menus[column].values, self.codec.kinds[column] == "number"
        count = min(len(values), self._most_tried(column))
        tried = np.linspace(0, len(values) - 1, count).round().astype(np.intp)
        rows, levels = (
            np.repeat(np.arange(len(space.origin)), count),
            np.tile(tried, len(space.origin)),
        )
        outputs = np.empty(len(rows))
        for some in blocks(len(rows), FLIPS_AT_ONCE):
            outputs[some] = self.scorer.vary(
                space.parts, space.origin, rows[some], column, levels[some]
            )
        flips = space.margins(rows, outputs) >= 0
        rows, flipped = rows[flips], values[levels[flips]]
        if number:
            order = np.lexsort((np.abs(flipped - space.own[column][rows]), rows))
            nearest = order[np.unique(rows[order], return_index=True)[1]]
            return rows[nearest], flipped[nearest]
        return rows, flipped

    def _most_tried(self, column: int) -> int:
        if self.codec.kinds[column] != "number" or self.codec.names[column] in self.coded:
            return MOST_PROTECTED_CATEGORIES
        return MOST_COSTLY_NUMBERS if self.scorer.model.model.is_costly else MOST_PROTECTED_NUMBERS


def suits_walking(space: Space) -> bool:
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


def _lock_dearest(space: Space, rows: Array, levels: Array) -> None:
    levers = list(space.levers.values())
    dearest = np.argmax([lever.cost(rows, levels[:, lever.position]) for lever in levers], axis=0)
    for place, lever in enumerate(levers):
        lever.lock(rows[dearest == place])
