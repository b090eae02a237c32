"""Finds what a model must not learn from: ids, names, leaks of the outcome, and repeated rows."""

import re

import numpy as np
import pandas as pd

from audit.intake.columns import Typed
from audit.intake.spelling import header_words
from audit.intake.wording import Notice, notice

_ID = re.compile(r"\b(id|uuid|guid|rownames|unnamed|ssn)\b")
_NUMBERED = re.compile(r"\b(no|nr|num|number|index|row|key|ref|applicant|application|candidate)$")
_PERSON = r"(first|last|middle|given|family|full|fore|sur|maiden|candidate|applicant|employee)"
_NAME = re.compile(rf"^({_PERSON} ?)*name$|^(e ?mail( address)?|(tele)?phone( number)?)$")
_AFTERMATH = re.compile(r"\b(outcome|status|decision|offer|hired?|reject\w*|disposition|start)\b")

_SAMPLE = 20_000
_FEW_VALUES = 10
_MOST_CODES = 50
_FEWEST_OF_AN_OUTCOME = 10
# A real criterion rarely separates the outcomes this well (AUC) on its own.
_LEAKING_NUMBER, _LEAKING_CATEGORY, _LEAKING_WITH_TELLING_NAME = 0.99, 0.94, 0.8

_REASONS = {
    "id": "looks like an id",
    "name": "holds names or contact details, which can give gender and ethnicity away",
    "leak": "gives the outcome away, so it was probably filled in after the decision",
}


def screen(name: str, column: Typed, outcome: np.ndarray | None) -> Notice | None:
    """A warning if the column is an id, a name or a leak."""
    if is_name(name):
        kind = "name"
    elif outcome is not None and _leaks(name, column, outcome):
        kind = "leak"
    elif is_id(name, column):
        kind = "id"
    else:
        return None
    message = (
        f'"{name}" {_REASONS[kind]}. A model trained here does not read it, unless you keep it '
        "(--keep)."
    )
    return notice(kind, name, message)


def is_name(name: str) -> bool:
    return bool(_NAME.search(header_words(name)))


def is_id(name: str, column: Typed) -> bool:
    values = column.values.dropna()
    distinct, words = values.nunique(), header_words(name)
    # A job's id, which many rows share, is an ordinary category.
    if _ID.search(words) and distinct > min(_MOST_CODES, len(values) / 2):
        return True
    if len(values) < 20 or distinct <= 0.8 * len(values):
        return False
    if column.kind == "number":
        counts_up = np.ptp(values) < 1.1 * distinct
        return values.dtype.kind == "i" and bool(counts_up or _NUMBERED.search(words))
    return column.kind == "category"


def row_keys(codes: list[np.ndarray]) -> np.ndarray:
    """A number for each row, shared by the rows that agree in all these columns."""
    keys = np.zeros(len(codes[0]), dtype=np.uint64)
    for column in codes:
        keys = pd.util.hash_array(keys + (column + 2).astype(np.uint64))
    return pd.factorize(keys)[0]


def repeats(keys: np.ndarray) -> int:
    return int(len(keys) - keys.max() - 1)


def repeat_by_chance(codes: list[np.ndarray], keys: np.ndarray) -> bool:
    """In a table of a few coarse columns, different people have identical rows."""
    random = np.random.default_rng(0)
    return 2 * repeats(row_keys([random.permutation(column) for column in codes])) > repeats(keys)


def joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Keys that rows share when they are linked by either of two keys."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = len(first)
    links = coo_array((np.ones(size, dtype=bool), (first, second + size)), shape=(2 * size,) * 2)
    return connected_components(links, directed=False)[1][first]


def _leaks(name: str, column: Typed, outcome: np.ndarray) -> bool:
    sample = np.random.default_rng(0).permutation(len(outcome))[:_SAMPLE]
    values, outcome = column.values.take(sample), outcome[sample]
    if min(outcome.sum(), (~outcome).sum()) < _FEWEST_OF_AN_OUTCOME:
        return False
    blank = (values == "" if column.kind == "text" else values.isna()).to_numpy()
    if _marks_one_outcome(blank, outcome) or _marks_one_outcome(~blank, outcome):
        return True
    if column.kind == "number" and values.nunique() > _FEW_VALUES:
        separation = _auc(values.fillna(-np.inf).to_numpy(), outcome)
        separation, enough = max(separation, 1 - separation), _LEAKING_NUMBER
    else:
        separation = _auc(_rates_elsewhere(pd.factorize(values)[0] + 1, outcome), outcome)
        enough = _LEAKING_CATEGORY
    telling = _AFTERMATH.search(header_words(name))
    return separation >= (_LEAKING_WITH_TELLING_NAME if telling else enough)


def _marks_one_outcome(rows: np.ndarray, outcome: np.ndarray) -> bool:
    """These rows are most of one outcome and hardly any of the other, as with a start date."""
    low, high = sorted([rows[outcome].mean(), rows[~outcome].mean()])
    return bool(high >= 0.6 and low <= 0.01 and min(rows.sum(), (~rows).sum()) >= 10)


def _rates_elsewhere(codes: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """Each value's selection rate in the other half of the rows: a rare one tells nothing."""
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
