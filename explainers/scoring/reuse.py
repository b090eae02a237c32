"""Scoring an altered model with the features that were remembered for the original."""

import weakref
from copy import copy
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

from explainers.arrays import Array
from explainers.codec import Codec
from explainers.models.bound import BoundModel
from explainers.models.interface import Refittable
from explainers.scoring.choice import exact_scorer
from explainers.scoring.scorers import FeatureScorer, Scorer


def reusing(original: Scorer, model: BoundModel, codec: Codec) -> Scorer | None:
    """A scorer like `original`, for a model that differs at most in what can be refitted.

    None if the original remembers no features that are sure to hold for it.
    """
    if not (_remembers_refittable(original) and model.refittable):
        return None
    features = copy(original.features)
    features.codec, features.encoding = codec, model.refittable
    features.model = unasked = _Unasked(model)
    scorer: Scorer | None
    if _is_alike(original, model):
        scorer = twin = copy(original)
        twin.features, twin.model, twin.codec = features, unasked, codec
    elif type(original) is FeatureScorer:
        scorer = FeatureScorer(features)
    else:
        scorer = exact_scorer(features)
    if scorer:
        # Without a cycle, the model is freed as soon as its explainer is dropped.
        unasked.scorer = weakref.proxy(scorer)
    return scorer


def encoded(scorer: Scorer, refittable: Refittable, codes: Array) -> Any:
    """These rows as the features from which the scorer's model is refitted."""
    if _remembers_refittable(scorer):
        return scorer.features_of(codes, np.arange(scorer.features.width)).T
    return refittable.encode(scorer.model.feed(scorer.codec.decode(codes)))


def _is_alike(scorer: Scorer, model: BoundModel) -> bool:
    own = scorer.model
    is_same_way = (own.favoured, own.is_negated) == (model.favoured, model.is_negated)
    return own.model is model.model and is_same_way


def _remembers_refittable(scorer: Scorer) -> TypeGuard[FeatureScorer]:
    if not isinstance(scorer, FeatureScorer) or scorer.features.encoding.guessed:
        return False
    return isinstance(scorer.features.encoding, Refittable)


class _Unasked(BoundModel):
    """Takes its scorer's word. For a few rows, a pass through a pipeline is most of the work."""

    scorer: Scorer

    def __init__(self, model: BoundModel) -> None:
        vars(self).update(vars(model))

    def score(self, frame: pd.DataFrame) -> Array:
        if frame.empty:
            return np.empty(0)
        return self.scorer.probability(self.scorer.codec.encode(frame))
