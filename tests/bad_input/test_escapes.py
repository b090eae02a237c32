"""JSON and YAML write an emoji as two halves, and a text that was cut short may keep only one."""

import json

import pytest
from django.core.files.base import ContentFile
from rest_framework.test import APIClient

from audit.documents.yaml_files import read_yaml
from audit.uploads.waiting import save_upload
from explainers.errors import InputError, Setting, with_options
from studies.drafts.study_files import parse_design
from studies.scale_import.qualtrics.survey import read_qsf
from tests.bad_input import files
from tests.studies.factories import small_design

TYPED, READ = "Fair \U0001f600\0 or \ud83d", "Fair \U0001f600 or \ufffd"


def test_a_study_file_written_as_json_keeps_its_emoji():
    assert parse_design(json.dumps(small_design() | {"title": TYPED})).title == READ


def test_names_in_yaml_are_mended_too():
    assert read_yaml(json.dumps({TYPED: [TYPED]}), "schema file", "").data == {READ: [READ]}


def test_a_qualtrics_question_that_was_cut_short_is_read():
    survey = json.loads(json.dumps(files.SURVEY))
    survey["SurveyElements"][1]["Payload"]["QuestionText"] = TYPED
    assert READ in str(read_qsf(json.dumps(survey).encode(), "scale.qsf"))


@pytest.mark.parametrize(
    ("body", "message"),
    [(json.dumps({"ties": TYPED}), READ), ("[" * 5000 + "]" * 5000, "nested too deeply")],
    ids=["halves", "depth"],
)
def test_the_api_names_the_mistake(auditor, body, message):
    upload = save_upload(owner=auditor, file=ContentFile(files.csv(), "people.csv"))
    client = APIClient()
    client.force_authenticate(auditor)
    response = client.post(
        f"/api/v1/uploads/{upload.pk}/check/", body, content_type="application/json"
    )
    assert response.status_code == 400
    assert message in response.json()["detail"]


def test_a_message_that_quotes_half_an_emoji_can_be_shown():
    error = InputError(TYPED, Setting("score"))
    assert (str(error), with_options(error.phrases)) == (READ, f"{READ} (--score)")
