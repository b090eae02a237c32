"""The lists to approve and to bonus. What has been listed once is never listed again."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from math import ceil
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet, Sum

from explainers.errors import InputError
from studies.flow.frozen import frozen
from studies.models import Payment, PaymentList, Recruitment, Study, Submission
from studies.prolific.pay import decimal
from studies.prolific.reconciliation import AWAITING, COMPLETED, PAID, Person, people

Kind = PaymentList.Kind
# The most that Prolific advises for one request.
LONGEST = {Kind.APPROVE: 1000, Kind.BONUS: 200}
LARGEST_BONUS = 10_000


@dataclass(frozen=True)
class Due:
    submission: Submission
    amount: int = 0


def approvals_due(study: Study) -> list[Due]:
    """Finishing is all that counts: quality flags, exclusions and a later withdrawal do not."""
    listed = set(_listed(study, Kind.APPROVE).values_list("prolific_pid", flat=True))
    return [
        Due(submission)
        for person, submission in _finishers(study)
        if submission.status == AWAITING and person.prolific_pid not in listed
    ]


def bonuses_due(study: Study) -> list[Due]:
    """Each finisher's whole bonus, less what earlier lists gave them."""
    flat = Recruitment.objects.filter(study=study).values_list("bonus", flat=True).first() or 0
    listed = dict(_listed(study, Kind.BONUS).values_list("prolific_pid").annotate(Sum("amount")))
    won = _won_by_points(study)
    owed = [
        Due(row, flat + won.get(person.prolific_pid, 0) - listed.get(person.prolific_pid, 0))
        for person, row in _finishers(study)
    ]
    return [due for due in owed if due.amount > 0]


def _won_by_points(study: Study) -> dict[str, int]:
    """At the value that each person's own version promised, rounded up. Nobody loses pay."""
    winners = study.participants.real().filter(points__gt=0).exclude(identity=None)
    return {
        # In floating point, 100 x 0.07 is a hair over 7.
        pid: ceil(points * Decimal(str(frozen(revision).design.prolific.point_value)))
        for pid, points, revision in winners.values_list(
            "identity__prolific_pid", "points", "revision"
        )
    }


def set_bonus(study: Study, *, amount: int) -> None:
    if not 0 <= amount <= LARGEST_BONUS:
        raise InputError(f"Give a bonus from 0 to {decimal(LARGEST_BONUS)}, in pounds or dollars.")
    Recruitment.objects.update_or_create(study=study, defaults={"bonus": amount})


@transaction.atomic
def make_lists(study: Study, *, kind: str, actor: User | None = None) -> list[PaymentList]:
    """List everyone who is due, in as many lists as Prolific needs."""
    # The lock makes a second click wait for the first, and then find nobody due.
    recruitment = Recruitment.objects.select_for_update().filter(study=study).first()
    if not recruitment or not recruitment.reconciled_at:
        raise InputError("Reconcile with Prolific first: the lists are made from its submissions.")
    by_study = defaultdict(list)
    for due in approvals_due(study) if kind == Kind.APPROVE else bonuses_due(study):
        by_study[due.submission.prolific_study_id].append(due)
    size = LONGEST[Kind(kind)]
    return [
        _record(PaymentList(study=study, kind=kind, author=actor), dues[start : start + size])
        for dues in by_study.values()
        for start in range(0, len(dues), size)
    ]


def as_text(payment_list: PaymentList) -> str:
    """Participant ids, a line each; for bonuses, each with its amount in pounds or dollars."""
    payments = payment_list.payments.all()
    if payment_list.kind == Kind.APPROVE:
        return "\n".join(payment.prolific_pid for payment in payments)
    return "\n".join(f"{payment.prolific_pid},{decimal(payment.amount)}" for payment in payments)


def as_request(payment_list: PaymentList) -> dict[str, Any]:
    """The body for Prolific's submissions/bulk-approve/ or submissions/bonus-payments/."""
    if payment_list.kind == Kind.APPROVE:
        return {"submission_ids": [payment.session_id for payment in payment_list.payments.all()]}
    return {"study_id": payment_list.prolific_study_id, "csv_bonuses": as_text(payment_list)}


def _finishers(study: Study) -> Iterator[tuple[Person, Submission]]:
    for person in people(study):
        submission = person.submission
        if person.exit == COMPLETED and submission and submission.status in (AWAITING, *PAID):
            yield person, submission


def _listed(study: Study, kind: str) -> QuerySet[Payment]:
    return Payment.objects.filter(payment_list__study=study, payment_list__kind=kind).order_by()


def _record(payment_list: PaymentList, dues: list[Due]) -> PaymentList:
    payment_list.prolific_study_id = dues[0].submission.prolific_study_id
    payment_list.save()
    Payment.objects.bulk_create(
        Payment(
            payment_list=payment_list,
            prolific_pid=due.submission.prolific_pid,
            session_id=due.submission.session_id,
            amount=due.amount,
        )
        for due in dues
    )
    return payment_list
