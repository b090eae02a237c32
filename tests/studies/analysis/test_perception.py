import pandas as pd
import pytest
from scipy.stats import norm

from audit.runs.fairness.results import disparity
from frontend.results.report import render_report
from studies import bundled
from studies.analysis import FORMAT
from tests.studies.factories import fair_and_biased, make_hiring
from tests.studies.results import analysed, exported, simulate, take_part

pytestmark = pytest.mark.django_db


@pytest.mark.slow
def test_planted_detection_and_false_reassurance_are_told_in_sentences(tmp_path):
    runs = fair_and_biased()
    study = bundled.install("bias-detection", None, runs)
    simulate(
        study,
        192,
        "fairness classifier=biased,explanation=relevance -2.2",
        "fairness classifier=biased,explanation=prototype 1.6",
        "satisfaction explanation=prototype 1.5",
        "biased explanation=relevance 0.8",
    )
    analysis = analysed(study, simulated=True)
    found = analysis["perceived"]

    assert [(c["biased"], c["disparity"]) for c in found["classifiers"]] == [
        (False, disparity(runs["fair"])),
        (True, disparity(runs["direct"])),
    ]
    assert [c["disparity"]["robust"] for c in found["classifiers"]] == [False, True]
    titles = {finding["anchor"]: finding["title"] for finding in found["findings"]}
    assert titles["detection"] == (
        "Feature relevance helped people to see the bias, but prototype made the bias harder to see"
    )
    assert titles["reassurance"] == "Prototype gave false reassurance"
    assert titles["quality"] == "People were most satisfied with prototype"
    everyone, *roles = found["advice"]
    assert everyone["serving"] == ["Feature relevance"]
    assert [[mark["text"] for mark in cell["marks"]] for cell in everyone["cells"]] == [
        [],
        ["Reveals the bias"],
        [],
        ["Biased one preferred", "Bias harder to see", "Falsely reassures", "Liked more"],
    ]
    assert {name for role in roles for name in role["serving"]} <= {"Feature relevance"}

    tables = {
        name: pd.DataFrame(rows) for name, rows in exported(study, tmp_path, "--simulated").items()
    }
    verdicts = (
        tables["answers"].query("item == 'biased'").merge(tables["participants"], on="participant")
    )
    seen = verdicts.query("explanation == 'relevance'").astype({"fairness": float})
    by_classifier = seen.assign(yes=seen.value == "yes").groupby("classifier")
    z = norm.ppf((by_classifier.yes.sum() + 0.5) / 25)
    [pair] = found["detection"]
    assert pair["signal"][1]["d_prime"] == pytest.approx(z[0] - z[1])
    assert pair["gap"][1]["difference"] == pytest.approx(by_classifier.fairness.mean().diff().fair)
    assert "Prototype gave false reassurance" in render_report(analysis)


def test_a_handful_of_people_support_no_claim():
    study = make_hiring()
    for answer in (2, 6, 7):
        take_part(study, outcome_fair=answer)
    analysis = analysed(study)
    found = analysis["perceived"]
    assert analysis["format"] == FORMAT
    assert {finding["tone"] for finding in found["findings"]} == {"neutral"}
    assert all("too thin to say" in role["verdict"] for role in found["advice"])
    assert {model["note"] for model in analysis["trial_models"]} == {
        "A trial-level model needs at least 40 people."
    }
    assert "too thin to say" in render_report(analysis)


def test_tasks_and_trials_are_scored_as_the_export_has_them(tmp_path):
    study = make_hiring()
    simulate(study, 48)
    analysis = analysed(study, simulated=True)
    trials = pd.DataFrame(exported(study, tmp_path, "--simulated")["trials"])

    predicted = trials.query("step == 'predict'").astype({"right": int, "seconds": float})
    task = next(task for task in analysis["tasks"] if task["item"] == "predict")
    assert (task["groups"][0]["mean"], task["chance"]) == (
        pytest.approx(predicted.right.mean()),
        0.5,
    )
    assert {q["candidates"]: (q["right"]["hits"], q["seconds"]) for q in task["questions"]} == {
        shown: (rows.right.sum(), rows.seconds.median())
        for shown, rows in predicted.groupby("candidates")
    }
    # The twelve applicants each have one application of their own, which was rejected.
    own = trials.query("own == '1'")
    assert (len(own), own.participant.nunique(), set(own.selected)) == (12, 12, {"0"})
    fairness = analysis["trial_models"][0]
    assert (fairness["people"], fairness["trials"]) == (48, 192)
