"""Counterfactuals as a card shows them: a few options, each with its changes."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

from explainers.kinds.base import CardLayout, Row, TextScreen
from explainers.kinds.counterfactual.record import Advice, CounterfactualRecord, TextEdit
from explainers.phrases import whole_word
from explainers.schema import Column

MOST_COUNTERFACTUALS = 3


class Change(TypedDict):
    name: str
    label: str
    before: str | None
    after: str | None
    raw: Any


class TextChange(TextEdit):
    name: str
    label: str


class AdviceOption(TypedDict):
    changes: list[Change]
    text_edits: list[TextChange]
    cost: float
    probability: float


class Untried(TypedDict):
    label: str


class CounterfactualCard(TypedDict):
    counterfactuals: list[AdviceOption]
    not_tried: NotRequired[list[Untried]]
    protected_flips: list[Change]


def card_of(layout: CardLayout, row: Row, record: CounterfactualRecord) -> CounterfactualCard:
    schema = layout.schema
    found = [record["counterfactual"], *record.get("other_counterfactuals", ())]
    shown = [one for one in found if one and all(name in schema for name in one["changes"])]
    # A later search has fewer columns to try, and now and then finds what the first one missed.
    shown.sort(key=lambda advice: advice["cost"])
    return {
        "counterfactuals": [option(layout, row, one) for one in shown[:MOST_COUNTERFACTUALS]],
        # A column that the model does not read could have changed nothing.
        "not_tried": [
            {"label": column.label}
            for column in schema
            if column.name in layout.read and not _is_tried(column)
        ],
        "protected_flips": [
            _change(layout, row, flip["column"], flip["value"])
            for flip in record["protected_flips"]
            if flip["column"] in schema
        ],
    }


def option(layout: CardLayout, row: Row, advice: Advice) -> AdviceOption:
    edits = advice.get("text_edits") or {}
    return {
        "changes": [
            _change(layout, row, name, advice["changes"][name])
            for name in layout.schema.names
            if name in advice["changes"] and name not in edits
        ],
        "text_edits": [
            {"name": name, "label": layout.schema[name].label, **edit}
            for name, edit in edits.items()
        ],
        "cost": advice["cost"],
        "probability": advice["probability"],
    }


def may_be_quoted(advice: AdviceOption, edited: Mapping[str, str], screen: TextScreen) -> bool:
    """Whether this advice quotes no word that was taken out."""
    for edit in advice["text_edits"]:
        if not screen.keeps(edit["label"], edit["add"]):
            return False
        text = edited.get(edit["name"])
        if text is not None and not all(whole_word(word).search(text) for word in edit["remove"]):
            return False
    return True


def _change(layout: CardLayout, row: Row, name: str, value: Any) -> Change:
    column = layout.schema[name]
    return {
        "name": name,
        "label": column.label,
        "before": layout.written(column, row[name]),
        # Rounded advice might no longer reverse the decision.
        "after": layout.written(column, value, exactly=True),
        "raw": layout.plain(value),
    }


def _is_tried(column: Column) -> bool:
    """Whether a counterfactual may change it. Protected columns are tried apart, one at a time."""
    return column.protected or (column.editable and (column.kind != "text" or bool(column.skills)))
