"""Times each page from choosing a file to its audit's progress, and the work between them.

    uv run python -m benchmarks.upload_steps [--candidates 100000] [--format csv|xlsx|parquet]

The file holds the bundled case's applicants, with their CVs. Libraries are loaded first, as
`evenhand serve` does. A request's time starts when its body has arrived.
"""

import argparse
import tempfile
import threading
import time
from importlib import import_module
from io import BytesIO
from typing import Any

from benchmarks.django_setup import set_up


def export(candidates: int, form: str) -> bytes:
    from audit.bundled.applicants import generate

    frame, file = generate(candidates), BytesIO()
    write = {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}[form]
    write(file, index=False)
    return file.getvalue()


class Auditor:
    def __init__(self) -> None:
        from django.contrib.auth.models import User
        from django.test import Client

        self.client = Client(SERVER_NAME="localhost")
        self.client.force_login(User.objects.create(username="benchmark", is_superuser=True))
        self.client.get("/audits/new/")

    def submit(self, address: str, answers: dict[str, Any]) -> Any:
        """The page that these answers lead to, once any waiting is over."""
        from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

        from audit.jobs.execution import run_next

        body = encode_multipart(BOUNDARY, answers)
        page = self.request("POST", address, body, MULTIPART_CONTENT)
        while page.status_code == 302 or "Reading the file" in page.text:
            if page.status_code == 200:
                timed("(a worker)", run_next)
            page = self.request("GET", page.get("Location", page.request["PATH_INFO"]))
        return page

    def request(self, method: str, address: str, *body: Any) -> Any:
        step = address.rstrip("/").rpartition("/")[2]
        return timed(f"{method} {step}", self.client.generic, method, address, *body)


def timed(name: str, call: Any, *arguments: Any) -> Any:
    wall, cpu = time.perf_counter(), time.process_time()
    result = call(*arguments)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{1e3 * wall:6.0f} {1e3 * cpu:6.0f}  {name}")
    return result


def upload(candidates: int, form: str) -> None:
    from django.core.files.base import ContentFile
    from django.test.utils import setup_test_environment

    import_module("evenhand.serving")
    for loader in set(threading.enumerate()) - {threading.current_thread()}:
        loader.join()
    # This keeps each page's form, from which the answers are taken.
    setup_test_environment()
    content = export(candidates, form)
    auditor = Auditor()
    print(f"{candidates:,} candidates, {len(content) / 1e6:.1f} MB of {form}; milliseconds")
    print(f"{'wall':>6} {'CPU':>6}")
    page = auditor.submit("/audits/new/", {"file": ContentFile(content, f"export.{form}")})
    for changes in ({}, {}, {"model": "logistic"}):
        answers = {each.name: each.value() for each in page.context["form"]} | changes
        given = {name: value for name, value in answers.items() if value is not None}
        page = auditor.submit(page.request["PATH_INFO"], given)
    if not page.request["PATH_INFO"].endswith("/progress/"):
        raise SystemExit(f"The audit did not start: {page.context['form'].errors}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--candidates", type=int, default=100_000)
    parser.add_argument("--format", choices=["csv", "xlsx", "parquet"], default="csv")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        set_up(home)
        upload(options.candidates, options.format)


if __name__ == "__main__":
    main()
