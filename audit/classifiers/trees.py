"""Checks the indices in a loaded model's trees, which compiled code follows without looking."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.ensemble._forest import BaseForest
from sklearn.ensemble._gb import BaseGradientBoosting
from sklearn.ensemble._hist_gradient_boosting.gradient_boosting import BaseHistGradientBoosting
from sklearn.neighbors import KDTree
from sklearn.neighbors._base import NeighborsBase
from sklearn.tree import BaseDecisionTree

from explainers.errors import InputError
from explainers.model import branches_of

_LEAF = -1
_BITSET_WORDS = 8


def check_trees(model: Any, name: str) -> None:
    try:
        parts = list(_parts(model))
        sound = all(map(_is_sound, parts)) and _rebuild_search_trees(parts)
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):
        sound = False
    if not sound:
        raise InputError(
            f"{name} is damaged or not fitted: its trees are missing, or point outside "
            "themselves. Fit the model and save it again."
        )


def _parts(model: Any) -> Iterator[Any]:
    """Every object that the model holds, once."""
    seen, waiting = set(), [model]
    while waiting:
        part = waiting.pop()
        if id(part) in seen or isinstance(part, type | str | int | float):
            continue
        seen.add(id(part))
        yield part
        if isinstance(part, dict):
            waiting.extend(part.values())
        elif isinstance(part, list | tuple | set):
            waiting.extend(part)
        elif isinstance(part, np.ndarray):
            waiting.extend(part.flat if part.dtype == object else ())
        else:
            waiting.extend(getattr(part, "__dict__", {}).values())


def _rebuild_search_trees(parts: list[Any]) -> bool:
    """A neighbour search gets a new tree from its own rows. False if a stored one is left over."""
    # The list keeps the stored trees alive, so that no new one can take an old one's id.
    stored = {id(part) for part in parts if isinstance(part, KDTree)}
    for part in parts:
        if isinstance(part, NeighborsBase) and id(getattr(part, "_tree", None)) in stored:
            metric, options = part.effective_metric_, part.effective_metric_params_
            part._tree = KDTree(part._fit_X, part.leaf_size, metric=metric, **options)
    return not stored & set(map(id, _parts(parts[0])))


def _is_sound(part: Any) -> bool:
    # An unfitted estimator, such as an ensemble's template, has no trees to follow.
    if isinstance(part, BaseDecisionTree) and hasattr(part, "tree_"):
        return _tree_is_sound(part.tree_, part.n_features_in_)
    if isinstance(part, BaseForest | BaseGradientBoosting) and hasattr(part, "estimators_"):
        members = np.array(part.estimators_, dtype=object)
        if isinstance(part, BaseGradientBoosting) and members.shape[1] != 1:
            return members.shape[1] == len(part.classes_) > 2 and _members_are_sound(part, members)
        return _members_are_sound(part, members)
    if isinstance(part, BaseHistGradientBoosting) and hasattr(part, "_predictors"):
        return _boosting_is_sound(part)
    return True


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
    mapper = model._bin_mapper
    categorical = np.asarray(mapper.is_categorical_, dtype=bool)
    if len(categorical) != model.n_features_in_:
        return False
    if (preprocessor := model._preprocessor) is not None:
        handed_on = sum(len(read) for _, read, _ in branches_of(preprocessor))
        if handed_on != len(categorical):
            return False
    for tree in (tree for iteration in model._predictors for tree in iteration):
        nodes, bitsets = tree.nodes, tree.raw_left_cat_bitsets
        splits = nodes["is_leaf"] == 0
        if not _splits_are_sound(
            splits, nodes["left"], nodes["right"], nodes["feature_idx"], len(categorical)
        ):
            return False
        by_category = nodes[splits & (nodes["is_categorical"] != 0)]
        if len(by_category) and not (
            bitsets.shape[1] == _BITSET_WORDS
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
        and len(np.unique(children)) == children.size
        and ((feature[splits] >= 0) & (feature[splits] < features)).all()
    )
