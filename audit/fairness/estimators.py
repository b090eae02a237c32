"""Steps that let fairlearn's results be stored, explained and audited like any other pipeline.

fairlearn's classifiers draw lots, and some need the groups handed to them separately. With these,
the same candidate always gets the same decision, from their own columns alone.
"""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin

SUREST = 1e-9


def log_odds(probabilities: Any) -> np.ndarray:
    return logit(np.clip(probabilities, SUREST, 1 - SUREST))


class GroupReader(TransformerMixin, BaseEstimator):
    """From one protected column, as the file has it, to a 0/1 mark for each of its groups.

    A group's rule is a list of values, or a number's band as a dict with `from` and `below`.
    """

    def __init__(self, rules: list[Any]) -> None:
        self.rules = rules

    def fit(self, rows: pd.DataFrame, labels: Any = None) -> Self:
        self.n_features_in_ = 1
        return self

    def transform(self, rows: pd.DataFrame) -> np.ndarray:
        return np.column_stack([_follows(rows.iloc[:, 0], r) for r in self.rules]).astype(float)


def in_groups(marks: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Who is in which intersection. `members` has a row a mark, and a column an intersection."""
    return marks @ members == members.sum(0)


def _follows(values: pd.Series, rule: Any) -> np.ndarray:
    if isinstance(rule, dict):
        numbers = values.to_numpy(float, na_value=np.nan)
        return (numbers >= rule["from"]) & (numbers < rule["below"])
    return values.isin(rule).to_numpy(bool)


class _Assembled(ClassifierMixin, BaseEstimator):
    """A classifier put together from fitted ones, which leaves nothing to learn."""

    def fit(self, features: np.ndarray, labels: np.ndarray) -> Self:
        self.classes_ = np.array([False, True])
        return self

    def predict_proba(self, features: np.ndarray) -> np.ndarray:
        chance = expit(self.decision_function(features))
        return np.column_stack([1 - chance, chance])

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.decision_function(features) >= 0

    def decision_function(self, features: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class Blend(_Assembled):
    """The weighted mean of several models' log-odds, in place of a lottery between them."""

    def __init__(self, models: list[Any], weights: list[float]) -> None:
        self.models = models
        self.weights = weights

    def decision_function(self, features: np.ndarray) -> np.ndarray:
        outputs = [log_odds(model.predict_proba(features)[:, 1]) for model in self.models]
        return np.average(outputs, axis=0, weights=self.weights)


class GroupCutoffs(_Assembled):
    """A cut-off for each group, as a shift of its log-odds. The first features are the marks."""

    def __init__(self, model: Any, members: np.ndarray, shifts: np.ndarray) -> None:
        self.model = model
        self.members = members
        self.shifts = shifts

    def decision_function(self, features: np.ndarray) -> np.ndarray:
        marks, others = np.hsplit(features, [len(self.members)])
        shift = in_groups(marks, self.members) @ self.shifts
        return log_odds(self.model.predict_proba(others)[:, 1]) + shift
