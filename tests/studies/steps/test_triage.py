from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from audit import intake, runs
from audit.bundled import patients
from audit.intake.settings import parse_settings, read_schema_file
from audit.models import Case
from explainers.errors import InputError
from studies.flow.links import page_path
from studies.flow.pages import current_page
from studies.flow.submission import submit
from studies.models import Participant
from studies.steps.triage import LETTERS
from tests.audit.factories import finished
from tests.frontend.participant.browsing import PHONE, answer_page, assert_accessible
from tests.studies.factories import (
    CONSENT,
    DEBRIEF,
    arrive,
    form_for,
    make_study,
    make_triage,
    small_triage,
    step,
    walk,
)
from tests.support import public_data


def test_new_studies_get_todays_patients_beside_an_earlier_editions(db):
    earlier = intake.store_case(
        patients.generate(60), patients.SETTINGS, owner=None, bundled="triage"
    )
    first, again = (patients.install(None, 60)["triage"] for _ in range(2))
    assert first == again
    assert list(Case.objects.order_by("pk")) == [earlier, first.case]


def problems_of(study):
    study.refresh_from_db()
    return study.revision.material["steps"]["bed"]


def check_against_the_model(study, run, level):
    """Every ranking is the model's own, is right in 8 of 10, and is explained truly."""
    data = runs.open_run(run)
    levels = data.frame[level].astype(int).to_numpy()

    def score(rows):
        return data.model.predict(rows)[:, 1]

    scores, edited, leaders, rankings = score(data.frame), [], [], 0
    for problems in problems_of(study):
        right = 0
        for problem in problems:
            ward = np.array(problem["stimuli"])
            first, *others = problem["detail"]["rankings"][str(run.pk)]
            order = ward[[LETTERS.index(place["letter"]) for place in (first, *others)]]
            assert (np.diff(scores[order]) <= 1e-12).all()
            assert problem["advice"] == {str(run.pk): first["letter"]}
            assert problem["truth"][0] == LETTERS[levels[ward].argmin()]
            assert (levels[ward] == levels[ward].min()).sum() == 1
            assert data.held_out[ward].all()
            right += levels[order[0]] == levels[ward].min()
            rankings += len(others)
            for patient, other in zip(order[1:], others, strict=True):
                valued = [bar for bar in other["bars"] if not bar["is_text"]]
                assert all(bar["value"] != bar["rival"]["value"] for bar in valued)
                assert any(bar["side"] == "for" for bar in other["bars"])
                if changes := {change["name"]: change["raw"] for change in other["changes"]}:
                    edited.append(dict(data.frame.iloc[patient]) | changes)
                    leaders.append(order[0])
        assert (right, len(problems)) == (8, 10)
    assert (score(pd.DataFrame(edited)) > scores[leaders]).all()
    assert len(edited) > 0.8 * rankings


def test_trials_hold_the_models_own_advice_and_true_explanations(db, client):
    run = finished(patients.install(None, 600)["triage"])
    study = make_triage(run)
    check_against_the_model(study, run, "level")
    assert patients.install(None)["triage"] == run
    wards = [p["stimuli"] for problems in problems_of(study) for p in problems]
    wards += [trial["ward"] for trial in study.revision.material["steps"]["predict"]]
    assert len(set(np.concatenate(wards))) == 5 * len(wards)

    person = walk(arrive(study), until="bed")
    page = current_page(person)
    levels = runs.open_run(run).frame["level"].astype(int)[page.moment.stimuli].tolist()
    distances = [page.kind.distance(page.moment.material, page.moment.stimuli, x) for x in "ABCDE"]
    assert distances == [sorted(levels).index(level) for level in levels]
    assert "ranking" not in client.get(page_path(person)).text
    submit(person, form_for(page))
    assert "most urgent, in the model" in client.get(page_path(person)).text

    with pytest.raises(InputError, match="needs 32 trials with right advice"):
        make_triage(run, {"trials": 40, "patients": 10}, slug="too-many")


