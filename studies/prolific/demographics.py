"""Joining Prolific's demographic export to the participants."""

from dataclasses import dataclass

from audit import intake
from explainers.errors import InputError
from studies.models import Participant, ProlificProfile, Study
from studies.privacy import require_within_retention
from studies.prolific.client import Prolific
from studies.prolific.reconciliation import prolific_study_ids

PERSON = "participant id"
# With these, an exported row could be traced to its Prolific account.
RECORDS = ("status", "time taken", "completion code", "total approvals", "url")
RECORD_ENDINGS = (" id", " at")
MISSING = ("", "CONSENT_REVOKED", "DATA_EXPIRED")
WITHOUT_CONSENT = (Participant.Status.NO_CONSENT, Participant.Status.WITHDRAWN)


@dataclass(frozen=True)
class Merged:
    matched: int
    unmatched: int

    def __str__(self) -> str:
        return (
            f"Demographics merged for {self.matched:,}. "
            f"Rows without a consenting participant here: {self.unmatched:,}."
        )


def fetch_demographics(study: Study, *, token: str) -> Merged:
    study_ids = prolific_study_ids(study)
    with Prolific(token) as prolific:
        exports = [prolific.demographics(study_id) for study_id in study_ids]
    merged = [merge_demographics(study, content=export, name="export.csv") for export in exports]
    return Merged(sum(part.matched for part in merged), sum(part.unmatched for part in merged))


def merge_demographics(study: Study, *, content: bytes, name: str) -> Merged:
    """A later export replaces an earlier one, so revoked consent empties what was stored."""
    require_within_retention(study)
    rows = _read_export(content, name)
    consenting = study.identities.filter(
        participant__kind=Participant.Kind.REAL, participant__consent__isnull=False
    ).exclude(participant__status__in=WITHOUT_CONSENT)
    profiles = [
        ProlificProfile(participant_id=participant, values=rows[pid])
        for pid, participant in consenting.values_list("prolific_pid", "participant")
        if pid in rows
    ]
    ProlificProfile.objects.bulk_create(
        profiles, update_conflicts=True, unique_fields=["participant"], update_fields=["values"]
    )
    return Merged(len(profiles), len(rows) - len(profiles))


def _read_export(content: bytes, name: str) -> dict[str, dict[str, str]]:
    cells = intake.read_table(content, name).cells
    headings = {heading.strip().lower().replace("_", " "): heading for heading in cells.columns}
    if PERSON not in headings:
        raise InputError(
            f'{name} has no column "Participant id". Use the demographic export of the study\'s '
            "page on Prolific."
        )
    kept = [
        heading
        for plain, heading in headings.items()
        if plain not in RECORDS and not plain.endswith(RECORD_ENDINGS)
    ]
    rows: dict[str, dict[str, str]] = {}
    for row in cells.to_dict("records"):
        known = {key.strip(): value for key in kept if (value := row[key].strip()) not in MISSING}
        # Someone who returned one submission and finished another has two rows.
        if pid := row[headings[PERSON]].strip():
            rows.setdefault(pid, {}).update(known)
    return rows
