"""A run from start to seal."""

import json
import weakref
from math import ceil
from unittest.mock import Mock, call

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from audit import jobs, runs
from audit.jobs.execution import run_next
from audit.models import Batch, Case, Classifier, Job, Run
from audit.runs import explaining, explanations, lifecycle, pipeline, sections, slices
from audit.runs.data import RunData
from audit.runs.scorecard import work as scorecard_work
from audit.storage.files import delete_folder, list_folder, load_bytes
from explainers.errors import InputError
from tests.audit.factories import applicants, finished, make_case, make_run
from tests.audit.saved_run import saved_run

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("family", ["logistic", "boosting", "forest"])
def test_a_stand_in_explains_every_candidate_exactly(family, monkeypatch):
    monkeypatch.setattr(lifecycle, "CHUNK_SIZE", 64)
    frame = applicants(100)
    frame["letter"] = frame["hired"].map({"yes": "welcome", "no": "regret"})
    frame.loc[::9, ["experience", "sport", "cv"]] = None
    frame.loc[1, "applicant"] = "0001"
    data = runs.open_run(make_run(train=family, frame=frame))
    records = data.records(range(100))

    assert data.columns == ["job", "test_score", "experience", "degree", "sport", "cv"]
    assert [(r["position"], r["id"]) for r in records] == list(enumerate(frame["applicant"]))
    assert [record["selected"] for record in records] == data.selected.tolist()
    own = data.model.predict(data.frame)[:, 1]
    for record, probability in zip(records, own, strict=True):
        relevance = record["relevance"]
        total = relevance["base"] + sum(relevance["values"].values())
        total = expit(total) if relevance["scale"] == "log-odds" else total
        assert (record["probability"], total) == pytest.approx((probability,) * 2, abs=1e-6)
        assert relevance["error"] is None
        assert all(data.ids[p["position"]] == p["id"] for p in record["prototypes"])

    held, model = data.held_out, data.summary["model"]
    assert model["auc"] == pytest.approx(roc_auc_score(data.recorded[held], own[held]))
    assert model["n"] == held.sum() < 35
    assert abs(data.selected[held].sum() - data.recorded[held].sum()) <= 1


def test_explaining_many_texts_does_not_keep_them_all(monkeypatch):
    data = RunData(saved_run())
    rows = data.rows([0, 1])
    first = data.explain(rows, [0, 1], counterfactuals=1)
    texts = weakref.ref(data.light_explainer.codec.fields[data.columns.index("cv")])
    monkeypatch.setattr("audit.runs.data._MOST_TEXT_BYTES_KEPT", 1)
    assert data.explain(rows, [0, 1], counterfactuals=1) == first
    assert texts() is None


def test_long_records_are_stored_small_and_read_back_whole():
    run = saved_run()
    records = runs.open_run(run).records(range(run.case.candidates))
    records[1]["counterfactual"] = {"changes": {"cv": "Zoë knows SQL.\n" * 1000}}
    before = len(load_bytes(explanations.chunk_path(run, 0)))
    explanations.save_chunk(run, 0, records)

    assert len(load_bytes(explanations.chunk_path(run, 0))) < before + 1000
    assert runs.open_run(run).records([2, 1]) == [records[2], records[1]]
    assert list(map(json.loads, b"".join(explanations.as_jsonl(run)).splitlines())) == records


def test_an_interrupted_run_resumes_to_the_same_result(monkeypatch):
    monkeypatch.setattr(lifecycle, "CHUNK_SIZE", 32)
    case = make_case(size=80, train="logistic")
    calm, disturbed = finished(runs.start_run(case=case)), runs.start_run(case=case)
    for _ in range(4):
        run_next()
    jobs.cancel(disturbed.batch)
    assert not run_next()
    # As after a crash between a job's work and its being marked as done.
    disturbed.batch.jobs.update(finished_at=None)
    jobs.retry(disturbed.batch)
    finished(disturbed)

    assert disturbed.sealed_sections == calm.sealed_sections
    assert runs.open_run(disturbed).records(range(80)) == runs.open_run(calm).records(range(80))
    assert runs.open_run(disturbed).summary["model"] == runs.open_run(calm).summary["model"]
    assert Classifier.objects.count() == 2


@pytest.mark.parametrize("job", [explaining.explain_chunk, scorecard_work.score_chunk])
def test_how_many_slices_fit_into_a_job_changes_no_byte(monkeypatch, job):
    monkeypatch.setattr("explainers.explainer.Explainer.pace", "slow")
    monkeypatch.setattr(slices, "FIRST_STARTS", (0, 5, 20))
    run = saved_run()
    Run.objects.update(sealed_sections=[])
    job(run.pk, 0)
    at_once = sections.results_hash(run, run.sealed_sections)
    monkeypatch.setattr(slices, "SAVE_SECONDS", 0)
    monkeypatch.setattr(jobs, "let_others_go_first", Mock(side_effect=jobs.Unfinished))
    for _slice in range(2):
        with pytest.raises(jobs.Unfinished):
            job(run.pk, 0)
    assert list_folder(f"{run.folder}/begun")[1]
    job(run.pk, 0)
    assert sections.results_hash(run, run.sealed_sections) == at_once
    assert not list_folder(f"{run.folder}/begun")[1]


