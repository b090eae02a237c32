import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, NuSVC, NuSVR

from explainers import Explainer
from explainers.models.scikit import machines
from explainers.scoring.scorers import FeatureScorer

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")

RANDOM = np.random.default_rng(0)
X, NEW = RANDOM.normal(size=(2, 300, 4))
SCORES = X[:, 0] * X[:, 1] + X[:, 2] + RANDOM.normal(0, 0.3, len(X))
LABELS = np.where(SCORES > 0.3, "yes", "no")
MODELS = [
    (SVC(), "decision_function"),
    (SVC(probability=True, random_state=0), "predict_proba"),
    (SVC(C=50, gamma=0.05, probability=True, random_state=0), "predict_proba"),
    (NuSVC(gamma="auto", probability=True, random_state=0), "predict_proba"),
    (CalibratedClassifierCV(SVC(), ensemble=False), "predict_proba"),
    (CalibratedClassifierCV(SVC(probability=True), method="isotonic", cv=2), "predict_proba"),
    (SVR(), "predict"),
    (NuSVR(), "predict"),
]


def forbid_libsvm(monkeypatch):
    monkeypatch.delattr("sklearn.svm._base.libsvm")
    monkeypatch.delattr("sklearn.svm._base.libsvm_sparse")


@pytest.mark.parametrize("held", [np.asarray, sparse.csr_matrix, lambda table: table + 1e4])
@pytest.mark.parametrize(("model", "method"), MODELS)
def test_the_scores_are_those_of_libsvm(model, method, held, monkeypatch):
    model.fit(held(X), SCORES if method == "predict" else LABELS)
    expected, quick = getattr(model, method)(held(NEW)), machines.quickened(model)
    # The model itself stays as it was, since it confirms all advice.
    np.testing.assert_array_equal(getattr(model, method)(held(NEW)), expected)
    forbid_libsvm(monkeypatch)
    np.testing.assert_allclose(getattr(quick, method)(held(NEW)), expected, atol=1e-10)


@pytest.mark.parametrize(
    ("model", "labels"),
    [
        (SVC(kernel="poly"), LABELS),
        (SVC(), np.digitize(SCORES, [-1, 1])),
        (SVR(epsilon=99), SCORES),
    ],
)
def test_other_machines_are_left_alone(model, labels):
    assert machines.quickened(model.fit(X, labels)) is model


def test_an_explainer_scores_blends_without_libsvm(monkeypatch):
    frame = pd.DataFrame(X, columns=list("abcd"))
    model = make_pipeline(StandardScaler(), SVC(probability=True)).fit(frame, LABELS)
    explainer = Explainer(model, frame, favourable="no")
    assert type(explainer.scorer) is FeatureScorer
    expected = model.predict_proba(pd.DataFrame(NEW, columns=frame.columns))[:, 0]
    forbid_libsvm(monkeypatch)
    np.testing.assert_allclose(explainer.scorer.probability(NEW), expected, atol=1e-10)
