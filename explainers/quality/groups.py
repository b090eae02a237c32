"""Whether some protected groups are given worse explanations than everyone else."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from explainers.arrays import Array
from explainers.quality.declarations import Metric
from explainers.quality.estimates import estimate, figures

SMALLEST_GAP = 0.03


def by_group(
    scores: Mapping[Metric, Array], selected: Array, groups: pd.DataFrame
) -> list[dict[str, Any]]:
    """Each group's headline measures, and their gap to the other groups of the same column.

    The gaps' intervals hold together (Bonferroni), so that a long table raises no false alarms.
    People whose group is unknown are on neither side.
    """
    sides = [
        (str(column), str(value), (labels == value).to_numpy(bool), labels.notna().to_numpy())
        for column, labels in groups.items()
        for value in labels.dropna().drop_duplicates().sort_values()
    ]
    comparisons = len(sides) * len(scores)
    return [
        {
            "group": {column: value},
            "n": int(inside.sum()),
            "measures": [
                _compare(metric, values, selected, inside, known & ~inside, comparisons)
                for metric, values in scores.items()
            ],
        }
        for column, value, inside, known in sides
    ]


def _compare(
    metric: Metric, scores: Array, selected: Array, inside: Array, rest: Array, comparisons: int
) -> dict[str, Any]:
    own, others = (estimate(metric, scores[side], selected[side]) for side in (inside, rest))
    gap = own - others if own and others else None
    return {
        "kind": metric.kind,
        "key": metric.key,
        **figures(own),
        "gap": figures(gap, comparisons),
        "worse": bool(gap and gap.value <= -SMALLEST_GAP and gap.interval(comparisons)[1] < 0),
    }
