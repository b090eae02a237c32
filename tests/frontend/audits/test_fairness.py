import csv
from io import BytesIO, StringIO

import pandas as pd
import pytest
from django.urls import reverse
from playwright.sync_api import expect

from audit import intake, jobs, reviews, runs
from audit.models import Batch, Run
from audit.runs.fairness import alternatives as fairness_alternatives
from audit.runs.fairness import results as stored
from audit.runs.fairness.exports import TABLES
from frontend.audits.fairness.views import pages
from tests.audit.factories import applicants, finished, make_run
from tests.audit.fairness.support import from_counts
from tests.audit.saved_run import saved_runs
from tests.chromium import assert_axe_passes

HOSTILE = "=1+1 <b>x</b>"


def full_run(owner, **settings):
    """Has every page. One group's name is a formula and markup, and some are blank."""
    frame = applicants(300).replace({"Asian": HOSTILE})
    frame.loc[:9, "ethnicity"] = ""
    frame["applied"] = [f"2025-{1 + at % 6:02}-15" for at in range(len(frame))]
    stages = [{"name": "Offer", "column": "hired"}]
    settings = {"by": "job", "stages": stages, "protected": ["gender", "ethnicity"]} | settings
    return make_run(owner, frame=frame, **settings)


def with_every_page():
    return {"full": full_run(None, controls=["test_score", "degree"], date="applied")}


def address(run, page="selection"):
    name = "fairness" if page == "selection" else f"fairness-{page}"
    return reverse(f"audits:{name}", args=[run.pk])


def rows_of(client, run, table):
    response = client.get(reverse("audits:fairness-table", args=[run.pk, table]))
    return list(csv.DictReader(StringIO(response.content.decode())))


def test_every_page_and_table_shows_the_run(client, auditor):
    run = saved_runs(with_every_page, auditor)["full"]
    client.force_login(auditor)
    html = {address(run, page): client.get(address(run, page)).text for page in pages(run)}
    assert len(html) == 14
    assert not any(HOSTILE in text for text in html.values())
    assert "Unknown for 10 candidates" in html[address(run)]

    tables = {table: rows_of(client, run, table) for table in TABLES}
    empty = {table for table, rows in tables.items() if not rows}
    assert empty == {"swaps", "exclusions", "positions", "name-test", "names"}
    for name in ("selection", "adjusted", "strata", "stages", "errors", "thresholds", "recourse"):
        assert tables[name][0].keys() >= {"z", "p_raw", "four_fifths", "shortfall", "robust"}, name
    woman, first = stored.results(run, "recorded")["groups"][1], tables["selection"][1]
    assert (first["subject"], first["group"]) == ("recorded", "gender=woman")
    assert [float(first[key]) for key in ("impact_ratio", "interval.low", "interval.high")] == [
        woman["impact_ratio"],
        *woman["interval"],
    ]
    assert {row["subject"] for row in tables["selection"]} == {"recorded", "stand-in"}

    report = client.get(reverse("audits:report", args=[run.pk])).text
    assert "Local Law 144" in report
    assert f"{woman['impact_ratio']:.3f}" in report


def test_a_group_that_never_meets_the_reference_names_its_own(client, auditor):
    counts = {("men", "A"): (50, 100), ("women", "A"): (20, 100)}
    counts |= {("others", "D"): (38, 40), ("men", "D"): (10, 40)}
    people, hired = from_counts(counts, "gender", "job")
    settings = {"decision": "hired", "protected": "gender", "by": "job"}
    case = intake.store_case(people.assign(hired=hired), settings, owner=auditor)
    run = runs.start_run(case=case)
    jobs.finish(run.batch)
    client.force_login(auditor)
    page = client.get(address(run)).text
    assert page.count("<small>against ") == 1
    assert "<small>against men</small>" in page


def test_pages_that_do_not_apply_are_absent_and_outsiders_see_none(client, auditor, outsider):
    run = make_run(auditor, train=None, truth=None, size=60)
    client.force_login(auditor)
    for page in ("strata", "stages", "thresholds", "recourse", "alternatives"):
        assert client.get(address(run, page)).status_code == 404
    assert "Mistakes need a truth column" in client.get(address(run, "errors")).text
    client.force_login(outsider)
    api = [f"/api/v1/runs/{run.pk}/{rest}" for rest in ("fairness/selection/", "probes/")]
    files = [address(run, "probes"), f"{address(run)}selection.csv"]
    for url in [*(address(run, page) for page in pages(run)), *files, *api]:
        assert client.get(url).status_code == 404


def test_the_api_pages_and_filters_a_table(client, auditor):
    run = full_run(auditor, train=None)
    client.force_login(auditor)
    base = f"/api/v1/runs/{run.pk}/fairness/"
    assert client.get(base).json() == list(TABLES)
    found = client.get(f"{base}strata/", {"stratum": "planner", "page_size": 2}).json()
    expected = [r for r in stored.all_strata_rows(run, "recorded") if r["stratum"] == "planner"]
    assert found["count"] == len(expected)
    assert found["results"] == [{"subject": "recorded"} | row for row in expected[:2]]
    assert (
        client.get(f"{base}strata/csv/").content == client.get(f"{address(run)}strata.csv").content
    )
    assert client.get(f"{base}nothing/").status_code == 404


