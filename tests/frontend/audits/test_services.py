"""A registered service, from the browser and the API to the editor and a study."""

import json

import pytest
from django.template.loader import render_to_string
from playwright.sync_api import expect

from audit import runs
from audit.jobs.execution import run_next
from audit.models import Case, Run, Service, Upload
from audit.uploads import waiting
from explainers.errors import InputError
from studies.models import Participant
from studies.revisions.frozen import frozen
from tests.audit.factories import SETTINGS, applicants, finished
from tests.frontend.api.test_audits import API, client_of, file
from tests.frontend.audits.reading import answers, text, url
from tests.frontend.audits.test_browser import check, press
from tests.frontend.audits.test_intake import Wizard
from tests.service_stand_in import merit, serving
from tests.studies.factories import SHOWN, arrive, make_hiring, make_task_study, step, walk

ASKING = {"service": "Acme", "reads": ["test_score", "experience"]}


@pytest.fixture
def service(db):
    with serving() as server:
        Service.objects.create(name="Acme", endpoint=server.url)
        yield server


def post(api, settings, size=60, **more):
    sent = {"file": file(size), "settings": json.dumps(SETTINGS | settings)}
    return api.post(f"{API}/runs/", sent | more)


def start(user, size=60, **settings):
    api = client_of(user)
    return post(api, settings, size, agreed=post(api, settings, size).data["plan_digest"])


def test_the_browser_says_what_will_be_sent_before_it_is(page, sign_in, auditor, service, tmp_path):
    Service.objects.create(name="Chat", endpoint=service.url, chat_model="small")
    applicants(60).to_csv(tmp_path / "export.csv", index=False)
    sign_in(auditor)
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(url("upload"))
    page.get_by_label("The candidates").set_input_files(tmp_path / "export.csv")
    for button in ("Upload and preview", "Continue", "Continue"):
        press(page, button)
    page.get_by_label("Ask the service Acme").check()
    for column in ASKING["reads"]:
        page.get_by_role("checkbox", name=column).check()
    page.get_by_label("The most rows to send").fill("70")
    press(page, "Start the audit")
    expect(page.get_by_text(f"Up to 70 rows go to {service.url}")).to_be_visible()
    check(page)

    page.get_by_label("The most rows to send").fill("80")
    press(page, "Send them, and start the audit")
    expect(page.get_by_text("Up to 80 rows go to")).to_be_visible()
    assert not Run.objects.exists()
    press(page, "Send them, and start the audit")
    expect(page.get_by_text("Auditing 60 candidates")).to_be_visible()
    # Left open, the page of progress would reload while the next one is on its way.
    progress, page = page, page.context.new_page()
    page.set_viewport_size(progress.viewport_size)
    progress.close()
    run = finished(Run.objects.get())
    page.goto(url("run", run.pk))
    expect(page.get_by_text("The budget reached no explanations")).to_be_visible()
    check(page)
    assert 50 < len(service.rows) <= 80


def test_the_browser_keeps_a_temperature_of_nought(client, auditor):
    Service.objects.create(name="Chat", endpoint="http://127.0.0.1:9/chat", chat_model="small")
    client.force_login(auditor)
    wizard = Wizard(client, applicants(60).to_csv(index=False))
    wizard.submit(), wizard.submit()
    wizard.submit(model="service:Chat", reads=["degree"], job_description="A job.", temperature=0)
    wizard.submit(agreed=wizard.page.context["unagreed"].digest)

    assert Run.objects.get().settings["temperature"] == 0


@pytest.mark.slow
def test_the_api_sends_nothing_until_this_very_plan_is_agreed_to(auditor, service):
    api, settings = client_of(auditor), ASKING | {"budget": 60}
    asked = post(api, settings)
    digest = asked.data["plan_digest"]
    assert asked.status_code == 409
    assert f"Up to 60 rows go to {service.url}" in asked.data["detail"]
    assert asked.data["plan"]["columns"] == ASKING["reads"]
    for other in ({"budget": 61}, {"reads": ["gender"]}):
        assert post(api, settings | other, agreed=digest).status_code == 409
    Service.objects.update(endpoint=f"{service.url}/other")
    assert post(api, settings, agreed=digest).status_code == 409
    assert (service.requests, Upload.objects.count(), Case.objects.count()) == ([], 0, 0)

    Service.objects.update(endpoint=service.url)
    assert post(api, settings, agreed=digest).status_code == 201
    run = finished(Run.objects.get())
    again, larger = f"{API}/cases/{run.case_id}/runs/", {"classifier": run.classifier_id}
    asked = api.post(again, larger | {"budget": 90, "agreed": digest})
    assert (asked.status_code, asked.data["plan"]["budget"], Run.objects.count()) == (409, 90, 1)
    agreed = larger | {"budget": 90, "agreed": asked.data["plan_digest"]}
    assert api.post(again, agreed).status_code == 201


def test_a_large_file_waits_with_its_plan_and_is_not_sent_again(auditor, service, monkeypatch):
    monkeypatch.setattr(waiting, "SMALL_BYTES", 0)
    api = client_of(auditor)
    upload = f"{API}/uploads/{post(api, ASKING).data['id']}"
    assert run_next()
    stopped = api.get(f"{upload}/").data
    assert (stopped["state"], stopped["run"]) == ("failed", None)
    assert f"Up to 200,060 rows go to {service.url}" in stopped["error"]

    digest = stopped["check"]["plan_digest"]
    api.post(f"{upload}/audit/?agreed={digest}", SETTINGS | ASKING, format="json")
    assert run_next()
    assert api.get(f"{upload}/").data["state"] == "started"


