import json
import runpy
import subprocess
import sys
from copy import deepcopy
from io import BytesIO
from zipfile import ZipFile

import pandas as pd
import pytest

from studies.analysis.dataset import load_dataset
from studies.analysis.sections import analyse
from studies.export.bundle import replication_bundle
from studies.flow.pages import current_page
from studies.flow.submission import submit
from tests.audit.saved_run import saved_run, saved_runs
from tests.studies.factories import (
    _few_patients,
    arrive,
    form_for,
    make_hiring,
    make_study,
    make_task_study,
    make_triage,
    step,
    walk,
)
from tests.studies.results import simulate, study_command, take_part

pytestmark = pytest.mark.django_db
ROLES = {"a": {"role": "manager"}, "b": {"role": "applicant"}}


def claims(*tests):
    return [{"name": f"H{n}", "text": "A claim.", **test} for n, test in enumerate(tests, 1)]


def unpacked(study, folder, simulated=True):
    data = load_dataset(study, simulated=simulated)
    ZipFile(BytesIO(replication_bundle(data, analyse(data)))).extractall(folder)
    return runpy.run_path(str(folder / "replicate.py"))


def differing(script):
    return {check.name for check in script["checks"]() if not check.agrees}


def recomputed(script):
    checks = list(script["checks"]())
    assert [check for check in checks if not check.agrees] == []
    return {check.name: check.recomputed for check in checks}


def test_the_bundle_is_free_of_private_words_and_notices_a_changed_answer(tmp_path):
    study = make_study(hypotheses=claims({"outcome": "trust", **ROLES}))
    simulate(study, 30, "trust role=manager 1", dropout=0.2)
    study.participants.filter(pk=study.participants.first().pk).update(excluded="My neighbour")
    study_command("analyse", study.slug, "--simulated", "--bundle", "--out", tmp_path)

    with ZipFile(BytesIO((tmp_path / "replication.zip").read_bytes())) as bundle:
        everything = b"".join(map(bundle.read, bundle.namelist())).decode()
        bundle.extractall(tmp_path / "bundle")
    for private in ("My neighbour", "Simulated answer:", study.prolific_code_completed):
        assert private not in everything
    answers = tmp_path / "bundle" / "data" / "answers.csv"
    answers.write_text(answers.read_text().replace("fair_1,4,", "fair_1,7,"))
    script = [sys.executable, tmp_path / "bundle" / "replicate.py"]
    run = subprocess.run(script, capture_output=True, text=True, check=False)
    differs = {line.split("  ")[0] for line in run.stdout.splitlines() if "REPORTED" in line}
    assert run.returncode == 1
    assert {"fairness: alpha", "fairness, role:explanation: p"} <= differs
    assert all(name.startswith("fairness") for name in differs)
    assert "Not recomputed: the sections participation, checks, items" in run.stdout


def test_each_forged_figure_of_a_planned_test_is_caught(tmp_path):
    hypotheses = claims(
        {"outcome": "trust", **ROLES},
        {"outcome": "fair_2", "term": "explanation:role"},
        {"outcome": "fairness", "margin": 0.8, **ROLES},
        {"outcome": "fairness", "margin": 0.8, "term": "explanation"},
        {},
    )
    study = make_study(hypotheses=hypotheses)
    simulate(study, 40, "trust role=applicant 2")
    script = unpacked(study, tmp_path)
    assert recomputed(script)["H1: verdict"] == "contradicted"

    planned = script["document"]("analysis.json")["hypotheses"]["planned"]
    honest = deepcopy(planned)
    planned[0].update(verdict="supported", p=planned[0]["p"] / 2)
    planned[1].update(F=9.0, holm_test_p=0.01)
    planned[2]["test_p"] /= 2
    del planned[3]["without_exclusions"]["test_p"]
    assert differing(script) == {
        *("H1: verdict", "H1: p", "H2: F", "H2: holm_test_p", "H3: test_p"),
        "H4 without exclusions: test_p",
    }
    planned[:] = honest[1:]
    assert {"planned hypotheses", "H1: verdict"} <= differing(script)


