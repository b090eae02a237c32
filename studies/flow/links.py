"""The addresses of a study, and the signed parts of them."""

from urllib.parse import urlencode
from uuid import UUID

from django.core import signing

from studies.models import Participant, Revision, Study

PROLIFIC_PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
COMPLETION_URL = "https://app.prolific.com/submissions/complete?cc="
SIMULATION = "simulation"
SIMULATION_SECONDS = 24 * 3600


def entry_path(study: Study, *, role: str = "") -> str:
    """The plain link. With `role`, the link for people who really hold that role."""
    query = f"?{urlencode({'role': _role_signer(study).sign(role)})}" if role else ""
    return f"/s/{study.slug}/{query}"


def prolific_path(study: Study, *, role: str = "") -> str:
    """The link to give Prolific, with the placeholders that it fills in."""
    placeholders = "&".join(f"{name}={{{{%{name}%}}}}" for name in PROLIFIC_PARAMETERS)
    return f"{entry_path(study, role=role)}{'&' if role else '?'}{placeholders}"


def page_path(participant: Participant) -> str:
    return f"/s/{participant.study.slug}/{participant.key}/"


def role_in(study: Study, signed: str) -> str:
    """Raises `BadSignature` unless this study's link gave the role."""
    return _role_signer(study).unsign(signed)


def simulation_marker(revision: Revision) -> dict[str, str]:
    """Added to the entry link's query, it makes a simulated participant on that revision."""
    return {SIMULATION: signing.dumps(str(revision.pk), salt=f"simulation/{revision.study_id}")}


def simulated_revision(study: Study, marker: str) -> UUID:
    return UUID(signing.loads(marker, salt=f"simulation/{study.pk}", max_age=SIMULATION_SECONDS))


def _role_signer(study: Study) -> signing.Signer:
    return signing.Signer(salt=f"role/{study.pk}")
