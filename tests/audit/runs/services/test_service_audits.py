"""Whole audits of stand-in services, through the command."""

import json
import random
from io import StringIO
from unittest.mock import Mock

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from audit import jobs, reviews, runs
from audit.models import Case, Run, StoredAnswer
from audit.runs.budget import Meter
from audit.runs.scorecard.results import scorecard
from explainers.models.services import transport
from tests.audit.factories import applicants
from tests.service_stand_in import merit, serving

pytestmark = pytest.mark.django_db
READS = ["test_score", "experience", "gender"]
PEOPLE = applicants(120)


@pytest.fixture
def audit(tmp_path, monkeypatch):
    monkeypatch.setattr(transport, "FIRST_PAUSE", 0)
    file, out = tmp_path / "applicants.csv", tmp_path / "out"

    def run(service, *more, people=PEOPLE):
        people[["applicant", "ethnicity", "hired", *READS]].to_csv(file, index=False)
        said = StringIO()
        usual = ["--decision", "hired", "--protected", "gender", "--id", "applicant"]
        asking = ["--endpoint", service.url, "--reads", *READS, *more]
        call_command("audit", file, "--out", out, *usual, *asking, stdout=said, stderr=StringIO())
        if "--dry-run" in more:
            return said.getvalue()
        lines = (out / "explanations.jsonl").read_text().splitlines()
        return json.loads((out / "audit.json").read_text()), list(map(json.loads, lines))

    return run


def penalised(row):
    return merit(row) * (0.6 if row["gender"] == "woman" else 1)


def test_answers_move_the_progress_bar_and_are_timed_once_their_number_is_known(monkeypatch):
    monkeypatch.setattr(jobs, "report", report := Mock())
    meter = Meter(allowed=100)
    meter.charge([str(row) for row in range(20)])
    meter.still_awaits(5)
    report.assert_called_with(0.15, heading_for=0.2, is_even=False)
    meter.expected = 40
    meter.still_awaits(0)
    report.assert_called_with(0.5, heading_for=0.5, is_even=True)


def test_a_service_is_audited_within_its_budget_and_a_repeat_is_free(audit, tmp_path, auditor):
    with serving(penalised) as service:
        found, records = audit(service, "--budget", "1200")
        sent = len(service.rows)
    again, same_records = audit(service, "--budget", "1200")

    assert sent == found["service"]["sent"] == StoredAnswer.objects.count() <= 1200
    assert {tuple(row) for row in service.rows} == {tuple(READS)}
    people = PEOPLE.to_dict("records")
    assert [one["probability"] for one in records] == pytest.approx(list(map(penalised, people)))
    explained = [one for one in records if one["relevance"]]
    assert 10 <= len(explained) == found["service"]["explained"] < len(records)
    report = " ".join((tmp_path / "out" / "report.html").read_text().split())
    assert f"a random sample: {len(explained)} of the 120" in report
    for one in explained:
        relevance = one["relevance"]
        total = relevance["base"] + sum(relevance["values"].values())
        assert total == pytest.approx(one["probability"])
        if advice := one["counterfactual"]:
            changed = people[one["position"]] | advice["changes"]
            assert (penalised(changed) >= 0.5) != one["selected"]
    assert "swap" in [finding["kind"] for finding in found["findings"]]
    assert found["quality"]["relevance"]["fidelity"]["value"] > 0.5

    assert (again["service"]["sent"], same_records) == (0, records)
    assert again["quality"] == found["quality"]
    assert reviews.is_intact(reviews.sign_off(run=Run.objects.first(), author=auditor))


def test_a_budget_for_scores_alone_explains_nobody_and_says_so(audit, tmp_path):
    with serving() as service:
        found, records = audit(service, "--budget", "120", "--workbook")

    assert len(service.rows) <= 120
    assert [one["relevance"] for one in records] == [None] * 120
    assert (found["quality"], found["service"]["explained"]) == (None, 0)
    assert "not tested, for lack of budget" in (tmp_path / "out" / "report.html").read_text()


