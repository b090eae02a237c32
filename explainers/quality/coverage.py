"""How well a reader could predict the model after seeing some explanations."""

from typing import Any

import numpy as np

from explainers.arrays import Array
from explainers.quality import reader
from explainers.quality.bench import Bench
from explainers.quality.declarations import NotApplicable
from explainers.quality.estimates import row_means
from explainers.quality.kinds import Shown
from explainers.quality.sample import Sample

HEADLINE_SIZE = 20
SIZES = (2, 4, 6, 10, 14, HEADLINE_SIZE, 30, 40, 60)
LESSONS = 20
ENOUGH = 0.8


def lessons(bench: Bench, size: int) -> list[Array]:
    """Random draws of places in the pool, with equally many of each decision."""
    decisions = bench.selected[bench.pool]
    if decisions.all() or not decisions.any():
        raise NotApplicable("Everyone gets one decision, so there is nothing to predict.")
    sides = np.flatnonzero(decisions), np.flatnonzero(~decisions)
    half, random = min(size // 2, *map(len, sides)), bench.random("lessons", size)
    return [
        np.concatenate([random.choice(side, half, replace=False) for side in sides])
        for _ in range(LESSONS)
    ]


def agreement(sample: Sample, shown: Shown | None, drawn: list[Array]) -> Array:
    """For each candidate and lesson, whether the reader is right; NaN if the lesson showed them.

    Without `shown`, the reader sees the same candidates and decisions, but no explanations.
    """
    predicted = shown.teach(sample, drawn) if shown else reader.predict(sample, drawn)
    seen = [np.isin(sample.positions, sample.bench.pool[lesson]) for lesson in drawn]
    return np.where(np.column_stack(seen), np.nan, predicted == sample.selected[:, None])


def curve(sample: Sample, shown: Shown | None) -> list[dict[str, Any]]:
    """Balanced agreement by the number of explanations, with its variance over the draws."""
    by_size = {len(drawn[0]): drawn for drawn in (lessons(sample.bench, size) for size in SIZES)}
    right = agreement(sample, shown, [lesson for drawn in by_size.values() for lesson in drawn])
    balanced = (row_means(right[sample.selected].T) + row_means(right[~sample.selected].T)) / 2
    return [
        {"explanations": size, "value": scores.mean(), "variance": scores.var(ddof=1) / LESSONS}
        for size, scores in zip(by_size, balanced.reshape(-1, LESSONS), strict=True)
        if not np.isnan(scores).any()
    ]
