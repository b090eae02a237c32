"""Every use of scikit-learn's private names, which any release may change.

tests/explainers/models/test_private.py says what is assumed of each.
"""

from collections.abc import Sequence
from copy import copy
from typing import Any, NamedTuple

import numpy as np
from sklearn import calibration
from sklearn.base import BaseEstimator
from sklearn.cluster._kmeans import _BaseKMeans as BaseKMeans
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.ensemble._forest import BaseForest
from sklearn.ensemble._gb import BaseGradientBoosting
from sklearn.ensemble._hist_gradient_boosting.gradient_boosting import BaseHistGradientBoosting
from sklearn.impute import SimpleImputer
from sklearn.neighbors._base import NeighborsBase
from sklearn.preprocessing import SplineTransformer
from sklearn.svm._base import BaseLibSVM, BaseSVC
from sklearn.tree import BaseDecisionTree
from sklearn.tree._tree import NODE_DTYPE

from explainers.arrays import Array

FORESTS, BOOSTING, HISTOGRAM_BOOSTING = BaseForest, BaseGradientBoosting, BaseHistGradientBoosting
K_MEANS, NEIGHBOURS = BaseKMeans, NeighborsBase
MACHINES, CLASSIFYING_MACHINES = BaseLibSVM, BaseSVC

# A set of categories is this many 32-bit words, with a bit for each code.
BITSET_WORDS = 8
_NO_SPLIT, _SPLIT_BY_NUMBER, _SPLIT_BY_BITSET, _SPLIT_BY_HASH = -1, 0, 1, 2
HAS_CATEGORY_SPLITS = "split_kind" in NODE_DTYPE.names
TREE_ARGUMENTS = 4 if HAS_CATEGORY_SPLITS else 3
# From 1.10, calibration prefers a probability to a margin, and puts a sigmoid on its log-odds.
CALIBRATES_LOG_ODDS = hasattr(calibration, "_ensure_logits")


def fill_in(part: Any) -> None:
    """Fills in what later versions keep from fitting, where an earlier one's fields settle it."""
    fields = vars(part) if isinstance(part, BaseEstimator) else {}
    if isinstance(part, SimpleImputer) and "_fit_dtype" in fields:
        fields.setdefault("_fill_dtype", fields["_fit_dtype"])
    if isinstance(part, SplineTransformer):
        fields.setdefault("handle_missing", "error")
    if isinstance(part, BaseDecisionTree | FORESTS):
        if fields.get("_preprocessor") is not None and not HAS_CATEGORY_SPLITS:
            raise ValueError("its trees take categories")
        for name in ("categorical_features", "is_categorical_", "_preprocessor"):
            fields.setdefault(name, None)
    if isinstance(part, MACHINES):
        fields.setdefault("_effective_probability", fields.get("probability") is True)


# Pipelines


def branch_inputs(transformer: Any, branch: str) -> list[int]:
    """The positions of the columns that one branch of a ColumnTransformer is handed."""
    return list(transformer._transformer_to_input_indices[branch])


def one_hot_widths(encoder: Any) -> list[int]:
    return encoder._n_features_outs


def own_encoder(estimator: Any) -> Any:
    """The ColumnTransformer of a model with native categories, or None. It puts them first."""
    is_scikits = type(estimator).__module__.startswith("sklearn.")
    return getattr(estimator, "_preprocessor", None) if is_scikits else None


def takes_sparse(step: Any) -> bool:
    """A support vector machine does only if it was fitted on a sparse table."""
    return step.__sklearn_tags__().input_tags.sparse and getattr(step, "_sparse", True)


def tuned_label(wrapper: Any) -> Any:
    """The class that a TunedThresholdClassifierCV gives from its threshold up, if it says."""
    scorer = wrapper._curve_scorer
    # A function that is not trusted was left out of the file.
    return scorer._get_pos_label() if scorer._score_func else scorer._kwargs.get("pos_label")


# Trees


