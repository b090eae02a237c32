"""The explanations being scored, and what each kind means: the part that metrics share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, partial
from typing import ClassVar, Self

import numpy as np

from explainers.arrays import Array
from explainers.explainer import Explainer
from explainers.quality import reader
from explainers.quality.bench import Bench
from explainers.quality.declarations import Kind
from explainers.quality.sample import Sample

Source = Callable[[Explainer, Array], Array]


class _Known:
    """The explanations of some of a case's candidates, by position."""

    def __init__(self, size: int) -> None:
        self._rows = np.full(size, -1, dtype=np.int32)
        self._table = np.empty(0)

    def lacking(self, positions: Array) -> Array:
        return np.unique(positions[self._rows[positions] < 0])

    def add(self, positions: Array, explanations: Array) -> None:
        start = len(self._table)
        self._rows[positions] = start + np.arange(len(positions))
        self._table = np.concatenate([self._table, explanations]) if start else explanations

    def at(self, positions: Array) -> Array:
        return self._table[self._rows[positions]]


class Shown(ABC):
    """One kind of explanation by position. Each is worked out once, when first wanted."""

    kind: ClassVar[Kind]

    def __init__(self, bench: Bench, draw: Source | None = None) -> None:
        self.bench, self._source = bench, draw or self._explain
        self.is_random = draw is not None
        self._known: dict[Explainer, _Known] = defaultdict(partial(_Known, bench.size))

    def _explain(self, explainer: Explainer, positions: Array) -> Array:
        return self.bench.method(explainer, self.kind, positions)

    def remember(self, positions: Array, explanations: Array) -> None:
        self._known[self.bench.explainer].add(positions, explanations)

    def at(self, positions: Array, explainer: Explainer | None = None) -> Array:
        """The explanations of these candidates, by the bench's explainer or a variant of it."""
        explainer = explainer or self.bench.explainer
        known = self._known[explainer]
        if len(new := known.lacking(positions)):
            known.add(new, self._source(explainer, new))
        return known.at(positions)

    @cached_property
    def at_random(self) -> Self:
        """Random explanations of the same size as these: the baseline."""

        def draw(explainer: Explainer, positions: Array) -> Array:
            real = self.at(positions, explainer)
            return self.scramble(positions, real, f"{self.kind} {self.bench.name_of(explainer)}")

        return type(self)(self.bench, draw)

    @abstractmethod
    def scramble(self, positions: Array, real: Array, stream: str) -> Array:
        """Random explanations as large as the `real` ones, from the bench's named stream."""

    @abstractmethod
    def gist(self, positions: Array, explainer: Explainer | None = None) -> Array:
        """What a reader takes from each explanation, in the form that `overlap` compares."""

    @staticmethod
    def overlap(one: Array, other: Array) -> Array:
        """The share of two gists' (column, direction) pairs that the other has too."""
        either = (one != 0).sum(axis=-1) + (other != 0).sum(axis=-1)
        both = ((one == other) & (one != 0)).sum(axis=-1)
        empty = ~one.any(axis=-1) | ~other.any(axis=-1)
        return np.where(empty, np.nan, 2 * both / np.maximum(either, 1))

    @abstractmethod
    def teach(self, sample: Sample, lessons: list[Array]) -> Array:
        """The decisions that a reader predicts after each lesson, a column a lesson.

        A lesson is some places in the pool, whose candidates are shown with their explanations.
        """

    def teach_without(self, sample: Sample, lessons: list[Array]) -> Array:
        """As `teach`, from the candidates and their decisions alone."""
        decisions = reader.signs(self.bench.selected[self.bench.pool])
        targets = [decisions[lesson] for lesson in lessons]
        return reader.by_regression(self.bench.within_pool, sample.to_pool, lessons, targets)

    @abstractmethod
    def claims(self, sample: Sample, examples: Array) -> tuple[Array, Array]:
        """For each candidate and example: whether its explanation applies, and whether it holds."""
