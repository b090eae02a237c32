"""The library's front door: every explanation of one model on one case."""

import weakref
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeAlias, TypedDict, cast

import numpy as np
import pandas as pd

from explainers import confidence
from explainers.arrays import Array, sample
from explainers.backends import load_backend
from explainers.codec import Codec
from explainers.confidence import TrackRecord
from explainers.distance import Distance, WordSets
from explainers.errors import InputError
from explainers.kinds import KINDS
from explainers.kinds.base import Applicants
from explainers.kinds.counterfactual.advice import Adviser
from explainers.kinds.counterfactual.edits import apply_changes, cost_of
from explainers.kinds.counterfactual.record import Advice, Flip
from explainers.kinds.prototype.profiles import nearest_profiles, survey
from explainers.kinds.prototype.record import NearProfile, Typical
from explainers.kinds.relevance.columns import Relevance, Shapley, choose_shapley
from explainers.kinds.relevance.sampled import SampledShapley
from explainers.kinds.relevance.spans import Word
from explainers.kinds.relevance.weighed import WeighedText
from explainers.kinds.relevance.words import WordShapley
from explainers.models.adapters import adapt
from explainers.models.bound import BoundModel
from explainers.models.interface import steady
from explainers.models.scikit.surrogate import fit_surrogate
from explainers.records import Confidence, Decision, Record
from explainers.schema import Schema
from explainers.scoring.choice import choose_scorer, surrogate_scorer
from explainers.scoring.committee import CommitteeScorer
from explainers.scoring.effort import Pace, pace_of, rows_at_once
from explainers.scoring.masks import ForestScorer, MaskScorer
from explainers.scoring.reuse import reusing
from explainers.scoring.scorers import LinearScorer, Scorer

BACKGROUND_ROWS = 100
MOST_TRACKED_ROWS = 20_000
MOST_IMITATED_ROWS = 5000
BLENDS_A_ROW, MOST_BLENDS = 20, 40_000
CLEAR_LEAD = 1e-9

Rows: TypeAlias = pd.DataFrame | Array


class State(TypedDict, total=False):
    typical: Typical
    track_record: list[TrackRecord]


