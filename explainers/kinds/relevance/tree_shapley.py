"""Exact interventional Shapley values of tree models, with a case's columns as the players.

The way to a step (see `scoring.paths`) tests a few columns, and a row *fails* some of them. A mix
of a row and a background row gets there only if no column fails for both: it must take the `a`
columns that the background row fails from the row, and the `b` columns that the row fails from the
background. Each of the first gains (a-1)! b! / (a+b)! of the step's value, and each of the second
loses a! (b-1)! / (a+b)! (Lundberg et al., 2020). That depends only on the pattern of failures, so
it is tabulated.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from explainers.arrays import Array, blocks
from explainers.kinds.relevance.steps import MOST_TABULATED_COLUMNS, Steps
from explainers.scoring.masks import ForestScorer
from explainers.scoring.paths import Paths

MOST_PATH_COLUMNS = 64
KEPT_PATTERNS, LEAST_KEPT_SHARE = 3_000_000, 0.1
# Rows are taken together as far as these allow, since each pattern is worked out once for all.
FEWEST_ROWS, FEATURE_CELLS, FAILURE_BYTES = 1000, 500_000, 8_000_000


class TreeShapley:
    method = "exact, trees"

    def __init__(self, scorer: ForestScorer, background: Array) -> None:
        self.scorer, self.background = scorer, background
        read = [paths.splits.nodes["feature"] for paths in scorer.paths]
        self.used = np.unique(np.concatenate(read))
        self.calls = 0

    @cached_property
    def stands(self) -> list[tuple[Paths, list[Steps]]]:
        features = self._features(self.background)
        return [(paths, list(self._groups(paths, features))) for paths in self.scorer.paths]

    def _keep_tables(self) -> None:
        groups = sorted((g for _, groups in self.stands for g in groups), key=lambda g: g.depth)
        tabulated = [group for group in groups if group.depth <= MOST_TABULATED_COLUMNS]
        patterns = np.cumsum([len(group.places) << group.depth for group in tabulated])
        # The few tables that a huge forest has room for would save next to nothing.
        if patterns.max(initial=0) * LEAST_KEPT_SHARE > KEPT_PATTERNS:
            return
        for group in tabulated[: np.searchsorted(patterns, KEPT_PATTERNS)]:
            group.keeps_sums = True

    def _groups(self, paths: Paths, background: Array) -> Iterator[Steps]:
        failures, depths = paths.failures(background, self.used), (paths.columns >= 0).sum(axis=1)
        for depth in np.unique(depths).tolist():
            alike = np.flatnonzero(depths == depth)
            for steps in np.array_split(alike, -(-len(alike) // Steps.MOST)):
                places, columns = paths.places[steps], paths.columns[steps, :depth]
                yield Steps(places, paths.values[steps], columns, failures[places])

    def _features(self, codes: Array) -> Array:
        """The features that some split reads, a row each."""
        return self.scorer.features_of(codes, self.used)

    def __call__(self, codes: Array) -> tuple[Array, None]:
        # Many explainers are asked only once, about a few rows, and have no use for large tables.
        self.calls += 1
        if self.calls > 1 or len(codes) >= FEWEST_ROWS:
            self._keep_tables()
        totals = np.zeros(codes.shape[::-1])
        for many in blocks(len(codes), max(FEATURE_CELLS // (len(self.used) + 1), FEWEST_ROWS)):
            features = self._features(codes[many])
            for paths, groups in self.stands:
                size = max(FAILURE_BYTES // (paths.size * paths.pattern.itemsize), FEWEST_ROWS)
                for block in blocks(features.shape[1], size):
                    failures = paths.failures(features[:, block], self.used)
                    for group in groups:
                        group.add_shares(failures[group.places], totals[:, many][:, block])
        return totals.T.copy(), None
