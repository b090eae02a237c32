from datetime import timedelta

import pytest
from django.db import DatabaseError, connection

from studies.flow.pages import current_page, ending
from studies.flow.places import withdraw
from studies.flow.submission import submit
from studies.models import Consent, Participant
from tests.studies.factories import arrive, form_for, make_study, make_survey, walk

pytestmark = pytest.mark.django_db
ABC = {"options": ["a", "b", "c"]}
RANGE = {"minimum": 0, "maximum": 10}


@pytest.mark.parametrize(
    ("item", "form", "stored"),
    [
        ({}, {"q": "7"}, "7"),
        ({}, {"q": "8"}, None),
        ({}, {"q": ["1", "2"]}, None),
        ({}, {}, None),
        ({"kind": "differential", "labels": ["cold", "warm"], "points": 5}, {"q": "5"}, "5"),
        ({"kind": "choice", **ABC}, {"q": "d"}, None),
        ({"kind": "choice", "multiple": True, "shuffle": True, **ABC}, {"q": ["c", "a"]}, "a|c"),
        ({"kind": "ranking", **ABC}, {"q.a": "2", "q.b": "3", "q.c": "1"}, "c|a|b"),
        ({"kind": "ranking", **ABC}, {"q.a": "1", "q.b": "1", "q.c": "2"}, None),
        ({"kind": "ranking", "required": False, **ABC}, {"q.a": "1"}, None),
        ({"kind": "slider", **RANGE}, {"q": "0"}, "0"),
        ({"kind": "slider", **RANGE}, {"q": "11"}, None),
        ({"kind": "number"}, {"q": "2.5"}, None),
        ({"kind": "number", "whole": False}, {"q": " 2.50 "}, "2.5"),
        ({"kind": "number", "whole": False}, {"q": "nan"}, None),
        ({"kind": "number", "whole": False}, {"q": "1e999"}, None),
        ({"kind": "text"}, {"q": "=1+1\r\n<b>é\0"}, "=1+1\n<b>é"),
        ({"kind": "text"}, {"q": "  "}, None),
        ({"kind": "text"}, {"q": "a" * 5001}, None),
    ],
)
def test_each_kind_of_item_takes_only_what_it_offers(item, form, stored):
    person = walk(arrive(make_survey({"name": "q", "text": "?", **item})), until="questionnaire")
    errors = submit(person, {"page": "1.1", **form})
    assert list(errors) == ([] if stored else ["q"])
    assert person.answers.filter(item="q").values_list("value", flat=True).first() == stored
    assert person.status == ("completed" if stored else "active")


@pytest.mark.parametrize(
    ("answers", "exit"),
    [
        ({}, "completed"),
        ({"alert_1": "1"}, "completed"),
        ({"alert_1": "1", "alert_2": "1"}, "failed_attention"),
        ({"understood": "b"}, "failed_comprehension"),
        ({"consent": "no"}, "no_consent"),
    ],
)
def test_each_exit_has_its_own_code(answers, exit):
    study = make_study()
    person = walk(arrive(study), answers)
    assert (person.status, ending(person).code) == (exit, getattr(study, f"prolific_code_{exit}"))
    consented = exit != "no_consent"
    assert (ending(person).debrief is not None) == consented
    assert Consent.objects.exists() == person.answers.exists() == consented


def test_a_second_try_at_the_check_is_kept_beside_the_first():
    person = walk(arrive(make_study()), until="check")
    wrong = form_for(current_page(person), {"understood": "b"})
    submit(person, wrong)
    submit(person, wrong)
    assert "last try" in current_page(person).content.notice
    tries = walk(person).answers.filter(item="understood").order_by("attempt")
    assert list(tries.values_list("attempt", "value", "correct")) == [
        (1, "b", False),
        (2, "a", True),
    ]
    assert person.status == "completed"


def test_no_page_can_be_skipped_or_answered_again():
    person = walk(arrive(make_study()), until="views")
    for token in ("3.1", "4.1", "1.1", "2.2", ""):
        assert submit(person, form_for(current_page(person)) | {"page": token}) == {}
    assert (Participant.objects.get().step, person.answers.count()) == ("views", 2)
    with pytest.raises(ValueError, match="not reached an exit"):
        ending(person)


@pytest.mark.parametrize("table", ["studies_visit", "studies_answer"])
def test_a_page_that_cannot_be_stored_is_not_passed(table):
    person = walk(arrive(make_study()), until="end")

    def disk_full(execute, sql, *rest):
        if sql.startswith(f"INSERT INTO {table}"):
            raise DatabaseError
        return execute(sql, *rest)

    with connection.execute_wrapper(disk_full), pytest.raises(DatabaseError):
        walk(person)
    assert person.status == Participant.objects.get().status == "active"
    assert not person.answers.filter(step="end").exists()


def test_consent_times_and_signals_are_recorded():
    person = arrive(make_study())
    agreed = person.started_at + timedelta(seconds=40)
    walk(person, until="check", now=agreed)
    signals = {"pastes": "2", "tab_leaves": "-1"}
    submit(person, form_for(current_page(person)) | signals, now=agreed + timedelta(seconds=7.5))
    assert list(person.visits.order_by("pk").values_list("seconds", "pastes", "tab_leaves")) == [
        (40, 0, 0),
        (7.5, 2, 0),
    ]
    consent = Consent.objects.get()
    assert consent.given_at == agreed
    for words in ("By The Test Lab.", "pasting text", "leaving this tab", "180 days"):
        assert words in consent.text


def test_withdrawing_deletes_the_answers_but_not_the_pay():
    study = make_study()
    done, halfway = walk(arrive(study)), walk(arrive(study), until="views")
    other_tab = Participant.objects.get(pk=halfway.pk)
    withdraw(done)
    withdraw(halfway)
    walk(other_tab)
    for person in (done, other_tab):
        assert (person.status, person.answers.count(), person.visits.count()) == ("withdrawn", 0, 0)
    assert ending(done).code == study.prolific_code_completed
    assert ending(halfway).code == study.prolific_code_no_consent


def test_a_manipulation_check_is_scored_by_condition_and_ends_nothing():
    roles = ["applicant", "manager"]
    item = {"name": "q", "text": "?", "kind": "choice", "options": roles}
    factors = [{"name": "role", "levels": [{"name": role} for role in roles]}]
    study = make_survey(item | {"purpose": "manipulation", "expects": "role"}, factors=factors)
    people = [walk(arrive(study), {"q": "manager"}) for _ in roles]
    assert {(p.levels["role"], p.answers.get(item="q").correct, p.status) for p in people} == {
        ("applicant", False, "completed"),
        ("manager", True, "completed"),
    }
