import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import brier_score_loss

from explainers.quality.calibration import calibration
from explainers.quality.declarations import SHARE, SIZE
from explainers.quality.estimates import estimate, mean
from explainers.quality.groups import by_group
from explainers.quality.metrics import METRICS
from explainers.quality.results import summarise

STABILITY, COVERAGE = METRICS["relevance", "stability"], METRICS["relevance", "coverage"]


def test_an_unbounded_interval_is_students():
    scores = np.array([3, 4, 5, 8, np.nan])
    expected = stats.ttest_1samp(scores[:4], 0).confidence_interval()
    assert mean(scores, SIZE).interval() == pytest.approx(list(expected))


def test_perfect_scores_leave_room_for_doubt():
    low, high = mean(np.ones(100), SHARE).interval()
    assert (low, high) == (pytest.approx(1 - 3 / 100, abs=0.005), 1)


def test_no_scores_are_undefined_and_not_zero():
    assert mean(np.array([np.nan, np.nan]), SHARE) is None


@pytest.mark.parametrize("share", [0.03, 0.5])
def test_intervals_hold_the_truth(share):
    draws = np.random.default_rng(0).random((400, 60)) < share
    intervals = np.array([mean(row, SHARE).interval() for row in draws])
    assert ((intervals[:, 0] <= share) & (share <= intervals[:, 1])).mean() > 0.92


def test_a_balanced_metric_is_not_fooled_by_rejecting_everyone():
    selected = np.arange(10) < 1
    assert estimate(COVERAGE, 1.0 * ~selected, selected).value == 0.5


def test_the_baseline_is_the_stronger_rival():
    sides = {"real": np.full(200, 0.7), "random": np.full(200, 0.5), "none": np.full(200, 0.9)}
    found = summarise(COVERAGE, sides, np.arange(200) < 100)
    assert (found["baseline"], found["lead"]["value"]) == pytest.approx((0.9, -0.2))
    assert (found["baseline_is"], found["verdict"]) == ("none", "worse")


def test_lessons_that_disagree_widen_the_interval_however_many_candidates_there_are():
    by_lesson = np.tile([0.6, 0.7, 0.8, 0.9], (100_000, 1))
    found = summarise(COVERAGE, {"real": by_lesson}, np.arange(100_000) % 2 == 0)
    margin = 1.96 * stats.sem(by_lesson[0])
    assert found["interval"] == pytest.approx([0.75 - margin, 0.75 + margin], abs=1e-4)


def test_a_group_with_worse_explanations_is_found_and_unknowns_are_on_neither_side():
    groups = pd.DataFrame({"sex": ["f"] * 100 + ["m"] * 100 + [None] * 50})
    scores = np.repeat([0.5, 0.8, 0.0], [100, 100, 50])
    found = by_group({STABILITY: scores}, np.zeros(250, bool), groups)
    assert [
        (row["group"], row["n"], round(m["value"], 9), round(m["gap"]["value"], 9), m["worse"])
        for row in found
        for m in row["measures"]
    ] == [({"sex": "f"}, 100, 0.5, -0.3, True), ({"sex": "m"}, 100, 0.8, 0.3, False)]


def test_many_equal_groups_rarely_raise_an_alarm():
    random = np.random.default_rng(0)
    groups = pd.DataFrame({"group": np.arange(600) % 12})
    tables = (
        by_group({STABILITY: random.random(600)}, np.zeros(600, bool), groups) for _ in range(60)
    )
    assert sum(any(row["measures"][0]["worse"] for row in table) for table in tables) <= 3


def test_calibration():
    probabilities, outcomes = np.repeat([0.1, 0.9], 20), np.repeat([0, 1, 0, 1], [15, 5, 2, 18])
    found = calibration(probabilities, outcomes)
    assert found["brier"]["value"] == pytest.approx(brier_score_loss(outcomes, probabilities))
    assert found["brier"]["baseline"] == pytest.approx(23 / 40 * 17 / 40)
    bins = [(point["probability"], point["value"], point["rows"]) for point in found["reliability"]]
    assert bins == [pytest.approx((0.1, 0.25, 20)), pytest.approx((0.9, 0.9, 20))]
