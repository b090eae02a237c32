"""Many candidates compared with a few, at the cost of comparing each distinct value once."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from explainers.arrays import Array
from explainers.quality.bench import Bench

STEPS_IN_A_RANGE = 100


class DistinctValues:
    """The distinct values of some rows. Numbers count to the nearest 1% of their range.

    A *table* has a row for each distinct value, column after column. `places` gives each
    candidate's rows in it.
    """

    def __init__(self, bench: Bench, rows: Array) -> None:
        self.bench, rows = bench, _rounded(bench, rows)
        found = [
            pd.factorize(codes, use_na_sentinel=False) for codes in np.ascontiguousarray(rows.T)
        ]
        self._levels, self._codes = zip(*found, strict=True)
        self.counts = [len(codes) for codes in self._codes]
        self.places = np.column_stack(self._levels) + np.cumsum([0, *self.counts[:-1]])

    def gaps_to(self, others: "DistinctValues") -> Array:
        """A table of each value's gap from each of the other candidates, in that value's column."""
        table = np.empty((sum(self.counts), len(others.places)), np.float32)
        for j, lines in enumerate(np.split(table, np.cumsum(self.counts[:-1]))):
            gaps = self.bench.distance.in_column(j, self._codes[j], others._codes[j])
            gaps.astype(np.float32).take(others._levels[j], axis=1, out=lines, mode="clip")
        return table

    def spread(self, by_column: Array) -> Array:
        """A table in which each value has the row of its column."""
        return by_column.astype(np.float32).repeat(self.counts, axis=0)

    def summed(self, table: Array) -> Array:
        """Each candidate's total over their own values."""
        return self._has_value @ table

    @cached_property
    def _has_value(self) -> Any:
        ends = np.arange(len(self.places) + 1) * self.bench.width
        return sparse.csr_array((np.ones(self.places.size, np.float32), self.places.ravel(), ends))


def _rounded(bench: Bench, rows: Array) -> Array:
    codec = bench.explainer.codec
    lows, steps = codec.ranges[:, 0], codec.spans / STEPS_IN_A_RANGE
    exact = [
        column.kind != "number" or (column.whole and step <= 1)
        for column, step in zip(bench.columns, steps, strict=True)
    ]
    return np.where(exact, rows, lows + np.rint((rows - lows) / steps) * steps)
