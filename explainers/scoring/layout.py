"""Which column each of a pipeline's features comes from."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import SimpleImputer
from sklearn.utils import check_array

from explainers.arrays import Array
from explainers.model import VECTORIZERS, Model, branches_of, steps_of

MIXED = -1
ENCODERS = (preprocessing.OneHotEncoder, preprocessing.OrdinalEncoder, preprocessing.TargetEncoder)
ONE_TO_ONE = (
    preprocessing.Binarizer,
    preprocessing.FunctionTransformer,
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.OrdinalEncoder,
    preprocessing.PowerTransformer,
    preprocessing.QuantileTransformer,
    preprocessing.RobustScaler,
    preprocessing.StandardScaler,
    preprocessing.TargetEncoder,
)


@dataclass
class Layout:
    """`owners[k]` gives, for each feature after `k` steps, its column's position in `inputs`.

    `guessed` is set when a user's function is handed several columns, and so might mix them.
    """

    inputs: list[str]
    steps: list[Any]
    owners: list[Array] = field(default_factory=list)
    coded: set[str] = field(default_factory=set)
    vectorizers: dict[str, Any] = field(default_factory=dict)
    guessed: bool = False

    @classmethod
    def of(cls, model: Model) -> "Layout":
        *steps, last = model.steps
        # Histogram boosting encodes and reorders its categories in a private step of its own.
        layout = cls(model.inputs, steps + steps_of(getattr(last, "_preprocessor", None)))
        layout.owners.append(np.arange(len(model.inputs)))
        for step in layout.steps:
            layout.owners.append(layout._follow(step, layout.owners[-1]))
        return layout

    def _follow(self, step: Any, owners: Array) -> Array:
        if isinstance(step, VECTORIZERS):
            self.vectorizers |= dict.fromkeys(self._names(owners), step)
            width = getattr(step, "n_features", None) or len(step.vocabulary_)
            return np.full(width, _sole(owners))
        if getattr(step, "n_features_in_", len(owners)) != len(owners):
            return np.full(1, _sole(owners))
        if isinstance(step, preprocessing.FunctionTransformer) and _sole(owners) == MIXED:
            function = getattr(step.func, "func", step.func)
            self.guessed |= not (function in (None, check_array) or isinstance(function, np.ufunc))
        if isinstance(step, ENCODERS):
            self.coded.update(self._names(owners))
        if isinstance(step, ColumnTransformer):
            return np.concatenate([self._branch(*branch, owners) for branch in branches_of(step)])
        return _spread(step, owners)

    def _branch(self, transformer: Any, inputs: list[int], outputs: slice, owners: Array) -> Array:
        followed = owners[inputs]
        for step in steps_of(transformer):
            followed = self._follow(step, followed)
        width = outputs.stop - outputs.start
        return followed if len(followed) == width else np.full(width, _sole(owners[inputs]))

    def _names(self, owners: Array) -> list[str]:
        return [self.inputs[owner] for owner in owners if owner != MIXED]


def _spread(step: Any, owners: Array) -> Array:
    if isinstance(step, ONE_TO_ONE):
        return owners
    if isinstance(step, preprocessing.OneHotEncoder):
        return np.repeat(owners, step._n_features_outs)
    if isinstance(step, preprocessing.KBinsDiscretizer):
        return owners if step.encode == "ordinal" else np.repeat(owners, step.n_bins_)
    if isinstance(step, preprocessing.SplineTransformer):
        return np.repeat(owners, step.n_features_out_ // len(owners))
    if isinstance(step, SelectorMixin):
        return owners[step.get_support()]
    if isinstance(step, SimpleImputer):
        kept = [step.keep_empty_features or value == value for value in step.statistics_]
        flagged = step.indicator_.features_ if step.add_indicator else []
        return np.concatenate([owners[kept], owners[flagged]])
    return np.full(1, _sole(owners))


def _sole(owners: Array) -> int:
    """Whatever is made from a single column belongs to that column."""
    return int(owners[0]) if len(set(owners.tolist())) == 1 else MIXED
