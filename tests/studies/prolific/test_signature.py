import pytest

from explainers.errors import InputError
from studies.prolific.signature import verify_link

URL = "http://testserver/s/hiring/"
IDS = {"PROLIFIC_PID": "person", "STUDY_ID": "study", "SESSION_ID": "session"}


def verify(query):
    verify_link(url=URL, query=query, workspace="lab")


def test_signed_links_pass_on_one_request_for_the_keys(prolific):
    verify(prolific.sign(URL, IDS))
    verify(prolific.sign(URL, IDS, age=100))
    assert len(prolific.requests) == 1


@pytest.mark.parametrize(
    "fault",
    [
        {"age": 140},
        {"workspace": "another"},
        {"iss": "someone else"},
        {"aud": "http://testserver/s/another/"},
        {"sub": "another"},
        {"key": "second", "key_id": "first"},
        {"key": "second"},
    ],
)
def test_a_wrong_token_is_refused(prolific, fault):
    with pytest.raises(InputError, match="could not be verified"):
        verify(prolific.sign(URL, IDS, **fault))


@pytest.mark.parametrize("edit", [{"PROLIFIC_PID": "x"}, {"STUDY_ID": "x"}, {"prolific_token": ""}])
def test_an_edited_link_is_refused(prolific, edit):
    with pytest.raises(InputError, match="could not be verified"):
        verify(prolific.sign(URL, IDS) | edit)


def test_a_new_key_is_fetched_but_unknown_keys_are_not_asked_for_again(prolific):
    verify(prolific.sign(URL, IDS))
    prolific.key_ids.append("second")
    verify(prolific.sign(URL, IDS, key="second"))
    with pytest.raises(InputError):
        verify(prolific.sign(URL, IDS, key_id="unknown"))
    assert len(prolific.requests) == 2


def test_missing_keys_admit_nobody(prolific):
    prolific.faults = [(503, {}, {})]
    with pytest.raises(InputError, match="could not reach Prolific"):
        verify(prolific.sign(URL, IDS))
