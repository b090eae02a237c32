"""Whose answers an export or an analysis reads: the real participants, or the simulated ones."""

from django.db.models import QuerySet

from studies.analysis.outcomes import items_of
from studies.flow.frozen import frozen
from studies.models import Answer, Participant, Revision, Study

# The status, in exports and reports, of someone who stopped without reaching an exit.
DROPPED_OUT = "dropped_out"


def participants_of(study: Study, *, simulated: bool) -> QuerySet[Participant]:
    everyone = Participant.objects.filter(study=study)
    return everyone.simulated() if simulated else everyone.real()


def version_for(study: Study, *, simulated: bool) -> Revision | None:
    """A rehearsal has the version that it was run on, which may be a draft's."""
    latest = participants_of(study, simulated=True).order_by("pk").last() if simulated else None
    return latest.revision if latest else study.revision


def open_answers(study: Study, *, simulated: bool) -> QuerySet[Answer]:
    participants = participants_of(study, simulated=simulated)
    written = {
        item.name
        for revision in participants.values_list("revision", flat=True).distinct()
        for item in items_of(frozen(revision).design).values()
        if item.kind == "text"
    }
    return Answer.objects.filter(participant__in=participants, item__in=written).order_by("pk")