@pytest.mark.slow
def test_tests_of_scored_tasks_are_recomputed_and_candidates_have_one_number(tmp_path):
    tests = ({"outcome": name, **ROLES} for name in ("actual_understanding", "predict"))
    study = make_hiring(hypotheses=claims(*tests))
    simulate(study, 48)
    assert {"H1: holm_test_p", "H2: holm_test_p"} <= recomputed(unpacked(study, tmp_path)).keys()

    stimuli = json.loads((tmp_path / "versions" / "1" / "stimuli.json").read_text())
    selected = {str(row["position"]): str(int(row["card"]["selected"])) for row in stimuli}
    trials = pd.read_csv(tmp_path / "data" / "trials.csv", dtype=str).query("step == 'candidates'")
    assert trials.candidates.map(selected).tolist() == trials.selected.tolist()
    assert all(row["card"]["position"] == row["position"] for row in stimuli)


@pytest.mark.slow
def test_tests_of_reliance_are_recomputed(tmp_path):
    measures = ("accuracy", "followed", "over", "under", "switched", "distance", "delegated")
    tests = [{"outcome": f"bed_{name}", "term": "explanation"} for name in (*measures, "seconds")]
    run = saved_runs(_few_patients)["triage"]
    bed = {"trials": 4, "right_share": 0.5, "delegate": True}
    study = make_triage(run, bed, hypotheses=claims(*tests))
    simulate(study, 36)
    assert {f"H{n}: p" for n in range(1, 9)} <= recomputed(unpacked(study, tmp_path)).keys()


def test_weight_on_advice_is_recomputed_as_worked_by_hand(tmp_path):
    task = step("advised_estimate", name="guess", settings={"trials": 4, "right_share": 0.75})
    hypotheses = claims({"outcome": "guess_weight", **ROLES})
    study = make_task_study(saved_run(), task, hypotheses=hypotheses)
    # Own and final estimates, as distances from the advice. Their weights are a half, all
    # (overshooting), none (moving away) and undefined (nothing to move towards).
    moves = [(20, 10), (20, -1), (20, 30), (0, 10)]
    for _ in range(8):
        person = walk(arrive(study), until="guess")
        for own, final in moves:
            page = current_page(person)
            advice = int(page.kind.facts(page.moment.material, page.stimuli, page.cell.run).advice)
            way = 1 if advice < 50 else -1
            submit(person, form_for(page, {"guess_own": str(advice + way * own)}))
            last = min(max(advice + way * final, 0), 100)
            submit(person, form_for(current_page(person), {"guess": str(last)}))
    script = unpacked(study, tmp_path, simulated=False)
    weights = script["reliance_answers"]("guess", "weight").groupby("participant").value.mean()
    assert weights.tolist() == [0.5] * 8
    assert pd.read_csv(tmp_path / "data" / "participants.csv").guess_weight.tolist() == [0.5] * 8

    simulate(study, 24)
    assert "H1: p" in recomputed(unpacked(study, tmp_path / "simulated"))


def test_people_keep_the_scores_of_their_own_version(tmp_path):
    study = make_study()
    take_part(study, fair_1=6, fair_2=2, trust_1=1, trust_2=3)
    design = deepcopy(study.revision.design)
    items = {item["name"]: item for item in design["questionnaires"][1]["items"]}
    items["trust_1"]["name"], items["trust_2"]["scale"] = "renamed", "fairness"
    study.revision = study.revisions.create(
        number=2, design=design, material=study.revision.material, hash="amended"
    )
    study.save()
    take_part(study, fair_1=6, fair_2=2, renamed=1, trust_2=3)

    assert recomputed(unpacked(study, tmp_path, simulated=False))["trust: mean"] == 1.5
    people = pd.read_csv(tmp_path / "data" / "participants.csv")
    assert people[["fairness", "trust"]].to_numpy().tolist() == [[6, 2], [5, 1]]


def test_too_few_people_leave_a_test_untested_on_both_sides(tmp_path):
    study = make_study(hypotheses=claims({"outcome": "trust", **ROLES}))
    simulate(study, 1)
    assert recomputed(unpacked(study, tmp_path))["H1: verdict"] == "untested"
