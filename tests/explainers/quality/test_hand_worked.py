"""Every metric against a value worked out by hand.

The candidates are the 16 corners of (a, b, c, d), each -1 or 1, and the log-odds are 4a + 2b + c.
So `a` alone decides, the true relevance is (4a, 2b, c, 0), and a column is 1/4 of a distance.
"""

from functools import cache
from itertools import product
from math import log

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from explainers import Explainer, Schema
from explainers.quality import Bench, Scorecard, Similarity
from explainers.quality.methods import explain
from explainers.quality.metrics import METRICS
from explainers.quality.sample import Sample

WEIGHTS = np.array([4.0, 2.0, 1.0, 0.0])
CORNERS = pd.DataFrame(product([-1.0, 1.0], repeat=4), columns=list("abcd"))
A, B, C, D = 8, 4, 2, 1  # Flipping this bit of a position flips that column.


@cache
def corners(copies=1):
    data = pd.concat([CORNERS] * copies, ignore_index=True)
    model = LogisticRegression().fit(data, data.a > 0)
    model.coef_[0], model.intercept_[0] = WEIGHTS, 0
    return Explainer(model, data, Schema.infer(data, protected=["c"]))


def card(method, *, copies=1, weights=None):
    explainer = corners(copies)
    similarity = Similarity(weights or {}, radius=0.25)
    known = {"groups": explainer.data[["c"]], "job_relevant": ["a", "b"], "retrainable": True}
    return Scorecard(Bench(explainer, method, similarity, **known))


def relevance(*weights):
    return lambda explainer, kind, positions: explainer.codes[positions] * weights


def flipping(bits):
    return lambda explainer, kind, positions: explainer.codes[positions ^ bits]


def showing(*bits):
    return lambda explainer, kind, positions: positions[:, None] ^ np.array(bits)


def two_profiles(explainer, kind, positions):
    """(-1, -1, -1, -1) and (1, 1, 1, 1), the one with the candidate's decision first."""
    return np.where(positions[:, None] & A, [15, 0], [0, 15])


def only_the_rejected(explainer, kind, positions):
    return explainer.codes[positions | A]


