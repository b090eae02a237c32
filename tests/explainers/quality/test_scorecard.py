import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from explainers import Explainer, Schema
from explainers.errors import InputError
from explainers.quality import Bench, Scorecard, Similarity, altered, reference
from explainers.quality.blends import Blender
from explainers.quality.metrics import METRICS

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
LINEAR = LogisticRegression()


def explainer_of(size, columns, threshold=0.5, fixed=False, estimator=LINEAR):
    """Blanks, a constant column, and an encoder that refuses values it has not seen."""
    random = np.random.default_rng(0)
    data = pd.DataFrame(
        {
            "grade": np.where(np.arange(60) % 7 == 3, np.nan, random.normal(size=60)),
            "level": random.integers(1, 4, 60) * 10,
            "town": random.choice(["Ayr", "Bath", "Cork"], 60),
            "same": 1.0,
        }
    )
    outcomes = data.grade.fillna(0) + (data.town == "Ayr") > 0.3
    encoder = make_column_transformer(
        (SimpleImputer(), [name for name in columns if name in ("grade", "same")]),
        (
            OneHotEncoder(sparse_output=False),
            [name for name in columns if name in ("level", "town")],
        ),
    )
    model = make_pipeline(encoder, clone(estimator)).fit(data[columns], outcomes)
    schema = Schema.infer(data[columns], fixed=columns if fixed else ())
    return Explainer(model, data[:size], schema, threshold=threshold, outcomes=outcomes[:size])


@settings(max_examples=8)
@given(
    size=st.sampled_from([2, 3, 9, 60]),
    columns=st.lists(st.sampled_from(["grade", "level", "town", "same"]), min_size=1, unique=True),
    threshold=st.sampled_from([0.001, 0.4, 0.9, 0.999]),
    fixed=st.booleans(),
)
@example(size=1, columns=["grade"], threshold=0.5, fixed=False)
@example(size=60, columns=["same"], threshold=0.5, fixed=False)
@example(size=9, columns=["town", "level"], threshold=0.4, fixed=False)
@example(size=60, columns=["grade", "level", "town"], threshold=0.4, fixed=True)
def test_any_case_gives_strict_json_with_a_value_or_a_reason(size, columns, threshold, fixed):
    explainer = explainer_of(size, columns, threshold, fixed)
    card = Scorecard(Bench(explainer, groups=explainer.data[["town"]])).complete()
    json.dumps(card, allow_nan=False)
    assert len(card["metrics"]) == len(METRICS)
    for found in card["metrics"]:
        assert (found["value"] is None) == bool(found["reason"]), found["key"]
        if found["value"] is not None:
            lowest, highest = METRICS[found["kind"], found["key"]].range
            assert (
                lowest <= found["interval"][0] <= found["value"] <= found["interval"][1] <= highest
            )


def test_records_are_scored_as_fresh_explanations_are_and_again_alike():
    explainer, everyone = explainer_of(60, ["grade", "level", "town"]), np.arange(60)
    stored = Scorecard(Bench(explainer))
    stored.remember(everyone, explainer.explain(explainer.data, explainer.ids))
    assert stored.complete() == Scorecard(Bench(explainer)).complete()


def test_a_supplied_model_is_not_retrained():
    found = Scorecard(Bench(explainer_of(60, ["grade"]))).measure("relevance", "contrastivity")
    assert found["value"] is None
    assert found["reason"] == "The model was not trained here, so it cannot be retrained."


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(),
        RandomForestClassifier(5, random_state=0),
        GradientBoostingClassifier(n_estimators=5, random_state=0),
        HistGradientBoostingClassifier(max_iter=5, min_samples_leaf=5),
        MLPClassifier((4,), max_iter=20, random_state=0),
    ],
)
def test_altered_models_are_copies_and_score_as_their_pipelines_do(estimator, monkeypatch):
    monkeypatch.setattr(altered, "FEWEST_TO_RETRAIN", 60)
    explainer = explainer_of(60, ["grade", "town"], estimator=estimator)
    data, bench = explainer.data, Bench(explainer, retrainable=True)
    before = explainer.score(data)
    for copy in (altered.randomised(bench), altered.with_shuffled_labels(bench)):
        own = copy.model.estimator.predict_proba(data[explainer.columns])[:, 1]
        assert copy.score(data) == pytest.approx(own)
        assert not np.allclose(own, before)
    assert (explainer.score(data) == before).all()


def test_a_random_copy_of_a_large_forest_has_some_of_its_trees():
    explainer = explainer_of(60, ["grade", "town"], estimator=RandomForestClassifier(101))
    copy = altered.randomised(Bench(explainer))
    assert [len(one.scorer.forest.roots) for one in (explainer, copy)] == [101, 100]
    own = copy.model.estimator.predict_proba(explainer.data[explainer.columns])[:, 1]
    assert copy.score(explainer.data) == pytest.approx(own)
    assert len(explainer.model[-1].estimators_) == 101


@pytest.mark.parametrize("estimator", [LINEAR, RandomForestClassifier(5), GaussianNB()])
def test_a_blend_is_the_models_output_for_the_mixed_row(estimator):
    explainer = explainer_of(60, ["grade", "level", "town"], estimator=estimator)
    rows, donors, picks = explainer.codes[:4], explainer.codes[4:7], np.arange(8).reshape(4, 2) % 3
    removed = np.array(list(product([False, True], repeat=3)))
    mixed = np.where(removed[:, None], donors[picks][:, None], rows[:, None, None])
    for sets in (removed, np.stack([removed] * 4)):
        found = explainer.scorer.to_score(
            Blender(explainer.scorer, rows, donors).blend(sets, picks)
        )
        assert found.ravel() == pytest.approx(explainer.score(mixed.reshape(-1, 3)))


def test_a_model_of_unknown_parameters_says_why_it_is_not_randomised():
    explainer = explainer_of(60, ["grade"], estimator=GaussianNB())
    assert (
        "can be randomised"
        in Scorecard(Bench(explainer)).measure("relevance", "randomisation")["reason"]
    )


def test_similarity_settings_decide_who_is_a_neighbour():
    explainer = explainer_of(60, ["grade", "town"])
    townsfolk = Scorecard(Bench(explainer, similarity=Similarity({"grade": 0}, radius=0)))
    pairs = townsfolk.sample.similar_pairs(5)
    assert [explainer.data.town[pair["positions"]].nunique() for pair in pairs] == [1] * 5
    twins = Scorecard(Bench(explainer, similarity=Similarity(radius=0)))
    assert twins.measure("relevance", "stability")["undefined"] > 45


@pytest.mark.parametrize(
    ("similarity", "message"),
    [
        (Similarity({"height": 1}), 'does not read "height"'),
        (Similarity({"grade": -1}), "weight from 0 to 100"),
        (Similarity({"grade": float("nan")}), "weight from 0 to 100"),
        (Similarity({"grade": 0}), "at least one column"),
        (Similarity(radius=2), "radius from 0"),
    ],
)
def test_bad_similarity_settings_are_refused(similarity, message):
    with pytest.raises(InputError, match=message):
        similarity.check(["grade"])


def test_the_reference_in_the_docs_is_current():
    page = (Path(__file__).parents[3] / "docs" / "scorecard-methods.md").read_text("utf-8")
    assert page == reference.updated(page), (
        "Run: python -m explainers.quality.reference docs/scorecard-methods.md"
    )
