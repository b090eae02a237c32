"""A model's ranking of a few candidates, and why its first is above each of the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from audit.cards.candidates import rows_at
from audit.cards.layout import Layout, Row
from audit.cards.values import written
from audit.runs.data import RunData
from explainers.schema import Schema

MOST_BARS = 4


def true_merit(data: RunData) -> np.ndarray:
    """Higher is better. A recorded grade, such as a triage level, counts in all of its steps."""
    if not data.settings.decision:
        return np.asarray(data.scores)
    grades = pd.to_numeric(data.frame[data.settings.decision], errors="coerce").to_numpy(float)
    if np.isnan(grades).any():
        return data.recorded.astype(float)
    return grades if grades[data.recorded].mean() > grades.mean() else -grades


def ranked(scores: np.ndarray, positions: Sequence[int]) -> list[int]:
    """Places in `positions`, from the highest score down."""
    return np.argsort(-scores[list(positions)], kind="stable").tolist()


def compared(data: RunData, shown: Schema, first: int, others: Sequence[int]) -> list[Row]:
    """For each of the others: what sets `first` above them, and what would reverse that."""
    explainer, schema = data.explainer, data.schema
    for name in set(data.columns) - set(shown.names):
        schema = schema.edit(name, fixed=True)
    if schema != data.schema:
        explainer = explainer.replace(schema=schema)
    leader, rivals = data.frame.iloc[[first]], data.frame.iloc[list(others)]
    behind = explainer.contrast(rivals, leader).to_dict("records")
    parts = zip(rows_at(data, others), behind, explainer.overtake(rivals, leader), strict=True)
    layout, (lead,) = _PairLayout(shown, {}), rows_at(data, [first])
    return [layout.pair(lead, row, gaps, found) for row, gaps, found in parts]


@dataclass(frozen=True)
class _PairLayout(Layout):
    def pair(self, lead: Row, row: Row, behind: Row, found: Sequence[Row]) -> dict[str, Any]:
        """A bar is "for" when it counts for the leader."""
        ahead = {"values": {name: -amount for name, amount in behind.items()}}
        bars = self._relevance(lead, ahead)["bars"][:MOST_BARS]
        return {
            "bars": [bar | {"rival": self._value(row, bar["name"])} for bar in bars],
            "changes": self._advice(row, found[0])["changes"] if found else [],
        }

    def _value(self, row: Row, name: str) -> dict[str, str | None]:
        return {"value": written(self.schema[name], row[name])}