TRUE, FLIPPED = relevance(4, 2, 1, 0), relevance(-4, -2, -1, 0)
ENTROPY = -sum(share * log(share) for share in (4 / 7, 2 / 7, 1 / 7)) / log(4)
WORKED = [
    ("relevance", "fidelity", TRUE, 1),
    ("relevance", "fidelity", FLIPPED, -1),
    ("relevance", "single_deletion", TRUE, 1),
    # The neighbours differ in b, c or d, and only b is one of the strongest two.
    ("relevance", "stability", TRUE, (1 / 2 + 1 + 1) / 3),
    # Flipping b moves the values by 4, and both have length √21.
    ("relevance", "sensitivity", TRUE, 4 / (2 * 21**0.5)),
    ("relevance", "coverage", TRUE, pytest.approx(1, abs=0.02)),
    ("relevance", "coverage", FLIPPED, pytest.approx(0, abs=0.02)),
    ("relevance", "reach_holds", TRUE, 1),
    ("relevance", "addition", TRUE, 1),
    ("relevance", "sufficiency", TRUE, 1),
    # Once `a` is removed, a random donor decides.
    ("relevance", "deletion", TRUE, pytest.approx(1 / 2, abs=0.1)),
    ("relevance", "comprehensiveness", TRUE, pytest.approx(1 / 2, abs=0.1)),
    ("relevance", "entropy", TRUE, ENTROPY),
    ("relevance", "size", TRUE, 3),
    ("relevance", "size", relevance(9, 1, 0, 0), 1),
    ("relevance", "protected_share", TRUE, 1 / 7),
    ("relevance", "disclosure", relevance(4, 2, 0.5, 0), (0.5 / 6.5) / (1 / 7)),
    ("relevance", "job_relevance", TRUE, 6 / 7),
    ("relevance", "method_agreement", relevance(4, 1, 2, 0), 1 / 2),
    ("relevance", "consistency", TRUE, 1),
    ("relevance", "randomisation", TRUE, 0),
    ("counterfactual", "fidelity", flipping(A), 1),
    ("counterfactual", "fidelity", flipping(B), pytest.approx(0, abs=0.1)),
    ("counterfactual", "found", only_the_rejected, 1 / 2),
    ("counterfactual", "validity", only_the_rejected, 1),
    ("counterfactual", "validity", flipping(B), 0),
    # Of the rejected, those with b = -1 are advised (a, b) and the others (a).
    (
        "counterfactual",
        "stability",
        lambda e, k, at: e.codes[np.where(at & A, at, at | A | B)],
        8 / 9,
    ),
    ("counterfactual", "reach", flipping(A), 1),
    ("counterfactual", "reach", flipping(C), 0),
    ("counterfactual", "reach_holds", flipping(B), 0),
    ("counterfactual", "redundancy", flipping(A | D), 1 / 2),
    ("counterfactual", "size", flipping(A | B | D), 3),
    ("counterfactual", "distance", flipping(A | D), 2 / 4),
    ("counterfactual", "cost", flipping(A | D), 2),
    ("counterfactual", "forbidden", flipping(A), 0),
    ("counterfactual", "forbidden", flipping(A | C), 1),
    ("counterfactual", "connectedness", flipping(A), 1),
    ("counterfactual", "constraints", flipping(A), 0),
    # A twin in all but `d` moves nothing. It beats 14 donors of 16, and ties with two.
    ("prototype", "fidelity", showing(D), pytest.approx(15 / 16, abs=0.05)),
    # Of the three neighbours, the twin by `d` is shown the same two, and the others neither.
    ("prototype", "stability", showing(0, D), 1 / 3),
    ("prototype", "agreement", showing(D, A), 1),
    ("prototype", "agreement", showing(A, D), 0),
    ("prototype", "predictability", showing(D, A, A | B), 1 / 2),
    ("prototype", "purity", two_profiles, 1),
    ("prototype", "purity", lambda e, k, at: (at & D)[:, None], 3 / 7),
    ("prototype", "size", showing(A, B, C), 3),
    ("prototype", "mutual_similarity", showing(D, 15), 1 - 3 / 4),
    # Five corners are within one flip of each profile, and one of each five has the other `a`.
    ("prototype", "reach", two_profiles, 10 / 16),
    ("prototype", "reach_holds", two_profiles, 8 / 10),
    # The two groups tie, so the first, c = -1, leads; the ideal profile has c = 1.
    ("prototype", "group_mix", two_profiles, 0),
    # The nearest real case is one flip from the candidate: 11 are further from it, and 4 as far.
    ("prototype", "method_agreement", showing(0), (11 + 4 / 2) / 16),
    # A rerun shows the same profile, from whom the 15 others are further.
    ("prototype", "likeness", showing(D), (15 + 1 / 2) / 16),
]
WORKED_BELOW = {
    "rank_correlation", "plausibility", "feedback", "contrastivity", "error_coverage",
    "word_fidelity", "white_box", "planted_rule",
}  # fmt: skip


@pytest.mark.parametrize(("kind", "key", "method", "expected"), WORKED)
def test_the_value_is_the_one_worked_by_hand(kind, key, method, expected):
    value = card(method).measure(kind, key)["value"]
    assert value == (pytest.approx(expected) if isinstance(expected, int | float) else expected)


def test_every_definition_has_a_worked_value():
    worked = {METRICS[kind, key].measure for kind, key, *_ in WORKED}
    assert {
        metric.key for metric in METRICS.values() if metric.measure not in worked
    } == WORKED_BELOW


def test_rank_correlation():
    # (4, 2, 1, 0) against (4, -2, 1, 0), (4, 2, -1, 0) and itself.
    scored = card(TRUE)
    metric = METRICS["relevance", "rank_correlation"]
    found = metric.measure(Sample(scored.bench, np.array([15])), scored.kinds["relevance"])
    assert found == pytest.approx([(0.4 + 0.8 + 1) / 3])


