"""Scorers that turn each distinct value into a *part* once, then combine parts cheaply.

`parts[j]` is a table with a row for each value of column j. A matrix of *levels* picks one row of
each table, and so stands for a batch of candidates.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special

from explainers.arrays import Array, blocks, dense, distinct_rows
from explainers.codec import Codec
from explainers.models.bound import BoundModel
from explainers.models.interface import Linear
from explainers.scoring.editors import Editor, LinearEditor
from explainers.scoring.features import Features

Parts = list[Any]


class Scorer:
    """The model itself: always right, and the slowest. A part is the value as it stands."""

    block = 20_000
    # Where several columns' parts can be merged into one part, this merges them.
    join: np.ufunc | None = None

    def __init__(self, model: BoundModel, codec: Codec, scale: str | None = None) -> None:
        self.model, self.codec = model, codec
        self.scale = scale or ("probability" if model.is_classifier else "score")

    def output(self, codes: Array) -> Array:
        """The score of each row, on `scale`."""
        return self.evaluate(*self.tabulate(codes))

    def probability(self, codes: Array) -> Array:
        return self.to_score(self.output(codes))

    def to_score(self, output: Array) -> Array:
        if self.scale == "log":
            return np.exp(output)
        return special.expit(output) if self.scale == "log-odds" else output

    def to_output(self, score: Array) -> Array:
        if self.scale == "log":
            return np.log(np.maximum(score, np.finfo(float).tiny))
        return special.logit(score) if self.scale == "log-odds" else score

    def tabulate(self, codes: Array) -> tuple[Parts, Array]:
        values, levels = self.distinct(codes)
        return self.parts(values), levels

    def distinct(self, codes: Array) -> tuple[list[Array], Array]:
        """Each column's distinct values, and the levels that make these rows from them."""
        values, levels = [], np.empty(codes.shape, dtype=np.intp, order="F")
        for j, field in enumerate(self.codec.fields):
            levels[:, j], found = pd.factorize(codes[:, j], use_na_sentinel=False)
            values.append(field.values(found))
        return values, levels

    def parts(self, values: Sequence[Array]) -> Parts:
        return list(values)

    def column_part(self, column: int, values: Array) -> Any:
        """The part of one column alone."""
        wanted = self.codec.values(self.codec.codes[:0])
        wanted[column] = values
        return self.parts(wanted)[column]

    @property
    def _skips_repeats(self) -> bool:
        """Categories make many blends alike. Finding them pays where a row takes long to score."""
        return self.model.model.is_slow and not self.join

    def evaluate(self, parts: Parts, levels: Array) -> Array:
        if not self._skips_repeats:
            return self._evaluate_each(parts, levels)
        levels, which = distinct_rows(levels[:, : len(parts)])
        return self._evaluate_each(parts, levels)[which]

    def _evaluate_each(self, parts: Parts, levels: Array) -> Array:
        output = np.empty(len(levels))
        for block in blocks(len(levels), self.block):
            output[block] = self._combine([p[levels[block, j]] for j, p in enumerate(parts)])
        return output

    def vary(self, parts: Parts, levels: Array, rows: Array, column: int, new: Array) -> Array:
        """The output of `levels[rows]`, each with one column set to its `new` level."""
        varied = levels.take(rows, axis=0)
        varied[:, column] = new
        return self.evaluate(parts, varied)

    def editor(self, parts: Parts) -> Editor:
        return Editor(parts, self.vary)

    def replace(self, parts: Parts, levels: Array, rows: Array, column: int, part: Any) -> Array:
        """The output of `levels[rows]`, each with one column set to its row of another `part`."""
        parts = [*parts[:column], part, *parts[column + 1 :]]
        levels = np.where(np.arange(levels.shape[1]) == column, 0, levels)
        return self.vary(parts, levels, rows, column, np.arange(len(rows)))

    def _combine(self, picked: Parts) -> Array:
        return self._on_scale(self.model.score(self.codec.frame(picked)))

    def _on_scale(self, scores: Array) -> Array:
        return self.to_output(scores.clip(1e-15, 1 - 1e-15) if self.scale == "log-odds" else scores)


class FeatureScorer(Scorer):
    """Feeds remembered features to the rest of the model, whatever that is."""

    WIDEST_DENSE = 400

    def __init__(self, features: Features) -> None:
        super().__init__(features.model, features.codec)
        self.features = features
        self.order = np.argsort(np.concatenate(features.positions))
        self.block = 4000

    def parts(self, values: Sequence[Array]) -> Parts:
        return [self.part(j, table) for j, table in enumerate(self.features.of(values))]

    def features_of(self, codes: Array, wanted: Array) -> Array:
        """A line for each of the `wanted` features, with its values in these rows."""
        values, levels = self.distinct(codes)
        lines, found = np.full(self.features.width, -1), np.empty((len(wanted), len(codes)))
        lines[wanted] = np.arange(len(wanted))
        for j, table in enumerate(self.features.kept(values)):
            own = lines[self.features.positions[j]]
            read = np.flatnonzero(own >= 0)
            found[own[read]] = dense(table[:, read]).T[:, levels[:, j]]
        return found

    def part(self, column: int, features: Any) -> Any:
        """The part for a sparse table of one column's features."""
        return features if self.features.width > self.WIDEST_DENSE else features.toarray()

    def with_features(
        self, parts: Parts, row: Array, column: int, held: Array, values: Array
    ) -> Array:
        """One row's outputs, with other features for a column: all 0 but for those `held`.

        `values` has a row for each of those, and a column for each output.
        """
        some = sparse.csr_array(values.T)
        shape = some.shape[0], len(self.features.positions[column])
        part = self.part(
            column, sparse.csr_array((some.data, held[some.indices], some.indptr), shape)
        )
        return self.replace(parts, row[None], np.zeros(shape[0], np.intp), column, part)

    def _combine(self, picked: Parts) -> Array:
        if sparse.issparse(picked[0]):
            table = sparse.hstack(picked, format="csr")[:, self.order]
        else:
            table = np.empty((len(picked[0]), self.features.width), order="F")
            for positions, part in zip(self.features.positions, picked, strict=True):
                table[:, positions] = part
        return self._on_scale(self.model.pick(self.features.encoding.predict(table)))


class LinearScorer(FeatureScorer):
    """A logistic or linear model: a part is what the value adds to the log-odds or the score."""

    join = np.add

    def __init__(self, features: Features, form: Linear) -> None:
        super().__init__(features)
        self.scale, self.block, self.intercept = form.scale, 50_000, form.offset
        self.weights = [form.weights[places] for places in features.positions]

    def part(self, column: int, features: Any) -> Array:
        return features @ self.weights[column]

    def vary(self, parts: Parts, levels: Array, rows: Array, column: int, new: Array) -> Array:
        rest = self.evaluate(parts, levels) - parts[column][levels[:, column]]
        return rest[rows] + parts[column][new]

    def editor(self, parts: Parts) -> Editor:
        return LinearEditor(parts, self.vary)

    def _combine(self, picked: Parts) -> Array:
        return sum(picked[1:], picked[0] + self.intercept)
