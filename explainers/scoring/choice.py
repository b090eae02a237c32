"""Choosing the fastest scorer that agrees with the model."""

import logging
from collections.abc import Iterator

import numpy as np

from explainers.arrays import Array
from explainers.codec import Codec
from explainers.model import Model
from explainers.scoring.features import Features
from explainers.scoring.forest import read_forest
from explainers.scoring.layout import MIXED, Layout
from explainers.scoring.scorers import FeatureScorer, LinearScorer, Scorer
from explainers.scoring.trees import ForestScorer, MaskScorer

logger = logging.getLogger(__name__)

MOST_MASKED_LEAVES = 60_000
TRIAL_ROWS = 100


def agree(scores: Array, expected: Array) -> Array:
    """Equal but for rounding, which reaches this far in models fitted in single precision."""
    return np.isclose(scores, expected, rtol=1e-6, atol=1e-6)


def choose_scorer(model: Model, codec: Codec, layout: Layout, background: Array) -> Scorer:
    # Each column is drawn on its own, as explainers will mix them, and half the rows are real.
    rows = np.random.default_rng(0).integers(len(background), size=(TRIAL_ROWS, len(codec.names)))
    rows[::2] = rows[::2, :1]
    trial = np.take_along_axis(background, rows, axis=0)
    expected = model.score(codec.decode(trial))
    for scorer in _candidates(model, codec, layout):
        try:
            if agree(scorer.probability(trial), expected).all():
                return scorer
        except (ValueError, TypeError, AttributeError, LookupError):
            logger.debug("%s does not suit this model", type(scorer).__name__, exc_info=True)
    return Scorer(model, codec)


def _candidates(model: Model, codec: Codec, layout: Layout) -> Iterator[Scorer]:
    estimator, last = model.steps[-1], len(model.steps) - 1
    if MIXED not in layout.owners[-1]:
        features = Features(model, codec, layout, len(layout.steps))
        weights = getattr(estimator, "coef_", None)
        linear = isinstance(weights, np.ndarray) and weights.size == features.width
        if forest := read_forest(estimator, model.favoured):
            # Histogram boosting's own code cannot take features that it has already encoded.
            small = len(forest.leaves) <= MOST_MASKED_LEAVES or len(layout.steps) > last
            yield (MaskScorer if small else ForestScorer)(features, forest)
        elif linear and hasattr(estimator, "intercept_"):
            yield LinearScorer(features)
    if hasattr(estimator, "get_params"):
        for depth in range(last, 0 if last else -1, -1):
            if MIXED not in layout.owners[depth]:
                yield FeatureScorer(Features(model, codec, layout, depth))
