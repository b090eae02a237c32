"""scikit-learn's tree models, read into one set of arrays."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from explainers.arrays import Array

AVERAGED = (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
BOOSTED = (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)
BINNED = (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor)
NODE = np.dtype(
    [
        ("left", np.intp),  # -1 at a leaf
        ("right", np.intp),
        ("feature", np.intp),
        ("threshold", float),
        ("blank_goes_left", bool),
        ("categories", np.intp),  # a row of `Forest.left_categories`; -1 for a number
        ("value", float),
    ]
)


@dataclass
class Forest:
    """Trees whose leaf values, with `offset`, add up to the model's output on `scale`."""

    nodes: Array
    roots: Array
    left_categories: Array
    offset: float
    scale: str
    precision: type

    @cached_property
    def layers(self) -> list[Array]:
        """The splits of all trees, by depth."""
        layers, reached = [], self.roots
        while len(splits := reached[self.nodes["left"][reached] >= 0]):
            layers.append(splits)
            reached = np.concatenate([self.nodes["left"][splits], self.nodes["right"][splits]])
        return layers

    @cached_property
    def leaves(self) -> Array:
        return np.flatnonzero(self.nodes["left"] < 0)

    def stands(self, nodes: int) -> Iterator["Forest"]:
        """The trees, as forests of about this many nodes."""
        firsts = np.unique(self.roots // nodes, return_index=True)[1]
        ends = [*self.roots[firsts[1:]], len(self.nodes)]
        for roots, end in zip(np.split(self.roots, firsts[1:]), ends, strict=True):
            own = self.nodes[roots[0] : end].copy()
            for side in ("right", "left"):
                own[side][own["left"] >= 0] -= roots[0]
            yield replace(self, nodes=own, roots=roots - roots[0])

    def goes_left(self, splits: Array, values: Array) -> Array:
        """Whether each value goes left. `values` has a row for each split."""
        nodes = self.nodes[splits]
        left = values.astype(self.precision, copy=False) <= nodes["threshold"][:, None]
        if len(coded := np.flatnonzero(nodes["categories"] >= 0)):
            codes = np.nan_to_num(values[coded]).astype(np.intp)
            left[coded] = self.left_categories[nodes["categories"][coded, None], codes]
        if (blank := np.isnan(values)).any():
            return np.where(blank, nodes["blank_goes_left"][:, None], left)
        return left


def read_forest(estimator: Any, favoured: int | None) -> Forest | None:
    """None for a model whose output is not a sum of trees. A regressor has no `favoured` class."""
    if isinstance(estimator, AVERAGED):
        trees = [member.tree_ for member in getattr(estimator, "estimators_", [estimator])]
        nodes = [_classic(tree, tree.value[:, 0, favoured or 0] / len(trees)) for tree in trees]
        return _join(nodes, 0.0, "score" if favoured is None else "probability", np.float32)
    if len(getattr(estimator, "classes_", ())) > 2:
        return None
    sign, scale = -1.0 if favoured == 0 else 1.0, "score" if favoured is None else "log-odds"
    if isinstance(estimator, BINNED):
        return _histogram(estimator, sign, scale)
    if isinstance(estimator, BOOSTED) and estimator.init is None:
        trees, first = [member.tree_ for member in estimator.estimators_[:, 0]], estimator.init_
        nodes = [_classic(t, sign * estimator.learning_rate * t.value[:, 0, 0]) for t in trees]
        offset = (
            first.constant_.item() if favoured is None else special.logit(first.class_prior_[1])
        )
        return _join(nodes, sign * offset, scale, np.float32)
    return None


def _classic(tree: Any, values: Array) -> Array:
    nodes = np.empty(tree.node_count, NODE)
    nodes["left"], nodes["right"] = tree.children_left, tree.children_right
    nodes["feature"], nodes["threshold"] = tree.feature, tree.threshold
    nodes["blank_goes_left"] = tree.missing_go_to_left
    nodes["categories"], nodes["value"] = -1, values
    return nodes


def _histogram(estimator: Any, sign: float, scale: str) -> Forest:
    trees, bitsets, bitsets_before = [], [], 0
    for (predictor,) in estimator._predictors:
        source = predictor.nodes
        nodes = np.empty(len(source), NODE)
        nodes["left"], nodes["right"] = source["left"], source["right"]
        nodes["left"][source["is_leaf"] == 1] = -1
        nodes["feature"], nodes["threshold"] = source["feature_idx"], source["num_threshold"]
        nodes["blank_goes_left"] = source["missing_go_to_left"]
        nodes["categories"] = source["bitset_idx"] + bitsets_before
        nodes["categories"][source["is_categorical"] == 0] = -1
        nodes["value"] = sign * source["value"]
        trees.append(nodes)
        bitsets.append(predictor.raw_left_cat_bitsets)
        bitsets_before += len(bitsets[-1])
    forest = _join(trees, sign * estimator._baseline_prediction.item(), scale, np.float64)
    packed = np.concatenate(bitsets).astype("<u4").view(np.uint8)
    forest.left_categories = np.unpackbits(packed, axis=1, bitorder="little").astype(bool)
    return forest


def _join(trees: list[Array], offset: float, scale: str, precision: type) -> Forest:
    sizes = np.array([len(tree) for tree in trees])
    roots = np.cumsum(sizes) - sizes
    nodes = np.concatenate(trees)
    shift = np.where(nodes["left"] >= 0, np.repeat(roots, sizes), 0)
    nodes["left"] += shift
    nodes["right"] += shift
    return Forest(nodes, roots, np.empty((0, 256), bool), offset, scale, precision)
