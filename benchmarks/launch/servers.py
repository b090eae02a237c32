"""The set-ups that the launch trials run on."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
import yaml

from tests.installation import Installation
from tests.support import free_port, program


class Postgres:
    """A server of its own, with its default durability, that a trial may restart."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        folder.mkdir()
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        self._call("initdb", "--auth=trust", "--encoding=UTF8", "--username=postgres")

    def control(self, *action: str) -> None:
        options = f"-p {self.port} -k {self.folder}"
        self._call("pg_ctl", "--wait", "--log", str(self.folder / "log"), "-o", options, *action)

    def _call(self, name: str, *arguments: str) -> None:
        command = [program(name), "--pgdata", self.folder, *arguments]
        subprocess.run(command, user=self.user, cwd="/", check=True, stdout=subprocess.DEVNULL)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


def use_postgres(site: Installation, folder: Path) -> Postgres:
    postgres = Postgres(folder / "postgres")
    postgres.control("start")
    site.callback(postgres.control, "--mode=immediate", "stop")
    site.environment["DATABASE_URL"] = postgres.url
    return postgres


def cpu_seconds(process: subprocess.Popen[bytes]) -> float:
    parent = psutil.Process(process.pid)
    return sum(sum(one.cpu_times()[:2]) for one in [parent, *parent.children(recursive=True)])


def open_study(site: Installation, design: str) -> None:
    file = site.home.parent / "study.yaml"
    file.write_text(design)
    site.run("study", "load", file)
    site.run("study", "open", yaml.safe_load(design)["slug"])


def start_audit(site: Installation, candidates: int) -> str:
    """Enqueue an audit of generated applicants for the site's workers, and return the run's id."""
    return site.python(audit_script(candidates) + "print(run.pk)")


def audit_script(candidates: int) -> str:
    return f"""
from audit import classifiers, intake, runs
from audit.bundled import job
from audit.bundled.applicants import generate, held_out
from audit.bundled.classifiers import RECIPES, train
people = generate({candidates})
settings = dict(id=job.ID, decision=job.DECISION, truth=job.TRUTH, text=["cv"], name="Trial",
                protected=job.SCHEMA.protected)
case = intake.store_case(people, settings, owner=None, schema=job.SCHEMA)
model, threshold = train(RECIPES["proxy"], people)
classifier = classifiers.store_classifier(case=case, model=model, name="Trial", origin="bundled",
                                          threshold=threshold, held_out=held_out(len(people)))
run = runs.start_run(case=case, classifier=classifier, actor=None)
"""


def run_field(site: Installation, run: str, expression: str) -> str:
    return site.python(
        "from audit import jobs; from audit.models import Run; "
        f"run = Run.objects.get(pk={run}); print({expression})"
    )