@pytest.mark.parametrize("through_api", [False, True])
def test_probes_go_out_and_scores_come_back(client, auditor, through_api):
    run = make_run(auditor, train=None, size=60, protected=["gender"])
    client.force_login(auditor)
    api = f"/api/v1/runs/{run.pk}/probes/"
    probes = pd.read_csv(
        BytesIO(client.get(api if through_api else address(run, "probes")).content)
    )

    def send(scores):
        file = BytesIO(scores.to_csv(index=False).encode())
        file.name = "scores.csv"
        url = api if through_api else address(run, "swaps")
        return client.post(url, {"file": file, "threshold": 1})

    scores = probes.assign(score=(probes["gender"] == "man").astype(int))
    assert "Ask the vendor to score every row" in send(scores.iloc[1:]).text
    assert send(scores).status_code == (200 if through_api else 302)
    assert client.get(address(run, "swaps")).text.count(">100.0%<") == 2


@pytest.mark.slow
def test_alternatives_are_trained_on_request_and_can_be_audited(client, auditor):
    run = make_run(
        auditor, size=300, protected=["gender", "ethnicity"], ignore=["age", "degree"], columns={}
    )
    client.force_login(auditor)
    api = f"/api/v1/runs/{run.pk}/alternatives/"
    assert client.get(api).status_code == 404
    assert "unlawful" in client.get(address(run, "alternatives")).text
    assert client.post(api, {"protected": ["sport"]}).status_code == 400
    client.post(address(run, "alternatives"), {"protected": ["gender"]})
    assert "0 of 9 done" in client.get(address(run, "alternatives")).text
    assert "already" in client.post(api, {"protected": ["gender"]}).text

    jobs.finish(Batch.objects.latest("pk"))
    search = client.get(api).json()
    found = {point["name"]: point for point in search["alternatives"]}
    assert [point["problem"] for point in found.values()] == [None] * 9
    before = search["audited"]["lowest"]["impact_ratio"]
    for name in ("Without any proxy for gender", "CorrelationRemover, full", "ThresholdOptimizer"):
        assert found[name]["lowest"]["impact_ratio"] > before + 0.1
    page = client.get(address(run, "alternatives")).text
    assert "Accuracy against disparity: Gender" in page
    assert "Lowest impact ratio<small>by gender</small>" in page
    assert "Lowest impact ratio<small>by any other protected column</small>" in page
    assert list(search["audited"]["lowest_elsewhere"]["group"]) == ["ethnicity"]

    chosen = found["ThresholdOptimizer"]
    client.post(f"{address(run, 'alternatives')}{chosen['classifier']}/audit/")
    audit = finished(Run.objects.latest("pk"))
    assert client.post(f"{api}{chosen['classifier']}/audit/").json()["id"] == audit.pk
    by_gender = stored.results(audit, "model")["groups"][:2]
    assert min(row["impact_ratio"] for row in by_gender) == chosen["lowest"]["impact_ratio"]
    assert "unlawful" in client.get(address(audit)).text
    assert "gender" in runs.open_run(audit).records([0])[0]["relevance"]["values"]

    reviews.sign_off(run=run, author=auditor)
    assert "signed off" in client.post(api, {"protected": ["gender"]}).text
    assert fairness_alternatives.search(run)["state"] == "done"


def test_the_slider_moves_the_tables_and_the_pages_are_accessible_on_a_phone(
    page, sign_in, auditor
):
    run = saved_runs(with_every_page, auditor)["full"]
    sign_in(auditor)
    page.set_viewport_size({"width": 360, "height": 800})
    page.goto(address(run, "thresholds"))
    expect(page.get_by_role("status")).to_contain_text("the threshold that the audit uses")
    page.get_by_role("slider").press("End")
    last = runs.open_run(run).section(stored.thresholds_section("model"))[-1]
    expect(page.get_by_role("status")).to_contain_text(f"From {last['threshold']:.3f} up")
    men = last["groups"][0]
    expect(page.locator("#moved .groups").first).to_contain_text(f"{men['selected']} of {men['n']}")
    for name in pages(run):
        page.goto(address(run, name))
        assert page.evaluate("document.documentElement.scrollWidth") == 360, name
        if name in ("selection", "strata", "thresholds", "swaps"):
            assert_axe_passes(page)

    page.set_viewport_size({"width": 1100, "height": 800})
    page.goto(reverse("audits:report", args=[run.pk]))
    cut_off = "boxes => boxes.filter(b => b.scrollWidth > b.clientWidth).map(b => b.ariaLabel)"
    expect(page.locator(".crowded").first).to_be_visible()
    assert page.locator(".fairness .scroll").evaluate_all(cut_off) == []
