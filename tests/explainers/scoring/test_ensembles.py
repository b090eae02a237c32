"""Votes, bags, stacks, calibrated models and networks, against the model and the definition."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn import calibration, ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from explainers import Explainer
from explainers.errors import InputError
from explainers.kinds.relevance import curved
from explainers.kinds.relevance.columns import choose_shapley
from explainers.models.network import Network
from explainers.models.scikit import adapter, private
from tests.explainers.cases import ESTIMATORS, applicants, encoder, explainer_for, true_relevance

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

FRAME, LABELS = applicants()
forest, boosting = ESTIMATORS["forest"], ESTIMATORS["gradient"]


def named(*members):
    return [(f"member{number}", member) for number, member in enumerate(members)]


def encoded(model, **options):
    return make_pipeline(encoder(**options), model)


def calibrated(model, **options):
    return CalibratedClassifierCV(model, cv=2, **options)


def voted(*members, **options):
    return ensemble.VotingClassifier(named(*members), voting="soft", **options)


def stacked(*members, **options):
    return ensemble.StackingClassifier(named(*members), cv=2, **options)


def mlp(*layers, **options):
    return MLPClassifier(layers, solver="lbfgs", max_iter=10, random_state=0, **options)


SAMPLED = {
    "calibrated forest": encoded(calibrated(forest())),
    "isotonic boosting": encoded(calibrated(boosting(), method="isotonic")),
    "calibrated pipeline": calibrated(encoded(LinearSVC(dual=False))),
    "vote": encoded(
        voted(forest(), "drop", boosting(), LogisticRegression(), weights=np.array([2, 9, 1, 3]))
    ),
    "vote of pipelines": voted(
        encoded(mlp(4)),
        encoded(GaussianNB(var_smoothing=0.1)),
        encoded(forest(), categories=OrdinalEncoder(encoded_missing_value=-1)),
    ),
    "bag": encoded(
        ensemble.BaggingClassifier(LogisticRegression(), 3, max_features=8, random_state=0)
    ),
    "stack": encoded(stacked(forest(), LinearSVC(dual=False), calibrated(boosting()))),
}
if hasattr(calibration, "_TemperatureScaling"):
    SAMPLED["temperature"] = encoded(calibrated(forest(), method="temperature"))
    SAMPLED["temperature of a margin"] = encoded(
        calibrated(LinearSVC(dual=False), method="temperature")
    )


@cache
def explained(name, favourable="hire"):
    if favourable != "hire":
        return explainer_for(explained(name).model, favourable=favourable)
    return explainer_for(SAMPLED[name].fit(FRAME, LABELS))


def assert_scores_like_the_model(explainer, kind):
    shuffled = np.random.default_rng(3).permuted(explainer.codes, axis=0)
    assert type(explainer.scorer).__name__ == kind
    assert explainer.scorer.probability(shuffled) == pytest.approx(explainer.score(shuffled))


def assert_near_the_definition(explainer, method):
    found = explainer.relevance(explainer.codes[:1])
    assert (found.method, found.redone.any()) == (method, False)
    expected, [values] = true_relevance(explainer, explainer.codes[0]), found.values.to_numpy()
    assert values.sum() == pytest.approx(expected.sum(), abs=1e-9)
    margins = 0 if found.errors is None else found.errors.to_numpy()[0]
    assert (np.abs(values - expected) <= 2 * margins + 1e-6).all()
    assert np.max(margins) < 0.15 * np.abs(expected).sum()
    assert found.values["country"][0] == 0


@pytest.mark.parametrize("name", SAMPLED)
def test_an_ensemble_is_scored_and_explained_by_its_members(name):
    for favourable in ("hire", "reject"):
        assert_scores_like_the_model(explained(name, favourable), "CommitteeScorer")
    assert_near_the_definition(explained(name), "sampled")


def test_members_that_add_up_as_they_are_keep_their_exact_values():
    explainer = explainer_for(encoded(stacked(forest(), LinearSVC(dual=False))).fit(FRAME, LABELS))
    assert explainer.scorer.scale == "log-odds"
    assert_near_the_definition(explainer, "exact, ensemble")


@pytest.mark.parametrize("model", [forest(), LinearSVC(dual=False)])
def test_a_lone_sigmoid_is_exact_where_it_is_a_line_in_the_log_odds(model):
    frozen = FrozenEstimator(encoded(model).fit(FRAME, LABELS))
    explainer = explainer_for(CalibratedClassifierCV(frozen).fit(FRAME, LABELS))
    is_curved = private.CALIBRATES_LOG_ODDS and hasattr(model, "predict_proba")
    assert_near_the_definition(explainer, "sampled" if is_curved else "exact, ensemble")


@pytest.mark.parametrize("kind", [ensemble.VotingRegressor, ensemble.StackingRegressor])
def test_a_sum_of_regressors_is_exact_whichever_end_is_better(kind):
    trees = ensemble.GradientBoostingRegressor(n_estimators=5, random_state=0)
    model = encoded(kind(named(Ridge(), trees))).fit(FRAME, LABELS == "hire")
    assert_near_the_definition(explainer_for(model, favourable="lower"), "exact, ensemble")


@pytest.mark.parametrize("work", [0, curved.WORK], ids=["few walks", "many walks"])
@pytest.mark.parametrize("name", ["calibrated forest", "vote"])
def test_errors_are_as_stated_and_average_out_over_seeds(name, work, monkeypatch):
    monkeypatch.setattr(curved, "WORK", work)
    explainer = explained(name)
    codes, moved = explainer.codes[:4], np.array(explainer.columns) != "country"
    expected = np.array([true_relevance(explainer, row) for row in codes])
    runs = [choose_shapley(explainer.scorer, explainer.background, s)(codes) for s in range(15)]
    values, errors = np.swapaxes(runs, 0, 1)
    assert (np.abs(values - expected) <= errors)[..., moved].mean() > 0.92
    assert np.abs(values.mean(axis=0) - expected).mean() < np.abs(values - expected).mean() / 2


def test_an_ensemble_is_quick_only_if_all_its_members_are():
    assert (explained("vote").pace, explained("vote of pipelines").pace) == ("brisk", "slow")


def test_advice_and_contrasts_hold_on_the_model_itself():
    explainer = explained("vote")
    rows = explainer.codes[:10]
    changed = explainer.apply(rows, [one["changes"] for [one] in explainer.counterfactuals(rows)])
    assert (explainer.selected(changed) != explainer.selected(rows)).all()
    gaps = explainer.score(rows[:2]) - explainer.score(rows[2:3])
    assert explainer.contrast(rows[:2], rows[2:3]).sum(axis=1).to_numpy() == pytest.approx(gaps)


@pytest.mark.parametrize(
    "model",
    [
        encoded(stacked(forest(), passthrough=True)),
        encoded(ensemble.AdaBoostClassifier(LogisticRegression(), n_estimators=3)),
        encoded(stacked(forest(), final_estimator=boosting())),
        encoded(calibrated(LinearSVC(dual=False)), text=TfidfVectorizer()),
    ],
)
def test_other_ensembles_are_left_to_their_own_code(model):
    assert_scores_like_the_model(explainer_for(model.fit(FRAME, LABELS)), "FeatureScorer")


@pytest.mark.parametrize(("other", "is_imitated"), [(boosting(), False), (GaussianNB(), True)])
def test_a_slow_ensemble_is_imitated_only_for_want_of_a_members_form(
    other, is_imitated, monkeypatch
):
    monkeypatch.setattr(adapter, "SLOW", 5)
    model = encoded(voted(forest(), other)).fit(FRAME, LABELS)
    assert bool(Explainer(model, FRAME[:20], favourable="hire").surrogate) == is_imitated


@pytest.mark.parametrize(
    ("model", "labels", "favourable"),
    [
        (mlp(5), LABELS, "hire"),
        (mlp(5, 3, activation="tanh"), LABELS, "reject"),
        (mlp(4, activation="logistic"), np.where(FRAME.grade > 90, "star", LABELS), "star"),
        (MLPRegressor(solver="lbfgs", max_iter=10, random_state=0), FRAME.grade, "lower"),
    ],
)
def test_a_network_is_scored_and_explained_from_its_first_layer(model, labels, favourable):
    explainer = explainer_for(encoded(model).fit(FRAME, labels), favourable=favourable)
    assert_scores_like_the_model(explainer, "NetworkScorer")
    assert_near_the_definition(explainer, "sampled")
    alone, together = (explainer.relevance(explainer.codes[at]).values for at in ([7], slice(20)))
    assert alone.to_numpy()[0] == pytest.approx(together.to_numpy()[7], abs=1e-11)


def test_the_compiled_walk_gives_the_values_of_any_networks(monkeypatch):
    model = encoded(mlp(37)).fit(FRAME, LABELS)
    compiled = explainer_for(model).relevance(FRAME[:20]).values
    monkeypatch.setattr(Network, "is_shallow", False)
    plain = explainer_for(model).relevance(FRAME[:20]).values
    assert compiled.to_numpy() == pytest.approx(plain.to_numpy(), abs=1e-6)


def test_values_without_any_sampling_error_do_not_depend_on_the_batch():
    # With two columns, an order and its reverse are all there are.
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2)), columns=["a", "b"])
    explainer = Explainer(mlp(64).fit(rows, rows.a * rows.b > 0), rows)
    alone = pd.concat([explainer.relevance(rows.loc[[row]]).values for row in rows.index])
    assert alone.to_numpy() == pytest.approx(explainer.relevance(rows).values.to_numpy(), abs=2e-12)


@pytest.mark.parametrize("favourable", [0, -1, False, "low"])
def test_a_margin_is_never_read_the_wrong_way_round(favourable):
    model = encoded(LinearSVC(dual=False)).fit(FRAME, (LABELS == "hire").astype(int))
    with pytest.raises(InputError, match='Give "higher" or "lower"'):
        Explainer(model, FRAME, favourable=favourable, threshold=0)
    lower = Explainer(model, FRAME, favourable="lower", threshold=0)
    assert (lower.selected(FRAME) == (model.predict(FRAME) == 0)).all()


def test_a_network_explains_words_and_gives_advice_on_skills():
    explainer = explainer_for(encoded(mlp(5), text=TfidfVectorizer()).fit(FRAME, LABELS))
    assert_scores_like_the_model(explainer, "NetworkScorer")
    row = FRAME[:1]
    [words] = explainer.words(row)
    added = explainer.score(row) - explainer.score(row.assign(cv=""))
    assert sum(word["value"] for word in words["cv"]) == pytest.approx(added[0], abs=1e-4)
    assert all(explainer.counterfactuals(FRAME[:5]))


@pytest.mark.parametrize("favourable", ["hire", "reject"])
@pytest.mark.parametrize("depth", [1, 3, None])  # A perfect tree ends the boosting early.
def test_adaboost_on_trees_is_exact(depth, favourable):
    model = ensemble.AdaBoostClassifier(DecisionTreeClassifier(max_depth=depth), n_estimators=8)
    explainer = explainer_for(encoded(model).fit(FRAME, LABELS), favourable=favourable)
    assert_scores_like_the_model(explainer, "MaskScorer")
    assert_near_the_definition(explainer, "exact, trees")
