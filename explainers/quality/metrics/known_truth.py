"""The same method, tried on two small models whose reasons are known beyond doubt."""

from functools import lru_cache
from itertools import product

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from explainers.arrays import Array
from explainers.explainer import Explainer
from explainers.quality.bench import Bench
from explainers.quality.declarations import KINDS, Kind, metric
from explainers.quality.estimates import correlation, ratio
from explainers.quality.kinds import Counterfactuals, Prototypes, Shown, all_kinds
from explainers.quality.methods import Method
from explainers.quality.sample import Sample

COLUMNS = list("abcdef")
ROWS, SCORED_ROWS = 150, 60
WEIGHTS = np.array([3.0, -2.0, 1.0, 0.5, 0.0, 0.0])
RULE = np.array([True, True, False, False, False, False])


def _white_box(data: pd.DataFrame) -> LogisticRegression:
    model = LogisticRegression().fit(data, data @ WEIGHTS > 0)
    model.coef_[0], model.intercept_[0] = WEIGHTS, 0.0
    return model


def _planted_rule(data: pd.DataFrame) -> DecisionTreeClassifier:
    corners = pd.DataFrame(product([-1.0, 1.0], repeat=len(COLUMNS)), columns=data.columns)
    return DecisionTreeClassifier(random_state=0).fit(
        corners, (corners.loc[:, RULE] > 0).all(axis=1)
    )


@lru_cache(maxsize=4)
def explained(planted: bool, backend: str, method: Method) -> dict[Kind, tuple[Shown, Shown]]:
    """The true and the random explanations of a known model."""
    values = np.random.default_rng(0).uniform(-1, 1, (ROWS, len(COLUMNS))).round(2)
    data = pd.DataFrame(values, columns=COLUMNS)
    model = _planted_rule(data) if planted else _white_box(data)
    kinds = all_kinds(Bench(Explainer(model, data, backend=backend), method))
    for shown in kinds.values():
        # Drawn in one go, so that what is cached here never depends on who asked first.
        shown.at_random.at(np.arange(SCORED_ROWS))
    return {kind: (shown, shown.at_random) for kind, shown in kinds.items()}


def _counterpart(shown: Shown, *, planted: bool) -> tuple[Sample, Shown]:
    bench = shown.bench
    known = explained(planted, bench.explainer.backend, bench.method)[shown.kind][shown.is_random]
    return Sample(known.bench, np.arange(SCORED_ROWS)), known


def _differences(sample: Sample, shown: Shown) -> Array:
    """What an explanation points at: its values, its edits, or the way to its nearest profile."""
    if isinstance(shown, Prototypes):
        return sample.bench.codes[shown.nearest(sample.positions)] - sample.rows
    explanations = shown.at(sample.positions)
    return explanations - sample.rows if isinstance(shown, Counterfactuals) else explanations


@metric("White-box check", "Correctness", *KINDS, index=True)
def white_box(_: Sample, shown: Shown) -> Array:
    """On a linear model with known weights: how close relevance is to the true contributions, how
    close a valid counterfactual's cost is to the least possible, or the share of people whose true
    contributions are further from the candidate's than the nearest profile's are."""
    sample, known = _counterpart(shown, planted=False)
    bench, pointed = sample.bench, _differences(sample, known)
    if known.kind == "relevance":
        return np.maximum(
            correlation(pointed, (sample.rows - bench.codes.mean(axis=0)) * WEIGHTS), 0
        )
    if known.kind == "counterfactual":
        least = np.abs(sample.rows @ WEIGHTS) / np.abs(WEIGHTS).max()
        valid = bench.decide(sample.rows + pointed) != sample.selected
        return valid * np.nan_to_num(ratio(least, np.abs(pointed).sum(axis=1)))
    others = np.abs(bench.codes - sample.rows[:, None]) @ np.abs(WEIGHTS)
    return (others > (np.abs(pointed) @ np.abs(WEIGHTS))[:, None] + 1e-9).mean(axis=1)


@metric("Planted-rule check", "Correctness", *KINDS)
def planted_rule(_: Sample, shown: Shown) -> Array:
    """On a model that selects when two columns of six are both above 0: the share of the relevance
    or of the edits that falls on those two, or how often the nearest profile is on the candidate's
    side of both conditions."""
    sample, known = _counterpart(shown, planted=True)
    pointed = _differences(sample, known)
    if known.kind == "prototype":
        return ((sample.rows > 0) == (sample.rows + pointed > 0))[:, RULE].all(axis=1)
    return ratio(np.abs(pointed[:, RULE]).sum(axis=1), np.abs(pointed).sum(axis=1))
