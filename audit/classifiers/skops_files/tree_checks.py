"""Checks the indices in a loaded model's trees, which compiled code follows without looking."""

from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder
from sklearn.tree import BaseDecisionTree

from explainers.models.scikit import private
from explainers.models.scikit.steps import branches_of

_LEAF = -1
_ONE_FOR_ONE = (OrdinalEncoder, FunctionTransformer)


def trees_are_sound(part: Any) -> bool:
    # An unfitted estimator, such as an ensemble's template, has no trees to follow.
    if isinstance(part, BaseDecisionTree) and hasattr(part, "tree_"):
        return _tree_is_sound(part.tree_, part.n_features_in_)
    if isinstance(part, private.FORESTS | private.BOOSTING) and hasattr(part, "estimators_"):
        members = np.array(part.estimators_, dtype=object)
        if isinstance(part, private.BOOSTING) and members.shape[1] != 1:
            return _has_a_tree_a_class(part, members) and _members_are_sound(part, members)
        return _members_are_sound(part, members)
    if private.has_histogram_trees(part):
        return _boosting_is_sound(part)
    return True


def _has_a_tree_a_class(model: Any, members: np.ndarray) -> bool:
    """The trees add to a first guess, which must have a column for each of them."""
    if not isinstance(model.init_, DummyClassifier):
        return False
    first_guess = private.first_guess(model, np.zeros((1, model.n_features_in_)))
    return bool(members.shape[1] == len(model.classes_) == first_guess.shape[1])


def _members_are_sound(ensemble: Any, members: np.ndarray) -> bool:
    return all(_tree_is_sound(member.tree_, ensemble.n_features_in_) for member in members.flat)


def _tree_is_sound(tree: Any, features: int) -> bool:
    # Its arrays are views of `node_count` nodes, so that comes first.
    if not (0 < tree.node_count <= tree.capacity and tree.n_outputs >= 1 <= tree.max_n_classes):
        return False
    splits = tree.children_left != _LEAF
    return _splits_are_sound(
        splits, tree.children_left, tree.children_right, tree.feature, features
    )


def _boosting_is_sound(model: Any) -> bool:
    categorical = private.histogram_categories(model)
    if len(categorical) != model.n_features_in_:
        return False
    if (preprocessor := private.own_encoder(model)) is not None:
        branches = branches_of(preprocessor)
        keeps_width = all(isinstance(step, _ONE_FOR_ONE) for step, _, _ in branches)
        if not keeps_width or sum(len(read) for _, read, _ in branches) != len(categorical):
            return False
    for nodes, bitsets in private.histogram_trees(model):
        splits = nodes["is_leaf"] == 0
        if not _splits_are_sound(
            splits, nodes["left"], nodes["right"], nodes["feature_idx"], len(categorical)
        ):
            return False
        by_category = nodes[splits & (nodes["is_categorical"] != 0)]
        if len(by_category) and not (
            bitsets.shape[1] == private.BITSET_WORDS
            and (by_category["bitset_idx"] < len(bitsets)).all()
            and categorical[by_category["feature_idx"]].all()
        ):
            return False
    return True


def _splits_are_sound(
    splits: np.ndarray, left: np.ndarray, right: np.ndarray, feature: np.ndarray, features: int
) -> bool:
    """Children come after their parent and have no other, so every walk ends inside the tree."""
    parents = np.flatnonzero(splits)
    children = np.stack([left[splits], right[splits]]).astype(np.int64)
    return bool(
        len(splits)
        and ((parents < children) & (children < len(splits))).all()
        and np.bincount(children.ravel()).max(initial=0) <= 1
        and ((feature[splits] >= 0) & (feature[splits] < features)).all()
    )
