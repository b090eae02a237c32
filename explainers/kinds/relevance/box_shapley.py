"""The exact values of `tree_shapley`, for forests whose tables are too large to keep.

Compiled loops make the tables of four steps at a time, and use them while they are in the cache.
Where a table would be too large for the rows, each meets the background rows that can help it.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special

from explainers.arrays import Array, blocks
from explainers.kinds.relevance.box_shares import (
    STEPS_AT_ONCE,
    Room,
    Tests,
    add_by_pairs,
    add_by_tables,
)
from explainers.kinds.relevance.steps import MOST_TABULATED_COLUMNS, share_weights
from explainers.lanes import LANES, lines
from explainers.models.forest import Forest
from explainers.scoring.effort import ROWS_FOR_BOXES
from explainers.scoring.masks import ForestScorer
from explainers.scoring.step_boxes import Boxes

# Times this, each share of a step that could have a table is a whole number.
WHOLE = math.lcm(*range(1, MOST_TABULATED_COLUMNS + 1))
# One row's pairs take as long as this many patterns of a table.
PATTERNS_A_ROW = 16


class Group(NamedTuple):
    """Steps that test equally many `columns`. Those that test the same ones are neighbours."""

    values: Array
    columns: Array
    tests: Tests


class BoxShapley:
    method = "exact, trees"

    def __init__(self, scorer: ForestScorer, background: Array) -> None:
        assert len(background) * WHOLE <= np.iinfo(np.int32).max
        self.scorer = scorer
        self.boxes = scorer.forest.derived(Boxes, scorer.features.width)
        self.groups = scorer.forest.derived(_groups, tuple(scorer.owners.tolist()))
        self.background = self._ranks(background)

    def _ranks(self, codes: Array) -> Array:
        features = self.scorer.features_of(codes, np.arange(self.scorer.features.width))
        return np.array([self.boxes.ranks(*pair) for pair in enumerate(features)])

    def __call__(self, codes: Array) -> tuple[Array, None]:
        values, count = np.empty(codes.shape), self.background.shape[1]
        for block in blocks(len(codes), ROWS_FOR_BOXES):
            ranks = np.hstack([self.background, self._ranks(codes[block])])
            rows = len(codes[block])
            most_patterns = min(2**MOST_TABULATED_COLUMNS, PATTERNS_A_ROW * rows)
            totals, room = np.zeros((codes.shape[1], rows)), _room(rows, most_patterns)
            for steps, columns, tests in self.groups:
                depth, worths = columns.shape[1], steps * (self.boxes.grain / (count * WHOLE))
                if 2**depth <= most_patterns:
                    add_by_tables(worths, columns, tests, _coalitions(depth), ranks, totals, room)
                else:
                    add_by_pairs(worths, columns, tests, _pair_weights(depth), ranks, totals)
            values[block] = totals.T
        return values, None


def _room(rows: int, patterns: int) -> Room:
    within, lanes = lines(LANES, np.int32), np.arange(LANES)
    within[:] = lanes[:, None] & lanes == lanes
    counts = lines(math.ceil(patterns / LANES), np.int32)
    return Room(within, counts, lines(STEPS_AT_ONCE * patterns, np.int32), lines(rows, np.float64))


def _pair_weights(depth: int) -> Array:
    weights = share_weights(depth) * WHOLE
    return weights.round() if depth <= MOST_TABULATED_COLUMNS else weights


@cache
def _coalitions(depth: int) -> Array:
    """For each pattern of slots that are left out, its weight in the Shapley value of each slot."""
    is_out = np.arange(2**depth)[:, None] >> np.arange(depth) & 1
    others_out = is_out.sum(axis=1, keepdims=True) - is_out
    weights = lines(2**depth, np.int32)
    sizes = np.rint(WHOLE / depth / special.comb(depth - 1, others_out))
    weights[:, :depth] = np.where(is_out, -sizes, sizes)
    return weights


def _groups(forest: Forest, owners: tuple[int, ...]) -> list[Group]:
    boxes, owner = forest.derived(Boxes, len(owners)), np.array(owners)
    bounded = np.array([boxes.bounded(feature) for feature in range(len(owners))])
    tested = np.array([bounded[owner == column].any(axis=0) for column in range(owner.max() + 1)])
    depths, groups = tested.sum(axis=0), []
    order = np.lexsort(np.packbits(tested, axis=0))
    for depth in np.unique(depths[depths > 0]).tolist():
        own = order[depths[order] == depth]
        columns = tested[:, own].T
        step, feature = np.nonzero(bounded[:, own].T)
        cells = feature * len(boxes.values) + own[step]
        # No row has the rank after a blank's.
        blanks = boxes.counts[feature] + (boxes.blanks.take(cells) == 0)
        tests = Tests(
            starts=np.searchsorted(step, np.arange(len(own) + 1)),
            features=feature.astype(np.uint16),
            slots=columns.cumsum(axis=1, dtype=np.uint8)[step, owner[feature]] - np.uint8(1),
            lows=boxes.lows.take(cells),
            highs=boxes.highs.take(cells),
            blanks=blanks.astype(boxes.rank),
        )
        listed = np.nonzero(columns)[1].reshape(-1, depth).astype(np.uint16)
        groups.append(Group(boxes.values[own], listed, tests))
    return groups
