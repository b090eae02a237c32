from collections import Counter
from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest

from audit.runs import open_run
from frontend.results.report import render_report
from studies import bundled
from studies.analysis.advised import TRIAL
from studies.analysis.dataset import load_dataset
from studies.analysis.observations import Observations
from studies.analysis.sections import analyse
from studies.drafts.storing import design_of, load_study
from studies.export.tables import answer_table, participant_table
from studies.export.trials import block_table
from studies.flow.answers import given
from studies.flow.pages import current_page
from studies.flow.submission import submit
from studies.publishing.freezing import open_study
from studies.rehearsal.population import Population
from studies.rehearsal.redrawing import Redrawing, Redrawn
from studies.rehearsal.scenario import Scenario, Shift
from studies.rehearsal.simulation import rehearse
from studies.revisions.frozen import frozen
from studies.steps.investigating import _right_report
from studies.stimuli.known_bias import KnownBias, can_be_advised, is_improper
from tests.audit.saved_run import saved_run, saved_runs
from tests.studies.factories import (
    CONSENT,
    DEBRIEF,
    ETHICS,
    arrive,
    bundled_runs,
    form_for,
    make_task_study,
    step,
    walk,
)
from tests.studies.steps.readers import ROLE_KINDS, guesser, habit, play, skilled

AIDS = {
    "applicant": "counterfactual",
    "manager": "relevance",
    "watchdog": "relevance",
    "adviser": "counterfactual",
}


def audited_proxy():
    return bundled_runs(2000, "proxy")


@pytest.fixture
def study(db):
    """The hiring study's tasks alone, each role with the explanation that should serve it."""
    hiring = bundled.template("hiring")
    tasks = [step for step in hiring["steps"] if step["kind"] in ROLE_KINDS]
    levels = [{"name": role, "explanation": kind} for role, kind in AIDS.items()]
    design = {
        "slug": "tasks",
        "title": "Tasks",
        "run": "proxy",
        "ethics": ETHICS,
        "places": 400,
        "factors": [{"name": "role", "levels": levels}],
        "steps": [CONSENT, *tasks, DEBRIEF],
    }
    study = load_study(design, owner=None, runs=saved_runs(audited_proxy))
    open_study(study)
    study.refresh_from_db()
    return study


def test_reading_the_explanation_beats_guessing_and_every_habit(study):
    readers = {"skilled": [skilled] * 8, "first": [habit(0)] * 8, "last": [habit(-1)] * 8}
    readers["guess"] = [guesser(seed) for seed in range(32)]
    who = {play(arrive(study), r).pseudonym: name for name, some in readers.items() for r in some}

    table = participant_table(load_dataset(study))
    scores = table.groupby(["role", table.participant.map(who)]).role_task.mean().unstack()
    assert (scores.skilled >= scores.guess + 0.25).all(), scores
    assert (scores.skilled >= 0.65).all(), scores
    assert (scores[["first", "last"]] <= 0.5).all(axis=None), scores

    # Keeping every choice of the model gives its own shortlist, of whom half are qualified.
    keepers = table[(table.role == "manager") & (table.participant.map(who) == "first")]
    figures = keepers[["shortlist_merit", "shortlist_model_merit", "shortlist_overruled"]]
    assert figures.drop_duplicates().to_numpy().tolist() == [[0.5, 0.5, 0]]
    hasty = table[(table.role == "watchdog") & (table.participant.map(who) == "last")]
    assert hasty[["inquiry_probes", "inquiry_group"]].to_numpy().tolist() == [[0, 0]] * 2


def test_what_is_frozen_as_right_is_what_the_model_does(study):
    version, data = frozen(study.revision_id), open_run(study.run)
    run = str(study.run_id)
    for appeal in (problem for some in version.material["appeal"]["sets"] for problem in some):
        row = data.frame.iloc[appeal["positions"]]
        best = {"hours": "Full time", "career_gap": 0, "district": "Northgate"}
        for name, value in best.items():
            reverses = data.explainer.score(row.assign(**{name: value}))[0] >= data.threshold
            assert not reverses or name in appeal["grounds"][run]
    for place in (problem for some in version.material["shortlist"]["sets"] for problem in some):
        assert data.truth[place["positions"]].tolist() == [1, 0]
        assert data.selected[place["positions"][place["proposed"][run]]]
    for (inquiry,) in version.material["inquiry"]["sets"]:
        assert inquiry["harmed"][run] == ["gender=Woman", "ethnicity=Black"]

    # An applicant hears the result, and a watchdog runs out of requests.
    people = {person.levels["role"]: person for person in (arrive(study) for _ in AIDS)}
    applicant = walk(people["applicant"], until="reapply")
    everything = list(current_page(applicant).items[0].values)
    walk(applicant, {"reapply": everything})
    assert applicant.memory["reapply"] == "too late"
    assert applicant.answers.get(item="reapply").correct is False

    probes = walk(people["watchdog"]).answers.filter(item="inquiry_probe")
    assert len({answer.value for answer in probes}) == probes.count() == 6