def test_only_a_registered_service_can_be_chosen(auditor, service):
    api = client_of(auditor)
    upload = f"{API}/uploads/{api.post(f'{API}/uploads/', {'file': file()}).data['id']}"
    anywhere = SETTINGS | {"endpoint": service.url, "reads": ["experience"]}
    for wrong, problem in (
        (anywhere, "Ask an administrator"),
        (SETTINGS | ASKING | {"service": "Other"}, "No service is registered"),
        (SETTINGS | ASKING | {"key_variable": "DATABASE_URL"}, "has its own key_variable"),
    ):
        for action in ("check", "audit"):
            refusal = api.post(f"{upload}/{action}/", wrong, format="json")
            assert (refusal.status_code, problem in str(refusal.data)) == (400, True)
    plan = api.post(f"{upload}/check/", SETTINGS | ASKING, format="json").data["check"]["plan"]

    assert api.post(f"{upload}/audit/", SETTINGS | ASKING, format="json").status_code == 409
    assert (plan["endpoint"], plan["budget"]) == (service.url, 200_060)
    assert [one["name"] for one in api.get(f"{API}/services/").data["results"]] == ["Acme"]
    assert (service.requests, Upload.objects.get().run) == ([], None)


def test_only_an_administrator_registers_one_and_never_with_the_sites_secrets(
    client, administrator, researcher
):
    add = "/admin/audit/service/add/"
    typed = {"name": "Acme", "endpoint": "http://127.0.0.1:9/invocations", "timeout": 60}
    client.force_login(researcher)
    assert client.post(add, typed).status_code == 403
    client.force_login(administrator)
    assert "such as EVENHAND_KEY_" in text(client.post(add, typed | {"key_variable": "PATH"}))
    client.post(add, typed | {"key_variable": "EVENHAND_KEY_ACME"})

    assert Service.objects.get().key_variable == "EVENHAND_KEY_ACME"


@pytest.mark.slow
def test_every_page_opens_with_hardly_any_budget_and_a_larger_one_goes_on(client, auditor, service):
    start(auditor, **ASKING, budget=60)
    run = finished(Run.objects.get())
    client.force_login(auditor)
    for name in ("model", "scorecard"):
        assert "explained too few" in text(client.get(url(name, run.pk)))
    for name in ("fairness", "candidates", "record", "report"):
        assert client.get(url(name, run.pk), follow=True).status_code == 200

    case, sent = url("case", run.case_id), len(service.rows)
    again = answers(client.get(case).context["form"]) | {"budget": 100}
    asked = client.post(case, again)
    assert ("Up to 100 rows" in text(asked), Run.objects.count()) == (True, 1)
    client.post(case, again | {"agreed": asked.context["unagreed"].digest})
    later = finished(Run.objects.first())
    assert later.classifier == run.classifier
    assert sent < len(service.rows) <= 100
    alone = finished(runs.start_run(case=run.case))
    assert (alone.classifier, "service" in alone.settings) == (None, False)


@pytest.mark.slow
def test_the_editor_and_a_study_work_on_the_explained_sample(client, auditor, service):
    service.answer = lambda row: merit(row) * (0.55 if row["sport"] == "netball" else 1)
    reads = [*ASKING["reads"], "degree", "sport"]
    start(auditor, size=200, service="Acme", reads=reads, budget=5500)
    run = finished(Run.objects.get())
    explained = runs.open_run(run).explained
    assert runs.open_run(run).summary["quality"]["relevance"]["fidelity"]["value"] > 0.5
    outside = int(explained.argmin())
    client.force_login(auditor)
    assert "outside the random sample" in text(client.get(url("candidate", run.pk, outside)))
    editor = url("edit", run.pk, outside)
    values = answers(client.get(editor).context["form"])
    edited = text(client.post(editor, values))
    assert "with a score of" in edited
    assert "These bars are estimates" in edited

    many = step("rating", questionnaire="end", settings={"trials": 40})
    twice, large = (many, many | {"name": "again"}), SHOWN | {"pool": 100}
    with pytest.raises(InputError, match=f"budget of 5,500 rows reached {explained.sum()} of 200"):
        make_task_study(run, *twice, stimuli=large)
    study = make_hiring(auditor, run=run)
    card = next(iter(frozen(study.revision_id).cards[run.pk].values()))
    for as_sentences in (False, True):
        context = {"card": card, "as_sentences": as_sentences}
        assert "is an estimate" in render_to_string("explanations/relevance.html", context)
    Service.objects.all().delete()
    sent = len(service.rows)
    assert walk(arrive(study)).status == Participant.Status.COMPLETED
    for name in ("candidate", "handout"):
        shown = client.get(url(name, run.pk, int(explained.argmax())))
        assert "These bars are estimates" in text(shown)
    for name in ("model", "report"):
        assert "may be off by up to" in text(client.get(url(name, run.pk)))
    assert client.get(url("scorecard", run.pk)).status_code == 200
    assert "No service is registered" in text(client.post(editor, values | {"field-4": 30.5}))
    assert len(service.rows) == sent
