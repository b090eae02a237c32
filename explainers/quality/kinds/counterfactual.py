"""Counterfactuals: each candidate, changed so that the decision should be the other one."""

from functools import cached_property
from typing import Any

import numpy as np

from explainers.arrays import Array
from explainers.explainer import Explainer
from explainers.kinds.counterfactual.menus import ranks_of
from explainers.quality import reader
from explainers.quality.estimates import ratio
from explainers.quality.kinds.relevance import ranks
from explainers.quality.kinds.shown import Shown, share_on
from explainers.quality.sample import Sample
from explainers.records import Record

DIRECTIONS = {"any": 0, "up": 1, "down": -1}
# How often to look for a background row that differs from the candidate, in each column.
DRAWS = 8


class Counterfactuals(Shown):
    kind = "counterfactual"

    @classmethod
    def explain(cls, explainer: Explainer, positions: Array) -> Array:
        scores = explainer.scores_at(positions)
        rows = (explainer.data.iloc if explainer.schema.links else explainer.codes)[positions]
        found = explainer.counterfactuals(rows, scores=scores)
        changes = [advice[0]["changes"] if advice else {} for advice in found]
        return explainer.apply(explainer.codes[positions], changes)

    def extract(self, record: Record) -> dict[str, Any]:
        advice = record["counterfactual"]
        return advice["changes"] if advice else {}

    def gather(self, positions: Array, extracts: list[dict[str, Any]]) -> Array:
        return self.bench.explainer.apply(self.bench.codes[positions], extracts)

    @cached_property
    def editable(self) -> Array:
        return np.array([column.editable for column in self.bench.columns])

    def edits(self, positions: Array, explainer: Explainer | None = None) -> Array:
        """A mask of the columns that each counterfactual changes."""
        return differ(self.bench.codes[positions], self.at(positions, explainer))

    def where_found(self, sample: Sample, scores: Array) -> Array:
        return np.where(self.edits(sample.positions).any(axis=1), scores, np.nan)

    def scramble(self, positions: Array, real: Array, stream: str) -> Array:
        rows, background = self.bench.codes[positions], self.bench.explainer.background
        random = self.bench.random(stream, *positions[[0, -1]])
        drawn = rows
        for _ in range(DRAWS):
            others = background[random.integers(len(background), size=len(rows))]
            drawn = np.where(differ(rows, drawn), drawn, others)
        # A random order, in which the columns that can really change come first.
        changeable = self.editable & differ(rows, drawn)
        order = ranks(random.random(rows.shape) + changeable)
        chosen = order < differ(rows, real).sum(axis=1, keepdims=True)
        return np.where(chosen & self.editable, drawn, rows)

    def gist(self, positions: Array, explainer: Explainer | None = None) -> Array:
        """1 for a column that goes up or has no order, -1 for one that goes down."""
        steps = self.steps(self.bench.codes[positions], self.at(positions, explainer))
        return np.where(steps < 0, -1, 1) * self.edits(positions, explainer)

    def steps(self, rows: Array, changed: Array) -> Array:
        """How far each column moves along its order; NaN where it has none."""
        return self._places(changed) - self._places(rows)

    def _places(self, rows: Array) -> Array:
        places = np.where([column.kind == "number" for column in self.bench.columns], rows, np.nan)
        for j, field in enumerate(self.bench.explainer.codec.fields):
            if field.column.order:
                found = ranks_of(field.values(rows[..., j].ravel()), field.column.order)
                places[..., j] = found.reshape(rows.shape[:-1])
        return places

    def forbidden(self, rows: Array, changed: Array, selected: Array) -> Array:
        """Whether a change touches a fixed or protected column, or goes the wrong way."""
        upwards = np.array([DIRECTIONS[column.direction] for column in self.bench.columns])
        backwards = self.steps(rows, changed) * upwards * reader.signs(selected)[..., None] > 0
        return (backwards | (differ(rows, changed) & ~self.editable)).any(axis=-1)

    def teach(self, sample: Sample, lessons: list[Array]) -> Array:
        """The reader takes a counterfactual to lie on the edge, and its cost as the way there."""
        bench = self.bench
        changed, found = self.at(bench.pool), self.edits(bench.pool).sum(axis=1) > 0
        costs = bench.explainer.cost(bench.codes[bench.pool], changed)
        depths = np.sqrt(np.where(found, costs, costs.max() or 1))
        decisions = bench.selected[bench.pool]
        seen, targets = [], []
        for lesson in lessons:
            edges, sides = lesson[found[lesson]] + len(changed), decisions[lesson]
            # Each decision's depths average 1, so that neither decision outweighs the other.
            usual = np.where(sides, depths[lesson[sides]].mean(), -depths[lesson[~sides]].mean())
            seen.append(np.concatenate([lesson, edges]))
            targets.append(np.concatenate([depths[lesson] / usual, np.zeros(len(edges))]))
        return reader.predict(sample, changed, seen, targets)

    def claims(self, sample: Sample, places: Array) -> tuple[Array, Array]:
        bench, examples = self.bench, self.bench.pool[places]
        edits = self.edits(examples)
        # One person's edited text cannot stand in for another's.
        portable = ~(edits & bench.named(bench.explainer.schema.texts)).any(axis=1)
        tried = portable & (sample.selected[:, None] == bench.selected[examples])
        who, whose = np.nonzero(tried)
        rows, selected = sample.rows[who], sample.selected[who]
        changed = np.where(edits[whose], self.at(examples)[whose], rows)
        applies, holds = np.zeros_like(tried), np.zeros_like(tried)
        allowed = ~self.forbidden(rows, changed, selected)
        applies[tried] = fits = differ(rows, changed).any(axis=1) & allowed
        holds[applies] = bench.decide(changed[fits]) != selected[fits]
        return applies, holds

    def matches_weights(self, sample: Sample, weights: Array) -> Array:
        moves = self.at(sample.positions) - sample.rows
        least = np.abs(sample.rows @ weights) / np.abs(weights).max()
        valid = self.bench.decide(sample.rows + moves) != sample.selected
        return valid * np.nan_to_num(ratio(least, np.abs(moves).sum(axis=1)))

    def matches_rule(self, sample: Sample, rule: Array) -> Array:
        return share_on(self.at(sample.positions) - sample.rows, rule)


SHOWN = Counterfactuals


def differ(rows: Array, others: Array) -> Array:
    return (rows != others) & ~(np.isnan(rows) & np.isnan(others))
