"""Explanations as arrays, a row a candidate, so that any method's can be scored.

Relevance has a value for each column. A counterfactual is the changed candidate in codes, and
equals the candidate where none was found. Prototypes are positions in the data, nearest first,
padded with `NOBODY`.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from explainers.arrays import Array
from explainers.explainer import Explainer
from explainers.prototypes import SHOWN_OF_A_DECISION
from explainers.quality.declarations import Kind

Method = Callable[[Explainer, Kind, Array], Array]
Record = Mapping[str, Any]

NOBODY = -1
SHOWN = 2 * SHOWN_OF_A_DECISION


def explain(explainer: Explainer, kind: Kind, positions: Array) -> Array:
    """The explainer's own method."""
    rows = explainer.codes[positions]
    if kind == "relevance":
        return explainer.relevance(rows, explainer.scores_at(positions)).values.to_numpy()
    if kind == "counterfactual":
        scores = explainer.scores_at(positions)
        found = explainer.counterfactuals(explainer.data.iloc[positions], scores=scores)
        return _changed(explainer, rows, [advice[0] if advice else None for advice in found])
    return _positions(explainer, explainer.prototypes(rows, [explainer.ids[p] for p in positions]))


def from_records(
    explainer: Explainer, positions: Array, records: Sequence[Record]
) -> dict[Kind, Array]:
    """The explanations in the records of these candidates."""
    values = [record["relevance"]["values"] for record in records]
    advice = [record["counterfactual"] for record in records]
    return {
        "relevance": np.array([[row[name] for name in explainer.columns] for row in values]),
        "counterfactual": _changed(explainer, explainer.codes[positions], advice),
        "prototype": _positions(explainer, [record["prototypes"] for record in records]),
    }


def _changed(explainer: Explainer, rows: Array, advice: Sequence[Record | None]) -> Array:
    return explainer.apply(rows, [found["changes"] if found else {} for found in advice])


def _positions(explainer: Explainer, shown: Sequence[Sequence[Record]]) -> Array:
    places = {profile["id"]: profile["position"] for profile in explainer.typical()["profiles"]}
    found = np.full((len(shown), SHOWN), NOBODY)
    for row, prototypes in zip(found, shown, strict=True):
        row[: len(prototypes)] = [
            p["position"] if "position" in p else places[p["id"]] for p in prototypes
        ]
    return found
