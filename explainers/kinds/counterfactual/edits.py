"""Making the changes that a counterfactual lists, and pricing any change."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from explainers.arrays import Array
from explainers.codec import Codec
from explainers.phrases import find_phrases


def apply_changes(codec: Codec, codes: Array, changes: Sequence[Mapping[str, Any]]) -> Array:
    changed, edited = codes.copy(), defaultdict(list)
    for row, edits in enumerate(changes):
        for name in edits:
            edited[name].append(row)
    for j, (name, field) in enumerate(zip(codec.names, codec.fields, strict=True)):
        if rows := edited[name]:
            changed[rows, j] = field.encode(pd.Series([changes[row][name] for row in rows]))
    return changed


def cost_of(codec: Codec, codes: Array, changed: Array) -> Array:
    """Each number's change over its range, plus 1 a category or skill, times the column's cost."""
    sizes = ((codes != changed) & ~(np.isnan(codes) & np.isnan(changed))).astype(float)
    for j, column in enumerate(codec.schema):
        rows = np.flatnonzero(sizes[:, j])
        if column.kind == "number":
            steps = np.abs(codes[rows, j] - changed[rows, j]) / codec.spans[j]
            sizes[rows, j] = np.nan_to_num(steps, nan=1)
        elif column.kind == "text":
            before, after = (codec.fields[j].values(side[rows, j]) for side in (codes, changed))
            sizes[rows, j] = [
                max(len(_skills(a, column.skills) ^ _skills(b, column.skills)), 1)
                for a, b in zip(before, after, strict=True)
            ]
    return sizes @ [column.cost for column in codec.schema]


def _skills(text: Any, skills: tuple[str, ...]) -> set[str]:
    found = find_phrases(text, skills) if isinstance(text, str) else ()
    return {match.group().lower() for match in found}