@pytest.mark.parametrize(("most", "counts"), [(0.5, [1] * 5), (2, [2, 2, 1]), (9, [3, 2])])
def test_a_job_of_several_chunks_stores_each_candidate_in_place(monkeypatch, most, counts):
    run = saved_run()
    size = run.case.candidates
    expected = list(explanations.iter_records(run, range(size)))
    delete_folder(f"{run.folder}/explanations")
    run.chunk_size = ceil(size / 5)
    monkeypatch.setattr("explainers.explainer.Explainer.rows_at_once", int(most * run.chunk_size))
    monkeypatch.setattr(explaining, "open_run", lambda _: RunData(run))
    work = explaining.plan(RunData(run))
    for each in work:
        explaining.explain_chunk(**each.payload)
    assert [each.payload["count"] for each in work] == counts
    assert list(explanations.iter_records(run, range(size))) == expected


@pytest.mark.parametrize(
    ("positions", "pace", "starts"),
    [
        (range(1000), "brisk", [0]),
        (range(1000), "quick", [0, 20, 150]),
        (range(1000, 2000), "quick", [0]),
        (range(1000, 1300), "slow", [0, 2, 10, 40, 125, 250]),
    ],
)
def test_slices_are_cut_only_where_a_chunk_would_show_no_pace_in_time(positions, pace, starts):
    assert slices.slice_starts(positions, pace) == starts


def test_the_first_slice_sets_no_pace(monkeypatch):
    monkeypatch.setattr(jobs, "report", report := Mock())
    assert slices.in_slices(range(10, 20), [0, 2, 5], list, kept_in="begun") == [*range(10, 20)]
    assert report.mock_calls == [call(0.2, heading_for=0.5), call(0.5, heading_for=1)]


def test_without_a_model_the_decisions_alone_are_audited():
    run = make_run(train=None)
    summary, frame = runs.open_run(run).summary, applicants()
    women = next(g for g in summary["recorded"]["groups"] if g["group"] == {"gender": "woman"})
    hired = frame.loc[frame["gender"] == "woman", "hired"] == "yes"
    assert (women["n"], women["selected"]) == (len(hired), hired.sum())
    assert (summary["rows"], summary["model"], summary["quality"]) == (160, None, None)
    assert not Classifier.objects.exists()


def test_a_sealed_result_cannot_change_but_can_be_added_to():
    run = make_run(train=None, size=40)
    pipeline.seal(run.pk)
    with pytest.raises(InputError, match="cannot change"):
        sections.save_section(run, "summary", {})
    sections.save_section(run, "later", [1])
    assert sections.load_section(run, "later") == [1]
    assert sections.results_hash(run, run.sealed_sections) == run.results_hash


def test_results_stay_readable_when_the_model_is_not(settings):
    run = make_run(size=60)
    (settings.MEDIA_ROOT / run.classifier.folder / "model.skops").write_bytes(b"too old")
    data = RunData(run)
    (row,) = runs.candidate_rows(data, [59], explained=True)
    assert row["explanation"]["probability"] == row["probability"]
    assert data.summary["model"]["threshold"] == data.threshold


def test_deleting_a_case_leaves_nothing(settings):
    runs.delete_case(make_run(train=None, size=40).case)
    assert not any(model.objects.exists() for model in (Case, Batch, Job))
    assert not list((settings.MEDIA_ROOT / "cases").iterdir())


def test_a_case_with_many_classes_is_stored_but_has_no_fairness_audit():
    case = make_case(task="multiclass", decision="degree", truth=None, columns={})
    assert "degree" not in [column["name"] for column in case.schema["columns"]]
    with pytest.raises(InputError, match="decisions of two kinds"):
        runs.start_run(case=case)


def test_search_filters_and_orders():
    frame = applicants(40).assign(fit=np.arange(40) % 7)
    frame.loc[0, "cv"] = "Won prize 0012 (a.k.a. the Étoile)."
    data = runs.open_run(runs.start_run(case=make_case(frame=frame, score="fit")))

    def found(*query, **filters):
        return runs.search_candidates(data, *query, **filters).tolist()

    assert found("0012") == [11, 0]
    assert found("étoile (a.k") == [0]
    wanted = frame.query("gender == 'woman' and hired == 'yes' and cv.str.contains('SQL')")
    assert found("sql", recorded=True, groups={"gender": "woman"}) == wanted.index.tolist()
    assert found(order="-probability")[:3] == [6, 13, 20]
    assert found(groups={"gender": "nobody"}) == []
