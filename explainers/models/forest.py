"""Any library's trees, as one set of plain arrays."""

import hashlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike

from explainers.arrays import Array, blocks

WALKS_AT_ONCE = 16_000

T = TypeVar("T")
_in_use: WeakValueDictionary[Hashable, "Forest"] = WeakValueDictionary()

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
    """Trees whose leaf values, with `offset`, add up to the model's output on `scale`.

    `scale` is "log-odds", "probability", "score", or "log" for a score's logarithm. A number goes
    left if, as a float of `precision`, it is at most the threshold. A category goes left if its
    code is marked in the split's row of `left_categories`; one that the model does not know must be
    encoded as a blank.
    """

    nodes: Array
    roots: Array
    left_categories: Array
    offset: float
    scale: str
    precision: type

    @classmethod
    def of(
        cls,
        trees: Sequence[Array],
        *,
        scale: str,
        offset: float = 0.0,
        precision: type = np.float64,
        left_categories: Array | None = None,
    ) -> "Forest":
        """From the `tree_nodes` of each tree."""
        sizes = np.array([len(tree) for tree in trees])
        roots = np.cumsum(sizes) - sizes
        # NumPy copies plain bytes several times as fast as fields.
        nodes = np.concatenate([tree.view(f"V{NODE.itemsize}") for tree in trees]).view(NODE)
        shift = np.where(nodes["left"] >= 0, np.repeat(roots, sizes), 0)
        nodes["left"] += shift
        nodes["right"] += shift
        marks = np.empty((0, 0), bool) if left_categories is None else left_categories
        return cls(nodes, roots, marks, offset, scale, precision)

    def check(self, features: int) -> None:
        """Raises ValueError unless these are `sound_tree`s on so many features."""
        read = self.nodes["feature"][self.nodes["left"] >= 0]
        if ((read < 0) | (read >= features)).any():
            raise ValueError("a tree reads a column that there is not")
        if not np.isfinite(self.nodes["value"][self.leaves].sum() + self.offset):
            raise ValueError("a leaf holds no number")

    def output(self, features: Array) -> Array:
        """The sum for each row of features, found by walking every tree."""
        nodes, width = self.nodes, features.shape[1]
        children = np.column_stack([nodes["right"], nodes["left"]]).ravel()
        is_split, feature = nodes["left"] >= 0, nodes["feature"].copy()
        sums = np.empty(len(features))
        for block in blocks(len(features), WALKS_AT_ONCE // len(self.roots)):
            cells = features[block].ravel()
            at = np.tile(self.roots, len(cells) // width)
            walking = np.flatnonzero(is_split.take(at))
            splits, starts = at.take(walking), walking // len(self.roots) * width
            while len(walking):
                values = cells.take(starts + feature.take(splits))
                left = self.goes_left(splits, values[:, None])[:, 0]
                at[walking] = reached = children.take(2 * splits + left)
                on = np.flatnonzero(is_split.take(reached))
                walking, splits, starts = walking.take(on), reached.take(on), starts.take(on)
            sums[block] = nodes["value"][at].reshape(-1, len(self.roots)).sum(axis=1)
        return sums + self.offset

    def negated(self) -> "Forest":
        """The log-odds of the other one of two classes."""
        nodes = self.nodes.copy()
        nodes["value"] *= -1
        return replace(self, nodes=nodes, offset=-self.offset)

    def shared(self) -> "Forest":
        """This forest, or an equal one that is already in use. Neither may be changed afterwards.

        An audit makes several explainers of one model, and a large forest's tables are large too.
        """
        arrays = map(np.ascontiguousarray, (self.nodes, self.roots, self.left_categories))
        contents = tuple((array.shape, hashlib.sha256(array.data).digest()) for array in arrays)
        return _in_use.setdefault((contents, self.offset, self.scale, self.precision), self)

    def derived(self, make: Callable[..., T], *arguments: Hashable) -> T:
        """`make(self, *arguments)`, worked out once."""
        if (make, arguments) not in self._derived:
            self._derived[make, arguments] = make(self, *arguments)
        return self._derived[make, arguments]

    @cached_property
    def _derived(self) -> dict[Hashable, Any]:
        return {}

    @cached_property
    def layers(self) -> list[Array]:
        """The splits of all trees, by depth."""
        (left, right), layers, reached = self.children(), [], self.roots
        while len(splits := reached[left[reached] >= 0]):
            layers.append(splits)
            reached = np.concatenate([left[splits], right[splits]])
        return layers

    def children(self) -> tuple[Array, Array]:
        """Left and right, as copies, which are quicker to read than fields."""
        return self.nodes["left"].copy(), self.nodes["right"].copy()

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
        thresholds = self.nodes["threshold"][splits]
        left = values.astype(self.precision, copy=False) <= thresholds[:, None]
        if len(self.left_categories):
            categories = self.nodes["categories"][splits]
            coded = np.flatnonzero(categories >= 0)
            codes = np.fmax(values[coded], 0).astype(np.intp)
            left[coded] = self.left_categories[categories[coded, None], codes]
        if (blank := np.isnan(values)).any():
            return np.where(blank, self.nodes["blank_goes_left"][splits, None], left)
        return left


def tree_nodes(
    *,
    left: ArrayLike,
    right: ArrayLike,
    feature: ArrayLike,
    threshold: ArrayLike,
    value: ArrayLike,
    blank_goes_left: ArrayLike = False,
    categories: ArrayLike = -1,
) -> Array:
    """One tree, from an entry a node for each field of `NODE`. The root is node 0."""
    nodes = np.empty(np.size(left), NODE)
    nodes["left"], nodes["right"] = left, right
    nodes["feature"], nodes["threshold"] = feature, threshold
    nodes["blank_goes_left"], nodes["categories"] = blank_goes_left, categories
    nodes["value"] = value
    return nodes


def sound_tree(nodes: Array) -> Array:
    """A file's `tree_nodes`, less any that were pruned. Raises ValueError unless it is a tree."""
    left, right = nodes["left"].tolist(), nodes["right"].tolist()
    order, places = [0], {0: 0}
    for node in order:
        for child in () if left[node] == -1 else (left[node], right[node]):
            if child in places or not 0 <= child < len(nodes):
                raise ValueError("a tree points outside itself, or runs in a circle")
            places[child] = len(order)
            order.append(child)
    tree = nodes[order]
    splits = tree["left"] >= 0
    tree["left"][splits] = 1 + 2 * np.arange(splits.sum())
    tree["right"] = np.where(splits, tree["left"] + 1, -1)
    tree["feature"][~splits], tree["categories"][~splits] = 0, -1
    return tree


def just_below(thresholds: ArrayLike, precision: type) -> Array:
    """For a library that goes left below a threshold, and not at it."""
    return np.nextafter(np.asarray(thresholds, dtype=precision), precision(-np.inf))
