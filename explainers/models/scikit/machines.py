"""Support vector machines with a radial kernel, scored by products of matrices.

libsvm meets one support vector at a time, which is far slower.
"""

from copy import copy
from typing import Any

import numpy as np
from scipy import special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.svm import SVC, SVR, NuSVC, NuSVR
from sklearn.utils.metaestimators import available_if

from explainers.arrays import CACHED_CELLS, Array, blocks, dense
from explainers.models.scikit import private

# Wider features are mostly zeros, which libsvm skips.
MOST_FEATURES = 400
# As libsvm has them, for two classes.
SUREST, MOST_TURNS, SETTLED = 1e-7, 100, 0.0025


def quickened(estimator: Any) -> Any:
    """An estimator that gives the same scores sooner, or else this one."""
    if isinstance(estimator, CalibratedClassifierCV):
        estimator = copy(estimator)
        estimator.calibrated_classifiers_ = list(map(copy, estimator.calibrated_classifiers_))
        for fold in estimator.calibrated_classifiers_:
            fold.estimator = quickened(fold.estimator)
    elif type(estimator) in (SVC, NuSVC) and _suits(estimator) and len(estimator.classes_) == 2:
        return RadialClassifier(estimator)
    elif type(estimator) in (SVR, NuSVR) and _suits(estimator):
        return RadialSum(estimator)
    return estimator


def _suits(machine: Any) -> bool:
    is_radial = machine.kernel == "rbf" and len(machine.support_) > 0
    return is_radial and machine.n_features_in_ <= MOST_FEATURES


class RadialSum:
    def __init__(self, machine: Any) -> None:
        vectors, gamma = dense(machine.support_vectors_), private.machine_of(machine).gamma
        # Distances come from differences of squares, which lose digits far from the centre.
        self.centre = vectors.mean(axis=0)
        vectors = vectors - self.centre
        lengths, ones = (vectors**2).sum(axis=1), np.ones(len(vectors))
        self.exponents = gamma * np.vstack([2 * vectors.T, -ones, -lengths])
        self.weights, self.offset = dense(machine.dual_coef_).ravel(), machine.intercept_.item()

    def predict(self, features: Any) -> Array:
        rows = np.asarray(dense(features), dtype=float) - self.centre
        rows = np.column_stack([rows, (rows**2).sum(axis=1), np.ones(len(rows))])
        sums = np.empty(len(rows))
        for block in blocks(len(rows), CACHED_CELLS // len(self.weights)):
            kernel = rows[block] @ self.exponents
            sums[block] = np.exp(kernel, out=kernel) @ self.weights
        return sums + self.offset


class RadialClassifier(ClassifierMixin, BaseEstimator):
    def __init__(self, machine: Any) -> None:
        self.machine, self.classes_, self._sum = machine, machine.classes_, RadialSum(machine)

    def decision_function(self, features: Any) -> Array:
        return self._sum.predict(features)

    @available_if(lambda self: hasattr(self.machine, "predict_proba"))
    def predict_proba(self, features: Any) -> Array:
        fitted, margins = private.machine_of(self.machine), self.decision_function(features)
        first = special.expit(fitted.probability_slopes * margins - fitted.probability_offsets)
        return _coupled(first.clip(SUREST, 1 - SUREST))


def _coupled(first: Array) -> Array:
    """Both classes' probabilities, by the second method of Wu, Lin and Weng (JMLR, 2004).

    It would end at `first` and its complement. But libsvm stops early, so this does too.
    """
    sides, found = np.column_stack([1 - first, -first]), np.full((len(first), 2), 0.5)
    for _ in range(MOST_TURNS):
        gaps = (sides * found).sum(axis=1, keepdims=True)
        moving = np.flatnonzero(np.abs(sides * gaps - gaps**2).max(axis=1) >= SETTLED)
        if not len(moving):
            break
        own, shares = sides[moving], found[moving]
        for place in (0, 1):
            gap = (own * shares).sum(axis=1)
            step = gap * (gap - own[:, place]) / own[:, place] ** 2
            shares[:, place] += step
            shares /= 1 + step[:, None]
        found[moving] = shares
    return found
