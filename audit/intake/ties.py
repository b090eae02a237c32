"""How closely columns follow an outcome, alone and together.

A column is reduced to *levels*, small whole numbers. What a level says about a row is always
learnt from the other half of the rows, so a rare one says nothing.
"""

from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from audit.fairness.auc import auc
from audit.intake.columns import Typed

_BANDS = 12
_TEXTS_READ, _CHARACTERS_READ, _TELLING_WORDS = 1_000, 500, 20
# Sets are sought in this many rows, and among this many columns: those that tell the most alone.
_SET_ROWS, _SET_COLUMNS, _LARGEST_SET = 4_000, 50, 6
# Columns settle the outcome when they remove all but this share of a blind guess's mistakes.
_SETTLED = 0.1
_FEWEST_MENDED = 10


def levels_of(column: Typed, outcome: np.ndarray) -> np.ndarray:
    """A category's values, a number's bands, or the most telling word in each text."""
    values = column.values
    if column.kind == "text":
        return _telling_words(values, outcome)
    if column.kind == "number" and values.nunique() > _BANDS:
        values = np.ceil(values.rank(pct=True) * _BANDS)
    return pd.factorize(values)[0] + 1


def rates_elsewhere(levels: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """For each row, its level's rate of the outcome in the other half of the rows."""
    cells, size = 2 * levels + np.arange(len(levels)) % 2, 2 * levels.max() + 2
    rates = (np.bincount(cells, outcome, size) + outcome.mean()) / (
        np.bincount(cells, None, size) + 1
    )
    return rates[cells ^ 1]


def separation(levels: np.ndarray, outcome: np.ndarray) -> float:
    return auc(rates_elsewhere(levels, outcome), outcome, ~outcome)


def settling_sets(levels: dict[str, np.ndarray], outcome: np.ndarray) -> list[tuple[str, ...]]:
    """Columns that settle the outcome together, though none does alone."""
    outcome = outcome[:_SET_ROWS]
    levels = {name: pd.factorize(each[:_SET_ROWS])[0] for name, each in levels.items()}
    most = _SETTLED * min(outcome.sum(), (~outcome).sum())

    @cache
    def mistakes(names: tuple[str, ...]) -> int:
        joint = np.zeros(len(outcome), dtype=np.int64)
        for name in names:
            joint = joint * (levels[name].max() + 1) + levels[name]
            joint = pd.factorize(joint)[0] if joint.max() > len(joint) else joint
        return int(((rates_elsewhere(joint, outcome) > 0.5) != outcome).sum())

    def settles(names: tuple[str, ...]) -> bool:
        # A column that was nearly enough must not be tipped over by a bystander.
        alone = min(mistakes((name,)) for name in names)
        return mistakes(names) <= min(most, (alone - _FEWEST_MENDED) / 2)

    names = [name for name in levels if mistakes((name,)) > most]
    names = sorted(names, key=lambda name: -separation(levels[name], outcome))[:_SET_COLUMNS]
    pairs: list[tuple[str, ...]] = sorted(combinations(names, 2), key=mistakes)
    if not pairs or any(map(settles, pairs)):
        return list(filter(settles, pairs))
    best = pairs[0]
    while len(best) < min(_LARGEST_SET, len(names)):
        best = min(((*best, name) for name in names if name not in best), key=mistakes)
        if settles(best):
            return [best]
    return []


def _telling_words(texts: pd.Series, outcome: np.ndarray) -> np.ndarray:
    lowered = texts.reset_index(drop=True).str.slice(0, _CHARACTERS_READ).str.lower()
    words = lowered.head(_TEXTS_READ).str.findall(r"[^\W\d_]{3,}").map(set).explode().dropna()
    holders = pd.Series(outcome[words.index]).groupby(words.to_numpy())
    surprise = holders.size() * (holders.mean() - outcome.mean()) ** 2
    levels = np.zeros(len(texts), dtype=np.int64)
    for level, word in enumerate(surprise.nlargest(_TELLING_WORDS).index[::-1], 1):
        levels[lowered.str.contains(word, regex=False).to_numpy(bool)] = level
    return levels
