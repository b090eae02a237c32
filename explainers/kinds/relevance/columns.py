"""Shapley values of whole columns, by the best method that the scorer allows."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from explainers.arrays import Array
from explainers.kinds.relevance.curved import CurvedShapley
from explainers.kinds.relevance.sampled import SampledShapley
from explainers.kinds.relevance.tree_shapley import MOST_PATH_COLUMNS, TreeShapley
from explainers.scoring.boxes import suits_boxes, walked_columns
from explainers.scoring.committee import CommitteeScorer, Seat
from explainers.scoring.masks import ForestScorer
from explainers.scoring.scorers import LinearScorer, Scorer


@dataclass
class Relevance:
    """`base` plus a row of `values` is the model's output for that row, on `scale`.

    `errors` holds the half-width of each value's 95% interval, and is None for exact values.
    `redone` marks the rows for which `method` did not add up, and which were sampled instead.
    """

    values: pd.DataFrame
    base: float
    scale: str
    method: str
    errors: pd.DataFrame | None
    redone: Array

    @property
    def error(self) -> Array | None:
        """Each row's largest error."""
        return None if self.errors is None else self.errors.to_numpy().max(axis=1)


class Shapley(Protocol):
    method: str

    def __call__(self, codes: Array) -> tuple[Array, Array | None]:
        """The values of these rows, and their errors."""


class LinearShapley:
    """In an additive model, a column's value is its part less the background's mean part."""

    method = "exact, linear"

    def __init__(self, scorer: LinearScorer, background: Array) -> None:
        self.scorer = scorer
        self.means = self._terms(background).mean(axis=0)

    def _terms(self, codes: Array) -> Array:
        parts, levels = self.scorer.tabulate(codes)
        return np.column_stack([part[levels[:, j]] for j, part in enumerate(parts)])

    def __call__(self, codes: Array) -> tuple[Array, None]:
        return self._terms(codes) - self.means, None


class CommitteeShapley:
    """The values of a sum are the sums of its members' values."""

    def __init__(self, scorer: CommitteeScorer, background: Array, seed: int) -> None:
        self.weights = [seat.weight for seat in scorer.seats]
        # Each member is sampled apart from the others, so that their errors partly cancel.
        seeds = np.random.SeedSequence(seed).generate_state(len(scorer.seats)).tolist()
        self.members = [
            _member_shapley(seat, background, own_seed)
            for seat, own_seed in zip(scorer.seats, seeds, strict=True)
        ]
        is_exact = all(member.method.startswith("exact") for member in self.members)
        self.method = "exact, ensemble" if is_exact else "sampled"

    def __call__(self, codes: Array) -> tuple[Array, Array | None]:
        values, squares = np.zeros(codes.shape), np.zeros(codes.shape)
        for weight, member in zip(self.weights, self.members, strict=True):
            own, errors = member(codes)
            values += weight * own
            squares += 0 if errors is None else (weight * errors) ** 2
        return values, np.sqrt(squares) if self.method == "sampled" else None


def _member_shapley(seat: Seat, background: Array, seed: int) -> Shapley:
    own = choose_shapley(seat.scorer, background, seed)
    if seat.is_straight:
        return own
    if own.method.startswith("exact"):
        return CurvedShapley(seat, own, background, seed)
    return SampledShapley(seat.scorer, background, seed, curve=seat.bend)


def choose_shapley(scorer: Scorer, background: Array, seed: int) -> Shapley:
    if isinstance(scorer, CommitteeScorer):
        return CommitteeShapley(scorer, background, seed)
    if isinstance(scorer, LinearScorer):
        return LinearShapley(scorer, background)
    if isinstance(scorer, ForestScorer) and scorer.longest_path <= MOST_PATH_COLUMNS:
        return _tree_shapley(scorer, background)
    return SampledShapley(scorer, background, seed)


def _tree_shapley(scorer: ForestScorer, background: Array) -> Shapley:
    if suits_boxes(scorer.features, scorer.forest) and not walked_columns(scorer.features):
        from explainers.kinds.relevance.box_shapley import BoxShapley

        return BoxShapley(scorer, background)
    return TreeShapley(scorer, background)
