"""A costly model is explained from few of its answers, and as well as by many."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    BaggingClassifier,
    ExtraTreesClassifier,
    RandomForestClassifier,
    StackingClassifier,
    VotingClassifier,
)

from explainers import Explainer, Schema
from explainers.models.interface import Model
from explainers.schema import Link

RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame(RANDOM.normal(size=(400, 3)).round(2), columns=["a", "b", "c"])
ROWS["site"] = RANDOM.choice(["north", "south", "east"], len(ROWS))
ROWS.loc[::11, "c"] = np.nan
SCHEMA = Schema.infer(ROWS, fixed=["c"])


def chance(rows):
    both = rows["a"] * rows["b"].clip(0) * (rows["site"] == "north")
    return expit(rows["a"] + both - rows["c"].fillna(1) / 2).to_numpy()


class Paid(Model):
    is_costly = True
    classes = [0, 1]

    def __init__(self, function=chance):
        self.function, self.asked = function, set()

    def predict(self, rows):
        self.asked.update(map(str, rows.to_numpy().tolist()))
        return np.column_stack([1 - self.function(rows), self.function(rows)])


def explainer_for(function=chance, schema=SCHEMA):
    return Explainer(Paid(function), ROWS, schema, scores=function(ROWS))


@pytest.fixture(scope="module")
def explainer():
    return explainer_for()


def by_definition(row, background):
    values = dict.fromkeys(ROWS, 0.0)
    orders = list(permutations(ROWS))
    for order in orders:
        blends = background
        for name in order:
            before, blends = chance(blends).mean(), blends.assign(**{name: row[name]})
            values[name] += (chance(blends).mean() - before) / len(orders)
    return list(values.values())


def test_relevance_is_near_the_exact_values_and_adds_up(explainer):
    rows = ROWS[:3]
    found = explainer.relevance(rows)
    background = ROWS.iloc[explainer.background_rows]
    exact = np.array([by_definition(row, background) for _, row in rows.iterrows()])
    misses = np.abs(found.values.to_numpy() - exact)
    assert misses.sum() < 0.05 * np.abs(exact).sum()
    assert (misses <= found.errors.to_numpy()).mean() > 0.8
    np.testing.assert_allclose(found.base + found.values.sum(axis=1), chance(rows), atol=1e-9)
    assert not found.redone.any()


def test_a_candidate_costs_under_200_rows_and_the_same_ones_in_any_batch(explainer):
    explainer.state()
    model, rows = explainer.model, ROWS[20:26]
    before = len(model.asked)
    together = explainer.explain(rows, range(6))
    paid = len(model.asked)
    assert paid - before < 200 * len(rows)
    alone = explainer.explain(rows[2:3], [2])
    assert len(model.asked) == paid
    assert alone[0]["counterfactual"] == together[2]["counterfactual"]


def test_advice_holds_for_the_model_and_costs_little_more_than_the_best(explainer):
    rows = ROWS[:30]
    found = [advice for (advice,) in explainer.counterfactuals(rows)]
    changed = explainer.decode(explainer.apply(rows, [advice["changes"] for advice in found]))
    assert ((chance(changed) >= 0.5) != (chance(rows) >= 0.5)).all()
    best = Explainer(chance, ROWS, SCHEMA).counterfactuals(rows)
    assert sum(one["cost"] for one in found) < 1.2 * sum(one["cost"] for (one,) in best)


def test_advice_keeps_links():
    linked = Schema(SCHEMA.columns, (Link("at_most", "a", "b"),))
    rows = ROWS.query("a <= b")[:10]
    explainer = explainer_for(schema=linked)
    changes = [advice[0]["changes"] for advice in explainer.counterfactuals(rows)]
    changed = explainer.decode(explainer.apply(rows, changes))
    assert (changed["a"] <= changed["b"]).all()


def test_a_model_that_nothing_moves_gets_no_reasons_and_no_advice():
    explainer = explainer_for(lambda rows: np.full(len(rows), 0.25))
    np.testing.assert_allclose(explainer.relevance(ROWS[:2]).values, 0, atol=1e-9)
    assert explainer.counterfactuals(ROWS[:2]) == [[], []]


def forest(size=3):
    return RandomForestClassifier(size, max_depth=3, random_state=0)


@pytest.mark.parametrize(
    ("model", "method", "is_imitated"),
    [
        (BaggingClassifier(n_estimators=3, max_features=2), "exact, trees", False),
        (
            VotingClassifier(
                [("a", forest()), ("b", "drop"), ("c", ExtraTreesClassifier(2, max_depth=3))],
                voting="soft",
                weights=[2, 5, 1],
            ),
            "exact, trees",
            False,
        ),
        (CalibratedClassifierCV(forest(), cv=2), "sampled", False),
        (StackingClassifier([("a", forest(300))], forest(), cv=2), "sampled", True),
    ],
)
def test_only_a_slow_model_without_an_exact_form_is_imitated(model, method, is_imitated):
    rows = ROWS[["a", "b", "c"]].fillna(0)
    explainer = Explainer(model.fit(rows, chance(ROWS) > 0.5), rows)
    found = explainer.relevance(rows[:1])
    assert (found.method, found.redone.any()) == (method, False)
    assert bool(explainer.surrogate) == is_imitated


def test_a_slow_model_is_asked_once_about_rows_that_are_alike(monkeypatch):
    rows = ROWS[["a", "b"]]
    model = StackingClassifier([("a", forest(300))], forest(), cv=2).fit(rows, chance(ROWS) > 0.5)
    explainer = Explainer(model, rows)
    scorer, codes, asked = explainer.scorer, explainer.codes[[0, 1, 0, 2, 1]], []
    expected, predict = explainer.score(codes), model.predict_proba
    monkeypatch.setattr(model, "predict_proba", lambda some: asked.append(some) or predict(some))
    assert scorer.output(codes) == pytest.approx(expected)
    assert [len(some) for some in asked] == [3]
