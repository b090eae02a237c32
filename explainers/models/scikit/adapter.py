"""A fitted estimator as a `Model`, and the cuts between its steps as encodings."""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy, deepcopy
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, logit
from sklearn.base import clone
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, NuSVC

from explainers.arrays import Array, blocks
from explainers.errors import InputError
from explainers.models.interface import (
    ABOVE_A_TIE,
    Bag,
    Committee,
    Encoding,
    Form,
    Model,
    ModelInput,
    Refittable,
    threshold_at,
)
from explainers.models.scikit import private
from explainers.models.scikit.bags import MANY_TEXTS, quick_reader, read_bag
from explainers.models.scikit.committees import read_committee
from explainers.models.scikit.forms import effort_of, parameters_of, read_form
from explainers.models.scikit.layout import Layout
from explainers.models.scikit.machines import quickened
from explainers.models.scikit.steps import (
    THRESHOLDERS,
    VECTORIZERS,
    column_names,
    layers_of,
    steps_of,
)

ROWS_AT_ONCE = 20_000
SUREST = 1e-12
# In trees. With fewer, a surrogate would save too little time for the accuracy that it costs.
SLOW = 300
# Of a forest. More trees with random leaves would take longer to explain, and be no more random.
MOST_RANDOM_TREES = 100


class ScikitModel(Model):
    """A classifier or a regressor. A classifier without probabilities gives its margin.

    So does one that is asked for its `margin`, as some ensembles ask their members.
    """

    def __init__(self, estimator: Any, *, margin: bool = False) -> None:
        self.estimator = estimator
        self.steps = steps_of(estimator)
        self._method = "predict"
        if margin:
            self._method = "decision_function"
        elif hasattr(estimator, "predict_proba"):
            self._method = "predict_proba"
            self.classes = np.asarray(getattr(estimator, "classes_", [0, 1])).tolist()
        elif hasattr(estimator, "classes_"):
            is_yes_or_no = np.asarray(estimator.classes_).tolist() in ([0, 1], [-1, 1])
            if not (is_yes_or_no and hasattr(estimator, "decision_function")):
                raise InputError(
                    "The model gives no probabilities, nor a margin between 0 for rejected and 1 "
                    "for selected. Use one with predict_proba, or audit its decisions."
                )
            self._method, self.own_cut = "decision_function", ABOVE_A_TIE
            if any(isinstance(layer, THRESHOLDERS) for layer in layers_of(estimator)):
                self.own_cut = None
        self.names = column_names(estimator)
        self.reads_one_text = isinstance(self.steps[0], VECTORIZERS)
        self.is_linear = hasattr(self.steps[-1], "coef_")
        self.is_slow = effort_of(self.steps[-1]) >= SLOW
        self._takes_array = self.names is None and hasattr(estimator, "n_features_in_")
        self._layouts: dict[tuple[str, ...], Layout] = {}
        self._quick: Any = None

    def feed(self, rows: pd.DataFrame) -> Any:
        """The rows as its first step takes them."""
        if self.reads_one_text:
            return rows.iloc[:, 0]
        return rows.to_numpy() if self._takes_array else rows

    def answer(self, estimator: Any, features: Any) -> Array:
        """What the model, or its last step, predicts."""
        return np.asarray(getattr(estimator, self._method)(features))

    def predict(self, rows: pd.DataFrame) -> Array:
        return self.answer(self._estimator_for(rows), self.feed(rows))

    def decide(self, rows: pd.DataFrame) -> Array:
        return np.asarray(self._estimator_for(rows).predict(self.feed(rows)))

    def _estimator_for(self, rows: pd.DataFrame) -> Any:
        """For many rows, a copy whose vectorizers have made way for quick readers."""
        if len(rows) < MANY_TEXTS:
            return self.estimator
        if self._quick is None:
            self._quick, last = self.estimator, self.steps[-1]
            with suppress(Exception):  # Somebody's own step may not let itself be copied.
                vectorizers = self._layout(list(rows)).vectorizers.values()
                readers = {id(one): quick for one in vectorizers if (quick := quick_reader(one))}
                if readers:
                    self._quick = deepcopy(self.estimator, readers | {id(last): last})
        return self._quick

    def reads(self, names: Sequence[str]) -> dict[str, ModelInput]:
        return self._layout(names).reads()

    def _layout(self, names: Sequence[str]) -> Layout:
        if (key := tuple(names)) not in self._layouts:
            self._layouts[key] = Layout(self.steps, key)
        return self._layouts[key]

    def encodings(self, names: Sequence[str]) -> list[Encoding]:
        layout, last = self._layout(names), len(self.steps) - 1
        inside = [Cut(self, layout, len(layout.steps))] if len(layout.steps) > last else []
        earlier = [Cut(self, layout, depth) for depth in range(last - 1, 0, -1)]
        return [*inside, LastCut(self, layout, last), *earlier]

    def committee(self, favoured: int | None) -> Committee | None:
        return read_committee(self.steps[-1], favoured, self.ending_in)

    def own_threshold(self, rows: pd.DataFrame, favoured: int, scores: Array) -> float:
        layers = layers_of(self.estimator)
        # Without a wrapper, the likelier class wins, and the first class wins a tie.
        cut, margin, winner = 0.5, 0.0, 0
        by_margin = isinstance(layers[-1], SVC | NuSVC)
        if wrapper := next((layer for layer in layers if isinstance(layer, THRESHOLDERS)), None):
            given, winner = _rule_of(wrapper)
            by_margin = wrapper.response_method == "decision_function"
            if given != "auto":
                cut, margin = given, (given if winner == 1 else -given)
        if by_margin:
            return self._probability_at(margin, rows, scores)
        return threshold_at(cut, scores, wins_ties=favoured == winner)

    def _probability_at(self, margin: float, rows: pd.DataFrame, scores: Array) -> float:
        """The log-odds run in a straight line with the margin."""
        parts = (self.feed(rows[block]) for block in blocks(len(rows), ROWS_AT_ONCE))
        margins = np.concatenate([self.estimator.decision_function(part) for part in parts])
        order = np.argsort(margins)
        log_odds = logit(scores[order].clip(SUREST, 1 - SUREST))
        return float(expit(np.interp(margin, margins[order], log_odds)))

    def randomised(self, random: np.random.Generator) -> "ScikitModel | None":
        if not parameters_of(last := self.steps[-1]):
            return None
        if isinstance(last, private.FORESTS):
            last = copy(last)
            last.estimators_ = last.estimators_[:MOST_RANDOM_TREES]
        # Tree by tree, since `deepcopy` holds a second copy of each one's nodes until it returns.
        members = getattr(last, "estimators_", ())
        copies = {id(one): deepcopy(one) for one in members if hasattr(one, "tree_")}
        estimator = deepcopy(last, copies)
        for values, leaves in parameters_of(estimator):
            if leaves is None:
                values[...] = random.normal(0, np.abs(values).mean(), values.shape)
            else:
                values[leaves] = random.permutation(values[leaves])
        return self.ending_in(estimator)

    def ending_in(self, *last: Any, margin: bool = False) -> "ScikitModel":
        """The same encoders before other last steps."""
        steps = [*self.steps[:-1], *last]
        return ScikitModel(make_pipeline(*steps) if len(steps) > 1 else steps[0], margin=margin)