def test_contradictions_are_sent_back_and_choices_are_exported_in_words(study):
    people = {person.levels["role"]: person for person in (arrive(study) for _ in AIDS)}
    page = current_page(walk(people["applicant"], until="appeal"))
    for appeal, ground in (("yes", "none"), ("no", "hours")):
        form = {"page": page.token, "appeal": appeal, "appeal_ground": ground}
        assert list(submit(people["applicant"], form)) == ["appeal_ground"]
    assert not people["applicant"].answers.filter(step="appeal").exists()

    chosen = [("consent", "Yes")]
    for person in people.values():
        while page := current_page(person):
            form = form_for(page)
            if "inquiry_harmed" in form:
                odd = form | {"inquiry_harmed": "none", "inquiry_through": "hours"}
                assert list(submit(person, odd)) == ["inquiry_through"]
            assert submit(person, form) == {}
            for item in page.items:
                labels = {option.value: option.label for option in item.options}
                chosen += [(item.name, labels[value]) for value in given(form, item.name)]

    answers = answer_table(load_dataset(study))
    exported = answers.assign(label=answers.label.str.split("|")).explode("label")
    assert Counter(zip(exported.item, exported.label, strict=True)) == Counter(chosen)
    assert " instead of " in " ".join(answers.label[answers.item == "inquiry_probe"])


def test_no_proxy_or_personal_detail_is_an_improvement_though_nobody_is_harmed(db):
    data, nobody_harmed = open_run(saved_run()), [KnownBias([], [], [], [])]
    nationality = replace(data.schema["degree"], name="Nationality")
    columns = [*data.schema.only(data.columns), nationality]
    advised = {c.name for c in columns if can_be_advised(c, data, nobody_harmed)}
    assert advised == {"test_score", "experience", "degree"}
    assert is_improper(nationality, data, nobody_harmed)


@pytest.mark.slow
def test_a_planted_gain_is_found_and_set_beside_chance(db):
    design = bundled.template("hiring") | {"ethics": ETHICS}
    kept = ("consent", "candidates", "debrief")
    design["steps"] = [s for s in design["steps"] if s["name"] in kept or s["kind"] in ROLE_KINDS]
    design["factors"] = design["factors"][:2]
    design["hypotheses"] = design["hypotheses"][-1:]
    design["questionnaires"] = [q for q in design["questionnaires"] if q["name"] == "decision"]
    design["scales"] = [{"name": "outcome_fairness"}, {"name": "quality"}]
    study = load_study(design, owner=None, runs=saved_runs(audited_proxy))
    shift = Shift("role_task", {"role": "manager", "explanation": "relevance"}, 1.4)
    rehearse(study, Scenario(360, dropout=0, shifts=(shift,)))

    data = load_dataset(study, simulated=True)
    analysis = analyse(data)
    perceived = analysis["perceived"]
    serving = {row["label"]: row["serving"] for row in perceived["advice"]}
    assert serving.pop("Hiring manager") == ["Feature relevance"]
    assert list(serving.values()) == [[], [], [], []]
    assert [role["chance"] for role in perceived["achieved"]][1] == 0.5
    assert "did their own task better with feature relevance" in render_report(analysis)

    shown = perceived["classifiers"][0]["shown"]
    assert shown["ratio"] == pytest.approx(shown["audited"], abs=0.08)
    assert shown["saw_reverse"] == 0
    assert fmean(participant_table(data).seen_ratio) == pytest.approx(shown["audited"], abs=0.08)


def test_without_a_truth_the_shortlist_goes_and_so_does_its_hypothesis(db):
    run = saved_run()
    whole = design_of(bundled.study_from_run(run, slug="whole", owner=None))
    del run.settings["truth"]
    less = design_of(bundled.study_from_run(run, slug="less", owner=None))

    assert [s.name for s in whole.steps if s not in less.steps] == ["shortlist"]
    assert [h.name for h in whole.hypotheses if h not in less.hypotheses] == ["H5"]
    # Applying again can get an applicant selected, which is not the outcome to be recalled.
    names = [step.name for step in whole.steps]
    assert names.index("recall") < names.index("appeal")


def test_naming_a_gap_that_the_audit_left_open_is_no_false_accusation():
    problem = {"is_biased": {"1": False, "2": False}, "doubtful": {"1": ["sex=F"], "2": []}}
    assert _right_report(problem, "1") == {"harmed": ["none", "sex=F"], "through": [], "stay": []}
    assert _right_report(problem, "2") == {"harmed": ["none"], "through": ["none"], "stay": ["yes"]}


def test_a_repeated_tasks_measures_are_kept_for_each_block(db):
    tone = {"name": "tone", "within": True, "levels": [{"name": "a"}, {"name": "b"}]}
    appeal = step("appeal", per="tone", settings={"trials": 1, "warranted_share": 0})
    run = saved_runs(audited_proxy)["proxy"]
    study = make_task_study(run, appeal, factors=[tone], stimuli={})
    person = walk(arrive(study), until="appeal")
    for answer in ("yes", "no"):
        assert submit(person, form_for(current_page(person), {"appeal": answer})) == {}

    data = load_dataset(study)
    assert block_table(data).appeal_groundless.tolist() == [1, 0]
    assert participant_table(data).appeal_groundless.tolist() == [0.5]


def test_repeats_score_an_appeals_ground_only_with_the_appeal(db):
    appeal = step("appeal", settings={"trials": 2, "warranted_share": 1})
    study = make_task_study(saved_runs(audited_proxy)["proxy"], appeal, factors=[], stimuli={})
    scenario = Scenario(200, dropout=0)
    rehearse(study, scenario)
    rehearsed = Observations(load_dataset(study, simulated=True))
    redrawing = Redrawing(Population(frozen(study.revision_id), scenario), rehearsed)

    for seen in (rehearsed, Redrawn(redrawing, np.random.default_rng(1))):
        right = seen.given("role_task").pivot(index=TRIAL, columns="item", values="value")
        assert right.groupby("appeal").appeal_ground.max().to_dict() == {0: 0, 1: 1}
