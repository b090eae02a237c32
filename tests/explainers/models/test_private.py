"""What is assumed of scikit-learn's private names. CI runs it on the lowest and the newest."""

import ast
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import logit
from sklearn import ensemble
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.neighbors import KDTree, KNeighborsClassifier
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import get_tags

from explainers.models.scikit import private
from explainers.models.scikit.steps import branches_of

ROOT = Path(__file__).parents[3]
X = pd.DataFrame({"grade": np.arange(60.0), "site": np.arange(60) % 3})
Y = (X["site"] == 1).to_numpy()
NATIVE_TREES = "categorical_features" in DecisionTreeClassifier().get_params()


def private_names(source):
    nodes = list(ast.walk(ast.parse(source)))
    modules = [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    modules = [module for module in modules if module.startswith("sklearn")]
    attributes = [
        node.attr
        for node in nodes
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) not in ("self", "cls")
    ]
    attributes += [
        str(getattr(node.args[1], "value", ""))
        for node in nodes
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("getattr", "hasattr")
    ]
    hidden = [name for name in attributes if name.startswith("_") and not name.endswith("__")]
    return [module for module in modules if "._" in module] + hidden


def test_no_other_module_uses_them():
    sources = {
        path: path.read_text()
        for package in ("explainers", "audit", "studies")
        for path in (ROOT / package).rglob("*.py")
    }
    users = [path for path, text in sources.items() if "sklearn" in text and private_names(text)]
    assert users == [Path(private.__file__)]


@pytest.mark.parametrize(
    ("base", "kind"),
    [
        (private.FORESTS, ensemble.ExtraTreesRegressor),
        (private.BOOSTING, ensemble.GradientBoostingClassifier),
        (private.HISTOGRAM_BOOSTING, ensemble.HistGradientBoostingRegressor),
        (private.K_MEANS, KMeans),
        (private.NEIGHBOURS, KNeighborsClassifier),
        (private.MACHINES, SVR),
        (private.CLASSIFYING_MACHINES, SVC),
    ],
)
def test_the_base_classes(base, kind):
    assert issubclass(kind, base)


def test_the_inputs_and_widths_of_encoders():
    encoder = make_column_transformer((OneHotEncoder(drop="first"), ["site"])).fit(X)
    assert private.branch_inputs(encoder, "onehotencoder") == [1]
    assert private.one_hot_widths(encoder.transformers_[0][1]) == [2]


def test_the_class_that_a_tuned_threshold_is_for():
    scoring = make_scorer(f1_score, pos_label=False)
    model = TunedThresholdClassifierCV(DecisionTreeClassifier(), scoring=scoring, cv=2).fit(X, Y)
    assert private.tuned_label(model) is False


def test_histogram_boosting_puts_its_categories_first_and_splits_them_by_bitsets():
    model = ensemble.HistGradientBoostingClassifier(max_iter=2, categorical_features=["site"])
    assert not private.has_histogram_trees(model)
    assert private.has_histogram_trees(model.fit(X, Y))
    assert [inputs for _, inputs, _ in branches_of(private.own_encoder(model))] == [[1], [0]]
    assert private.histogram_categories(model).tolist() == [True, False]
    assert private.histogram_offset(model) == pytest.approx(logit(1 / 3))
    (nodes, bitsets), _ = private.histogram_trees(model)
    assert (nodes[0]["feature_idx"], nodes[0]["is_categorical"]) == (0, 1)
    assert bitsets.shape[1] == private.BITSET_WORDS
    assert bitsets[nodes[0]["bitset_idx"], 0] in (0b010, 0b101)


def test_histogram_boosting_can_be_put_together_from_its_trees():
    rows = X.to_numpy()
    model = ensemble.HistGradientBoostingClassifier(max_iter=3).fit(rows, X["grade"] > 35)
    trees = [nodes for nodes, _ in private.histogram_trees(model)]
    made = private.histogram_boosting_of(trees, private.histogram_offset(model), 2, model.classes_)
    assert private.own_encoder(model) is None
    np.testing.assert_array_equal(made.predict_proba(rows), model.predict_proba(rows))


def test_a_tree_of_numbers_has_no_category_splits():
    by_category, bitsets = private.category_splits(DecisionTreeClassifier().fit(X, Y).tree_)
    assert (by_category.any(), bitsets.shape) == (False, (0, private.BITSET_WORDS))


@pytest.mark.skipif(not NATIVE_TREES, reason="Trees have native categories from scikit-learn 1.10.")
def test_a_tree_numbers_its_features_as_given_and_splits_categories_by_bitsets():
    model = DecisionTreeClassifier(categorical_features=["site"]).fit(X, Y)
    by_category, bitsets = private.category_splits(model.tree_)
    assert (by_category.tolist(), model.tree_.feature[0]) == ([True, False, False], 1)
    assert bitsets[0, 0] in (0b010, 0b101)
    assert [inputs for _, inputs, _ in branches_of(private.own_encoder(model))] == [[1], [0]]


def test_the_first_guess_of_gradient_boosting():
    model = ensemble.GradientBoostingClassifier(n_estimators=1).fit(X, X["site"])
    assert private.first_guess(model, np.zeros((1, 2))).shape == (1, 3)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_the_arrays_of_a_support_vector_machine():
    model = SVC(probability=True).fit(X, X["site"])
    machine = private.machine_of(model)
    assert (machine.is_own_solver, machine.is_sparse) == (True, False)
    assert machine.gamma == pytest.approx(1 / (X.shape[1] * X.to_numpy().var()))
    assert machine.per_class.tolist() == model.n_support_.tolist()
    assert machine.coefficients.shape == (2, len(model.support_))
    per_pair = machine.intercepts, machine.probability_slopes, machine.probability_offsets
    assert [values.shape for values in per_pair] == [(3,)] * 3
    assert not private.takes_sparse(model)
    # In 1.6.0 its tags say that it takes none, and it is then handed a dense table.
    tagged = get_tags(model).input_tags.sparse
    assert private.takes_sparse(SVC().fit(sparse.csr_matrix(X), Y)) == tagged


def test_neighbours_are_searched_in_the_tree_that_is_set():
    model = KNeighborsClassifier(1, algorithm="kd_tree").fit(X, np.where(Y, "yes", "no"))
    np.testing.assert_array_equal(private.neighbour_rows(model), X)
    np.testing.assert_array_equal(private.neighbour_labels(model), Y)
    assert isinstance(private.search_tree(model), KDTree)
    private.set_search_tree(model, KDTree(X[::-1]))
    assert model.kneighbors(X[:1])[1].item() == 59
