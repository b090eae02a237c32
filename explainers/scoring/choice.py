"""Choosing the fastest scorer that agrees with the model."""

import logging
from functools import partial

import numpy as np

from explainers.arrays import Array
from explainers.codec import Codec
from explainers.models.bound import BoundModel
from explainers.models.forest import Forest
from explainers.models.interface import MIXED, Encoding, Linear, Model
from explainers.models.network import Network
from explainers.scoring.boxes import BoxScorer, beats_walking, suits_boxes
from explainers.scoring.committee import CommitteeScorer
from explainers.scoring.features import Features
from explainers.scoring.masks import ForestScorer, MaskScorer
from explainers.scoring.network import NetworkScorer
from explainers.scoring.scorers import FeatureScorer, LinearScorer, Scorer

logger = logging.getLogger(__name__)

MOST_MASKED_LEAVES = 60_000
TRIAL_ROWS = 100


def choose_scorer(model: BoundModel, codec: Codec, background: Array) -> Scorer:
    if not model.encodings:
        return Scorer(model, codec)
    # Each column is drawn on its own, as explainers will mix them, and half the rows are real.
    rows = np.random.default_rng(0).integers(len(background), size=(TRIAL_ROWS, len(codec.names)))
    rows[::2] = rows[::2, :1]
    trial = np.take_along_axis(background, rows, axis=0)
    expected = model.score(codec.decode(trial))
    for build in _short_cuts(model, codec, background):
        try:
            scorer = build()
            if scorer and model.agrees(scorer.probability(trial), expected).all():
                return scorer
        except Exception:  # Whatever goes wrong with a short cut, the model still answers.
            logger.debug("%s does not suit this model", build.func.__name__, exc_info=True)
    return Scorer(model, codec)


def _short_cuts(model: BoundModel, codec: Codec, background: Array) -> list[partial[Scorer | None]]:
    """The quickest first."""
    unmixed = [encoding for encoding in model.encodings if MIXED not in encoding.owners]
    return [
        *(partial(_exact_scorer, model, codec, encoding) for encoding in unmixed),
        partial(_committee_scorer, model, codec, background),
        *(partial(_feature_scorer, model, codec, encoding) for encoding in unmixed),
    ]


def surrogate_scorer(surrogate: Model, codec: Codec) -> MaskScorer:
    """For trees that were fitted here, to the columns of `codec`."""
    bound = BoundModel(surrogate, codec.decode(codec.codes[:1]), None)
    scorer = exact_scorer(Features(bound, codec, bound.encodings[0]))
    assert isinstance(scorer, MaskScorer)
    return scorer


def exact_scorer(features: Features) -> Scorer | None:
    form = features.encoding.exact_form(features.model.favoured)
    if form and features.model.is_negated:
        form = form.negated()
    if isinstance(form, Forest):
        return _forest_scorer(features, form)
    if isinstance(form, Network):
        return NetworkScorer(features, form)
    return LinearScorer(features, form) if isinstance(form, Linear) else None


def _forest_scorer(features: Features, forest: Forest) -> ForestScorer:
    if suits_boxes(features, forest) and beats_walking(features, forest):
        return BoxScorer(features, forest)
    if len(forest.leaves) > MOST_MASKED_LEAVES and features.encoding.can_predict:
        return ForestScorer(features, forest)
    return MaskScorer(features, forest)


def _exact_scorer(model: BoundModel, codec: Codec, encoding: Encoding) -> Scorer | None:
    return exact_scorer(Features(model, codec, encoding))


def _feature_scorer(model: BoundModel, codec: Codec, encoding: Encoding) -> Scorer | None:
    return FeatureScorer(Features(model, codec, encoding)) if encoding.can_predict else None


def _committee_scorer(model: BoundModel, codec: Codec, background: Array) -> Scorer | None:
    # Words are explained and edited in one bag of features, which members need not share.
    if "text" in codec.kinds or not (committee := model.model.committee(model.favoured)):
        return None
    rows, scorers = model.feed(codec.decode(background[:1])), []
    for member in committee.members:
        classes = member.model.classes
        favourable = None if classes is None else classes[member.favoured or 0]
        scorer = choose_scorer(BoundModel(member.model, rows, None, favourable), codec, background)
        # With a slow member that only its own code can score, few calls are the quicker way.
        if type(scorer) is Scorer or (type(scorer) is FeatureScorer and model.model.is_slow):
            return None
        scorers.append(scorer)
    committee = committee.negated() if model.is_negated else committee
    return CommitteeScorer(model, codec, committee, scorers)
