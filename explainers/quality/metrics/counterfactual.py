"""Metrics of counterfactuals. Most are undefined for a candidate who has none."""

import numpy as np

from explainers.arrays import Array
from explainers.quality import variants
from explainers.quality.declarations import SIZE, NotApplicable, metric
from explainers.quality.estimates import ratio
from explainers.quality.kinds.counterfactual import Counterfactuals
from explainers.quality.kinds.shown import shared
from explainers.quality.sample import Sample

PERTURBATIONS = 10
DRIFT = 0.05
NEAREST_ROWS = 5


def _perturbed(sample: Sample) -> Array:
    """Slightly different versions of each candidate, made only of values that really occur."""
    bench, random = sample.bench, sample.random("perturbations")
    shape = len(sample), PERTURBATIONS
    versions = sample.rows[:, None].repeat(PERTURBATIONS, axis=1)
    for j, column in enumerate(bench.columns):
        seen, own = bench.explainer.background[:, j], versions[:, :, j]
        seen = np.sort(seen[~np.isnan(seen)])
        if column.protected or not len(seen):
            continue
        if column.kind == "number":
            low, high = (np.searchsorted(seen, own[:, :1], side) for side in ("left", "right"))
            places = random.uniform(low, high, shape) + random.normal(0, DRIFT * len(seen), shape)
            moved = seen[places.clip(0, len(seen) - 1).astype(int)]
            versions[:, :, j] = np.where(np.isnan(own), own, moved)
        else:
            swapped = random.random(shape) < DRIFT
            versions[swapped, j] = random.choice(seen, swapped.sum())
    return versions


@metric("Fidelity", "Correctness", "counterfactual")
def fidelity(sample: Sample, shown: Counterfactuals) -> Array:
    """How often the edits still reverse the decision when the untouched columns are slightly
    different: numbers drift by about five percentiles, and one other value in twenty is swapped."""
    edits, changed = shown.edits(sample.positions), shown.at(sample.positions)
    versions = np.where(edits[:, None], changed[:, None], _perturbed(sample))
    reversed_ = sample.bench.decide(versions) != sample.selected[:, None]
    return shown.where_found(sample, reversed_.mean(axis=1))


@metric("Candidates with a counterfactual", "Completeness", "counterfactual")
@shared
def found(sample: Sample, shown: Counterfactuals) -> Array:
    """The share of candidates who are given a change that reverses their decision."""
    bench = sample.bench
    # The real ones are put to the model itself, and not to the scorer that found them.
    decide = bench.decide if shown.is_random else bench.explainer.selected
    return decide(shown.at(sample.positions)) != sample.selected


@metric("Validity", "Correctness", "counterfactual")
def validity(sample: Sample, shown: Counterfactuals) -> Array:
    """The share of counterfactuals that reverse the decision when the model scores them."""
    return shown.where_found(sample, found(sample, shown))


@metric("Needless edits", "Compactness", "counterfactual", better="lower")
def redundancy(sample: Sample, shown: Counterfactuals) -> Array:
    """The share of a counterfactual's edits that could each be undone without changing its
    decision. It is 0 when every edit is necessary."""
    changed, edits = shown.at(sample.positions), shown.edits(sample.positions)
    rows, columns = np.nonzero(edits)
    undone = changed[rows]
    undone[np.arange(len(rows)), columns] = sample.rows[rows, columns]
    decisions = sample.bench.decide(np.concatenate([changed, undone]))
    needless = decisions[len(sample) :] == decisions[rows]
    return ratio(np.bincount(rows, needless, len(sample)), edits.sum(axis=1))


@metric("Edits", "Compactness", "counterfactual", better="lower", range=SIZE, judged=False)
def size(sample: Sample, shown: Counterfactuals) -> Array:
    """The number of columns changed."""
    return shown.where_found(sample, shown.edits(sample.positions).sum(axis=1))


@metric("Distance", "Compactness", "counterfactual", better="lower", judged=False)
def distance(sample: Sample, shown: Counterfactuals) -> Array:
    """The distance between a candidate and their changed self."""
    apart = sample.bench.distance.paired(sample.rows, shown.at(sample.positions))
    return shown.where_found(sample, apart)


@metric("Cost", "Context", "counterfactual", better="lower", range=SIZE, judged=False)
def cost(sample: Sample, shown: Counterfactuals) -> Array:
    """What the edits cost under the case's schema. Random edits may cost less, since they need
    not reverse the decision."""
    costs = sample.bench.explainer.cost(sample.rows, shown.at(sample.positions))
    return shown.where_found(sample, costs)


@metric("Forbidden edits", "Context", "counterfactual", better="lower")
def forbidden(sample: Sample, shown: Counterfactuals) -> Array:
    """The share of counterfactuals that change a fixed or protected column, or move a column
    against its direction."""
    broken = shown.forbidden(sample.rows, shown.at(sample.positions), sample.selected)
    return shown.where_found(sample, broken)


@shared
def _real_rows(sample: Sample, shown: Counterfactuals) -> tuple[Array, Array]:
    """Each counterfactual's distance from the pool's other rows, and which have its decision."""
    bench = sample.bench
    distances = bench.distance.between(shown.at(sample.positions), bench.codes[bench.pool])
    distances[sample.in_pool] = np.inf
    return distances, sample.selected[:, None] != bench.selected[bench.pool]


@metric("Connected to real cases", "Continuity", "counterfactual")
def connectedness(sample: Sample, shown: Counterfactuals) -> Array:
    """The share of counterfactuals similar to a real candidate with the wanted decision."""
    distances, wanted = _real_rows(sample, shown)
    return shown.where_found(sample, (sample.bench.is_similar(distances) & wanted).max(axis=1))


@metric("Real neighbours with the wanted decision", "Coherence", "counterfactual")
def plausibility(sample: Sample, shown: Counterfactuals) -> Array:
    """Of the five real candidates nearest to a counterfactual, the share with its decision."""
    distances, wanted = _real_rows(sample, shown)
    nearest = distances.argsort(axis=1, kind="stable")[:, :NEAREST_ROWS]
    return shown.where_found(sample, np.take_along_axis(wanted, nearest, axis=1).mean(axis=1))


@metric("Constraints kept", "Controllability", "counterfactual", costly=True)
def constraints(sample: Sample, shown: Counterfactuals) -> Array:
    """After the user locks the column that advice changes most, the share of the new advice that
    leaves it alone."""
    counts = shown.real.edits(sample.positions).sum(axis=0)
    if not counts.any():
        raise NotApplicable("No advice was found, so there is nothing to constrain.")
    column = int(counts.argmax())
    edits = shown.edits(sample.positions, sample.bench.variant(variants.with_locked, column))
    return np.where(edits.any(axis=1), ~edits[:, column], np.nan)
