from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from explainers.errors import InputError
from studies.design.freezing import amend_study
from studies.erasure import erase, participant_with
from studies.flow.entry import enter
from studies.flow.places import withdraw
from studies.models import Payment, Visit
from studies.prolific import payments
from studies.prolific.pay import Pay, pence
from studies.prolific.reconciliation import reconcile
from tests.studies.factories import walk
from tests.studies.prolific.people import take_part, tied_study
from tests.studies.prolific.stand_in import TOKEN


@pytest.fixture
def study(db, prolific):
    return tied_study(prolific)


def listed(study, kind):
    reconcile(study, token=TOKEN)
    lists = payments.make_lists(study, kind=kind)
    return sorted(line for each in lists for line in payments.as_text(each).splitlines())


def test_everyone_who_finished_and_awaits_review_is_listed_once(study, prolific):
    due = [take_part(study, prolific, code=code).pid for code in ("DONE", "NOCODE", "DONE")]
    Visit.objects.update(pastes=5, tab_leaves=5)
    study.participants.update(excluded="Careless")
    withdraw(participant_with(study, identifier=due[2]))
    take_part(study, prolific, "APPROVED")
    take_part(study, prolific, "RETURNED")
    take_part(study, prolific, until="views")
    take_part(study, prolific, answers={"alert_1": "1", "alert_2": "1"})

    assert listed(study, "approve") == sorted(due)
    assert listed(study, "approve") == []
    late = take_part(study, prolific)
    assert listed(study, "approve") == [late.pid]
    assert payments.as_request(study.payment_lists.first()) == {"submission_ids": [late.session_id]}


def test_a_bonus_is_in_pounds_and_only_ever_topped_up(study, prolific):
    first = take_part(study, prolific, "APPROVED").pid
    payments.set_bonus(study, amount=150)
    assert listed(study, "bonus") == [f"{first},1.50"]
    assert listed(study, "bonus") == []

    second = take_part(study, prolific).pid
    payments.set_bonus(study, amount=205)
    assert listed(study, "bonus") == sorted([f"{first},0.55", f"{second},2.05"])
    payments.set_bonus(study, amount=100)
    assert listed(study, "bonus") == []


def test_points_are_paid_once_at_the_value_that_each_person_was_promised(study, prolific):
    lines = []
    for value, points, amount in ((0.07, 100, "0.17"), (2.5, 3, "0.18"), (3, -40, "0.10")):
        study.prolific_point_value = value
        study.save()
        amend_study(study, reason="Another value")
        pid = take_part(study, prolific).pid
        study.participants.filter(identity__prolific_pid=pid).update(points=points)
        lines.append(f"{pid},{amount}")
    payments.set_bonus(study, amount=10)
    assert listed(study, "bonus") == sorted(lines)
    assert listed(study, "bonus") == []


def test_an_erasure_neither_loses_pay_nor_repeats_it(study, prolific):
    ids = take_part(study, prolific)
    payments.set_bonus(study, amount=50)
    for kind in ("approve", "bonus"):
        reconcile(study, token=TOKEN)
        with pytest.raises(InputError, match="due pay"):
            erase(participant_with(study, identifier=ids.pid))
        assert len(listed(study, kind)) == 1
    erase(participant_with(study, identifier=ids.pid))
    walk(enter(study, ids=ids))
    assert listed(study, "bonus") + listed(study, "approve") == []


def test_a_long_list_is_split(study, prolific, monkeypatch):
    monkeypatch.setitem(payments.LONGEST, "approve", 2)
    for _ in range(3):
        take_part(study, prolific)
    assert len(listed(study, "approve")) == 3
    assert [each.payments.count() for each in study.payment_lists.all()] == [1, 2]


def test_two_clicks_at_once_make_one_list(transactional_db, prolific):
    study = tied_study(prolific)
    take_part(study, prolific)
    payments.set_bonus(study, amount=50)
    reconcile(study, token=TOKEN)

    def click(_):
        payments.make_lists(study, kind="bonus")
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(click, range(4)))
    assert Payment.objects.count() == 1


def test_a_list_needs_a_reconciliation(study):
    with pytest.raises(InputError, match="Reconcile"):
        payments.make_lists(study, kind="approve")


def test_pay_is_judged_by_the_hour():
    pay = Pay(150, "GBP", minutes=20)
    assert (pay.hourly, pay.top_up, pay.is_fair) == ("£4.50", "£0.50", False)
    assert Pay(300, "USD", minutes=15).is_fair


def test_amounts_are_read_exactly():
    assert [pence(typed) for typed in ("0.29", "£1.1", " 2 ")] == [29, 110, 200]
    for typed in ("1,50", "-1", "0.005", "nan", ""):
        with pytest.raises(InputError, match="no amount"):
            pence(typed)