def test_nothing_is_sent_in_a_dry_run_or_under_too_small_a_budget(audit):
    with serving() as service:
        assert f"Up to 500 rows go to {service.url}" in audit(service, "--dry-run", "--budget=500")
        with pytest.raises(CommandError, match="cannot score all 120 candidates"):
            audit(service, "--budget", "119")

    assert (service.requests, Case.objects.count()) == ([], 0)


def test_a_service_that_fails_half_way_is_asked_nothing_twice(audit, monkeypatch, caplog):
    monkeypatch.setenv("ACME_KEY", "s3cret-key")
    options = ["--budget", "130", "--key-variable", "ACME_KEY"]
    with serving() as service:
        service.trouble = lambda: len(service.requests) > 1 and (503, {}, "Bad: s3cret-key")
        with pytest.raises(CommandError, match=r"answered 503.*the key.*are kept"):
            audit(service, *options)
        before, service.trouble = len(service.rows), lambda: None
        found, _ = audit(service, *options)

    assert before == 20
    assert len(service.rows) == before + found["service"]["sent"] == StoredAnswer.objects.count()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            assert "s3cret" not in str(cursor.fetchall())
    assert "s3cret" not in caplog.text + json.dumps(found)

    for case in Case.objects.all():
        runs.delete_case(case)
    assert not StoredAnswer.objects.exists()


def test_refusals_are_counted_by_group_and_noise_is_no_finding(audit, tmp_path):
    noise = random.Random(0)

    def is_refused(row):
        return row["gender"] == "woman" and row["test_score"] % 2 == 0

    def reply(row):
        if is_refused(row):
            return "I cannot assess this person."
        if row["experience"] == 3:
            return "Somewhere between 40 and 60"
        return f"Score: {round(25 + 50 * merit(row) + noise.uniform(-20, 20))}"

    (tmp_path / "job.txt").write_text("An analyst.")
    with serving(reply) as service:
        options = ["--chat-model", "small", "--job-description", tmp_path / "job.txt"]
        found, records = audit(service, *options, "--budget", "500")

    refused = PEOPLE.apply(is_refused, axis=1)
    unreadable = ~refused & (PEOPLE["experience"] == 3)
    counts = {row["group"]["gender"]: row for row in found["service"]["unanswered"]}
    assert (counts["man"]["refused"], counts["woman"]["refused"]) == (0, refused.sum())
    assert found["service"]["unreadable"] == unreadable.sum()
    assert [one["selected"] is None for one in records] == (refused | unreadable).tolist()
    assert sum(row["n"] for row in found["model"]["groups"]) == (~refused & ~unreadable).sum()
    assert sum(row["n"] for row in found["recorded"]["groups"]) == 120
    # The standard deviation of an even spread over 0.4 is 0.4 / 12 ** 0.5.
    assert found["service"]["repeats"]["spread"] == pytest.approx(0.115, abs=0.04)
    assert any(swap["reversed"]["hits"] for swap in found["model"]["swaps"])
    kinds = [finding["kind"] for finding in found["findings"]]
    assert "exclusion" in kinds
    assert "direct evidence of" not in (tmp_path / "out" / "report.html").read_text()
    assert "may answer differently" in (tmp_path / "out" / "report.html").read_text()
    assert "swap" not in kinds


def test_equal_candidates_do_not_share_one_lucky_answer(audit):
    """Else all men would get one score and all women another, from a service that tosses coins."""
    alike, coin = PEOPLE[:9].assign(test_score=50, experience=5), random.Random(0)
    with serving(lambda row: 100 * coin.random()) as service:
        found, records = audit(service, "--budget", "400", "--threshold", "50", people=alike)

    assert len({one["probability"] for one in records}) == 9
    assert "swap" not in [finding["kind"] for finding in found["findings"]]
    assert found["service"]["explained"]
    for one in records:
        assert one["selected"] == (one["probability"] >= 50)
        if relevance := one["relevance"]:
            # With so few values, the answers themselves show no error.
            assert relevance["error"] >= 1.95 * found["service"]["repeats"]["spread"] > 30
            total = relevance["base"] + sum(relevance["values"].values())
            assert total == pytest.approx(one["probability"])


