import numpy as np
import pandas as pd
import pytest

from explainers import Explainer, Schema
from explainers.errors import InputError
from tests.explainers.cases import explainer_for, fitted


@pytest.fixture
def small():
    frame = pd.DataFrame(
        {
            "years": [0, 5, 10, None, None],
            "degree": ["a", "a", "b", None, None],
            "cv": ["sql python", "sql excel", "golf", "", ""],
        }
    )
    return Explainer(lambda rows: np.zeros(len(rows)), frame, Schema.infer(frame, text=["cv"]))


def test_gaps_are_those_worked_by_hand(small):
    gaps = small.compare(small.data.iloc[[0, 0, 0, 3]], small.data.iloc[[1, 2, 3, 4]])
    assert gaps.to_numpy() == pytest.approx(np.array([[0.5, 0, 0.5], [1] * 3, [1] * 3, [0] * 3]))


def test_weights_give_a_weighted_mean(small):
    distance = small.distance({"years": 3, "cv": 0})
    assert distance.between(small.codes[:1], small.codes)[0] == pytest.approx([0, 0.375, 1, 1, 1])
    with pytest.raises(InputError, match="negative"):
        small.distance({"years": -1})


def test_all_pairs_at_once_are_as_far_apart_as_pair_by_pair():
    explainer = explainer_for(fitted("logistic", text=True))
    distance, a, b = explainer.distance(), explainer.codes[:20], explainer.codes[20:]
    full = distance.paired(a.repeat(len(b), axis=0), np.tile(b, (len(a), 1))).reshape(len(a), -1)
    assert distance.between(a, b) == pytest.approx(full)


def test_a_blank_or_a_number_out_of_range_changes_no_other_rows_distances():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 5)), columns=list("abcde"))
    explainer = Explainer(lambda rows: np.zeros(len(rows)), frame)
    distance, rows = explainer.distance(), explainer.codes
    odd = np.array([[np.nan, 0, 1e6, 0, -np.inf]])
    together = distance.between(np.vstack([odd, rows]), rows)
    assert (together[1:] == distance.between(rows, rows)).all()
    assert together[0] == pytest.approx(distance.paired(odd.repeat(len(rows), axis=0), rows))
