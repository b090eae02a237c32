"""Counterfactuals as a record holds them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NotRequired, Protocol, TypedDict

from explainers.kinds.base import Applicants, Explained

if TYPE_CHECKING:
    from explainers.arrays import Array


class TextEdit(TypedDict):
    add: list[str]
    remove: list[str]


class Advice(TypedDict):
    """New values by column, and the score that the model gives with them."""

    changes: dict[str, Any]
    cost: float
    probability: float
    text_edits: dict[str, TextEdit]


class Flip(TypedDict):
    """A protected value that alone would have reversed the decision."""

    column: str
    value: Any


class CounterfactualRecord(TypedDict):
    counterfactual: Advice | None
    protected_flips: list[Flip]
    other_counterfactuals: NotRequired[list[Advice]]


class Advising(Explained, Protocol):
    def counterfactuals(self, rows: Any, count: int, scores: Array) -> list[list[Advice]]: ...
    def protected_flips(self, rows: Array, scores: Array) -> list[list[Flip]]: ...


def records_of(explainer: Advising, applicants: Applicants) -> list[CounterfactualRecord]:
    # A link may name a column that the model does not read. Otherwise the codes say everything.
    rows = applicants.rows if explainer.schema.links else applicants.codes
    found = explainer.counterfactuals(rows, applicants.alternatives, applicants.scores)
    flips = explainer.protected_flips(applicants.codes, applicants.scores)
    records = []
    for advice, own_flips in zip(found, flips, strict=True):
        record = CounterfactualRecord(
            counterfactual=advice[0] if advice else None, protected_flips=own_flips
        )
        if applicants.alternatives > 1:
            record["other_counterfactuals"] = advice[1:]
        records.append(record)
    return records