def _rule_of(wrapper: Any) -> tuple[Any, int]:
    """A wrapper's threshold, and the position of the class that it gives from there up."""
    if isinstance(wrapper, FixedThresholdClassifier):
        threshold, label = wrapper.threshold, wrapper.pos_label
    else:
        threshold, label = wrapper.best_threshold_, private.tuned_label(wrapper)
    return threshold, int(label is None or label == wrapper.classes_[1])


class Cut(Encoding):
    """The first `depth` of a layout's steps, and the rest of the model."""

    def __init__(self, model: ScikitModel, layout: Layout, depth: int) -> None:
        self.scikit, self.layout, self.depth = model, layout, depth
        self.owners, self.guessed = layout.owners[depth], layout.guessed
        # A model's own code cannot take features that its own encoder has already encoded.
        self.can_predict = depth < len(model.steps) and hasattr(model.steps[-1], "get_params")

    def encode(self, rows: pd.DataFrame) -> Any:
        features = self.scikit.feed(rows)
        for step in self.layout.steps[: self.depth]:
            features = step.transform(features)
        return features

    def exact_form(self, favoured: int | None) -> Form | None:
        if self.depth < len(self.layout.steps):
            return None
        return read_form(self.scikit.steps[-1], favoured, len(self.owners))

    def predict(self, features: Any) -> Array:
        rest = self.scikit.steps[self.depth :]
        if sparse.issparse(features) and not private.takes_sparse(rest[0]):
            features = features.toarray()
        if hasattr(rest[0], "feature_names_in_"):
            features = pd.DataFrame(features, columns=rest[0].feature_names_in_, copy=False)
        for step in rest[:-1]:
            features = step.transform(features)
        return self.scikit.answer(self._last, features)

    @cached_property
    def _last(self) -> Any:
        return quickened(self.scikit.steps[-1])

    def bag(self, name: str) -> Bag | None:
        return read_bag(self.layout.vectorizers.get(name), name in self.layout.only_counted)


class LastCut(Cut, Refittable):
    """Just before the last step, which takes a moment to fit again."""

    def __init__(self, model: ScikitModel, layout: Layout, depth: int) -> None:
        super().__init__(model, layout, depth)
        self.model = model

    def refitted(self, features: Any, labels: Array, weights: Array | None = None) -> "LastCut":
        options = {} if weights is None else {"sample_weight": weights}
        estimator = clone(self.scikit.steps[-1]).fit(features, labels, **options)
        model = self.scikit.ending_in(estimator)
        return LastCut(model, Layout(model.steps, self.layout.inputs), self.depth)
