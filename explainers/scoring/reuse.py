"""Scoring an altered model with the features that were remembered for the original."""

from copy import copy

import numpy as np
import pandas as pd

from explainers.arrays import Array
from explainers.codec import Codec
from explainers.model import Model
from explainers.scoring.forest import read_forest
from explainers.scoring.scorers import FeatureScorer, Scorer
from explainers.scoring.trees import ForestScorer


def reusing(original: Scorer, model: Model, codec: Codec) -> Scorer | None:
    """A scorer like `original`, for a model that differs at most in its last step's parameters.

    None if the original remembers no features that are sure to hold for it.
    """
    if not isinstance(original, FeatureScorer):
        return None
    features = copy(original.features)
    if features.guessed or len(features.steps) >= len(model.steps):
        return None
    features.codec = codec
    features.model = unasked = _Unasked(model)
    if not isinstance(original, ForestScorer):
        unasked.scorer = type(original)(features)
    elif forest := read_forest(model.steps[-1], model.favoured):
        unasked.scorer = type(original)(features, forest)
    return unasked.scorer


class _Unasked(Model):
    """Takes its scorer's word. For a few rows, a pass through a pipeline is most of the work."""

    scorer: Scorer

    def __init__(self, model: Model) -> None:
        vars(self).update(vars(model))

    def score(self, frame: pd.DataFrame) -> Array:
        if frame.empty:
            return np.empty(0)
        return self.scorer.probability(self.scorer.codec.encode(frame))
