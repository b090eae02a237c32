"""A simulated reader, who sees labelled examples and then predicts the model's decisions."""

import numpy as np

from explainers.arrays import Array
from explainers.quality.sample import Sample

CAUTION = 0.02


def signs(selected: Array) -> Array:
    return np.where(selected, 1.0, -1.0)


def predict(
    sample: Sample,
    lessons: list[Array],
    extra: Array | None = None,
    labels: Array | None = None,
    links: Array | None = None,
) -> Array:
    """Decisions after each lesson, by ridge regression on similarity to what the lesson showed.

    Beside the pool's candidates and their decisions, explanations may show `extra` rows with
    `labels` (1 selected, -1 rejected, 0 on the edge). `links` has, for each place in the pool, the
    extra rows that its explanation shows, padded with -1.
    """
    bench = sample.bench
    among, reach, targets = bench.within_pool, sample.to_pool, signs(bench.selected[bench.pool])
    if extra is not None and labels is not None and links is not None and len(extra):
        across = bench.distance.between(bench.codes[bench.pool], extra)
        among = np.block([[among, across], [across.T, bench.distance.between(extra, extra)]])
        reach = np.hstack([reach, bench.distance.between(sample.rows, extra)])
        targets = np.concatenate([targets, labels])
        shown = (np.setdiff1d(links[lesson], -1) + len(bench.pool) for lesson in lessons)
        lessons = [np.concatenate(pair) for pair in zip(lessons, shown, strict=True)]
    weights = np.zeros((len(targets), len(lessons)))
    for place, seen in enumerate(lessons):
        alike = 1 - among[np.ix_(seen, seen)] + CAUTION * np.eye(len(seen))
        weights[seen, place] = np.linalg.solve(alike, targets[seen])
    return weights.sum(axis=0) - reach @ weights > 1e-9
