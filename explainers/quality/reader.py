"""Simulated readers, who see a lesson of examples and then predict the model's decisions."""

from collections.abc import Sequence

import numpy as np

from explainers.arrays import Array
from explainers.quality.sample import Sample

RIDGE = 0.05
TIE = 1e-4


def signs(selected: Array) -> Array:
    return np.where(selected, 1.0, -1.0)


def seen_in(lessons: Sequence[Array], examples: int) -> Array:
    """For each example and lesson, whether the lesson shows it."""
    return np.column_stack([np.bincount(lesson, minlength=examples) > 0 for lesson in lessons])


def by_regression(
    among: Array, reach: Array, lessons: Sequence[Array], targets: Sequence[Array]
) -> Array:
    """Kernel ridge regression on similarity; a result above 0 means selected.

    `among` holds the distances between the examples, and `reach` each candidate's from them.
    """
    weights = np.zeros((len(among), len(lessons)), dtype=reach.dtype)
    for place, (seen, target) in enumerate(zip(lessons, targets, strict=True)):
        alike = 1 - among[seen[:, None], seen] + RIDGE * np.eye(len(seen))
        weights[seen, place] = np.linalg.solve(alike, target)
    return weights.sum(axis=0) - reach @ weights > TIE


def by_nearest(sample: Sample, extra: Array, lessons: Sequence[Array], weights: Array) -> Array:
    """The decision of the nearest example, with a row of column `weights` for each lesson.

    The examples are the pool, followed by the candidates at the positions `extra`.
    """
    bench, longest = sample.bench, max(map(len, lessons))
    seen = np.array([np.resize(lesson, longest) for lesson in lessons])
    scales = weights.T.astype(np.float32).repeat(longest, axis=1)
    columns = zip(sample.gaps_to_pool, sample.gaps_to(bench.codes[extra]), scales, strict=True)
    tables = [np.hstack(gaps).take(seen.ravel(), axis=1) * scale for *gaps, scale in columns]
    distances = sample.summed(tables).reshape(len(sample), *seen.shape)
    nearest = seen[np.arange(len(seen)), distances.argmin(axis=2)]
    return bench.selected[np.append(bench.pool, extra)[nearest]]
