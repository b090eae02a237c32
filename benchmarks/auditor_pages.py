"""Times every page of an audit of the bundled case, as the server renders it.

    uv run python -m benchmarks.auditor_pages --candidates 100000 [--home FOLDER] [--pause SECONDS]

The audit is made once and kept in FOLDER. The pages are then timed in a fresh process, in the order
listed: `first` includes whatever that page is the first to import or load. With `--pause`, a reader
spends that long on the overview and on the first list of candidates, while the server loads ahead.
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from html import unescape
from typing import Any

from benchmarks.django_setup import set_up

REPEATS = 5


def prepare(home: str) -> Any:
    set_up(home)
    from django.contrib.auth.models import User

    return User.objects.get_or_create(username="benchmark", is_superuser=True)[0]


def audit(user: Any, candidates: int) -> None:
    from audit import bundled, jobs

    runs = bundled.install(user, size=candidates)
    run = runs.pop("proxy")
    for other in runs.values():
        jobs.cancel(other.batch)
    jobs.finish(run.batch)


def addresses(run: Any) -> list[str]:
    base, last = f"/audits/{run.pk}/", run.case.candidates - 1
    pages = ["", "model/", "record/", "fairness/", "scorecard/", "report/", "candidates/"]
    pages += ["candidates/?q=netball+sql&group-0=Woman&order=-probability", "candidates/?page=999"]
    pages.append("candidates/?q=I+have+worked+with+data+for+years+and")
    pages += [f"candidates/{last}/{page}" for page in ("", "edit/", "?more", "explanation/")]
    return ["/audits/", f"/audits/cases/{run.case_id}/", *(base + page for page in pages)]


def time_pages(user: Any, pause: float) -> None:
    from django.test import Client

    from audit.models import Run

    run = Run.objects.exclude(sealed_at=None).get()
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    client.get("/healthz")
    print(f"{run.case.candidates:,} candidates; milliseconds; median and CPU of {REPEATS} repeats")
    print(f"{'first':>6} {'median':>6} {'CPU':>6} {'kB':>5}  page")
    pages = addresses(run)
    for address in pages:
        body = measure(address, partial(client.get, address))
        pages += [link for link in sub_pages(body) if link not in pages]
        if address in (f"/audits/{run.pk}/", f"/audits/{run.pk}/candidates/"):
            time.sleep(pause)
    address = f"/audits/{run.pk}/candidates/0/edit/"
    measure(f"POST {address}", partial(client.post, address, edited(run)))


def edited(run: Any) -> dict[str, Any]:
    from audit.runs import open_run
    from frontend.audits.editing import EditForm

    *others, cv = EditForm(open_run(run), 0, None)
    return {field.name: field.value() for field in others} | {cv.name: "I know SQL and Python."}


def measure(name: str, request: Callable[[], Any]) -> str:
    walls, cpus, bodies = zip(*(timed(request) for _ in range(1 + REPEATS)), strict=True)
    wall, cpu = statistics.median(walls[1:]), statistics.median(cpus[1:])
    print(f"{walls[0]:6.0f} {wall:6.0f} {cpu:6.0f} {len(bodies[0]) / 1e3:5.0f}  {name}")
    return bodies[0]


def sub_pages(body: str) -> list[str]:
    menus = "".join(re.findall(r'<nav class="subtabs".*?</nav>', body, re.DOTALL))
    return [unescape(link) for link in re.findall(r'href="(/audits/[^"#]+)"', menus)]


def timed(request: Callable[[], Any]) -> tuple[float, float, str]:
    wall, cpu = time.perf_counter(), time.process_time()
    response = request()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    if response.status_code != 200:
        raise SystemExit(f"{response.request['PATH_INFO']} answered {response.status_code}")
    return 1e3 * wall, 1e3 * cpu, response.content.decode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--candidates", type=int, default=100_000)
    parser.add_argument("--home")
    parser.add_argument("--pause", type=float, default=0)
    parser.add_argument("--time-only", action="store_true", help="FOLDER already holds the audit")
    options = parser.parse_args()
    if options.time_only:
        time_pages(prepare(options.home), options.pause)
        return
    with tempfile.TemporaryDirectory() as scratch:
        home = options.home or scratch
        audit(prepare(home), options.candidates)
        timing = ["-m", "benchmarks.auditor_pages", "--time-only", "--home", home]
        subprocess.run([sys.executable, *timing, f"--pause={options.pause}"], check=True)


if __name__ == "__main__":
    main()
