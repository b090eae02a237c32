"""Altered copies of the explainer, for the checks of what should and should not change."""

from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from explainers.arrays import Array
from explainers.explainer import Explainer
from explainers.model import steady, steps_of
from explainers.quality.bench import Bench
from explainers.quality.declarations import NotApplicable
from explainers.scoring.reuse import encoded

FEWEST_TO_RETRAIN = 200
THRESHOLD_ROWS = 200


def reseeded(bench: Bench) -> Explainer:
    return bench.explainer.altered(seed=bench.explainer.seed + 1)


def randomised(bench: Bench) -> Explainer:
    estimator, random = deepcopy(bench.scorer.model.steps[-1]), bench.random("parameters")
    if not (found := _parameters(estimator)):
        raise NotApplicable("Only linear models, trees and neural networks can be randomised.")
    for values, chosen in found:
        if chosen is None:
            values[...] = random.normal(0, np.abs(values).mean(), values.shape)
        else:
            values[chosen] = random.permutation(values[chosen])
    return _with_estimator(bench, estimator, bench.explainer.favourable)


def _parameters(estimator: Any) -> list[tuple[Array, Array | None]]:
    """Weights to draw anew, or a tree's values with a mask of the leaves to shuffle."""
    if hasattr(estimator, "tree_"):
        return [(estimator.tree_.value, estimator.tree_.children_left < 0)]
    if hasattr(estimator, "_predictors"):
        trees = [tree.nodes for stage in estimator._predictors for tree in stage]
        return [(nodes["value"], nodes["is_leaf"] == 1) for nodes in trees]
    if isinstance(members := getattr(estimator, "estimators_", None), list | np.ndarray):
        members = members.ravel() if isinstance(members, np.ndarray) else members
        return [found for member in members for found in _parameters(steps_of(member)[-1])]
    fitted = getattr(estimator, "__dict__", {})
    weights = fitted.get("coefs_", [fitted.get("coef_")])
    return [(layer, None) for layer in weights if isinstance(layer, np.ndarray)]


def with_shuffled_labels(bench: Bench) -> Explainer:
    labels = bench.random("labels").permutation(bench.selected[bench.pool])
    return _retrained(bench, bench.codes[bench.pool], labels)


def without_column(bench: Bench, column: int) -> Explainer:
    """Retrained to make the same decisions, on rows in which one column is the same for all."""
    rows = bench.codes[bench.pool]
    rows[:, column] = np.sort(rows[:, column])[len(rows) // 2]
    return _retrained(bench, rows, bench.selected[bench.pool])


def with_locked(bench: Bench, column: int) -> Explainer:
    explainer = bench.explainer
    return explainer.altered(schema=explainer.schema.edit(explainer.columns[column], fixed=True))


def _retrained(bench: Bench, rows: Array, labels: Array) -> Explainer:
    if not bench.retrainable:
        raise NotApplicable("The model was not trained here, so it cannot be retrained.")
    if bench.size < FEWEST_TO_RETRAIN:
        raise NotApplicable(f"Retraining says little with under {FEWEST_TO_RETRAIN} candidates.")
    if labels.all() or not labels.any():
        raise NotApplicable("The model gives everyone one decision, so there is nothing to learn.")
    try:
        refitted = clone(bench.scorer.model.steps[-1]).fit(encoded(bench.scorer, rows), labels)
    except ValueError as error:
        raise NotApplicable(f"The model cannot be retrained on {len(rows)} rows: {error}") from None
    return _with_estimator(bench, refitted, True)


def _with_estimator(bench: Bench, estimator: Any, favourable: Any) -> Explainer:
    """The explainer of the model with another last step, which selects as many candidates."""
    encoders = bench.scorer.model.steps[:-1]
    model = make_pipeline(*encoders, estimator) if encoders else estimator
    other = bench.explainer.altered(model=model, favourable=favourable)
    scores = other.scores_at(bench.sample(THRESHOLD_ROWS))
    other.threshold = float(steady(np.quantile(scores, 1 - bench.selected.mean()))[0])
    return other
