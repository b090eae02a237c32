"""How well a reader could predict the model after seeing some explanations."""

from collections.abc import Callable
from typing import Any

import numpy as np

from explainers.arrays import Array
from explainers.quality.bench import Bench
from explainers.quality.declarations import SHARE, NotApplicable
from explainers.quality.estimates import figures, mean, row_means
from explainers.quality.kinds import Shown
from explainers.quality.reader import seen_in
from explainers.quality.sample import Sample

HEADLINE_SIZE, HEADLINE_LESSONS = 20, 40
CURVE_SIZES, CURVE_LESSONS = (2, 4, 6, 10, 14, 20, 30, 40), 10
ENOUGH = 0.8

Teach = Callable[[Sample, list[Array]], Array]


def lessons(bench: Bench, size: int = HEADLINE_SIZE, count: int = HEADLINE_LESSONS) -> list[Array]:
    """Random draws of places in the pool, with equally many of each decision."""
    decisions = bench.selected[bench.pool]
    sides = np.flatnonzero(decisions), np.flatnonzero(~decisions)
    # At least half of each decision is left to be predicted.
    half = min(size, *map(len, sides)) // 2
    if not half:
        raise NotApplicable("Nearly everyone gets one decision, so there is nothing to predict.")
    random = bench.random("lessons", size)
    drawn = [random.permuted(np.tile(side, (count, 1)), axis=1)[:, :half] for side in sides]
    return list(np.hstack(drawn))


def readers(shown: Shown) -> dict[str, Teach]:
    """One reader, given the real explanations, random ones, or the decisions alone."""
    return {"real": shown.teach, "random": shown.at_random.teach, "none": shown.teach_without}


def agreement(sample: Sample, teach: Teach, drawn: list[Array]) -> Array:
    """For each candidate and lesson, whether the reader is right; NaN if the lesson showed them."""
    right = (teach(sample, drawn) == sample.selected[:, None]).astype(float)
    rows, places = sample.in_pool
    right[rows] = np.where(seen_in(drawn, len(sample.bench.pool))[places], np.nan, right[rows])
    return right


def by_lesson(sample: Sample, teach: Teach, drawn: list[Array]) -> Array:
    """The balanced agreement after each lesson."""
    right = agreement(sample, teach, drawn)
    return (row_means(right[sample.selected].T) + row_means(right[~sample.selected].T)) / 2


def curves(sample: Sample, shown: Shown) -> dict[str, Any]:
    """Balanced agreement by the number of explanations seen, and the number that reaches 80%."""
    every = (lessons(sample.bench, size, CURVE_LESSONS) for size in CURVE_SIZES)
    by_size = {len(drawn[0]): drawn for drawn in every}
    drawn = [lesson for some in by_size.values() for lesson in some]
    found = {
        name: [
            figures(mean(scores, SHARE, padded=False))
            for scores in by_lesson(sample, teach, drawn).reshape(-1, CURVE_LESSONS)
        ]
        for name, teach in readers(shown).items()
    }
    points = zip(by_size, found["real"], strict=True)
    needed = next((size for size, point in points if point["value"] >= ENOUGH), None)
    return {"explanations": list(by_size), "needed": needed, **found}
