"""Erasing a participant on request."""

from django.db import transaction

from explainers.errors import InputError
from studies.flow.places import withdraw
from studies.models import Consent, Identity, Participant, Study, Submission
from studies.models.participants import new_key
from studies.prolific.payments import approvals_due, bonuses_due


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
    identity = Identity.objects.filter(participant=participant)
    due = (*approvals_due(participant.study), *bonuses_due(participant.study))
    unlisted = {each.submission.prolific_pid for each in due}
    if unlisted.intersection(identity.values_list("prolific_pid", flat=True)):
        raise InputError(
            "This person is due pay that is on no list yet, and erasing them would lose it. Make "
            "the lists to approve and to bonus first."
        )
    withdraw(participant)
    submissions = Submission.objects.filter(study=participant.study_id)
    submissions.filter(prolific_pid__in=identity.values("prolific_pid")).delete()
    identity.delete()
    Consent.objects.filter(participant=participant).delete()
    Participant.objects.filter(pk=participant.pk).update(key=new_key(), excluded="")
