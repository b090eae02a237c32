"""Scoring forests that are too large for a mask of every value, by the boxes that a row lies in."""

from dataclasses import replace
from typing import Any

import numpy as np

from explainers.arrays import Array, blocks, renumber
from explainers.models.forest import Forest
from explainers.scoring.features import Features
from explainers.scoring.masks import ForestScorer
from explainers.scoring.scorers import Parts

# With fewer, loading the compiled loops would take longer than they save.
FEWEST_LEAVES = 30_000
MOST_FEATURES, FEW_FEATURES = 200, 16
# Each category of a walked column has a mask, with up to a bit for each leaf.
MOST_WALKED_BITS = 2_000_000_000
# A step down a tree takes as long as sifting this many leaves by one column.
LEAVES_A_STEP = 8000
# All the values of a feature take as long for a row as this many alone.
ROWS_A_LINE = 2
CELLS = 2_000_000


def suits_boxes(features: Features, forest: Forest) -> bool:
    codec, leaves, walked = features.codec, len(forest.leaves), walked_columns(features)
    if leaves <= FEWEST_LEAVES or "text" in codec.kinds or len(forest.left_categories):
        return False
    ranged = features.width - sum(len(features.positions[j]) for j in walked)
    masks = sum(len(codec.observed(j)) for j in walked)
    return ranged <= MOST_FEATURES and masks * leaves <= MOST_WALKED_BITS


def walked_columns(features: Features) -> list[int]:
    """Categories with too many features to keep a range of each in every box."""
    if features.width <= MOST_FEATURES:
        return []
    coded = features.model.treated_as("category")
    return [
        j
        for j, column in enumerate(features.codec.schema)
        if (column.kind == "category" or column.name in coded)
        and len(features.positions[j]) > FEW_FEATURES
    ]


def _outline(forest: Forest, ranged: tuple[int, ...]) -> Forest:
    """The same trees, with these features numbered anew. One more stands for all the others."""
    nodes = forest.nodes.copy()
    is_other = ~np.isin(nodes["feature"], ranged)
    nodes["feature"] = np.where(is_other, len(ranged), np.searchsorted(ranged, nodes["feature"]))
    nodes["threshold"][is_other] = 0
    return replace(forest, nodes=nodes)


def beats_walking(features: Features, forest: Forest) -> bool:
    trees, leaves = len(forest.roots), len(forest.leaves)
    return len(features.positions) * leaves <= LEAVES_A_STEP * trees * np.log2(leaves / trees)


class BoxScorer(ForestScorer):
    """A part has the number of a value's mask, and then the ranks of its `ranged` features."""

    def __init__(self, features: Features, forest: Forest) -> None:
        from explainers.scoring.sieve import Sieve

        super().__init__(features, forest)
        self.walked = walked_columns(features)
        kept = np.flatnonzero(~np.isin(self.owners, self.walked))
        self.ranged_owners = self.owners[kept]
        columns = range(len(features.positions))
        self.ranged = [np.flatnonzero(self.ranged_owners == column) for column in columns]
        if self.walked:
            outline = self.forest.derived(_outline, tuple(kept.tolist()))
            self.sieve = outline.derived(Sieve, len(kept) + 1)
        else:
            self.sieve = self.forest.derived(Sieve, features.width)
        counts = self.sieve.boxes.counts
        # The boxes are sorted by the simplest features, so their columns rule out the most words.
        self.turns = sorted(columns, key=lambda column: counts[self.ranged[column]].max(initial=0))

    def part(self, column: int, features: Any) -> Array:
        if column in self.walked:
            read = self.features.positions[column]
            return self.sieve.numbers_by_walking(self.forest, read, features)[:, None]
        positions, boxes = self.ranged[column], self.sieve.boxes
        ranks = np.empty(features.shape, dtype=boxes.rank)
        for place, values in enumerate(features.toarray().T):
            ranks[:, place] = boxes.ranks(positions[place], values)
        return np.column_stack([self.sieve.numbers(positions, ranks), ranks])

    def evaluate(self, parts: Parts, levels: Array) -> Array:
        output = np.empty(len(levels))
        for block in blocks(len(levels), CELLS // len(parts)):
            order, numbers, ranks = self._in_order(parts, levels[block], self.turns)
            output[block][order] = self.sieve.outputs(numbers, ranks)
        return output

    def vary(self, parts: Parts, levels: Array, rows: Array, column: int, new: Array) -> Array:
        """Several values of a number lie on one line through the boxes, which is followed once."""
        parents, parent = renumber(rows, len(levels))
        own, others = self.ranged[column], [j for j in self.turns if j != column]
        if len(own) != 1 or not others or len(rows) <= ROWS_A_LINE * len(parents):
            return super().vary(parts, levels, rows, column, new)
        feature, stops = own[0], parts[column][new, 1]
        blank = self.sieve.boxes.counts[feature]
        if (stops == blank).any():  # A blank is not on the line.
            return super().vary(parts, levels, rows, column, new)

        order, numbers, ranks = self._in_order(parts, levels[parents], others)
        ranks[:, self.sieve.coarse == feature] = blank
        # Small whole numbers are sorted without comparing them.
        lines = order.argsort().astype(np.min_scalar_type(len(order))).take(parent)
        edits, ends = lines.argsort(kind="stable"), np.bincount(lines).cumsum()
        output = np.empty(len(rows))
        output[edits] = self.sieve.along(numbers, ranks, feature, ends, stops[edits])
        return output

    def _in_order(self, parts: Parts, levels: Array, turns: list[int]) -> tuple[Array, ...]:
        """An order of these rows, then their masks' numbers and their coarse features' ranks in it.

        It goes by the masks of some columns, since many levels can have the same mask.
        """
        numbers = np.empty((len(turns), len(levels)), np.uint32)
        for own, column in zip(numbers, turns, strict=True):
            own[:] = parts[column][:, 0][levels[:, column]]
        # Two bytes are sorted far sooner, and any order gives the same outputs.
        order = np.lexsort(numbers[::-1].astype(np.uint16))
        ranks = np.empty((len(levels), len(self.sieve.coarse)), self.sieve.boxes.rank)
        for place, feature in enumerate(self.sieve.coarse):
            column = self.ranged_owners[feature]
            at = 1 + self.ranged[column].searchsorted(feature)
            ranks[:, place] = parts[column][:, at][levels[order, column]]
        return order, np.ascontiguousarray(numbers.take(order, axis=1).T), ranks
