"""Scoring an altered model with the features that were remembered for the original."""

from copy import copy
from typing import Any, TypeGuard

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
    if not _feeds_last_step(original):
        return None
    features = copy(original.features)
    features.codec = codec
    features.model = unasked = _Unasked(model)
    if not isinstance(original, ForestScorer):
        unasked.scorer = type(original)(features)
    elif forest := read_forest(model.steps[-1], model.favoured):
        unasked.scorer = type(original)(features, forest)
    return unasked.scorer


def encoded(scorer: Scorer, codes: Array) -> Any:
    """These rows as the model's last step is fed them."""
    if _feeds_last_step(scorer):
        tables = scorer.features.of(scorer.codec.values(codes))
        return np.hstack([table.toarray() for table in tables])[:, scorer.order]
    features = scorer.model.feed(scorer.codec.decode(codes))
    for step in scorer.model.steps[:-1]:
        features = step.transform(features)
    return features


def _feeds_last_step(scorer: Scorer) -> TypeGuard[FeatureScorer]:
    if not isinstance(scorer, FeatureScorer) or scorer.features.guessed:
        return False
    return len(scorer.features.steps) == len(scorer.model.steps) - 1


class _Unasked(Model):
    """Takes its scorer's word. For a few rows, a pass through a pipeline is most of the work."""

    scorer: Scorer

    def __init__(self, model: Model) -> None:
        vars(self).update(vars(model))

    def score(self, frame: pd.DataFrame) -> Array:
        if frame.empty:
            return np.empty(0)
        return self.scorer.probability(self.scorer.codec.encode(frame))
