"""What each column and item of an export means."""

from collections.abc import Iterator

import pandas as pd

from studies.analysis.dataset import Dataset
from studies.analysis.outcomes import headline_outcomes, point_labels
from studies.analysis.people import DROPPED_OUT
from studies.design.items import JOIN, Item
from studies.models import Participant

FIELDS = [
    "table",
    "name",
    "description",
    "kind",
    "values",
    "scale",
    "reversed",
    "minimum",
    "maximum",
    "correct",
    "purpose",
]
Entry = dict[str, object]

COLUMNS = {
    "participants": {
        "participant": "A random pseudonym, the same in every table and every export.",
        "status": f"One of: {', '.join([*Participant.Status.values, DROPPED_OUT])}.",
        "excluded": "Why the person is left out of the analysis; empty if they are not.",
        "version": "The version of the study under which all their answers were given.",
        "role_source": "assigned: a role played at random. link: fixed by the entry link.",
        "date": "The day on which they began, in UTC.",
        "minutes": "From arrival to their exit.",
        "attention_failures": "How many attention checks they failed.",
        "flags": "Signs of careless answering, whether or not they exclude.",
    },
    "answers": {
        "step": "The step of the study.",
        "trial": "The trial within the step, from 1, in the order seen.",
        "attempt": "From 1; higher only when a comprehension check was tried again.",
        "item": "The question; each has a row below.",
        "value": f"As given, not reversed. Rankings and several choices are joined by {JOIN}.",
    },
    "trials": {
        "candidates": f"The candidates shown, by their row in the case, joined by {JOIN}.",
        "selected": "1 if the classifier selected the one candidate shown, else 0.",
        "own": "1 if the candidate was presented as the participant's own application.",
        "scored": "How many of the answers have a right answer.",
        "right": "How many of those were right.",
        "seconds": "Time on the trial's pages.",
        "pastes": "How often text was pasted.",
        "tab_leaves": "How often the tab was left.",
    },
    "tags": {"tag": "A researcher's tag on an open answer."},
    "demographics": {"field": "A column of Prolific's demographic export."},
}


def codebook(data: Dataset) -> pd.DataFrame:
    columns = [
        {"table": table, "name": name, "description": meaning, "kind": "column"}
        for table, meanings in COLUMNS.items()
        for name, meaning in meanings.items()
    ]
    entries = [*columns, *_factors(data), *_scores(data), *map(_item, data.items.values())]
    return pd.DataFrame(entries, columns=FIELDS)


def _factors(data: Dataset) -> Iterator[Entry]:
    for factor in data.design.factors:
        yield {
            "table": "participants",
            "name": factor.name,
            "description": data.grid.labels[factor.name],
            "kind": "factor",
            "values": "; ".join(
                f"{level.name} = {data.grid.label({factor.name: level.name})}"
                for level in factor.levels
            ),
        }


def _scores(data: Dataset) -> Iterator[Entry]:
    for outcome in headline_outcomes(data.design):
        rule = "the share right on" if outcome.scored else "the mean, after reversing, of"
        low, high = outcome.bounds or (None, None)
        yield {
            "table": "participants",
            "name": outcome.name,
            "description": f"{outcome.label}: {rule} these items, each averaged over its trials.",
            "kind": "scale" if outcome.is_scale else "score",
            "values": "; ".join(item.name for item in outcome.items),
            "minimum": low,
            "maximum": high,
        }


def _item(item: Item) -> Entry:
    low, high = item.bounds or (item.minimum, item.maximum)
    labels = {option.value: option.label for option in item.options} or point_labels(item)
    return {
        "table": "answers",
        "name": item.name,
        "description": item.text,
        "kind": item.kind,
        "values": "; ".join(f"{value} = {label}" for value, label in labels.items()),
        "scale": item.scale,
        "reversed": "yes" if item.reversed else "",
        "minimum": low,
        "maximum": high,
        "correct": "; ".join(item.right_answers),
        "purpose": item.purpose,
    }
