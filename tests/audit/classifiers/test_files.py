"""Loading a model runs no code from its file, and follows no index out of a tree."""

import pickle
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.neighbors import KDTree, KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

from audit.classifiers.files import load_model
from audit.classifiers.skops_files.archive import dump_model
from explainers.errors import InputError

X = pd.DataFrame({"a": np.arange(80) % 4, "b": np.arange(80.0)})
Y = X["a"].isin([0, 2])


def boosting():
    return HistGradientBoostingClassifier(max_iter=2, categorical_features=["a"])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "model",
    [
        boosting(),
        RandomForestClassifier(2),
        GradientBoostingClassifier(n_estimators=2),
        MLPClassifier((2,), max_iter=2),
        CalibratedClassifierCV(LogisticRegression(), cv=2),
        GridSearchCV(LogisticRegression(), {"C": [1]}, cv=2),
        KNeighborsClassifier(),
    ],
    ids=lambda model: type(model).__name__,
)
def test_usual_models_come_back_the_same(model):
    loaded = load_model(dump_model(model.fit(X, Y))).estimator
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))


def test_a_pickle_is_refused_with_a_line_that_converts_even_a_randomised_search(tmp_path):
    grid = {"C": stats.loguniform(0.1, 10), "max_iter": stats.randint(100, 200)}
    search = RandomizedSearchCV(LogisticRegression(), grid, n_iter=2, cv=2, scoring="recall")
    model = make_pipeline(FunctionTransformer(), search).fit(X, Y)
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(model))
    with pytest.raises(InputError, match="is a pickle") as refusal:
        load_model(pickle.dumps(model), "model.skops")
    line = str(refusal.value).partition("run: ")[2]
    assert line in (Path(__file__).parents[3] / "docs/models.md").read_text().splitlines()

    subprocess.run([sys.executable, *shlex.split(line)[1:]], cwd=tmp_path, check=True)
    loaded = load_model((tmp_path / "model.skops").read_bytes())
    np.testing.assert_array_equal(loaded.predict(X), model.predict_proba(X))


def test_other_code_is_refused_by_name():
    model = make_pipeline(FunctionTransformer(boosting), LogisticRegression())
    with pytest.raises(InputError, match=r"does not run: .*boosting"):
        load_model(dump_model(model))


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("left_child", 10**6),
        ("right_child", 0),
        ("right_child", -1),
        ("right_child", 1),
        ("feature", 2),
        ("feature", -1),
    ],
)
def test_a_tree_that_points_outside_itself_is_refused(field, value):
    model = RandomForestClassifier(2, random_state=0).fit(X, Y)
    tree = model.estimators_[1].tree_
    state = tree.__getstate__()
    state["nodes"] = state["nodes"].copy()
    state["nodes"][field][0] = value
    tree.__setstate__(state)
    with pytest.raises(InputError, match="point outside"):
        load_model(dump_model(make_pipeline(model)))


@pytest.mark.parametrize(
    ("field", "value"), [("left", 10**6), ("right", 0), ("feature_idx", 2), ("bitset_idx", 99)]
)
def test_a_boosted_tree_that_points_outside_itself_is_refused(field, value):
    model = boosting().fit(X, Y)
    model._predictors[1][0].nodes[field][0] = value
    with pytest.raises(InputError, match="point outside"):
        load_model(dump_model(model))


def test_a_stored_search_tree_is_never_followed():
    model = KNeighborsClassifier().fit(X, Y)
    expected = model.predict_proba(X)
    model._tree = KDTree(X[:5])
    np.testing.assert_array_equal(load_model(dump_model(model)).predict(X), expected)
    model.other = model._tree
    with pytest.raises(InputError, match="damaged"):
        load_model(dump_model(model))


def test_a_tree_cannot_read_more_columns_than_its_model_checks_for():
    model = DecisionTreeClassifier().fit(X, X["b"] > 9)
    model.n_features_in_ = 1
    with pytest.raises(InputError, match="point outside"):
        load_model(dump_model(model))
