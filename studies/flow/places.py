"""Giving up a place."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from studies.models import Participant, ProlificProfile


def release_places(participants: QuerySet[Participant], *, reason: str) -> int:
    """Give these places to others, as when Prolific reports a return. The answers stay."""
    return participants.filter(released="").update(released=reason)


@transaction.atomic
def withdraw(participant: Participant) -> None:
    """Delete their answers for good. What they are owed, and proof of their consent, remain."""
    # First, so that a submit in another request either finishes before this or is refused.
    Participant.objects.filter(pk=participant.pk).update(
        status=Participant.Status.WITHDRAWN, memory={}, last_seen_at=timezone.now()
    )
    participant.answers.all().delete()
    participant.visits.all().delete()
    ProlificProfile.objects.filter(participant=participant).delete()
    participant.refresh_from_db()