def test_signs_fit_the_complaint_and_the_level_can_be_read_from_the_page():
    ward = patients.generate(1500)

    def lowest(complaint, sign):
        return ward[ward.complaint.str.startswith(complaint)][sign].min()

    assert lowest("High fever", "temperature") >= 39
    assert lowest("Racing", "pulse") > 100
    assert lowest("Short of breath", "breathing") > 20
    shown = ward.drop(columns="level")
    points = patients.urgency(shown).groupby(ward.level).agg(["min", "max"])
    assert (points["min"].to_numpy()[:-1] - points["max"].to_numpy()[1:] >= 1).all()
    usual = {"pulse": 130, "pressure": 120, "breathing": 16, "oxygen": 92, "temperature": 37}
    one = {"complaint": "Vomiting blood, starting yesterday", "consciousness": "Confused", **usual}
    # 3 for the complaint, 2 for the confusion, 2 for the pulse and 1 for the oxygen.
    assert patients.urgency(pd.DataFrame([one])).tolist() == [8]


@pytest.mark.slow
def test_the_study_runs_on_real_patients(db):
    schema = Path(patients.__file__).with_name("ktas.yaml").read_bytes()
    settings = parse_settings(read_schema_file(schema).data)
    content = public_data("ktas.csv").read_bytes()
    run = finished(runs.audit_file(name="ktas.csv", content=content, settings=settings))
    with pytest.raises(InputError, match="may be real people"):
        make_triage(run, slug="unconfirmed")
    study = make_triage(run, stimuli={"fields": runs.open_run(run).schema.names, "confirmed": True})
    check_against_the_model(study, run, "KTAS_expert")
    assert walk(arrive(study)).status == "completed"


def test_each_condition_is_finished_in_a_browser(page):
    study = small_triage({"trials": 2, "right_share": 0.5})
    page.set_viewport_size(PHONE)
    seen = {}
    for number in range(3):
        page.goto(f"/s/triage/?PROLIFIC_PID=nurse{number}&STUDY_ID=any&SESSION_ID=s{number}")
        person = Participant.objects.get(identity__prolific_pid=f"nurse{number}")
        while current := current_page(person):
            if (current.step.name, current.trial, current.moment.stage) == ("bed", 1, 2):
                summaries = page.locator(".ranking summary").all_inner_texts()
                seen[current.cell.explanation] = [text.split()[0] for text in summaries]
                assert_accessible(page)
            if current.step.name in ("bed", "predict"):
                assert "pulse 60–100" in page.inner_text(".usual")
            answer_page(page, current)
            person.refresh_from_db()
        assert "no clinical tool" in page.inner_text("main")
        assert (
            person.answers.filter(item__in=["bed_own", "bed", "predict"], correct=True).count() == 5
        )
    assert seen == {"none": [], "counterfactual": ["What"] * 4, "relevance": ["Why"] * 4}
    assert study.participants.filter(status="completed").count() == 3


def test_an_explained_prediction_ranks_all_but_the_newcomer(db):
    run = small_triage({}).run
    predict = step("triage_prediction", settings={"explained": True, "trials": 2, "patients": 3})
    factors = [{"name": "style", "levels": [{"name": "bars", "explanation": "relevance"}]}]
    study = make_study(
        slug="newcomer", run=run.pk, factors=factors, steps=[CONSENT, predict, DEBRIEF]
    )
    person, firsts = walk(arrive(study), until="triage_prediction"), []
    while page := current_page(person):
        ranking, which = page.content.panels[0].context, page.items[0]
        assert {one["letter"] for one in (ranking["first"], *ranking["others"])} == {"A", "B"}
        assert (which.values, which.chance) == ((ranking["first"]["letter"], "C"), 0.5)
        firsts.append(which.correct)
        submit(person, form_for(page))
    assert firsts.count("C") == 1
