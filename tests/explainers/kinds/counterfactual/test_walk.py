import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.tree import DecisionTreeClassifier

from explainers import Explainer, Schema
from explainers.kinds.counterfactual.search import Search
from tests.explainers.cases import random_case

SUITS_WALKING = "explainers.kinds.counterfactual.advice.suits_walking"
COLUMNS = [f"c{number}" for number in range(40)]
MARKS = pd.DataFrame(np.random.default_rng(0).integers(0, 41, (800, 40)), columns=COLUMNS)


@pytest.fixture(scope="module")
def model():
    merit = MARKS @ np.geomspace(1, 0.1, len(COLUMNS))
    boosting = HistGradientBoostingClassifier(max_leaf_nodes=16)
    return boosting.fit(MARKS, merit > merit.median())


def costs(advice):
    return np.array([first["cost"] for [first] in advice])


def test_walking_alone_finds_cheaper_advice_than_sweeping(model, monkeypatch):
    explainer = Explainer(model, MARKS)
    with monkeypatch.context() as patch:
        patch.delattr(Search, "run")
        walked = costs(explainer.counterfactuals(MARKS[:60]))
    monkeypatch.setattr(SUITS_WALKING, lambda space: False)
    assert walked.mean() < costs(explainer.counterfactuals(MARKS[:60])).mean()


def test_a_walk_does_not_depend_on_its_batch(monkeypatch):
    monkeypatch.setattr(SUITS_WALKING, lambda space: True)
    frame, model = random_case(0, "boosting", columns=30)
    explainer = Explainer(model, frame)
    advice = explainer.counterfactuals(frame[:30], count=2)
    assert all(advice)
    assert [explainer.counterfactuals(frame.loc[[row]], 2)[0] for row in range(8)] == advice[:8]


def test_a_walk_keeps_to_what_is_permitted(model, monkeypatch):
    monkeypatch.delattr(Search, "run")
    schema = Schema.infer(MARKS, fixed=["c0"]).edit("c1", direction="down")
    rows = MARKS[:60].astype(float).assign(c2=np.nan)
    explainer = Explainer(model, MARKS, schema)
    for [advice], (_, row), selected in zip(
        explainer.counterfactuals(rows), rows.iterrows(), explainer.selected(rows), strict=True
    ):
        assert not {"c0", "c2"} & set(advice["changes"])
        step = advice["changes"].get("c1", row.c1) - row.c1
        assert step >= 0 if selected else step <= 0


def test_a_row_on_a_plateau_is_swept(monkeypatch):
    monkeypatch.setattr(SUITS_WALKING, lambda space: True)
    tree = DecisionTreeClassifier(random_state=0).fit(MARKS, (MARKS.c38 > 20) & (MARKS.c39 > 20))
    rows = pd.DataFrame(1, [0, 1], COLUMNS).assign(c38=[1, 30])
    advice = Explainer(tree, MARKS).counterfactuals(rows)
    assert [first["changes"] for [first] in advice] == [{"c38": 21, "c39": 21}, {"c39": 21}]
