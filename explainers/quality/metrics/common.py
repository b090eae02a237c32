"""Metrics that are defined alike for every kind of explanation."""

import numpy as np

from explainers.arrays import Array
from explainers.explainer import Explainer
from explainers.kinds import SCORED_KINDS
from explainers.quality import altered
from explainers.quality.bench import NOBODY
from explainers.quality.coverage import agreement, lessons
from explainers.quality.declarations import metric
from explainers.quality.estimates import ratio, row_means
from explainers.quality.kinds import Shown
from explainers.quality.kinds.shown import shared
from explainers.quality.sample import Sample

REACH_LESSONS = 8


def neighbours_of(sample: Sample) -> tuple[Array, Array]:
    """Neighbours' positions, with the candidate's own where there is none, and a mask of those."""
    missing = sample.neighbours == NOBODY
    return np.where(missing, sample.positions[:, None], sample.neighbours), missing


@metric("Stability", "Continuity", *SCORED_KINDS)
def stability(sample: Sample, shown: Shown) -> Array:
    """Overlap with the explanations of the three nearest similar candidates who got the same
    decision: of the strongest columns and their directions, of the edits and their directions, or
    of the profiles shown."""
    neighbours, missing = neighbours_of(sample)
    who, places = np.unique(neighbours, return_inverse=True)
    theirs = shown.gist(who)[places.reshape(neighbours.shape)]
    overlap = shown.overlap(shown.gist(sample.positions)[:, None], theirs)
    return row_means(np.where(missing, np.nan, overlap))


@metric("Coverage", "Completeness", *SCORED_KINDS, balanced=True)
def coverage(sample: Sample, shown: Shown) -> Array:
    """How often a simulated reader predicts the model's decision on other candidates, after seeing
    the explanations of 20. The baseline is the better of random explanations and none."""
    return agreement(sample, shown.teach, lessons(sample.bench))


@shared
def _claims(sample: Sample, shown: Shown) -> tuple[Array, Array]:
    """For each candidate, lesson and explanation: whether it applies, and whether it then holds."""
    count = 1 if sample.bench.scorer.model.model.is_costly else REACH_LESSONS
    drawn = np.array(lessons(sample.bench, count=count))
    applies, holds = shown.claims(sample, drawn.ravel())
    applies &= sample.positions[:, None] != sample.bench.pool[drawn.ravel()]
    return applies.reshape(-1, *drawn.shape), (applies & holds).reshape(-1, *drawn.shape)


@metric("Reach", "Completeness", *SCORED_KINDS, judged=False)
def reach(sample: Sample, shown: Shown) -> Array:
    """The share of candidates to whom one of 20 other people's explanations applies: they match on
    its strongest columns, may make its edits, or are similar to its nearest profile. It means
    little without the share of claims that then hold."""
    return _claims(sample, shown)[0].max(axis=2)


@metric("Claims that hold within reach", "Completeness", *SCORED_KINDS)
def reach_holds(sample: Sample, shown: Shown) -> Array:
    """Of the explanations that reach a candidate, the share that is right about them: they get the
    same decision, or the edits reverse theirs."""
    applies, holds = _claims(sample, shown)
    return ratio(holds.sum(axis=2), applies.sum(axis=2))


def _overlap_with(variant: Explainer, sample: Sample, shown: Shown) -> Array:
    return shown.overlap(shown.gist(sample.positions), shown.gist(sample.positions, variant))


@metric("Same with another seed", "Consistency", *SCORED_KINDS, costly=True)
def consistency(sample: Sample, shown: Shown) -> Array:
    """Overlap, as for stability, with the same candidate's explanation from a rerun with another
    seed and background."""
    return _overlap_with(sample.bench.variant(altered.reseeded), sample, shown)


@metric("Changes with random parameters", "Correctness", *SCORED_KINDS, costly=True, judged=False)
def randomisation(sample: Sample, shown: Shown) -> Array:
    """One minus the overlap with the explanation of a copy of the model whose weights or leaves are
    random; of a random forest, it has up to 100 trees. It catches explanations that ignore the
    model; random ones pass it too."""
    return 1 - _overlap_with(sample.bench.variant(altered.randomised), sample, shown)


@metric("Changes with shuffled labels", "Contrastivity", *SCORED_KINDS, costly=True, judged=False)
def contrastivity(sample: Sample, shown: Shown) -> Array:
    """One minus the overlap with the explanation of the model retrained on shuffled labels. It
    catches explanations that ignore what was learned; random ones pass it too."""
    return 1 - _overlap_with(sample.bench.variant(altered.with_shuffled_labels), sample, shown)
