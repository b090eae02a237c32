import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, PoissonRegressor, Ridge
from sklearn.pipeline import make_pipeline

from explainers import Explainer
from explainers.errors import InputError
from tests.explainers.cases import applicants, encoder, explainer_for, fitted, true_relevance

REGRESSORS = [
    (Ridge(), "exact, linear"),
    (ensemble.RandomForestRegressor(4, random_state=0), "exact, trees"),
    (ensemble.GradientBoostingRegressor(n_estimators=10), "exact, trees"),
    (ensemble.HistGradientBoostingRegressor(max_iter=10), "exact, trees"),
    (PoissonRegressor(), "sampled"),
]


@pytest.fixture(params=[1, 100_000])
def patients(request):
    """Their scores are 6, 15 and 15.5 units."""
    frame = pd.DataFrame({"pulse": [60, 100, 140], "pain": [0, 10, 3]})
    urgency = (frame.pulse / 10 + frame.pain / 2) * request.param
    return Explainer(LinearRegression().fit(frame, urgency), frame), frame, request.param


def test_a_contrast_is_that_worked_by_hand(patients):
    explainer, frame, unit = patients
    values = explainer.contrast(frame, frame[1:2]).to_numpy() / unit
    assert values == pytest.approx(np.array([[-4, -5], [0, 0], [4, -3.5]]))


def test_drawing_level_is_not_overtaking(patients):
    explainer, frame, _ = patients
    found = explainer.overtake(frame.iloc[[1, 2, 1]], frame.iloc[[2, 1, 1]])
    assert [f[0]["changes"] for f in found] == [{"pulse": 106}, {"pulse": 134}, {"pulse": 101}]


def test_rivals_must_match_the_rows(patients):
    explainer, frame, _ = patients
    with pytest.raises(InputError, match="2 for 3 rows"):
        explainer.overtake(frame, frame[:2])


def assert_explains_pairs(explainer, score):
    rows, rivals = explainer.data[:6], explainer.data[6:12]
    gaps = explainer.scorer.to_output(score(rows)) - explainer.scorer.to_output(score(rivals))
    assert explainer.contrast(rows, rivals).sum(axis=1).tolist() == pytest.approx(gaps)
    changes = [advice[0]["changes"] for advice in explainer.overtake(rows, rivals)]
    changed = explainer.decode(explainer.apply(rows, changes)).assign(name="")
    assert np.sign(score(changed) - score(rivals)).tolist() == np.where(gaps > 0, -1, 1).tolist()


@pytest.mark.parametrize(("regressor", "method"), REGRESSORS)
def test_a_regressors_pairs_are_explained_and_reversed(regressor, method):
    frame, labels = applicants()
    model = make_pipeline(encoder(text=TfidfVectorizer()), regressor)
    model.fit(frame, frame.grade / 20 + (labels == "hire"))
    explainer = explainer_for(model, favourable="higher")
    relevance = explainer.relevance(frame[:1])
    assert (relevance.method, relevance.scale, relevance.redone[0]) == (method, "score", False)
    expected = true_relevance(explainer, explainer.codes[0])
    assert relevance.values.to_numpy()[0] == pytest.approx(expected, abs=1e-3)
    assert_explains_pairs(explainer, model.predict)


def test_a_classifiers_pairs_are_explained_and_reversed():
    model = fitted("logistic", text=True)
    assert_explains_pairs(explainer_for(model), lambda rows: model.predict_proba(rows)[:, 0])
