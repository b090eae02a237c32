"""The analysis for pages and the API, worked out again only when something in it has changed."""

from hashlib import sha256

from django.core.cache import cache
from django.db.models import Q
from django.utils import timezone

from studies.analysis.people import open_answers, participants_of
from studies.models import Rehearsal, Study
from studies.statistics.undefined import Result

KEPT_SECONDS = 3600


def current_analysis(study: Study, *, simulated: bool) -> Result:
    from studies.analysis.dataset import load_dataset
    from studies.analysis.sections import analyse

    if study.revision_id is None and not participants_of(study, simulated=simulated).exists():
        return analyse(load_dataset(study, simulated=simulated))
    key = f"analysis/{study.pk}/{simulated}/{_fingerprint(study, simulated)}"
    if (analysis := cache.get(key)) is None:
        analysis = analyse(load_dataset(study, simulated=simulated))
        cache.set(key, analysis, KEPT_SECONDS)
    return analysis


def _fingerprint(study: Study, simulated: bool) -> str:
    """Answers never change, and each new one moves its participant's `last_seen_at`."""
    people = participants_of(study, simulated=simulated).annotate(
        idle=Q(held_until__lte=timezone.now())
    )
    fields = ("key", "last_seen_at", "status", "excluded", "released", "idle")
    tags = open_answers(study, simulated=simulated).filter(tags__isnull=False)
    state = (
        study.revision_id,
        study.state,
        list(Rehearsal.objects.filter(study=study).values_list("finished_at")),
        list(people.order_by("pk").values_list(*fields, "prolific_profile__values")),
        list(tags.values_list("pk", "tags")),
    )
    return sha256(repr(state).encode()).hexdigest()
