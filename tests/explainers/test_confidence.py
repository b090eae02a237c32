import numpy as np
import pandas as pd
import pytest

from explainers import Explainer
from explainers.confidence import levels


def test_at_an_even_threshold_the_level_is_the_probability_of_the_decision():
    assert levels(np.array([0.31, 0.5, 0.95, 0]), 0.5) == pytest.approx([0.69, 0.5, 0.95, 1])


def test_at_a_low_threshold_the_level_is_measured_from_that_threshold():
    # Odds of 1/2 and 1/36 against a threshold at 1/9.
    assert levels(np.array([0.1, 1 / 3, 1 / 37]), 0.1) == pytest.approx([0.5, 9 / 11, 0.8])


def test_the_track_record_counts_held_out_rows_with_the_same_decision_and_wording():
    frame = pd.DataFrame({"p": [0.7] * 40 + [0.3] * 10 + [0.99] * 3})
    outcomes = [False] * 19 + [None] + [True] * 15 + [False] * 5 + [False] * 10 + [True] * 3
    explainer = Explainer(lambda rows: rows.p, frame, outcomes=outcomes, held_out=frame.index >= 19)
    assert explainer.confidence(frame.iloc[[0, 40, 50]]) == [
        {"level": 0.7, "words": "fairly sure", "right": 0.75, "of": 20},
        {"level": 0.7, "words": "fairly sure", "right": 1.0, "of": 10},
        {"level": 0.99, "words": "very sure", "right": None, "of": 3},
    ]
