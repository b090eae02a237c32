"""Relevance over many candidates: which columns matter, and for whom."""

from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np
import pandas as pd


class Averages(TypedDict):
    n: int
    size: float
    mean: float


class ColumnRelevance(Averages):
    column: str
    share: float
    groups: dict[str, Averages]


def overview(values: pd.DataFrame, groups: Sequence[Any] | None = None) -> list[ColumnRelevance]:
    """The columns by mean absolute relevance (`size`), largest first.

    `values` has a row a candidate, and `groups` a label for each, matched by position; blank labels
    count only overall. `mean` keeps the sign, so it shows which group a column works against.
    """
    members = [] if groups is None else list(values.groupby(np.asarray(groups, dtype=object)))
    overall, by_group = _averages(values), {str(label): _averages(rows) for label, rows in members}
    sizes = pd.Series({name: averages["size"] for name, averages in overall.items()}, dtype=float)
    sizes = sizes.sort_values(ascending=False, kind="stable")
    return [
        {
            "column": name,
            "share": float(size / sizes.sum()) if size else 0.0,
            **overall[name],
            "groups": {label: averages[name] for label, averages in by_group.items()},
        }
        for name, size in sizes.items()
    ]


def _averages(values: pd.DataFrame) -> dict[str, Averages]:
    columns = zip(values.columns, values.abs().mean(), values.mean(), strict=True)
    return {name: {"n": len(values), "size": size, "mean": mean} for name, size, mean in columns}
