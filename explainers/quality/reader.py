"""A simulated reader, who sees a lesson of examples and then predicts the model's decisions."""

from collections.abc import Sequence

import numpy as np

from explainers.arrays import Array, blocks
from explainers.quality.sample import Sample
from explainers.quality.values import DistinctValues

RIDGE = 0.05
# Over this distance, an example's influence falls by a factor of e.
FADING = 0.5
TIE = 1e-4
# The gaps from so many stay in the processor's cache, even in a wide table.
EXAMPLES_AT_ONCE = 64


def signs(selected: Array) -> Array:
    return np.where(selected, 1.0, -1.0)


def seen_in(lessons: Sequence[Array], examples: int) -> Array:
    """For each example and lesson, whether the lesson shows it."""
    return np.column_stack([np.bincount(lesson, minlength=examples) > 0 for lesson in lessons])


def unless_seen(guesses: Array, sample: Sample, examples: Array, lessons: Sequence[Array]) -> Array:
    """NaN in place of a guess about someone whom the lesson showed, as one of the `examples`."""
    _, rows, places = np.intersect1d(sample.positions, examples, return_indices=True)
    guesses = guesses.astype(float)
    guesses[rows] = np.where(seen_in(lessons, len(examples))[places], np.nan, guesses[rows])
    return guesses


def predict(
    sample: Sample,
    extra: Array,
    lessons: Sequence[Array],
    targets: Sequence[Array],
    attention: Array | None = None,
) -> Array:
    """Who is selected after each lesson, by kernel ridge regression on similarity.

    A lesson picks examples from the pool followed by the `extra` rows. Its `targets` are above 0
    for the selected, and its row of `attention` multiplies the columns' weights.
    """
    bench = sample.bench
    examples = DistinctValues(bench, np.concatenate([bench.codes[bench.pool], extra]))
    among, reach = examples.gaps_to(examples), sample.gaps_to_pool
    if len(extra):
        reach = np.hstack([reach, sample.values.gaps_to(DistinctValues(bench, extra))])
    weights = bench.distance.weights[:, None] * (1 if attention is None else attention.T)
    rates = (-weights / weights.sum(axis=0) / FADING).astype(np.float32)
    by_lesson = np.broadcast_to(rates, (bench.width, len(lessons))).T
    learned = [
        _learned(among, examples.places, *lesson)
        for lesson in zip(lessons, targets, by_lesson, strict=True)
    ]
    picks = np.concatenate(lessons)
    whose = np.repeat(np.arange(len(lessons)), [len(lesson) for lesson in lessons])
    if attention is None:
        picks, copies = np.unique(picks, return_inverse=True)
    else:
        # An example is as far as each lesson makes it, so every lesson gets copies of its own.
        copies, rates = np.arange(len(picks)), rates[:, whose]
    influence = np.zeros((len(picks), len(lessons)), dtype=np.float32)
    influence[copies, whose] = np.concatenate(learned)
    votes = np.zeros((len(sample), len(lessons)), dtype=np.float32)
    for block in blocks(len(picks), EXAMPLES_AT_ONCE):
        exponents = reach.take(picks[block], axis=1)
        exponents *= sample.values.spread(rates if attention is None else rates[:, block])
        votes += np.exp(sample.values.summed(exponents)) @ influence[block]
    return votes > TIE


def _learned(gaps: Array, places: Array, seen: Array, target: Array, rates: Array) -> Array:
    """The influence of each example that a lesson shows."""
    by_column = gaps.take(seen, axis=1).take(places[seen].T, axis=0)
    by_column *= rates[:, None, None]
    return np.linalg.solve(np.exp(by_column.sum(axis=0)) + RIDGE * np.eye(len(seen)), target)