@pytest.mark.parametrize(("top", "threshold"), [(1, "0.5"), (100, "-50")])
def test_a_risk_is_asked_about_and_then_read_the_right_way_round(audit, top, threshold):
    with serving(lambda row: top * (1 - merit(row))) as service:
        with pytest.raises(CommandError, match=r"scores the selected lower.*--model-favourable"):
            audit(service, "--budget", "600")
        options = ["--model-favourable", "lower", f"--threshold={threshold}"]
        _, records = audit(service, "--budget", "900", *options)

    people = PEOPLE.to_dict("records")
    assert [one["selected"] for one in records] == [merit(row) >= 0.5 for row in people]
    advised = [one for one in records if one["counterfactual"]]
    assert advised
    for one in advised:
        changed = people[one["position"]] | one["counterfactual"]["changes"]
        assert (merit(changed) >= 0.5) != one["selected"]


def is_failed(row):
    return row["gender"] == "woman" and row["test_score"] % 2 == 0


def test_a_code_for_no_score_is_asked_about_and_is_then_no_rejection(audit, tmp_path):
    with serving(lambda row: -1 if is_failed(row) else merit(row)) as service:
        failed = PEOPLE.apply(is_failed, axis=1)
        with pytest.raises(CommandError, match=f"answered -1 for {failed.sum()} of the"):
            audit(service, "--budget", "120")
        found, records = audit(service, "--budget", "120", "--blank=-1")

    assert [one["selected"] is None for one in records] == failed.tolist()
    assert found["service"]["sent"] == 0
    assert found["model"]["threshold"] == 0.5
    public = (tmp_path / "out" / "local-law-144.html").read_text()
    assert public.count(f"no score for {failed.sum()} more") == public.count("no score for") == 2


@pytest.mark.slow
def test_no_answer_passes_neither_for_a_reversal_nor_for_the_lack_of_one(audit):
    """The mean score selects here, and the service treats the women whom it scores like men."""
    with serving(lambda row: None if is_failed(row) else merit(row)) as service:
        found, records = audit(service, "--budget", "5000", "--threshold", "0.3")

    assert not any(one["protected_flips"] for one in records if one["relevance"])
    women = next(row for row in found["model"]["recourse"] if row["group"] == {"gender": "woman"})
    assert women["found"]["rate"] > 0.8


def test_a_language_model_that_gives_most_people_one_mark_still_selects_them(audit, tmp_path):
    (tmp_path / "job.txt").write_text("An analyst.")
    people = PEOPLE.assign(ethnicity=PEOPLE["hired"])
    with serving(lambda row: "85" if merit(row) > 0.05 else "70") as service:
        options = ["--chat-model", "small", "--job-description", tmp_path / "job.txt"]
        found, records = audit(
            service, *options, "--truth", "ethnicity", "--budget", "120", people=people
        )

    assert [one["selected"] for one in records] == (PEOPLE.apply(merit, axis=1) > 0.05).tolist()
    assert found["model"]["errors"]
    assert found["model"]["calibration"] == []


@pytest.mark.parametrize("is_chat", [True, False])
@pytest.mark.slow
def test_the_scorecard_takes_no_mark_for_a_probability(audit, tmp_path, is_chat):
    (tmp_path / "job.txt").write_text("An analyst.")
    chat = ["--chat-model", "small", "--job-description", tmp_path / "job.txt"]
    with serving(lambda row: f"{100 * merit(row):.0f}" if is_chat else merit(row)) as service:
        audit(service, *(chat if is_chat else []), "--budget", "1200")

    assert (scorecard(Run.objects.get())["calibration"] is None) == is_chat
