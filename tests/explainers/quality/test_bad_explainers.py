"""Each faulty explainer is caught: on the metric for its fault, it is clearly behind ours."""

from functools import cache

import numpy as np
import pytest

from audit.bundled import job
from audit.bundled.applicants import generate
from audit.bundled.classifiers import RECIPES, train
from explainers import Explainer
from explainers.kinds import KINDS
from explainers.quality import Bench, Scorecard
from explainers.quality.declarations import HEADLINES
from explainers.quality.metrics import METRICS
from explainers.quality.sample import Sample
from tests.explainers.quality import bad_explainers

SIZE, SAMPLE = 3000, 1000
UNTRUE = "random constant noisy flipped other_model"
BLIND = {"randomisation": "constant stale", "contrastivity": "constant stale"}
CATCHES = {
    "relevance": BLIND
    | dict.fromkeys(["fidelity", "single_deletion", "method_agreement"], f"{UNTRUE} hiding")
    | dict.fromkeys(
        ["deletion", "addition", "comprehensiveness", "sufficiency", "white_box"], UNTRUE
    )
    | dict.fromkeys(["stability", "rank_correlation", "sensitivity", "consistency"], "random noisy")
    | dict.fromkeys(["entropy", "planted_rule"], "random constant")
    | {
        "coverage": "random constant flipped other_model",
        "reach": "hiding",
        "reach_holds": "random",
        "size": "constant",
        "job_relevance": "random",
        "disclosure": "hiding",
        "feedback": "stale",
    },
    "counterfactual": BLIND
    | dict.fromkeys(["fidelity", "found", "validity", "redundancy", "white_box"], UNTRUE)
    | dict.fromkeys(["stability", "consistency"], "random noisy")
    | dict.fromkeys(["forbidden", "planted_rule"], "random constant noisy")
    | dict.fromkeys(["distance", "cost"], "constant noisy")
    | dict.fromkeys(["reach_holds", "plausibility"], "random flipped")
    | {
        "coverage": "random constant flipped other_model",
        "reach": "constant",
        "size": "constant noisy",
        "connectedness": "flipped",
        "constraints": "constant stale",
    },
    "prototype": BLIND
    | dict.fromkeys(["agreement", "predictability", "purity", "white_box"], UNTRUE)
    | dict.fromkeys(
        ["fidelity", "method_agreement", "planted_rule"], "random constant noisy flipped"
    )
    | {
        "stability": "random noisy",
        "likeness": "random",
        "coverage": "random constant",
        "reach": "constant",
        "reach_holds": "borderline",
        "size": "constant",
    },
}


@cache
def explainer():
    applicants = generate(SIZE)
    model, threshold = train(RECIPES["direct"], applicants)
    found = Explainer(model, applicants, job.SCHEMA, favourable="yes", threshold=threshold)
    # Noise is drawn by batch and kept, so it would depend on which test asked first.
    for kind in KINDS:
        bad_explainers.random(found, kind, np.arange(SIZE))
    return found


def stale(_, kind, positions):
    """True of the model as it was, whatever has been changed since."""
    return bad_explainers.true(explainer(), kind, positions)


@cache
def card(name):
    method = stale if name == "stale" else getattr(bad_explainers, name)
    bench = Bench(explainer(), method, job_relevant=job.JOB_RELEVANT, retrainable=True)
    scored = Scorecard(bench, SAMPLE)
    scored.coverage_sample = everyone()
    return scored


@cache
def everyone():
    """A finished scorecard gives the coverage of every candidate."""
    return Sample(Bench(explainer()), np.arange(SIZE))


@cache
def measured(name, kind, key):
    return card(name).measure(kind, key)


@pytest.mark.parametrize(("kind", "key"), [(kind, key) for kind in KINDS for key in CATCHES[kind]])
def test_the_metric_catches_its_bad_explainers(kind, key):
    low, high = measured("true", kind, key)["interval"]
    for name in CATCHES[kind][key].split():
        its_low, its_high = measured(name, kind, key)["interval"]
        assert its_high < low if METRICS[kind, key].better == "higher" else its_low > high, name


def test_every_metric_with_a_direction_can_fail():
    untried = {
        (kind, key)
        for (kind, key), metric in METRICS.items()
        if metric.better != "neither" and key not in CATCHES[kind]
    }
    # The first two fail among the hand-worked values. The third is failed by the true explainer.
    assert untried == {
        ("relevance", "error_coverage"),
        ("relevance", "word_fidelity"),
        ("prototype", "consistency"),
    }
    steady, real = (measured(name, "prototype", "consistency") for name in ("constant", "true"))
    assert steady["value"] == 1 >= real["value"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("key", HEADLINES)
def test_only_true_explanations_beat_a_headline_baseline(kind, key):
    assert measured("true", kind, key)["verdict"] == "better"
    assert measured("random", kind, key)["lead"]["value"] < 0.06
