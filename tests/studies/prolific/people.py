"""A study that is tied to the stand-in, and people whom both sides know."""

from studies.flow.entry import enter
from tests.studies.factories import make_study, prolific_ids, walk

STUDY_ID = "a" * 24
CODES = {
    "code_completed": "DONE",
    "code_no_consent": "NO",
    "code_failed_comprehension": "UNCLEAR",
    "code_failed_attention": "ASLEEP",
}


def tied_study(prolific, owner=None, **overrides):
    prolific.rows[STUDY_ID] = {}
    return make_study(owner, prolific={"study_ids": [STUDY_ID], **CODES}, **overrides)


def take_part(study, prolific, status="AWAITING REVIEW", code="DONE", answers=None, until=None):
    """Returns their Prolific ids. Without a status, Prolific does not list them."""
    ids = prolific_ids(STUDY_ID)
    walk(enter(study, ids=ids), answers, until=until)
    if status:
        prolific.submit(STUDY_ID, ids.pid, ids.session_id, status, code)
    return ids
