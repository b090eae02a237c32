from datetime import timedelta

import pytest
from django.utils import timezone

from audit import jobs
from audit.models import Batch
from studies.flow.cohort import Cohort
from studies.flow.links import page_path
from studies.flow.pages import current_page
from studies.flow.submission import submit
from studies.models import Participant
from studies.steps import KINDS
from studies.steps.base import Outcome, StepKind
from studies.steps.waiting import job_is_done
from tests.studies.factories import CONSENT, DEBRIEF, arrive, form_for, make_study, step, walk


class Starting(StepKind):
    def conclude(self, moment, values, wrong):
        return Outcome(work=[jobs.Work("time.monotonic")])


@pytest.fixture
def study(db, monkeypatch):
    monkeypatch.setitem(KINDS, "starting", Starting)
    return make_study(steps=[CONSENT, step("starting"), step("waiting"), step("text"), DEBRIEF])


def press_continue(person):
    submit(person, form_for(current_page(person)))
    return person.step


def test_a_double_submit_starts_one_job_and_the_page_waits_for_it(study):
    person = walk(arrive(study), until="starting")
    press_continue(Participant.objects.get())
    assert press_continue(person) == press_continue(person) == "waiting"
    jobs.finish(Batch.objects.get())
    assert press_continue(person) == "text"
    assert job_is_done(current_page(person).moment)
    assert person.visits.filter(step="waiting").count() == 1


@pytest.mark.parametrize("trouble", ["failed", "no worker"])
def test_there_is_a_way_on_when_the_job_does_not_end(study, client, trouble):
    ago = timedelta(seconds=61 if trouble == "no worker" else 0)
    person = walk(arrive(study), until="waiting", now=timezone.now() - ago)
    if trouble == "failed":
        Batch.objects.update(state="failed")
    assert "Please go on without it" in client.get(page_path(person)).text
    assert press_continue(person) == "text"
    assert not job_is_done(current_page(person).moment)


def test_a_cohort_starts_no_job(study):
    cohort = Cohort(study.revision, seed=1)
    assert walk(cohort.enter(now=timezone.now()), store=cohort.store).status == "completed"
    assert not Batch.objects.exists()


def test_the_browser_goes_on_by_itself(page, study):
    page.goto(page_path(walk(arrive(study), until="waiting")))
    assert page.is_visible("#waiting progress")
    jobs.finish(Batch.objects.get())
    page.wait_for_selector("h1:text('Text')")
