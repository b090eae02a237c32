import pandas as pd

from studies.statistics.reliance import reliance_counts, reliance_of, weight_on_advice
from tests.support import public_data


def test_lu_and_yins_trials_give_the_known_counts():
    trials = pd.read_csv(public_data("reliance_trials.csv"))
    found = reliance_of(
        trials.selfPrediction, trials.prediction, trials.finalPrediction, trials.mlCorrect
    )
    assert reliance_counts(found) == {
        "appropriate": 5852,
        "reinforced": 5169,
        "under": 2070,
        "over": 3271,
        "rightly_rejected": 2787,
        "switches": 1299,
        "disagreements": 5651,
    }


def test_a_third_choice_is_no_switch_and_no_first_choice_is_no_disagreement():
    own, advice, final = pd.Series([*"ABBB", None]), pd.Series([*"AAAAA"]), pd.Series([*"AACBA"])
    found = reliance_of(own, advice, final, pd.Series([True, False, True, False, True]))
    assert list(found.category) == [
        "appropriate",
        "over",
        "under",
        "rightly_rejected",
        "appropriate",
    ]
    assert list(found.reinforced) == [True, False, False, False, False]
    assert list(found.switched.fillna(-1)) == [-1, 1, 0, 0, -1]


def test_weight_on_advice_is_undefined_where_there_was_no_gap():
    weights = weight_on_advice(*map(pd.Series, ([20, 80, 50], [60, 40, 50], [30, 20, 70])))
    assert list(weights.fillna(-1)) == [0.25, 1.5, -1]
