"""Times every page of an audit of the bundled case, over HTTP from `evenhand serve`.

    uv run python -m benchmarks.auditor_pages [--candidates 100000] [--train boosting]
        [--folder FOLDER] [--only TEXT]

The server is started afresh for every page. `first` is its first request after /healthz, so
nothing of the run is loaded; `later` is the median of the next five. FOLDER keeps the audit.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import httpx

from benchmarks.django_setup import set_up
from tests.installation import Installation, stop

REPEATS = 5
PAGES = [
    *("", "model/", "record/", "report/"),
    *(f"scorecard/{page}" for page in ("", "groups/", "similarity/", "compare/")),
    "candidates/",
    "candidates/?page=999",
    "candidates/?q=netball+sql&group-0=Woman&order=-probability",
    "candidates/?q=I+have+worked+with+data+for+years+and",
]


def audit(candidates: int, train: str | None) -> Any:
    from audit import bundled, jobs, runs
    from audit.models import Run

    installed = bundled.install(None, size=candidates)
    run = installed.pop("proxy")
    for other in installed.values():
        jobs.cancel(other.batch)
    if train:
        earlier = Run.objects.filter(name=train).first()
        run = earlier or runs.start_run(case=run.case, name=train, train=train)
    jobs.finish(run.batch)
    return Run.objects.get(pk=run.pk)


def visits(run: Any) -> list[tuple[str, dict[str, Any] | None]]:
    """Each page's address, with the form to post if any."""
    from audit.runs import open_run
    from frontend.audits.editing import EditForm
    from frontend.audits.fairness.views import pages

    base, position = f"/audits/{run.pk}/", int(open_run(run).selected.argmin())
    candidate = f"{base}candidates/{position}/"
    addresses = ["/audits/", f"/audits/cases/{run.case_id}/", *(base + page for page in PAGES)]
    addresses += [f"{base}fairness/{page}/".replace("selection/", "") for page in pages(run)]
    addresses += [candidate + page for page in ("", "?more", "explanation/", "edit/")]
    *others, cv = EditForm(open_run(run), position, None)
    edited = {field.name: field.value() for field in others} | {cv.name: "I know SQL and Python."}
    return [*((address, None) for address in addresses), (f"{candidate}edit/", edited)]


def credentials() -> dict[str, Any]:
    from django.conf import settings
    from django.contrib.auth.models import User
    from django.test import Client

    client, token = Client(), "x" * 32
    client.force_login(User.objects.get_or_create(username="benchmark", is_superuser=True)[0])
    cookies = {name: cookie.value for name, cookie in client.cookies.items()}
    return {
        "cookies": cookies | {settings.CSRF_COOKIE_NAME: token},
        "headers": {"X-CSRFToken": token},
    }


def milliseconds(client: httpx.Client, address: str, form: dict[str, Any] | None) -> float:
    start = time.perf_counter()
    client.request("POST" if form else "GET", address, data=form).raise_for_status()
    return 1e3 * (time.perf_counter() - start)


def time_pages(site: Installation, run: Any, only: str) -> None:
    print(f"{run.case.candidates:,} candidates, {run.classifier.name}; milliseconds")
    print(f"{'start':>6} {'first':>6} {'later':>6}  page")
    for address, form in visits(run):
        if only not in address:
            continue
        with httpx.Client(base_url=site.url, **credentials()) as client:
            start = time.perf_counter()
            server = site.serve()
            client.get("/healthz")  # The process behind this connection may be the other one.
            started = 1e3 * (time.perf_counter() - start)
            first, *later = (milliseconds(client, address, form) for _ in range(1 + REPEATS))
        stop(server)
        figures = f"{started:6.0f} {first:6.0f} {statistics.median(later):6.0f}"
        print(f"{figures}  {'POST ' if form else ''}{address}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--candidates", type=int, default=100_000)
    parser.add_argument("--train", choices=["logistic", "boosting", "forest"])
    parser.add_argument("--folder")
    parser.add_argument("--only", default="", help="the pages with this in their address")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Installation(Path(options.folder or scratch)) as site,
    ):
        set_up(site.home)
        time_pages(site, audit(options.candidates, options.train), options.only)


if __name__ == "__main__":
    main()
