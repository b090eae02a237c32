import numpy as np
import pytest
from sklearn import preprocessing
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.feature_selection import VarianceThreshold
from sklearn.impute import KNNImputer
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline

from explainers.scoring import boxes, choice, features
from tests.explainers.cases import applicants, encoder, explainer_for, fitted


def assert_scores_like_the_model(explainer, kind):
    shuffled = np.random.default_rng(3).permuted(explainer.codes, axis=0)
    expected = explainer.model.predict_proba(explainer.decode(shuffled))[:, 0]
    assert type(explainer.scorer).__name__ == kind
    assert explainer.scorer.probability(shuffled) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("family", ["tree", "forest", "extra", "gradient", "boosting", "native"])
def test_trees_are_scored_with_masks(family):
    assert_scores_like_the_model(explainer_for(fitted(family, text=True)), "MaskScorer")


@pytest.mark.parametrize("family", ["forest", "gradient"])
def test_huge_trees_are_scored_by_their_own_code_and_still_explained_exactly(family, monkeypatch):
    masked = explainer_for(fitted(family))
    expected = masked.relevance(masked.data[:5]).values
    monkeypatch.setattr(choice, "MOST_MASKED_LEAVES", 10)
    monkeypatch.setattr(boxes, "LEAVES_A_STEP", 0)
    explainer = explainer_for(fitted(family))
    assert_scores_like_the_model(explainer, "ForestScorer")
    assert explainer.relevance(explainer.data[:5]).values.equals(expected)


def test_naive_bayes_on_counts_of_words_is_linear():
    words = make_column_transformer((CountVectorizer(), "cv"))
    model = make_pipeline(words, MultinomialNB()).fit(*applicants())
    assert_scores_like_the_model(explainer_for(model), "LinearScorer")


def test_forgetting_features_changes_no_score(monkeypatch):
    monkeypatch.setattr(features, "REMEMBERED", 3)
    assert_scores_like_the_model(explainer_for(fitted("logistic", text=True)), "LinearScorer")


def numbers(step):
    return make_column_transformer((step, ["grade", "office"]))


def scaled_by_row(table):
    return table / table.sum(axis=1, keepdims=True)


LINEAR = {
    "selected and scaled later": [encoder(), VarianceThreshold(), preprocessing.MinMaxScaler()],
    "frames between steps": [
        encoder(categories=preprocessing.OneHotEncoder(sparse_output=False)).set_output(
            transform="pandas"
        )
    ],
    "rare categories": [
        encoder(categories=preprocessing.OneHotEncoder(max_categories=2, drop="if_binary"))
    ],
    "compressed text": [encoder(text=make_pipeline(TfidfVectorizer(), TruncatedSVD(3)))],
    "hashed text": [encoder(text=HashingVectorizer(n_features=500))],
    "splines": [numbers(preprocessing.SplineTransformer())],
    "logarithms": [numbers(preprocessing.FunctionTransformer(np.log1p))],
}
MIXING = {
    "products": (
        [
            numbers("passthrough"),
            preprocessing.PolynomialFeatures(),
            preprocessing.StandardScaler(),
        ],
        "FeatureScorer",
    ),
    "a function of the row": (
        [
            encoder(),
            preprocessing.FunctionTransformer(abs),
            preprocessing.FunctionTransformer(scaled_by_row),
        ],
        "FeatureScorer",
    ),
    "wide and normalised": (
        [encoder(text=HashingVectorizer(n_features=500)), preprocessing.Normalizer()],
        "FeatureScorer",
    ),
    "imputed from neighbours": (
        [make_column_transformer((KNNImputer(), ["grade", "years"]))],
        "Scorer",
    ),
}


@pytest.mark.parametrize(
    ("steps", "kind"),
    [*((steps, "LinearScorer") for steps in LINEAR.values()), *MIXING.values()],
    ids=[*LINEAR, *MIXING],
)
def test_a_linear_model_is_additive_only_if_no_step_mixes_columns(steps, kind):
    model = make_pipeline(*steps, LogisticRegression()).fit(*applicants())
    assert_scores_like_the_model(explainer_for(model), kind)


@pytest.mark.parametrize(
    ("model", "kind"),
    [
        (
            make_pipeline(encoder(), SGDClassifier("modified_huber", random_state=0)),
            "FeatureScorer",
        ),
        (make_pipeline(encoder(), GaussianNB(var_smoothing=0.1)), "FeatureScorer"),
        (GridSearchCV(make_pipeline(encoder(), LogisticRegression()), {}, cv=2), "LinearScorer"),
        (
            CalibratedClassifierCV(make_pipeline(encoder(), LogisticRegression()), cv=2),
            "CommitteeScorer",
        ),
    ],
)
def test_other_estimators_get_the_fastest_scorer_that_is_right(model, kind):
    assert_scores_like_the_model(explainer_for(model.fit(*applicants())), kind)
