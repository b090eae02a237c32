"""Whose answers an export or an analysis reads: the real participants, or the simulated ones."""

from django.db.models import QuerySet

from studies.models import Participant, Revision, Study

# The status, in exports and reports, of someone who stopped without reaching an exit.
DROPPED_OUT = "dropped_out"


def participants_of(study: Study, *, simulated: bool) -> QuerySet[Participant]:
    everyone = Participant.objects.filter(study=study)
    return everyone.simulated() if simulated else everyone.real()


def version_for(study: Study, *, simulated: bool) -> Revision | None:
    """A rehearsal has the version that it was run on, which may be a draft's."""
    latest = participants_of(study, simulated=True).order_by("pk").last() if simulated else None
    return latest.revision if latest else study.revision
