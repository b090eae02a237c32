"""Finds the columns that say a protected column over again, such as "Female, Local" or a title.

A proxy only hints at a group, and is for the audit to measure. These give it away in every row.
"""

import numpy as np
import pandas as pd

from audit.intake.columns import Typed
from audit.tables.messages import RESTATES, Notice, listed, notice
from audit.tables.spelling import header_words

_SAMPLE = 20_000
# A value that fewer people share could fit one group by chance.
_FEWEST_ALIKE, _FEWEST_OUTSIDE_THE_LARGEST = 5, 10
_MOST_ROWS = 0.8
# Of the mistakes that a blind guess makes, this share may remain as slips of the pen.
_SLIPS = 0.03
_SAME_ORDER = 0.995
_FEW_VALUES = 12


def restatements(
    columns: dict[str, Typed], protected: dict[str, Typed], groups: pd.DataFrame, order: np.ndarray
) -> dict[str, Notice]:
    rows = np.random.default_rng(0).permutation(order)[:_SAMPLE]
    attributes = {
        name: _Attribute(own, groups[name], rows[groups[name].notna().to_numpy()[rows]])
        for name, own in protected.items()
    }
    notices = {}
    for name, column in columns.items():
        if column.kind not in ("number", "category"):
            continue
        restated = [other for other, own in attributes.items() if own.is_restated_by(column)]
        if restated:
            message = (
                f'"{name}" restates {listed(restated)}. Like a protected column, it is not read by '
                "a model trained here, and advice never changes it."
            )
            notices[name] = notice(RESTATES, name, message)
    return notices


class _Attribute:
    """A protected column in some rows whose group is known, read once for all the other columns."""

    def __init__(self, column: Typed, groups: pd.Series, rows: np.ndarray) -> None:
        self.kind, self.rows = column.kind, rows
        self.values, self.groups = column.values.take(rows), groups.take(rows)
        self.codes, self.group_codes = pd.factorize(self.values)[0], pd.factorize(self.groups)[0]

    def is_restated_by(self, column: Typed) -> bool:
        if len(self.rows) < 2 * _FEWEST_OUTSIDE_THE_LARGEST:
            return False
        values = column.values.take(self.rows)
        codes, distinct = pd.factorize(values)
        are_measures = column.kind == self.kind == "number" and len(distinct) > _FEW_VALUES
        if are_measures and _same_order(values, self.values):
            return True
        if _settles(codes, self.group_codes) or _settles(self.codes, codes):
            return True
        return column.kind == "category" and _spells_out(values, self.groups)


def _same_order(first: pd.Series, second: pd.Series) -> bool:
    """Or the opposite, as with an age and a year of birth."""
    pairs = pd.DataFrame({"first": first, "second": second}).dropna().astype(float)
    if len(pairs) < _MOST_ROWS * len(first) or pairs.nunique().min() <= _FEW_VALUES:
        return False
    return bool(abs(np.corrcoef(pairs.rank().T)[0, 1]) >= _SAME_ORDER)


def _settles(keys: np.ndarray, answers: np.ndarray) -> bool:
    """Whether those who share a code in the one column also share their code in the other."""
    common = np.bincount(keys + 1)[keys + 1] >= _FEWEST_ALIKE
    if common.mean() < _MOST_ROWS:
        return False
    keys, answers = keys[common] + 1, answers[common] + 1
    pairs, counts = np.unique(keys * (answers.max() + 1) + answers, return_counts=True)
    commonest = np.zeros(keys.max() + 1, dtype=counts.dtype)
    np.maximum.at(commonest, pairs // (answers.max() + 1), counts)
    blind, wrong = len(keys) - np.bincount(answers).max(), len(keys) - commonest.sum()
    return bool(blind >= _FEWEST_OUTSIDE_THE_LARGEST and wrong <= _SLIPS * blind)


def _spells_out(values: pd.Series, groups: pd.Series) -> bool:
    """As "Female, 34, Leeds" does, though hardly two cells are alike."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    texts = [f" {header_words(str(value))} " for value in distinct]
    shares = []
    for group, size in groups.value_counts().items():
        if size >= _FEWEST_OUTSIDE_THE_LARGEST:
            word, members = f" {header_words(str(group))} ", (groups == group).to_numpy(bool)
            named = np.array([word in text for text in texts])[codes]
            if named[members].mean() < 1 - _SLIPS:
                return False
            shares.append(named.mean())
    # A word that is in every cell tells nobody apart.
    return len(shares) > 1 and min(shares) < 1 - _SLIPS
