"""Erasing a participant on request, and forgetting Prolific ids when their time is up."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from explainers.errors import InputError
from studies.flow.places import withdraw
from studies.models import (
    Consent,
    Identity,
    Participant,
    PaymentList,
    ProlificProfile,
    Recruitment,
    Study,
    Submission,
)
from studies.models.participants import new_key


def participant_with(study: Study, *, identifier: str) -> Participant:
    """By their Prolific id or their pseudonym."""
    identifier = identifier.strip()
    found = (
        study.participants.filter(identity__prolific_pid=identifier).first()
        or study.participants.filter(pseudonym=identifier).first()
    )
    if found is None:
        raise InputError(
            "Nobody in this study has that Prolific id or pseudonym. Check it for typing errors."
        )
    return found


@transaction.atomic
def erase(participant: Participant) -> None:
    """Leave only an anonymous "withdrawn" in their condition, so that attrition stays true.

    Lines of payment lists stay until the retention period ends, or they could be paid again.
    """
    withdraw(participant)
    identity = Identity.objects.filter(participant=participant)
    submissions = Submission.objects.filter(study=participant.study_id)
    submissions.filter(prolific_pid__in=identity.values("prolific_pid")).delete()
    identity.delete()
    Consent.objects.filter(participant=participant).delete()
    ProlificProfile.objects.filter(participant=participant).delete()
    Participant.objects.filter(pk=participant.pk).update(key=new_key(), memory={}, excluded="")


def retention_days(study: Study) -> int:
    """The shortest period that any version promised."""
    promised = study.revisions.exclude(number=None).values_list("design__ethics", flat=True)
    days = (ethics["retention_days"] for ethics in promised)
    return min(days, default=study.ethics_retention_days)


def retention_ends(study: Study) -> datetime | None:
    return study.closed_at + timedelta(days=retention_days(study)) if study.closed_at else None


def require_within_retention(study: Study) -> None:
    if _has_expired(study):
        raise InputError("This study's retention period has ended, so it takes no Prolific ids.")


def apply_retention() -> list[Study]:
    """Forget the Prolific ids of every study whose period has ended. The answers stay."""
    expired = [study for study in _closed_with_ids() if _has_expired(study)]
    for study in expired:
        with transaction.atomic():
            study.identities.all().delete()
            study.submissions.all().delete()
            study.payment_lists.all().delete()
            Recruitment.objects.filter(study=study).update(reconciled_at=None)
    return expired


def _has_expired(study: Study) -> bool:
    end = retention_ends(study)
    return end is not None and end <= timezone.now()


def _closed_with_ids() -> QuerySet[Study]:
    identities, submissions, lists = (
        Exists(table.objects.filter(study=OuterRef("pk")))
        for table in (Identity, Submission, PaymentList)
    )
    return Study.objects.filter(identities | submissions | lists, state=Study.State.CLOSED)
