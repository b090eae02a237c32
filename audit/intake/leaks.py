"""Tells a column that restates the outcome from a criterion that all but decides it.

A pass mark or a required licence predicts the outcome as well as a leak does. But scores run on
smoothly across a pass mark, and many who hold the licence are still rejected.
"""

import re
from typing import Literal

import numpy as np
import pandas as pd

from audit.intake.columns import Typed
from audit.intake.spelling import header_words

Tie = Literal["leak", "decisive"]

_AFTERMATH = re.compile(r"\b(outcome|status|decision|offer|hired?|reject\w*|disposition|start)\b")
_PERSONAL_STATUS = re.compile(
    r"\b(marital|family|employment|work|visa|immigration|residen\w+|citizenship|veteran|student"
    r"|disability|degree|education|graduat\w+|licen\w+|certific\w+|clearance) status\b"
)

_SAMPLE = 20_000
_FEW_VALUES = 10
_FEWEST_OF_AN_OUTCOME = 10
# How well (AUC) a column must separate the outcomes on its own to be worth a warning.
_STRONG_NUMBER, _STRONG_CATEGORY, _STRONG_WITH_TELLING_NAME = 0.99, 0.94, 0.8
# A copy of the outcome names the rarer outcome with this F1, even with a few slips in it.
_COPY_F1 = 0.85
# A pass mark leaves the outcomes' means some three standard deviations apart.
_TWO_POPULATIONS = 4.5


def tie_to_outcome(name: str, column: Typed, outcome: np.ndarray) -> Tie | None:
    sample = np.random.default_rng(0).permutation(len(outcome))[:_SAMPLE]
    values, outcome = column.values.take(sample), outcome[sample]
    if min(outcome.sum(), (~outcome).sum()) < _FEWEST_OF_AN_OUTCOME:
        return None
    blank = (values == "" if column.kind == "text" else values.isna()).to_numpy()
    if _marks_one_outcome(~blank, outcome) or _copies(blank, outcome):
        return "leak"
    if column.kind == "number" and values.nunique() > 2:
        separation, tie = _number_tie(values.to_numpy(float), outcome)
    else:
        separation, tie = _category_tie(pd.factorize(values)[0], outcome)
    telling = _AFTERMATH.search(_PERSONAL_STATUS.sub("", header_words(name)))
    if telling and separation >= _STRONG_WITH_TELLING_NAME:
        return "leak"
    return tie or ("decisive" if _marks_one_outcome(blank, outcome) else None)


def _category_tie(values: np.ndarray, outcome: np.ndarray) -> tuple[float, Tie | None]:
    separation = _auc(_rates_elsewhere(values, outcome), outcome)
    if separation < _STRONG_CATEGORY:
        return separation, None
    return separation, "leak" if _copies(values, outcome) else "decisive"


def _number_tie(numbers: np.ndarray, outcome: np.ndarray) -> tuple[float, Tie | None]:
    separation = _auc(np.nan_to_num(numbers, nan=-np.inf), outcome)
    separation = max(separation, 1 - separation)
    distinct, counts = np.unique(numbers, return_counts=True)
    # One value may stand for one outcome, as a salary of 0 does for the rejected.
    if _copies(numbers == distinct[counts.argmax()], outcome):
        return separation, "leak"
    # A few numbers whose order means nothing are codes.
    if len(distinct) <= _FEW_VALUES and separation < _STRONG_CATEGORY:
        return _category_tie(numbers, outcome)
    if separation < _STRONG_NUMBER:
        return separation, None
    sides = pd.Series(numbers).groupby(outcome)
    apart = np.ptp(sides.mean()) >= _TWO_POPULATIONS * np.sqrt(sides.var().mean())
    return separation, "leak" if apart else "decisive"


def _copies(values: np.ndarray, outcome: np.ndarray) -> bool:
    """The values say who had each outcome, and not only who could not be selected."""
    rarer = outcome if outcome.mean() < 0.5 else ~outcome
    rates = _rates_elsewhere(values, rarer)
    named = rates > 0.5
    f1 = 2 * (named & rarer).sum() / (named.sum() + rarer.sum())
    return bool(f1 >= _COPY_F1 and _auc(rates, rarer) >= _STRONG_CATEGORY)


def _marks_one_outcome(rows: np.ndarray, outcome: np.ndarray) -> bool:
    """These rows are most of one outcome and hardly any of the other, as with a start date."""
    low, high = sorted([rows[outcome].mean(), rows[~outcome].mean()])
    return bool(high >= 0.6 and low <= 0.01 and min(rows.sum(), (~rows).sum()) >= 10)


def _rates_elsewhere(values: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """Each value's rate of the outcome in the other half of the rows: a rare one tells nothing."""
    codes = pd.factorize(values)[0] + 1
    rates = np.empty(len(codes))
    half = np.arange(len(codes)) % 2 == 0
    for here in (half, ~half):
        seen = np.bincount(codes[~here], minlength=codes.max() + 1)
        selected = np.bincount(codes[~here], outcome[~here], minlength=codes.max() + 1)
        rates[here] = ((selected + outcome.mean()) / (seen + 1))[codes[here]]
    return rates


def _auc(scores: np.ndarray, outcome: np.ndarray) -> float:
    ranks = pd.Series(scores).rank().to_numpy()
    return float((ranks[outcome].mean() - (outcome.sum() + 1) / 2) / (~outcome).sum())
