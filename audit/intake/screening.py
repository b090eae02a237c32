"""Finds what a model must not learn from: ids, names, leaks of the outcome, and repeated rows."""

import re

import numpy as np
import pandas as pd

from audit.intake.columns import Typed
from audit.intake.leaks import tie_to_outcome
from audit.intake.spelling import header_words
from audit.intake.wording import Notice, notice

_ID = re.compile(r"\b(id|uuid|guid|rownames|unnamed|ssn)\b")
_NUMBERED = re.compile(r"\b(no|nr|num|number|index|row|key|ref|applicant|application|candidate)$")
_PERSON = r"(first|last|middle|given|family|full|fore|sur|maiden|candidate|applicant|employee)"
_NAME = re.compile(rf"^({_PERSON} ?)*name$|^(e ?mail( address)?|(tele)?phone( number)?)$")

_MOST_CODES = 50

# The kinds of warning that keep a column out of training, each with its reason.
UNFIT = {
    "id": "looks like an id",
    "name": "holds names or contact details, which can give gender and ethnicity away",
    "leak": "gives the outcome away, so it was probably filled in after the decision",
}


def screen(name: str, column: Typed, outcome: np.ndarray | None) -> Notice | None:
    """A warning if the column is an id, a name or a leak, or all but decides the outcome."""
    tie = None if outcome is None else tie_to_outcome(name, column, outcome)
    if is_name(name):
        kind = "name"
    elif tie == "leak":
        kind = "leak"
    elif is_id(name, column):
        kind = "id"
    elif tie:
        message = (
            f'"{name}" all but decides the outcome, as a pass mark or a requirement would. If it '
            "was filled in after the decision, leave it out (--ignore)."
        )
        return notice(tie, name, message)
    else:
        return None
    message = (
        f'"{name}" {UNFIT[kind]}. A model trained here does not read it, unless you keep it '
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