@pytest.mark.parametrize(("bits", "expected"), [(A, 1), (B, 0)])
def test_plausibility(bits, expected):
    # With `a` weighing most, the five nearest all share the counterfactual's `a`.
    scored = card(flipping(bits), weights={"a": 10})
    assert scored.measure("counterfactual", "plausibility")["value"] == expected


def test_explanations_that_ignore_the_model_ignore_retraining_too():
    scored = card(TRUE, copies=13)
    assert scored.measure("relevance", "contrastivity")["value"] == 0
    assert scored.measure("relevance", "feedback")["value"] == pytest.approx(4 / 7)


def test_true_relevance_leaves_a_column_that_the_retrained_model_may_not_use():
    found = card(explain, copies=13).measure("relevance", "feedback")
    assert found["value"] == pytest.approx(0, abs=1e-3)


def test_the_reader_is_not_asked_about_profiles_that_they_were_shown():
    assert card(two_profiles).measure("prototype", "coverage")["undefined"] == 2


def test_a_perfect_score_is_not_faulted_for_a_perfect_baseline():
    found = card(flipping(A)).measure("counterfactual", "forbidden")
    assert (found["value"], found["baseline"], found["verdict"]) == (0, 0, None)


def test_those_without_a_counterfactual_are_counted_as_undefined():
    found = card(only_the_rejected).measure("counterfactual", "size")
    assert (found["value"], found["scored"], found["undefined"]) == (1, 16, 8)


def test_checks_on_known_models():
    def everywhere(explainer, kind, positions):
        rows = explainer.codes[positions]
        if kind == "prototype":
            return positions[:, None]
        return np.ones(rows.shape) if kind == "relevance" else rows + 1e-3

    def value(kind, key):
        return card(everywhere).measure(kind, key)["value"]

    assert value("relevance", "planted_rule") == pytest.approx(2 / 6)
    assert value("counterfactual", "planted_rule") == pytest.approx(2 / 6)
    assert value("prototype", "planted_rule") == 1
    assert value("relevance", "white_box") == 0
    assert value("counterfactual", "white_box") == pytest.approx(0, abs=0.02)
    assert value("prototype", "white_box") == pytest.approx(149 / 150)


@pytest.mark.parametrize(
    ("values", "expected"), [((1 / 3, 1 / 3, 1 / 3, 0), 1), ((1, 1, 1, 0), 1 / 4)]
)
def test_stated_errors_are_held_against_exact_shapley_values(values, expected):
    # The Shapley values of abc are a third of it for each of the three.
    def method(explainer, kind, positions):
        return explainer.codes[positions, :3].prod(axis=1, keepdims=True) * values

    explainer = Explainer(lambda rows: rows.a * rows.b * rows.c, CORNERS, threshold=0)
    found = Scorecard(Bench(explainer, method)).measure("relevance", "error_coverage")
    assert found["value"] == expected


class BackwardsWords(Explainer):
    def words(self, rows):
        told = super().words(rows)
        return [{"cv": [span | {"value": -span["value"]} for span in row["cv"]]} for row in told]


@pytest.mark.parametrize(("explainer", "expected"), [(Explainer, 1), (BackwardsWords, -1)])
def test_word_fidelity_of_a_model_that_adds_up_words(explainer, expected):
    data = pd.DataFrame({"cv": ["SQL and golf", "Python, SQL, sql", "golf or chess", ""] * 3})
    encoder = make_column_transformer((CountVectorizer(), "cv"))
    model = make_pipeline(encoder, LogisticRegression()).fit(data, [1, 1, 0, 0] * 3)
    found = Scorecard(Bench(explainer(model, data))).measure("relevance", "word_fidelity")
    assert (found["value"], found["undefined"]) == (pytest.approx(expected), 3)
