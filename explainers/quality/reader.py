"""Simulated readers, who see a lesson of examples and then predict the model's decisions."""

from collections.abc import Iterator, Sequence

import numpy as np

from explainers.arrays import Array
from explainers.quality.sample import Sample

RIDGE = 0.05


def signs(selected: Array) -> Array:
    return np.where(selected, 1.0, -1.0)


def by_regression(
    among: Array, reach: Array, lessons: Sequence[Array], targets: Sequence[Array]
) -> Array:
    """Kernel ridge regression on similarity; a result above 0 means selected.

    `among` holds the distances between the examples, and `reach` each candidate's from them.
    """
    weights = np.zeros((len(among), len(lessons)))
    for place, (seen, target) in enumerate(zip(lessons, targets, strict=True)):
        alike = 1 - among[seen[:, None], seen] + RIDGE * np.eye(len(seen))
        weights[seen, place] = np.linalg.solve(alike, target)
    return weights.sum(axis=0) - reach @ weights > 1e-9


def by_nearest(sample: Sample, examples: Array, lessons: Sequence[Array], weights: Array) -> Array:
    """The decision of the nearest example, with a row of column `weights` for each lesson."""
    bench, longest = sample.bench, max(map(len, lessons))
    seen = np.array([np.resize(lesson, longest) for lesson in lessons])
    distances = np.zeros((len(sample), *seen.shape), dtype=np.float32)
    for weight, (gaps, places) in zip(weights.T, column_gaps(sample, examples), strict=True):
        distances += (gaps.astype(np.float32)[:, seen] * np.float32(weight[:, None]))[places]
    return bench.selected[examples[seen[np.arange(len(seen)), distances.argmin(axis=2)]]]


def column_gaps(sample: Sample, examples: Array) -> Iterator[tuple[Array, Array]]:
    """For each column: its distinct values' gaps from the examples, and each candidate's value."""
    bench = sample.bench
    for column, distance in enumerate(bench.column_distances):
        _, first, places = np.unique(sample.rows[:, column], return_index=True, return_inverse=True)
        yield distance.between(sample.rows[first], bench.codes[examples]), places
