import re
from dataclasses import astuple
from urllib.parse import urlencode

import pytest
from django.test import Client

from studies.flow import links
from studies.flow.pages import current_page
from studies.models import Identity, Participant
from studies.publishing.freezing import close_study
from studies.revisions.snapshots import trial_revision
from tests.studies.factories import (
    CONSENT,
    DEBRIEF,
    arrive,
    form_for,
    make_hiring,
    make_study,
    make_survey,
    prolific_ids,
    step,
    walk,
)
from tests.studies.steps.readers import ROLE_KINDS

pytestmark = pytest.mark.django_db
HEADINGS = {
    "relevance": "What counted for and against",
    "counterfactual": "What would have changed the decision",
    "prototype": "How it compares with typical applications",
}


def full_link(slug="small", ids=None, **more):
    query = dict(zip(links.PROLIFIC_PARAMETERS, astuple(ids or prolific_ids()), strict=True))
    return f"/s/{slug}/?{urlencode(query | more)}"


@pytest.mark.slow
def test_every_condition_shows_its_own_parts_and_nothing_of_the_others():
    study, client = make_hiring(places=24), Client(enforce_csrf_checks=True)
    for _ in range(24):
        path = client.get(full_link("hiring"))["Location"]
        person, pages, tasks = Participant.objects.get(key=path.split("/")[-2]), [], []
        while page := current_page(person):
            (tasks if page.step.kind in ROLE_KINDS else pages).append(client.get(path).text)
            assert client.post(path, form_for(page)).status_code == 303
            person.refresh_from_db()
        seen, levels = "".join(pages), person.levels
        assert {kind: seen.count(words) for kind, words in HEADINGS.items()} == {
            kind: 5 * (kind == levels["explanation"]) for kind in HEADINGS
        }
        is_shown = levels["confidence"] == "shown"
        aids = {kind for kind, words in HEADINGS.items() if words in "".join(tasks)}
        assert aids == {levels["explanation"]}
        assert ("How sure is the model?" in "".join(tasks)) == is_shown
        assert seen.count("How sure is the model?") == 5 * is_shown
        assert bool(re.search('out of 100|"meter|probab', seen)) == is_shown
        assert seen.count("rejected your application") == (levels["role"] == "applicant")
        assert study.prolific_code_completed not in seen
        assert max(map(len, pages)) < 20_000
        assert not re.search(r"\{[a-z_]+\}", seen)
        assert links.COMPLETION_URL + study.prolific_code_completed in client.get(path).text
    assert "This study is full" in client.get(full_link("hiring")).text
    assert not client.cookies


def test_the_same_link_resumes_on_any_device_and_shows_the_code_again():
    study, link = make_study(), full_link()
    Client().get(link)
    person = walk(Participant.objects.get(), until="views")
    resumed = Client().get(link, follow=True)
    assert "<h1>Views</h1>" in resumed.text
    assert resumed["Cache-Control"] == "no-store"
    walk(person)
    close_study(study)
    assert study.prolific_code_completed in Client().get(link, follow=True).text
    assert Participant.objects.count() == 1


def test_a_repeated_submit_shows_the_current_page(client):
    person = walk(arrive(make_study()), until="views")
    form, path = form_for(current_page(person)), links.page_path(person)
    pages = [client.post(path, form | {"fair_1": n}, follow=True).text for n in (3, 3, 4)]
    assert pages[0] == pages[1]
    assert all("<h1>Last</h1>" in page for page in pages)
    assert ["were not saved" in page for page in pages] == [False, False, True]
    assert person.answers.get(item="fair_1").value == "3"


def test_a_page_costs_one_query_and_a_submit_one_short_transaction(
    client, django_assert_num_queries
):
    person = walk(arrive(make_study()), until="views")
    with django_assert_num_queries(1):
        client.get(links.page_path(person))
    # The participant; then a savepoint and its release around three writes.
    with django_assert_num_queries(6):
        client.post(links.page_path(person), form_for(current_page(person)))


