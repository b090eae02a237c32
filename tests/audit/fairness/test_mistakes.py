import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import precision_score

from audit.fairness.groups import tables_of
from audit.fairness.mistakes import calibration, error_rates
from tests.audit.fairness.support import keyed


def tables(values):
    return tables_of(pd.DataFrame({"group": list(values)}))


@settings(max_examples=10)
@given(st.integers(0, 10_000))
def test_error_rates_agree_with_fairlearn(seed):
    random = np.random.default_rng(seed)
    groups = pd.DataFrame(
        {"a": random.choice(["x", "y"], 400), "b": random.choice(["p", "q"], 400)}
    )
    truth, selected = random.random((2, 400)) < 0.5
    rows = error_rates(tables_of(groups), selected, truth.astype(float))[-4:]
    measures = {
        "tpr": metrics.true_positive_rate,
        "fpr": metrics.false_positive_rate,
        "precision": precision_score,
    }
    peer = metrics.MetricFrame(
        metrics=measures, y_true=truth, y_pred=selected, sensitive_features=groups
    )
    for name in measures:
        assert [row[name]["rate"] for row in rows] == pytest.approx(peer.by_group[name].tolist())
        assert min(row[name]["impact_ratio"] for row in rows) == pytest.approx(peer.ratio()[name])


def test_a_group_with_nobody_qualified_has_no_true_positive_rate_rather_than_zero():
    selected, truth = np.array([1, 0, 1, 0]) == 1, np.array([1, 1, 0, 0.0])
    row = keyed(error_rates(tables("aabb"), selected, truth))["b"]
    assert (row["tpr"]["rate"], row["tpr"]["verdict"]) == (None, "undefined")
    assert (row["fpr"]["rate"], row["precision"]["rate"]) == (0.5, 0)


def test_people_of_unknown_merit_are_left_out():
    selected, truth = np.array([1, 1, 0]) == 1, np.array([1, np.nan, np.nan])
    (row,) = error_rates(tables("aaa"), selected, truth)
    assert [row[name]["n"] for name in ("tpr", "fpr", "precision")] == [1, 0, 1]


def test_calibration_by_hand():
    probabilities, truth = np.array([0.1, 0.1, 0.9, 0.5, 0.7]), np.array([0, 1, 1, 0, np.nan])
    a, b = calibration(tables("aaabb"), probabilities, truth)
    assert (a["predicted"], a["gap"], a["brier"]) == pytest.approx((1.1 / 3, 0.3, 0.83 / 3))
    assert [(band["predicted"], band["value"]) for band in a["bands"]] == [(0.1, 0.5), (0.9, 1)]
    assert (a["against_others"], b["n"], a["verdict"]) == (pytest.approx(0.8), 1, "no clear gap")


def test_only_a_lean_against_one_group_counts_as_underrating_it():
    random = np.random.default_rng(0)
    chance, groups = random.uniform(0.3, 0.9, 4000), np.array(["a", "b"] * 2000)
    truth = (random.random(4000) < chance).astype(float)

    def verdicts(lean):
        return [row["verdict"] for row in calibration(tables(groups), chance - lean, truth)]

    assert verdicts(0.2) == ["no clear gap", "no clear gap"]
    assert verdicts(0.2 * (groups == "a")) == ["underrated", "overrated"]
