"""A model's ranking of a few candidates, and why its first is above each other one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from audit.cards.candidates import advising_on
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


def compared(data: RunData, shown: Schema, pairs: Sequence[tuple[int, int]]) -> list[Row]:
    """For each pair of positions: what sets the first above the second, and what reverses that."""
    explainer = advising_on(data, shown)
    leaders, rivals = (data.rows(side) for side in zip(*pairs, strict=True))
    rows = (
        frame.to_dict("records") for frame in (leaders, rivals, explainer.contrast(leaders, rivals))
    )
    layout = _PairLayout(shown, {})
    return [
        layout.pair(*parts)
        for parts in zip(*rows, explainer.overtake(rivals, leaders), strict=True)
    ]


@dataclass(frozen=True)
class _PairLayout(Layout):
    def pair(self, lead: Row, row: Row, gaps: Row, found: Sequence[Row]) -> dict[str, Any]:
        """A bar is "for" when it counts for the leader."""
        bars = self._relevance(lead, {"values": gaps})["bars"][:MOST_BARS]
        return {
            "bars": [bar | {"rival": self._value(row, bar["name"])} for bar in bars],
            "changes": self._advice(row, found[0])["changes"] if found else [],
        }

    def _value(self, row: Row, name: str) -> dict[str, str | None]:
        return {"value": written(self.schema[name], row[name])}
