import pytest

from explainers.errors import InputError
from studies.models import ProlificProfile
from studies.prolific.demographics import Merged, fetch_demographics, merge_demographics
from tests.studies.prolific.people import take_part, tied_study
from tests.studies.prolific.stand_in import TOKEN

pytestmark = pytest.mark.django_db
HEADER = "Submission id,Participant id,Status,Started at,Time taken,Completion code,Age,Sex\n"


def export(*people):
    rows = (f"s1,{pid},APPROVED,2026-03-01T10:00:00Z,600,DONE,{rest}\n" for pid, rest in people)
    return HEADER + "".join(rows)


def test_only_demographics_are_kept_and_only_with_consent(prolific):
    study = tied_study(prolific)
    pid = take_part(study, prolific).pid
    declined = take_part(study, prolific, answers={"consent": "no"}).pid
    prolific.export = export((pid, "31,Female"), (declined, "40,Male"), ("stranger", "22,Male"))
    assert fetch_demographics(study, token=TOKEN) == Merged(matched=1, unmatched=2)
    assert ProlificProfile.objects.get().values == {"Age": "31", "Sex": "Female"}

    later = export((pid, "CONSENT_REVOKED,DATA_EXPIRED"))
    merge_demographics(study, content=later.encode(), name="export.csv")
    assert ProlificProfile.objects.get().values == {}


def test_another_file_is_refused(prolific):
    with pytest.raises(InputError, match='no column "Participant id"'):
        merge_demographics(tied_study(prolific), content=b"a,b\n1,2\n", name="other.csv")
