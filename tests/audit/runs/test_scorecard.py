import numpy as np
import pytest

from audit import jobs, reviews, runs
from audit.models import Batch
from audit.runs import sections
from audit.runs.scorecard import results, similarity
from explainers.errors import InputError
from explainers.quality import Bench, Scorecard
from explainers.quality.metrics import METRICS
from tests.audit.factories import make_run
from tests.audit.saved_run import saved_run


def test_headlines_are_the_means_of_each_candidates_own_scores_across_chunks(db, monkeypatch):
    monkeypatch.setattr(results, "CHUNK_SIZE", 50)
    data = runs.open_run(make_run(size=90))
    own = results.own_quality(data, range(90))
    for kind, measures in data.summary["quality"].items():
        assert list(measures) == ["fidelity", "stability", "coverage"]
        for key in ("fidelity", "stability"):
            scores = np.array([row[kind][key] for row in own], dtype=float)
            assert measures[key]["value"] == pytest.approx(np.nanmean(scores))
            assert measures[key]["undefined"] == np.isnan(scores).sum()

    fresh = Scorecard(Bench(data.explainer)).own_scores(np.arange(90))
    fresh = fresh[METRICS["relevance", "stability"]]
    stored = [row["relevance"]["stability"] for row in results.own_quality(data, range(89, -1, -1))]
    assert np.array(stored, dtype=float) == pytest.approx(fresh[::-1], abs=1e-4, nan_ok=True)


def test_other_similarity_settings_give_a_separate_result(auditor):
    run = saved_run(auditor)
    key = similarity.start_variation(run=run, weights={"cv": 0, "degree": 1}, radius=0.05)
    assert similarity.variation(run, key)["state"] == "running"
    assert similarity.start_variation(run=run, weights={"cv": 0.0}, radius=0.05) == key
    jobs.finish(Batch.objects.get(state="running"))

    assert similarity.variations(run) == [{"key": key, "weights": {"cv": 0}, "radius": 0.05}]
    card = similarity.variation(run, key)["scorecard"]
    assert max(pair["distance"] for pair in card["similarity"]["pairs"]) <= 0.05
    assert results.scorecard(run)["similarity"]["radius"] > 0.05
    assert sections.results_hash(run, run.sealed_sections) == run.results_hash


def test_settings_whose_scoring_stopped_can_be_asked_for_again(auditor):
    run = saved_run(auditor)
    key = similarity.start_variation(run=run, weights={}, radius=0.1)
    jobs.cancel(Batch.objects.get(state="running"))
    assert similarity.variation(run, key)["state"] == "cancelled"
    similarity.start_variation(run=run, weights={}, radius=0.1)
    assert similarity.variation(run, key)["state"] == "running"


def test_a_signed_or_full_run_takes_no_more_settings(auditor, monkeypatch):
    run = saved_run(auditor)
    monkeypatch.setattr(similarity, "MOST_VARIATIONS", 0)
    with pytest.raises(InputError, match="Start a new run"):
        similarity.start_variation(run=run, weights={}, radius=0.1)
    reviews.sign_off(run=run, author=auditor)
    with pytest.raises(InputError, match="signed off"):
        similarity.start_variation(run=run, weights={}, radius=0.1)
    assert not Batch.objects.filter(state="running")