def category_splits(tree: Any) -> tuple[Array, Array] | None:
    """A mask of the nodes that split on a native category, and the bitset that each sends left.

    None if some split hashes its categories, as extra trees do. Before 1.10, none does either.
    """
    if not hasattr(tree, "split_kind"):
        return np.zeros(tree.node_count, bool), np.empty((0, BITSET_WORDS), np.uint32)
    if (tree.split_kind == _SPLIT_BY_HASH).any():
        return None
    by_category = tree.split_kind == _SPLIT_BY_BITSET
    return by_category, tree._left_cat_bitset[by_category]


def as_own_nodes(stored: Array) -> Array:
    """Another version's nodes. Raises ValueError if they split on categories and these cannot."""
    nodes, theirs = np.zeros(len(stored), NODE_DTYPE), stored.dtype.names or ()
    if "split_kind" in theirs and (stored["split_kind"] > _SPLIT_BY_NUMBER).any():
        raise ValueError("its trees split on categories")
    for name in set(theirs) & set(NODE_DTYPE.names):
        nodes[name] = stored[name]
    if HAS_CATEGORY_SPLITS:
        nodes["split_kind"] = np.where(nodes["left_child"] < 0, _NO_SPLIT, _SPLIT_BY_NUMBER)
    return nodes


def first_guess(boosting: Any, features: Array) -> Array:
    """What the trees of gradient boosting add to, with a column for each tree of a round."""
    return boosting._raw_predict_init(features)


class HistogramTree(NamedTuple):
    """The model's own arrays, not copies. A node that splits on a category names a bitset."""

    nodes: Array
    bitsets: Array


def histogram_trees(boosting: Any) -> list[HistogramTree]:
    """Empty for any other model, and for one that is not fitted."""
    rounds = getattr(boosting, "_predictors", ())
    return [HistogramTree(t.nodes, t.raw_left_cat_bitsets) for trees in rounds for t in trees]


def has_histogram_trees(boosting: Any) -> bool:
    return isinstance(boosting, HISTOGRAM_BOOSTING) and hasattr(boosting, "_predictors")


def histogram_offset(boosting: Any) -> float:
    return boosting._baseline_prediction.item()


def histogram_categories(boosting: Any) -> Array:
    """Which features are categories, in the order of its `own_encoder`."""
    return np.asarray(boosting._bin_mapper.is_categorical_, dtype=bool)


def histogram_boosting_of(
    trees: Sequence[Array], offset: float, width: int, classes: Array
) -> HistGradientBoostingClassifier:
    """A model made of these arrays of nodes, none of which splits on a category."""
    model = HistGradientBoostingClassifier(max_iter=1).fit(np.zeros((2, width)), classes)
    ((blank,),) = model._predictors
    model._predictors = [[copy(blank)] for _ in trees]
    for (predictor,), tree in zip(model._predictors, trees, strict=True):
        predictor.nodes = tree
    model._baseline_prediction[:] = offset
    return model.set_params(max_iter=len(trees))


# Support vectors and neighbours


class Machine(NamedTuple):
    """What a support vector machine hands to libsvm."""

    is_own_solver: bool
    is_sparse: bool
    gamma: float
    per_class: Array
    coefficients: Any
    intercepts: Array
    probability_slopes: Array
    probability_offsets: Array


def machine_of(model: Any) -> Machine:
    return Machine(
        is_own_solver=model._impl == type(model)._impl,
        is_sparse=model._sparse,
        gamma=model._gamma,
        per_class=model._n_support,
        coefficients=model._dual_coef_,
        intercepts=model._intercept_,
        probability_slopes=model._probA,
        probability_offsets=model._probB,
    )


def neighbour_rows(model: Any) -> Any:
    return model._fit_X


def neighbour_labels(model: Any) -> Array:
    """As positions among its classes."""
    return model._y


def search_tree(model: Any) -> Any:
    return getattr(model, "_tree", None)


def set_search_tree(model: Any, tree: Any) -> None:
    model._tree = tree
