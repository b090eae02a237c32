import json
from collections import Counter

import pytest

from audit import runs
from explainers.errors import InputError
from studies.bundled import study_from_run
from studies.flow.pages import current_page, ending
from studies.models import Study
from studies.publishing.freezing import open_study
from studies.revisions.frozen import frozen
from studies.revisions.snapshots import draw, stimuli_of, trial_revision
from tests.audit.factories import applicants, make_run
from tests.audit.saved_run import saved_run
from tests.studies.factories import (
    ETHICS,
    SHOWN,
    arrive,
    fair_and_biased,
    make_hiring,
    make_task_study,
    step,
    walk,
)

pytestmark = pytest.mark.django_db
RATING = step("rating", questionnaire="end")


def test_draws_are_stratified_matched_across_conditions_and_reproducible():
    study = make_hiring(stimuli=SHOWN | {"evidence": "chance"})
    version = frozen(study.revision_id)
    (cards,) = version.cards.values()
    assert {tuple(sorted(cards[p]["selected"] for p in one)) for one in version.draws} == {
        (False, False, True, True)
    }
    uses = Counter(position for one in version.draws for position in one)
    assert len(uses) == 12
    assert max(uses.values()) - min(uses.values()) <= 3
    assert draw(version.design) == (version.material, stimuli_of(study.revision))

    people = [arrive(study) for _ in range(48)]
    first = [[trial[0] for trial in p.trials["candidates"]] for p in people if p.draw == 0]
    assert len(first) == 24
    assert {frozenset(order) for order in first} == {frozenset(version.draws[0])}
    assert len(set(map(tuple, first))) > 4

    tasks = ("example", "predict", "reason", "what_if")
    unseen = {frozenset(t[0] for name in tasks for t in p.trials[name]) for p in people}
    assert [len(positions - set(version.pool)) for positions in unseen] == [7]
    for person in people:
        own = current_page(person).moment.own
        if person.levels["role"] == "applicant":
            assert own in version.track(person.condition).rated(person.draw)
            assert not cards[own]["selected"]
        else:
            assert own is None


def test_uploaded_candidates_are_shown_only_as_chosen_and_confirmed():
    frame = applicants().assign(
        name=[f"Quill{chr(97 + n % 26)}{chr(97 + n // 26)} Ray" for n in range(160)]
    )
    frame.loc[::7, "cv"] = "I am " + frame["name"] + ". " + frame["cv"]
    frame.loc[3::20, "cv"] += " Write to me@example.org."
    run = make_run(frame=frame)
    study = study_from_run(run, slug="uploaded", owner=None)

    def frozen_with(**stimuli):
        Study.objects.update(**{f"stimuli_{name}": value for name, value in stimuli.items()})
        study.refresh_from_db()
        return trial_revision(study)

    for stimuli, message in (
        ({"fields": [], "confirmed": True}, "may be real people"),
        ({"fields": ["test_score"], "confirmed": False}, "may be real people"),
        ({"fields": ["test_score", "applicant"], "confirmed": True}, "never shown"),
        ({"fields": ["test_score", "name"]}, "never shown"),
        ({"fields": ["test_scor"]}, 'Did you mean "test_score"'),
    ):
        with pytest.raises(InputError, match=message):
            frozen_with(**stimuli)
    assert not study.revisions.exists()

    revision = frozen_with(fields=["test_score", "experience", "degree", "cv"], pool=8)
    everything = json.dumps([revision.material, *(s.card for s in revision.stimuli.all())])
    assert "Reasoning test" in everything
    for private in ("Quill", "example.org", "ethnicity", "Asian", "woman", "planner"):
        assert private not in everything

    shown = frozen(revision.pk).pool[0]
    later = frozen_with(leave_out=[frame["applicant"][shown]])
    assert shown not in later.stimuli.values_list("position", flat=True)


def test_a_study_runs_on_a_table_without_a_cv():
    columns = {"test_score": {"label": "Reasoning test", "unit": "points"}}
    run = make_run(frame=applicants().drop(columns="cv"), text=[], columns=columns)
    study = study_from_run(run, slug="table", owner=None)
    Study.objects.update(
        stimuli_fields=["test_score", "experience", "degree", "sport"],
        stimuli_confirmed=True,
        stimuli_wording={"Reasoning test": "Denktest", "points": "Punkte"},
        **{f"ethics_{name}": value for name, value in ETHICS.items()},
    )
    field = open_study(study).stimuli.first().card["fields"][0]
    assert (field["label"], field["value"]) == ("Denktest", f"{field['raw']} Punkte")
    assert walk(arrive(study)).status == "completed"


@pytest.mark.parametrize("relevant", [["test_score"], ["test_score", "experience"]])
def test_a_draft_asks_for_advice_only_where_there_is_a_choice_of_proper_details(
    relevant, monkeypatch
):
    data = runs.open_run(saved_run())
    monkeypatch.setattr(
        data, "settings", data.settings.model_copy(update={"job_relevant": relevant})
    )
    steps = study_from_run(data.run, slug="mine", owner=None).steps
    assert steps.filter(kind__in=("advice", "reapplication")).exists() == (len(relevant) == 2)


def test_candidates_can_be_chosen_by_their_own_explanations_quality():
    run = saved_run()
    factors = [{"name": "shown", "levels": [{"name": "bars", "explanation": "relevance"}]}]

    def stabilities(slug, **limits):
        study = make_task_study(run, RATING, slug=slug, factors=factors, stimuli=SHOWN | limits)
        cards = [stimulus.card for stimulus in study.revision.stimuli.all()]
        return sorted(card["quality"]["relevance"]["stability"] for card in cards)

    usual = stabilities("usual")
    middle = (usual[0] + usual[-1]) / 2
    assert usual[0] < middle <= stabilities("steady", min_stability=middle)[0]
    assert stabilities("shaky", max_stability=middle)[-1] <= middle
    with pytest.raises(InputError, match="widen the limits"):
        stabilities("none", min_fidelity=2)


@pytest.mark.slow
def test_two_classifiers_judge_the_same_pairs_and_the_debrief_tells_which_was_biased():
    fair, direct = fair_and_biased().values()
    levels = [{"name": "fair", "run": fair.pk}, {"name": "biased", "run": direct.pk}]
    study = make_task_study(
        fair,
        RATING | {"settings": {"trials": 6}},
        step("bias_detection"),
        factors=[{"name": "classifier", "levels": levels}],
        stimuli={"pool": 24, "matched_pairs": 1, "pairs_differ_in": "gender"},
    )
    version = frozen(study.revision_id)
    gender = runs.open_run(fair).frame["gender"]
    gaps = Counter()
    for units, one in zip(version.material["rating"], version.draws, strict=True):
        assert sorted(gender[units[0]]) == ["Man", "Woman"]
        selected = {
            run: [p for p in one if cards[p]["selected"]] for run, cards in version.cards.items()
        }
        assert len(selected[fair.pk]) == len(selected[direct.pk])
        for run, chosen in selected.items():
            gaps[run] += sum(1 if gender[p] == "Man" else -1 for p in units[0] if p in chosen)
    assert gaps[direct.pk] > abs(gaps[fair.pk]) + len(version.draws) / 4

    people = {
        p.levels["classifier"]: walk(p, {"biased": "yes"}) for p in (arrive(study), arrive(study))
    }
    assert {name: p.answers.get(item="biased").correct for name, p in people.items()} == {
        "fair": False,
        "biased": True,
    }
    assert "it reads gender and ethnicity" in ending(people["biased"]).debrief.content.appendix
    assert "No bias was planted in the one" in ending(people["fair"]).debrief.content.appendix
