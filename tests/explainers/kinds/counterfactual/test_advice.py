import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from explainers import Column, Explainer, Link, Schema
from tests.explainers.cases import (
    ESTIMATORS,
    applicants,
    encoder,
    explainer_for,
    fitted,
    random_case,
)

FAMILIES = ["logistic", "tree", "forest", "boosting", "mlp"]


def random_rules(frame, seed):
    random = np.random.default_rng(seed)
    columns = [
        replace(
            column,
            order=tuple(sorted(set(frame[column.name]))) if column.kind == "category" else (),
            direction=random.choice(["any", "any", "up", "down"]).item(),
            cost=random.choice([0.5, 1, 3]).item(),
            fixed=random.random() < 0.15,
        )
        for column in Schema.infer(frame)
    ]
    links = [Link("at_most", "c0", "c1", 1), Link("raises", "c2", "c1", 1)]
    return Schema(tuple(columns), tuple(link for link in links if random.random() < 0.3))


def price_list(frame, schema, own, selected):
    """Every combination of values, and its cost from `own`: infinite if it breaks a rule."""
    values = [sorted(set(frame[name])) for name in frame]
    grid = np.array(list(itertools.product(*(range(len(v)) for v in values))))
    start = np.array([v.index(value) for v, value in zip(values, own, strict=True)])
    steps, costs = grid - start, np.zeros(len(grid))
    for column, step, listed in zip(schema, steps.T, values, strict=True):
        costs += column.cost * (
            abs(step) / np.ptp(listed) if column.kind == "number" else step != 0
        )
        way = {"any": 0, "up": 1, "down": -1}[column.direction] * (-1 if selected else 1)
        costs[(step * way < 0) | (column.fixed & (step != 0))] = np.inf
    for link in schema.links:
        a, b = schema.names.index(link.column), schema.names.index(link.other)
        if link.kind == "at_most":
            costs[grid[:, a] - grid[:, b] > max(link.amount, start[a] - start[b])] = np.inf
        else:
            costs[np.sign(steps[:, a]) * (steps[:, b] - link.amount * steps[:, a]) < 0] = np.inf
    return pd.Series(costs, pd.MultiIndex.from_product(values, names=schema.names))


def costs_and_optima(frame, model, schema, count):
    explainer = Explainer(model, frame, schema)
    everything = price_list(frame, schema, frame.iloc[0], False).index.to_frame(index=False)
    decisions, pairs = model.predict_proba(everything)[:, 1].round(12) >= 0.5, []
    found, selected = explainer.counterfactuals(frame[:count]), explainer.selected(frame[:count])
    for (_, own), advice, was in zip(frame[:count].iterrows(), found, selected, strict=True):
        prices = price_list(frame, schema, own, was).where(decisions != was, np.inf)
        cost = advice[0]["cost"] if advice else np.inf
        if advice:
            changed = dict(own) | advice[0]["changes"]
            assert prices[tuple(changed.values())] == pytest.approx(cost)
            for name in advice[0]["changes"]:
                assert prices[tuple((changed | {name: own[name]}).values())] == np.inf
        pairs.append((cost, prices.min()))
    return np.array(pairs).T


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.sampled_from(FAMILIES))
def test_a_small_space_gives_the_optimum_under_random_rules(seed, family):
    frame, model = random_case(seed, family)
    costs, optima = costs_and_optima(frame, model, random_rules(frame, seed), 8)
    assert costs == pytest.approx(optima)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_searched_space_is_within_two_percent_of_the_optimum(family):
    frame, model = random_case(3, family, columns=5, values=7)
    costs, optima = costs_and_optima(frame, model, Schema.infer(frame), 25)
    assert costs.sum() <= 1.02 * optima.sum()


def test_a_hand_worked_case_in_a_batch_of_mixed_decisions():
    frame = pd.DataFrame({"grade": [0, 100, 40, 90], "years": [0.0, 10.0, 2.5, 5.0]})
    explainer = Explainer(lambda rows: rows.grade / 200 + rows.years / 50, frame)
    found = explainer.counterfactuals(frame[2:])
    assert [(f[0]["changes"], f[0]["cost"]) for f in found] == [
        ({"grade": 90}, 0.5),
        ({"grade": 79}, 0.11),
    ]
    assert type(found[0][0]["changes"]["grade"]) is int


def test_a_declared_range_bounds_and_prices_an_edit():
    frame = pd.DataFrame({"grade": [10, 20], "years": [0, 10]})
    schema = Schema.infer(frame).edit("grade", range=(0, 40))
    [[advice]] = Explainer(lambda r: (r.grade + r.years) / 90, frame, schema).counterfactuals(
        frame[:1]
    )
    assert (advice["changes"], advice["cost"]) == ({"grade": 40, "years": 5}, 1.25)


def test_a_link_holds_even_to_a_column_that_the_model_does_not_read():
    frame, _ = applicants()
    frame = frame.assign(age=20 + frame.years.fillna(0), study=frame.grade)
    links = (Link("at_most", "years", "age", -19), Link("raises", "grade", "study", 0.5))
    schema = Schema.infer(frame, protected=["age"], fixed=["gender"]).edit("years", cost=0.01)
    explainer = Explainer(
        fitted("logistic"), frame, replace(schema, links=links), favourable="hire"
    )
    rows = frame[~explainer.selected(frame) & frame.years.between(0, 8)][:20]
    changed = pd.DataFrame(
        [r["counterfactual"]["changes"] for r in explainer.explain(rows, rows.name)], rows.index
    )
    assert (changed.years - rows.years).max() == pytest.approx(1)
    assert (
        (changed.study - rows.grade)
        .dropna()
        .equals(np.ceil((changed.grade - rows.grade) / 2).dropna())
    )


