"""Scoring trees with bit masks, after QuickScorer (Lucchese et al., SIGIR 2015).

A value's part has a bit for each leaf, set if the value lets a row reach that leaf. ANDing a row's
parts leaves one bit in each tree, so changing one column costs one AND.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from explainers.arrays import CACHED_CELLS, Array, blocks, renumber, runs
from explainers.models.forest import Forest
from explainers.scoring.features import Features
from explainers.scoring.mask_edits import MaskEditor, Neighbours
from explainers.scoring.paths import Paths, paths_of
from explainers.scoring.scorers import FeatureScorer, Parts

if TYPE_CHECKING:
    from explainers.scoring.mask_gains import Gains

# A lone bit is located by converting its word to float32 and reading the exponent.
MANTISSA, EXPONENT_BIAS, EXPONENTS = 23, 127, 192
PRUNED_CELLS = 200_000


class ForestScorer(FeatureScorer):
    """Trees too large for masks: their own code scores them, and `forest` explains them."""

    def __init__(self, features: Features, forest: Forest) -> None:
        super().__init__(features)
        self.forest, self.scale = forest.shared(), forest.scale

    @cached_property
    def owners(self) -> Array:
        """The column of each feature."""
        sizes = [len(positions) for positions in self.features.positions]
        return np.repeat(np.arange(len(sizes)), sizes)[self.order]

    @property
    def longest_path(self) -> int:
        """The most columns that one leaf can test."""
        return max(min(len(self.forest.layers), len(self.codec.names)), 1)

    @property
    def paths(self) -> list[Paths]:
        return self.forest.derived(paths_of, tuple(self.owners.tolist()), self.longest_path)


@dataclass
class Cuts:
    """The splits on one column, an entry for each word that a split touches, sorted by word."""

    splits: Array
    features: Array
    words: Array
    if_left: Array
    if_right: Array

    def __getitem__(self, index: Array) -> "Cuts":
        return Cuts(*(getattr(self, field.name)[index] for field in fields(self)))

    @cached_property
    def by_word(self) -> tuple[Array, Array]:
        """The distinct words, and the first entry of each."""
        return np.unique(self.words, return_index=True)


class MaskScorer(ForestScorer):
    join = np.bitwise_and

    def __init__(self, features: Features, forest: Forest) -> None:
        super().__init__(features, forest)
        nodes = forest.nodes
        self.sizes = np.ones(len(nodes), dtype=np.intp)
        for splits in reversed(forest.layers):
            self.sizes[splits] = sum(self.sizes[nodes[side][splits]] for side in ("left", "right"))
        self.bits = 31 if self.sizes[forest.roots].max() <= 31 else 63
        self.word = np.dtype(f"int{self.bits + 1}")
        # Leaves are numbered from left to right, and each tree starts a new word.
        lengths = -(-self.sizes[forest.roots] // self.bits)
        self.starts = np.zeros(len(nodes), dtype=np.intp)
        self.starts[forest.roots] = (np.cumsum(lengths) - lengths) * self.bits
        for splits in forest.layers:
            left = nodes["left"][splits]
            self.starts[left] = self.starts[splits]
            self.starts[nodes["right"][splits]] = self.starts[splits] + self.sizes[left]

        self.all_leaves = self._leaves_under(
            np.repeat(forest.roots, lengths), np.arange(sum(lengths))
        )
        word, bit = np.divmod(self.starts[forest.leaves], self.bits)
        self.values = np.zeros(len(self.all_leaves) * EXPONENTS)
        self.values[word * EXPONENTS + EXPONENT_BIAS + bit] = nodes["value"][forest.leaves]
        self.offsets = np.arange(len(self.all_leaves)) * EXPONENTS
        self.block = CACHED_CELLS // len(self.all_leaves)
        self.cuts = [self._cuts(column) for column in range(len(features.positions))]

    def _leaves_under(self, nodes: Array, words: Array) -> Array:
        first = self.starts[nodes] - words * self.bits
        low, high = np.clip([first, first + self.sizes[nodes]], 0, self.bits).astype(np.uint64)
        return ((np.uint64(1) << high) - (np.uint64(1) << low)).astype(self.word)

    def _cuts(self, column: int) -> Cuts:
        nodes = self.forest.nodes
        splits = np.flatnonzero(nodes["left"] >= 0)
        splits = splits[self.owners[nodes["feature"][splits]] == column]
        first = self.starts[splits] // self.bits
        last = (self.starts[splits] + self.sizes[splits] - 1) // self.bits
        run, place = runs(last - first + 1)
        order = np.argsort(first[run] + place, kind="stable")
        splits, words = splits[run][order], (first[run] + place)[order]
        return Cuts(
            splits,
            np.searchsorted(self.features.positions[column], nodes["feature"][splits]),
            words,
            if_left=~self._leaves_under(nodes["right"][splits], words),
            if_right=~self._leaves_under(nodes["left"][splits], words),
        )

    def parts(self, values: Sequence[Array]) -> Parts:
        return [self.part(j, table) for j, table in enumerate(self.features.kept(values))]

    def part(self, column: int, features: Any) -> Array:
        cuts = self.cuts[column]
        if not sparse.issparse(features):
            masks = self.all_leaves[None].repeat(len(features), axis=0)
            for block in blocks(len(masks), PRUNED_CELLS // max(len(cuts.words), 1)):
                self._prune(masks[block], cuts, features[block].T[cuts.features])
            return masks
        # A few texts hold few of a model's words, and the splits on the rest all see a 0.
        present = np.bincount(features.indices, minlength=features.shape[1]) > 0
        idle, busy = cuts[~present[cuts.features]], cuts[present[cuts.features]]
        common = self.all_leaves[None].copy()
        self._prune(common, idle, np.zeros((len(idle.words), 1)))
        masks = common.repeat(features.shape[0], axis=0)
        for block in blocks(len(masks), PRUNED_CELLS // max(len(busy.words), features.shape[1], 1)):
            self._prune(masks[block], busy, features[block].toarray(order="F").T[busy.features])
        return masks

    def with_features(
        self, parts: Parts, row: Array, column: int, held: Array, values: Array
    ) -> Array:
        """The row's other columns rule out most leaves, and so leave few splits that matter."""
        cuts = self.cuts[column]
        others = (part[row[j]] for j, part in enumerate(parts) if j != column)
        rest = reduce(np.bitwise_and, others, self.all_leaves.copy())
        place = np.full(len(self.features.positions[column]), -1)
        place[held] = np.arange(len(held))
        is_held = place[cuts.features] >= 0
        np.bitwise_and.at(rest, cuts.words[~is_held], self._at_zero[column][~is_held])
        left = rest[cuts.words]
        cuts = cuts[np.flatnonzero(is_held & (left & cuts.if_left & cuts.if_right != left))]
        goes_left = self.forest.goes_left(cuts.splits, values[place[cuts.features]])
        kept = goes_left * (cuts.if_left ^ cuts.if_right)[:, None] ^ cuts.if_right[:, None]
        words, firsts, word = np.unique(cuts.words, return_index=True, return_inverse=True)
        masks = rest[words, None] & kept[firsts]
        turns = np.arange(len(word)) - firsts[word]
        for turn in range(1, turns.max(initial=0) + 1):
            masks[word[turns == turn]] &= kept[turns == turn]
        rest[words] = 0
        exponents = masks.astype(np.float32).view(np.int32) >> MANTISSA
        varying = self.values.take(exponents + self.offsets[words, None], mode="wrap")
        return self._combine([rest[None]]) + varying.sum(axis=0)

    @cached_property
    def _at_zero(self) -> list[Array]:
        """For each column, what each of its cuts keeps if the feature is 0."""
        sides = (self.forest.goes_left(c.splits, np.zeros((len(c.splits), 1))) for c in self.cuts)
        return [
            np.where(left[:, 0], cuts.if_left, cuts.if_right)
            for left, cuts in zip(sides, self.cuts, strict=True)
        ]

    def _prune(self, masks: Array, cuts: Cuts, values: Array) -> None:
        """Clear the leaves that these values, a row for each cut, cannot reach."""
        if len(cuts.words):
            words, firsts = cuts.by_word
            left = self.forest.goes_left(cuts.splits, values)
            kept = left * (cuts.if_left ^ cuts.if_right)[:, None] ^ cuts.if_right[:, None]
            masks[:, words] &= np.bitwise_and.reduceat(kept, firsts).T

    def evaluate(self, parts: Parts, levels: Array) -> Array:
        output = np.empty(len(levels))
        for block in blocks(len(levels), self.block):
            masks = parts[0].take(levels[block, 0], axis=0)
            for j in range(1, len(parts)):
                masks &= parts[j].take(levels[block, j], axis=0)
            output[block] = self._combine([masks])
        return output

    def vary(self, parts: Parts, levels: Array, rows: Array, column: int, new: Array) -> Array:
        output = np.empty(len(rows))
        # A row's edits come together, so that its other columns are joined only once.
        order = np.argsort(rows, kind="stable")
        parents, parent = renumber(rows[order], len(levels))
        firsts = np.searchsorted(parent, np.arange(len(parents) + 1))
        for block in blocks(len(parents), self.block):
            held = np.array(levels.take(parents[block], axis=0).T, dtype=np.intp, order="C")
            rest = np.tile(self.all_leaves, (held.shape[1], 1))
            for j, part in enumerate(parts):
                if j != column:
                    rest &= part.take(held[j], axis=0)
            own = slice(firsts[block.start], firsts[block.stop])
            edits, whose = order[own], parent[own] - block.start
            for piece in blocks(len(edits), self.block):
                masks = rest.take(whose[piece], axis=0)
                masks &= parts[column].take(new[edits[piece]], axis=0)
                output[edits[piece]] = self._combine([masks])
        return output

    def editor(self, parts: Parts) -> MaskEditor:
        return MaskEditor(parts, self.vary, self._neighbours, self._total)

    @property
    def has_small_trees(self) -> bool:
        """Whether each takes one word, as `gains` needs."""
        return len(self.all_leaves) == len(self.forest.roots)

    def gains(self, parts: Parts) -> "Gains":
        from explainers.scoring.mask_gains import Gains, Leaves

        leaves = self.forest.leaves
        words, bits = np.divmod(self.starts[leaves], self.bits)
        values = self.forest.nodes["value"][leaves]
        return Gains(parts, Leaves(words, bits.astype(self.word), values), self._under)

    @cached_property
    def _under(self) -> Array:
        """For each column, a mask of the leaves under its splits."""
        under = np.zeros((len(self.cuts), len(self.all_leaves)), self.word)
        for leaves, cuts in zip(under, self.cuts, strict=True):
            np.bitwise_or.at(leaves, cuts.words, ~(cuts.if_left & cuts.if_right))
        return under

    @cached_property
    def _neighbours(self) -> list[Neighbours]:
        return [Neighbours(self._under, column) for column in range(len(self.cuts))]

    def _total(self, masks: Array, words: Array | slice) -> Array:
        """Each row's sum of the leaves that are left in its masks: at most one in each."""
        exponents = masks.astype(np.float32).view(np.int32)
        exponents >>= MANTISSA
        return self.values.take(exponents + self.offsets[words], mode="wrap").sum(axis=1)

    def _combine(self, picked: Parts) -> Array:
        masks = reduce(np.bitwise_and, picked)
        return self._total(masks, slice(None)) + self.forest.offset