def test_a_faulty_submit_keeps_what_was_entered_and_all_text_stays_text(client):
    hostile = "<script>alert(1)</script>"
    text = f"{hostile} ![a](http://example.org/a.png) [b](javascript:alert(1))"
    study = make_survey(
        {
            "name": "a",
            "text": hostile,
            "hint": hostile,
            "kind": "choice",
            "options": [hostile, "b"],
        },
        {"name": "b", "text": "B", "kind": "text"},
        {"name": "c", "text": "Forgotten", "labels": [hostile, "fine"]},
        title=hostile,
        steps=[CONSENT, step("questionnaire", questionnaire="survey", text=text), DEBRIEF],
    )
    person = walk(arrive(study), until="questionnaire")
    form = {"page": "1.1", "a": "b", "b": f"</textarea>{hostile}"}
    page = client.post(links.page_path(person), form).text
    assert re.search(r'value="b"\s+required\s+checked', page)
    assert "&lt;/textarea&gt;&lt;script&gt;" in page
    assert '<a href="#q-c">Forgotten</a>' in page
    assert not re.search('<script>|<img|href="javascript', page)
    assert (
        "/textarea&gt;"
        not in client.get(links.page_path(walk(arrive(study), until="questionnaire"))).text
    )


def test_a_plain_link_takes_one_place_at_its_button_and_gives_no_code(client):
    study = make_study()
    ticket = re.search('name="ticket" value="(.+?)"', client.get("/s/small/").text)[1]
    assert not Participant.objects.exists()
    paths = {one.post("/s/small/", {"ticket": ticket})["Location"] for one in (client, Client())}
    assert paths == {client.post("/s/small/", {"resume": "1"})["Location"]}
    last = client.get(links.page_path(walk(Participant.objects.get()))).text
    assert "You can close this page" in last
    assert study.prolific_code_completed not in last


def test_only_a_signed_link_fixes_the_role(client):
    study = make_study()
    assert client.post("/s/small/?role=manager", {"ticket": "a"}).status_code == 400
    client.post(links.entry_path(study, role="manager"), {"ticket": "a"})
    person = Participant.objects.get()
    assert (person.levels["role"], person.role_by_link) == ("manager", True)


def test_those_who_cannot_enter_are_told_why(client):
    study = make_study()
    make_study(slug="draft", open=False)
    assert "link is incomplete" in client.get(links.prolific_path(study)).text
    assert "not open yet" in client.get(full_link("draft")).text
    close_study(study)
    assert "has closed" in client.get(full_link()).text
    assert client.get("/s/small/nobody/").status_code == 404
    assert not Participant.objects.exists()


def test_a_signed_marker_simulates_even_on_a_draft(client):
    study, other = make_study(open=False), make_study(slug="other")
    link = full_link(**links.simulation_marker(trial_revision(study)))
    assert client.get(link)["Location"] == client.get(link)["Location"]
    assert client.get(full_link(simulation="forged")).status_code == 400
    assert client.get(full_link(**links.simulation_marker(other.revision))).status_code == 400
    assert (Participant.objects.get().kind, Identity.objects.count()) == ("simulated", 0)


def test_only_a_studys_researchers_preview_it(client, researcher, outsider, auditor):
    study = make_study(researcher, open=False)
    study.members.add(auditor)
    path = "/s/small/preview/?condition=explanation%3Drelevance,role%3Dmanager"
    assert client.get(path)["Location"].startswith("/login/")
    for user, status in ((outsider, 404), (auditor, 403), (researcher, 303)):
        client.force_login(user)
        assert client.get(path).status_code == status
    assert "manager · relevance" in client.get(path, follow=True).text
    assert client.get("/s/small/preview/?condition=nonsense").status_code == 400


def test_withdrawing_asks_first(client):
    person = walk(arrive(make_study()))
    path = f"{links.page_path(person)}withdraw/"
    assert "deleted for good" in client.get(path).text
    assert person.answers.exists()
    assert "You have withdrawn" in client.post(path, follow=True).text
    assert not person.answers.exists()