@pytest.mark.parametrize("family", ["logistic", "native", "forest"])
def test_up_to_three_different_ones_leave_locked_columns_alone(family):
    explainer = explainer_for(fitted(family, text=True))
    explainer = explainer.replace(schema=explainer.schema.edit("office", fixed=True))
    rows = explainer.data[:40]
    found = explainer.counterfactuals(rows, count=3)
    assert [f[:1] for f in found] == explainer.counterfactuals(rows)
    assert max(map(len, found)) == 3
    for place, advice in enumerate(found):
        edited = [set(one["changes"]) for one in advice]
        assert not any(columns & {"gender", "office", "name"} for columns in edited)
        assert not any(a <= b for a, b in itertools.combinations(edited, 2))
        own = explainer.codes[[place] * len(advice)]
        changed = explainer.apply(own, [one["changes"] for one in advice])
        assert explainer.cost(own, changed) == pytest.approx([one["cost"] for one in advice])


def test_integer_codes_change_only_to_codes_that_the_model_knows():
    model = make_pipeline(encoder(categories=OneHotEncoder()), ESTIMATORS["logistic"]())
    frame, labels = applicants()
    schema = Schema.infer(frame, fixed=["grade", "years", "degree", "gender"])
    found = explainer_for(model.fit(frame, labels), schema=schema).counterfactuals(frame)
    offices = {advice[0]["changes"]["office"] for advice in found if advice}
    assert {20} < offices <= {10, 20, 70}


@pytest.mark.parametrize("words", [1, 2])
def test_a_skill_is_added_to_the_cv_or_removed_from_it(words):
    text = TfidfVectorizer(ngram_range=(1, words))
    model = make_pipeline(encoder(text=text), ESTIMATORS["logistic"]()).fit(*applicants())
    without, with_sql = "I enjoy golf. Skills: typing.", "I enjoy golf. Skills: typing, SQL."
    rows = applicants()[0].iloc[[0, 0]].assign(cv=[without, with_sql])
    explainer = explainer_for(model, threshold=model.predict_proba(rows)[:, 0].mean())
    schema = explainer.schema.edit("cv", cost=0.001, direction="up")
    found = explainer.replace(schema=schema).counterfactuals(rows)
    assert [(f[0]["changes"], f[0]["text_edits"]) for f in found] == [
        ({"cv": with_sql}, {"cv": {"add": ["SQL"], "remove": []}}),
        ({"cv": without}, {"cv": {"add": [], "remove": ["SQL"]}}),
    ]


def test_a_hopeless_search_ends_within_its_budget():
    frame = pd.DataFrame(np.random.default_rng(0).random((20, 12)), columns=list("abcdefghijkl"))
    scored = []

    def never(rows):
        scored.append(len(rows))
        return rows.mean(axis=1) / 10

    assert Explainer(never, frame).counterfactuals(frame[:1], count=3) == [[]]
    assert sum(scored) < 5000


def test_a_reversal_that_needs_several_edits_at_once_is_found():
    frame = pd.DataFrame(np.random.default_rng(0).integers(30, size=(99, 5)), columns=list("abcde"))
    explainer = Explainer(lambda rows: (rows[["a", "b", "c"]] >= 15).all(axis=1), frame)
    [[advice]] = explainer.counterfactuals(frame[:1].assign(a=0, b=0, c=0))
    assert advice["changes"] == {"a": 15, "b": 15, "c": 15}


def test_nothing_is_found_when_everything_is_fixed():
    frame = pd.DataFrame({"grade": [0, 1]})
    explainer = Explainer(
        lambda r: r.grade, frame, Schema((Column("grade", "number", fixed=True),))
    )
    assert explainer.counterfactuals(frame) == [[], []]


def test_a_protected_attribute_that_alone_reverses_the_decision_is_reported():
    frame = pd.DataFrame(
        {"gender": ["woman", "man", "woman"], "age": [60, 20, 30], "grade": [45, 35, 0]}
    )
    schema = Schema.infer(frame, protected=["gender", "age"])
    explainer = Explainer(
        lambda r: (r.grade + 10 * (r.gender == "man") + 10 * (r.age < 40)) / 100, frame, schema
    )
    assert explainer.protected_flips(frame) == [
        [{"column": "gender", "value": "man"}, {"column": "age", "value": 39}],
        [{"column": "gender", "value": "woman"}, {"column": "age", "value": 40}],
        [],
    ]


@pytest.mark.parametrize("label", ["land {}".format, int])
def test_bias_against_a_rare_one_of_many_protected_categories_is_reported(label, monkeypatch):
    monkeypatch.setattr("explainers.kinds.counterfactual.advice.FLIPS_AT_ONCE", 100)
    lands = [label(number) for number in [*range(250), *range(200)]]
    frame = pd.DataFrame({"land": lands})
    model = make_pipeline(OneHotEncoder(), DecisionTreeClassifier())
    model.fit(frame, frame["land"] != label(247))
    explainer = Explainer(model, frame, Schema.infer(frame, protected=["land"]))
    assert explainer.protected_flips(frame[:3]) == [[{"column": "land", "value": label(247)}]] * 3