class Explainer:
    """Explains a model's decisions in the columns of `data`.

    `favourable` is the model's label for being selected, which takes a score of `threshold` or
    more. `outcomes` says who should have been selected, `held_out` which rows the model never saw,
    `ids` what to call them and `scores` the model's, if known; all follow `data` by position.
    The background is drawn from `order`, which lists every position. `state` is an earlier
    explainer's `state()`. Methods take a frame or a matrix from `encode`, and answer by position.
    """

    def __init__(
        self,
        model: Any,
        data: pd.DataFrame,
        schema: Schema | None = None,
        *,
        favourable: Any = None,
        threshold: float = 0.5,
        held_out: Any = None,
        outcomes: Any = None,
        ids: Any = None,
        scores: Any = None,
        order: Array | None = None,
        seed: int = 0,
        backend: str = "evenhand",
        state: State | None = None,
        _like: "Explainer | None" = None,
    ) -> None:
        if not isinstance(data, pd.DataFrame) or data.empty:
            raise InputError("There are no candidates to explain. Give a DataFrame with rows.")
        if data.columns.has_duplicates:
            raise InputError("Two columns of the data have the same name. Rename one.")
        by_row = {"held_out": held_out, "outcomes": outcomes, "ids": ids, "scores": scores}
        for name, given in (by_row | {"order": order}).items():
            if given is not None and len(given) != len(data):
                raise InputError(f"{name} has {len(given)} values for {len(data)} rows.")
        self.model, self.data, self.favourable, self.seed = model, data, favourable, seed
        self.held_out, self.outcomes, self.backend = held_out, outcomes, backend
        self._ids = range(1, len(data) + 1) if ids is None else ids
        self.threshold = float(steady(threshold)[0])
        self._model = BoundModel(adapt(model), data, schema, favourable)
        if self._model.is_classifier and not 0 <= threshold <= 1:
            raise InputError(f"The threshold is {threshold}. Give a probability from 0 to 1.")
        self.schema = self._complete(schema)
        read = self.schema.only(self._model.columns)
        self.codec: Codec = Codec(read, data, _like.codec if _like else None)
        self.columns, self.codes = self.codec.names, self.codec.codes
        self._order, places = order, sample(len(data), BACKGROUND_ROWS, seed)
        self.background_rows = places if order is None else order[places]
        self.background = self.codes[self.background_rows]
        # Without a cycle, its texts and features are freed as soon as it is dropped.
        self._backend = load_backend(backend)(weakref.proxy(self))
        self._word_sets: WordSets = _like._word_sets if _like else WordSets()
        self._scores = np.full(len(data), np.nan) if scores is None else np.array(scores, float)
        if scores is not None:
            self._model.remember(data, self._scores)
        self._given = None if scores is None else self._scores.copy()
        self._state: State = state.copy() if state else {}

    @cached_property
    def ids(self) -> list[str]:
        return [str(name) for name in self._ids]

    def _complete(self, schema: Schema | None) -> Schema:
        """The schema, with what the model reads beyond it. Advice leaves those columns alone."""
        absent = [name for name in self._model.columns if schema is None or name not in schema]
        inferred = Schema.infer(
            self.data[absent],
            text=[name for name in absent if name in self._model.treated_as("text")],
            categories=[name for name in absent if name in self._model.treated_as("category")],
            fixed=() if schema is None else absent,
        )
        if schema is None:
            return inferred
        return replace(schema, columns=schema.columns + inferred.columns)

    def replace(self, **changes: Any) -> "Explainer":
        """An explainer like this one, with another model, seed, schema or other setting.

        On the same data, a value has the same code in both.
        """
        names = "model data schema favourable threshold held_out outcomes seed backend"
        kept: dict[str, Any] = {name: getattr(self, name) for name in names.split()}
        kept["ids"], kept["order"] = self._ids, self._order
        like = self if changes.get("data", self.data) is self.data else None
        other = Explainer(**kept | changes, _like=like)
        if like:
            alike = (other.columns, other.codec.kinds) == (self.columns, self.codec.kinds)
            if alike and other.model is self.model and other.favourable == self.favourable:
                other.scorer, other._scores = copy(self.scorer), self._scores
                other.scorer.codec, other._given = other.codec, self._given
                other.surrogate = self.surrogate
        return other

    def altered(self, **changes: Any) -> "Explainer":
        """As `replace`, and quicker, for the same data and a model with the same encoders.

        Its explanations are for comparison only, since the model is not asked to confirm them.
        """
        other = self.replace(**changes)
        if scorer := reusing(self.scorer, other._model, other.codec):
            other.scorer, other._model = scorer, scorer.model
        return other

    def encode(self, rows: Rows) -> Array:
        return self.codec.encode(rows)

    def decode(self, codes: Array) -> pd.DataFrame:
        return self.codec.decode(codes)

    @cached_property
    def scorer(self) -> Scorer:
        """Scores matrices of codes as fast as this model allows."""
        return choose_scorer(self._model, self.codec, self.background)

    @property
    def pace(self) -> Pace:
        return pace_of(self.scorer)

    @property
    def rows_at_once(self) -> int:
        """How many are best explained in one call."""
        return rows_at_once(self.scorer)

    def warm_up(self) -> None:
        """Load what explaining needs, so that processes which fork from this one share it."""
        _ = self._shapley
        self.counterfactuals(self.codes[:1], scores=self.scores_at(np.arange(1)))

    @cached_property
    def surrogate(self) -> MaskScorer | None:
        """Trees that imitate a costly or slow model, so that it need be asked but little."""
        model, kinds = self._model.model, self.codec.kinds
        is_exact = isinstance(self.scorer, ForestScorer | LinearScorer | CommitteeScorer)
        if is_exact or not (model.is_costly or model.is_slow):
            return None
        if len(kinds) < 2 or set(kinds) == {"text"}:
            return None
        if model.is_costly:
            positions, scores = self._known_scores(MOST_IMITATED_ROWS)
            codes = self.codes[positions]
        else:
            scores = self.scorer.output(codes := self._blends())
        return surrogate_scorer(fit_surrogate(self.decode(codes), kinds, scores), self.codec)

    def _blends(self) -> Array:
        """Rows such as relevance asks about. They teach a surrogate more than real ones do."""
        random, count = np.random.default_rng(0), min(BLENDS_A_ROW * len(self.data), MOST_BLENDS)
        own, theirs = (random.choice(rows, count) for rows in (self.codes, self.background))
        is_own = random.random(own.shape) < random.random((count, 1))
        # An explainer may have been given no texts but the background's.
        return np.where(is_own & (np.array(self.codec.kinds) != "text"), own, theirs)

    def _known_scores(self, most: int) -> tuple[Array, Array]:
        """Some positions in the data, with their scores. If any were given, none is asked for."""
        positions = sample(len(self.data), most, 0)
        if self._given is None:
            return positions, self.scores_at(positions)
        positions = positions[~np.isnan(self._given[positions])]
        return positions, self._given[positions]

    @property
    def _plain_scorer(self) -> Scorer:
        return Scorer(self._model, self.codec, self.scorer.scale)

    def score(self, rows: Rows) -> Array:
        """The model's own probability of the favourable outcome."""
        return steady(self._model.score(self.decode(self.encode(rows))))

    def scores_at(self, positions: Array) -> Array:
        """The `score` of these rows of the data. The model is asked once about each."""
        if len(new := positions[np.isnan(self._scores[positions])]):
            self._scores[new] = self.score(self.codes[new])
        return self._scores[positions]

    def answered_among(self, positions: Array) -> Array:
        """Those of these rows of the data that the model gave a score of its own."""
        rows = self._model.feed(self.data.iloc[positions])
        return positions[self._model.model.answered(rows)]

    def selected(self, rows: Rows) -> Array:
        return self.score(rows) >= self.threshold

    def confidence(self, rows: Rows, scores: Array | None = None) -> list[Confidence]:
        """`scores`, here and below, spares scoring the rows again."""
        scores = self.score(rows) if scores is None else scores
        level = self._levels(scores)
        return confidence.describe(level, scores >= self.threshold, self.track_record())

    def _levels(self, scores: Array) -> Array:
        if self._model.is_classifier:
            return confidence.levels(scores, self.threshold)
        _, known = self._known_scores(MOST_TRACKED_ROWS)
        if self._model.model.may_give_probabilities and 0 <= known.min() <= known.max() <= 1:
            return confidence.levels(scores, self.threshold)
        standings = confidence.standings(np.append(scores, self.threshold), known)
        return confidence.levels(standings[:-1], standings[-1])

    def track_record(self) -> list[TrackRecord]:
        """How often the model was right on held-out rows, by decision and confidence."""
        if "track_record" not in self._state:
            given = np.full(len(self.data), np.nan) if self.outcomes is None else self.outcomes
            outcomes = np.asarray(given)
            known = pd.notna(outcomes)
            if self.held_out is not None:
                known = known & np.asarray(self.held_out, dtype=bool)
            rows = np.flatnonzero(known)[sample(known.sum(), MOST_TRACKED_ROWS, 0)]
            scores = self.scores_at(rows)
            self._state["track_record"] = confidence.track_record(
                self._levels(scores),
                scores >= self.threshold,
                outcomes[rows].astype(bool),
            )
        return self._state["track_record"]

    @cached_property
    def _shapley(self) -> tuple[Shapley, float]:
        return self._backend.shapley(), float(self.scorer.output(self.background).mean())

    @property
    def has_exact_relevance(self) -> bool:
        return self._shapley[0].method.startswith("exact")

    def relevance(self, rows: Rows, scores: Array | None = None) -> Relevance:
        """Each column's Shapley value, against a background of 100 rows of the data."""
        codes, (shapley, base) = self.encode(rows), self._shapley
        scores = self.score(codes) if scores is None else scores
        values, errors = shapley(codes)
        redone = ~self._model.agrees(self.scorer.to_score(base + values.sum(axis=1)), scores)
        if redone.any():
            # The fast path does not hold for these rows, so the model itself is asked.
            errors = np.zeros(values.shape) if errors is None else errors
            sampled = SampledShapley(self._plain_scorer, self.background, self.seed)
            values[redone], errors[redone] = sampled(codes[redone])
        index = rows.index if isinstance(rows, pd.DataFrame) else None
        return Relevance(
            pd.DataFrame(values.round(12) + 0.0, index, self.columns),
            round(base, 12),
            self.scorer.scale,
            shapley.method,
            None if errors is None else pd.DataFrame(errors.round(9), index, self.columns),
            redone,
        )

    def contrast(self, rows: Rows, rivals: Rows) -> pd.DataFrame:
        """Why each row scores above its rival: values that add up to the gap between them."""
        codes, others = self._pairs(rows, rivals)
        scores, bases = self.score(codes), self.scorer.to_output(self.score(others))
        self.scorer.tabulate(np.vstack([codes, others]))  # Encodes every pair in one pass.
        values = np.empty(codes.shape)
        groups = pd.factorize(np.array([rival.tobytes() for rival in others], dtype=object))[0]
        for group in np.unique(groups):
            places = np.flatnonzero(groups == group)
            rival = others[places[:1]]
            values[places] = choose_shapley(self.scorer, rival, self.seed)(codes[places])[0]
        totals = self.scorer.to_score(bases + values.sum(axis=1))
        for pair in np.flatnonzero(~self._model.agrees(totals, scores)):
            sampled = SampledShapley(self._plain_scorer, others[[pair]], self.seed)
            values[[pair]] = sampled(codes[[pair]])[0]
        return pd.DataFrame(values.round(12) + 0.0, columns=self.columns)

    def _pairs(self, rows: Rows, rivals: Rows) -> tuple[Array, Array]:
        codes, others = self.encode(rows), self.encode(rivals)
        if len(others) not in (1, len(codes)):
            raise InputError(f"Give one rival, or one a row: {len(others)} for {len(codes)} rows.")
        return codes, np.broadcast_to(others, codes.shape)

    @cached_property
    def word_shapleys(self) -> dict[str, WordShapley]:
        texts = self.codec.schema.texts
        return {n: WordShapley(self.scorer, self.columns.index(n), self.seed) for n in texts}

    def weighed_texts(self, codes: Array) -> dict[str, Iterator[WeighedText]]:
        """For each text column and row, the spans' relevance and its largest error."""
        return {name: shapley(codes) for name, shapley in self.word_shapleys.items()}

    def words(self, rows: Rows) -> list[dict[str, list[Word]]]:
        """For each row and text column, the spans of the text with their relevance."""
        codes = self.encode(rows)
        texts = self.weighed_texts(codes)
        return [{name: next(found).words() for name, found in texts.items()} for _ in codes]

    @cached_property
    def _adviser(self) -> Adviser:
        coded = self._model.treated_as("category")
        return Adviser(self.scorer, self.schema, self.data, coded, self.surrogate)

    def counterfactuals(
        self, rows: Rows, count: int = 1, scores: Array | None = None
    ) -> list[list[Advice]]:
        """Up to `count` different reversals for each row; the first does not depend on `count`.

        Only a frame can carry linked columns that the model does not read.
        """
        codes = self.encode(rows)
        scores = self.score(codes) if scores is None else scores
        codes, goals = self._adviser.widen(codes, rows), np.full(len(codes), self.threshold)
        return self._adviser.counterfactuals(codes, scores >= goals, goals, count)

    def overtake(self, rows: Rows, rivals: Rows, count: int = 1) -> list[list[Advice]]:
        """Changes that put each row above its rival, or below it if it is above now. No ties."""
        codes, others = self._pairs(rows, rivals)
        scores, theirs = self.score(codes), self.score(others)
        above = scores > theirs
        goals = np.where(above, theirs, theirs + CLEAR_LEAD * np.maximum(np.abs(theirs), 1))
        return self._adviser.counterfactuals(self._adviser.widen(codes, rows), above, goals, count)

    def apply(self, rows: Rows, changes: Sequence[Mapping[str, Any]]) -> Array:
        """The rows as codes, each with its `changes` made."""
        return apply_changes(self.codec, self.encode(rows), changes)

    def cost(self, rows: Rows, changed: Rows) -> Array:
        """What it costs under the schema to turn each row into its changed self."""
        return cost_of(self.codec, self.encode(rows), self.encode(changed))

    def protected_flips(self, rows: Rows, scores: Array | None = None) -> list[list[Flip]]:
        """For each row, the protected values that alone would have reversed its decision."""
        codes = self.encode(rows)
        selected = self.selected(codes) if scores is None else scores >= self.threshold
        return self._adviser.protected_flips(codes, selected, self.threshold)

    def distance(self, weights: Mapping[str, float] | None = None) -> Distance:
        return Distance(self.codec, self._word_sets, weights)

    def compare(self, rows: Rows, others: Rows) -> pd.DataFrame:
        """Field by field, how far each row is from its counterpart: 0 if equal, at most 1."""
        gaps = self.distance().gaps(self.encode(rows), self.encode(others))
        return pd.DataFrame(gaps, columns=self.columns)

    def typical(self) -> Typical:
        """The typical profiles, the atypical cases, and the group mix of the selected profiles."""
        if "typical" not in self._state:
            self._state["typical"] = survey(self, self._backend.profiles)
        return self._state["typical"]

    def prototypes(self, rows: Rows, ids: Sequence[Any] | None = None) -> list[list[NearProfile]]:
        """Each row's nearest typical profiles. With `ids`, no row is its own prototype."""
        codes, typical = self.encode(rows), self.typical()
        profiles = self.codes[[profile["position"] for profile in typical["profiles"]]]
        distances = self.distance(typical["weights"]).between(codes, profiles)
        names = [None] * len(codes) if ids is None else [str(name) for name in ids]
        return nearest_profiles(distances, typical["profiles"], names)

    def state(self) -> State:
        """What is costly to work out from the data, as JSON for other processes' explainers."""
        return {"typical": self.typical(), "track_record": self.track_record()}

    def explain(
        self, rows: Rows, ids: Sequence[Any], counterfactuals: int = 1, scores: Array | None = None
    ) -> list[Record]:
        """A record of every explanation for each row, as plain JSON."""
        codes = self.encode(rows)
        if len(ids) != len(codes):
            raise InputError(f"There are {len(ids)} ids for {len(codes)} rows.")
        names = [str(name) for name in ids]
        scores = self.score(codes) if scores is None else scores
        applicants = Applicants(rows, codes, scores, names, counterfactuals)
        records = [dict(decision) for decision in self._decisions(applicants)]
        by_kind = [kind.explain(self, applicants) for kind in KINDS.values()]
        for parts in [*by_kind, self._backend.extras(codes)]:
            for record, part in zip(records, parts, strict=True):
                record.update(part)
        return cast(list[Record], records)

    def _decisions(self, applicants: Applicants) -> list[Decision]:
        confidences = self.confidence(applicants.codes, applicants.scores)
        scored = zip(applicants.ids, applicants.scores.tolist(), confidences, strict=True)
        return [
            Decision(id=name, selected=score >= self.threshold, probability=score, confidence=sure)
            for name, score, sure in scored
        ]
