"""Protected groups and strata, as categories of text. A blank stays unknown."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from audit.intake import limits
from audit.intake.cells import Cells
from audit.intake.columns import guess_kind, usual_spellings
from audit.intake.numbers import Marks, Numbers
from audit.intake.patterns import replaced
from audit.intake.settings import ColumnSettings
from audit.intake.spelling import WITHHELD, header_words, meaning
from audit.intake.wording import Notice, listed, notice
from explainers.errors import InputError

# The age from which the US Age Discrimination in Employment Act protects.
PROTECTED_AGE = 40
_MOST_CODES = 12
_UNORDERED = re.compile(
    r"\b(ethnic\w*|race|nationality|citizenship|country|origin|religion|faith|caste|language)\b"
)


def read_groups(
    cells: Cells, column: ColumnSettings, marks: Marks
) -> tuple[pd.Series, list[Notice]]:
    if column.bands or (column.kind or guess_kind(cells)) == "number":
        numbers = Numbers(cells).read(marks)
        if cuts := sorted(set(column.bands)):
            return _banded(numbers, cuts), []
        if (cut := _default_cut(cells.name, numbers)) is not None:
            bands = _banded(numbers, [cut])
            message = (
                f'"{cells.name}" is a number, so its groups are {listed(bands.cat.categories)}. '
                "For other groups, set the column's bands."
            )
            return bands, [notice("bands", cells.name, message)]
    return _categories(cells, column.order, limits.MOST_GROUPS, "groups"), _undeclared(cells)


def read_strata(cells: Cells, column: ColumnSettings) -> pd.Series:
    return _categories(cells, column.order, limits.MOST_STRATA, "jobs or sites")


def resolve_reference(reference: dict[str, str], groups: pd.DataFrame) -> dict[str, str]:
    """The reference groups, spelt as the groups are."""
    resolved = {}
    for name, value in reference.items():
        if name not in groups:
            raise InputError(f'The reference names "{name}", which is not a protected column.')
        known = {meaning(group): group for group in groups[name].dropna().unique()}
        if meaning(value) not in known:
            raise InputError(
                f'"{name}" has no group "{value}". Its groups are {listed(known.values())}.'
            )
        resolved[name] = known[meaning(value)]
    return resolved


def _undeclared(cells: Cells) -> list[Notice]:
    withheld = cells.matching(WITHHELD)
    message = (
        f'In "{cells.name}", {listed(cells.values[withheld], 5)} counts as a group. To count these '
        "people as unknown instead, declare the value blank (--blank)."
    )
    return [notice("groups", cells.name, message)] if withheld.any() else []


def _default_cut(name: str, numbers: pd.Series) -> float | None:
    """None when the numbers are codes for groups, such as 1 and 2."""
    few = numbers.nunique() <= _MOST_CODES
    if "age" in header_words(name).split() and (not few or numbers.max() > _MOST_CODES + 3):
        return PROTECTED_AGE
    is_coded = _UNORDERED.search(header_words(name)) and (numbers.dropna() % 1 == 0).all()
    if few or is_coded:
        return None
    return PROTECTED_AGE if numbers.min() < PROTECTED_AGE <= numbers.max() else numbers.median()


def _banded(numbers: pd.Series, cuts: list[float]) -> pd.Series:
    between = [f"{low:g} to under {high:g}" for low, high in pairwise(cuts)]
    labels = [f"under {cuts[0]:g}", *between, f"{cuts[-1]:g} and over"]
    codes = np.where(numbers.isna(), -1, np.searchsorted(cuts, numbers, side="right"))
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(labels)))


def _categories(cells: Cells, order: list[str], most: int, what: str) -> pd.Series:
    labels = replaced(usual_spellings(cells), r"^(-?\d+)[.,]0{1,2}$", r"\1")
    if (count := labels.nunique()) > most:
        raise InputError(
            f'"{cells.name}" has {count:,} different values; the limit is {most:,} {what}. '
            "Check that it is the right column, or merge its values."
        )
    places = {meaning(value): place for place, value in enumerate(order)}
    names = sorted(
        labels.dropna().unique(),
        key=lambda name: (places.get(meaning(name), len(places)), _natural(name)),
    )
    return cells.spread(pd.Categorical(labels, categories=names))


def _natural(name: str) -> str:
    """Sorts "job 2" before "job 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())
