import pytest

from audit.bundled.applicants import generate
from tests.installation import FINDINGS_HASH, Installation, stop, wait_until

START = """
from audit import runs
from audit.models import Run
first = Run.objects.get()
runs.start_run(case=first.case, classifier=first.classifier, actor=None)
"""
WAIT = """
import time
from audit.models import Batch
deadline = time.monotonic() + 90
while Batch.objects.filter(state="running") and time.monotonic() < deadline: time.sleep(0.1)
"""


@pytest.mark.slow
def test_a_worker_on_redis_does_an_audit_whose_message_was_lost(tmp_path):
    generate(300).to_csv(tmp_path / "applicants.csv", index=False)
    with Installation(tmp_path) as site:
        site.run(
            *("audit", tmp_path / "applicants.csv", "--decision", "shortlisted", "--text", "cv"),
            *("--protected", "gender", "--ignore", "qualified", "--train", "logistic"),
            *("--out", tmp_path / "out"),
        )
        stop(site.start_redis())
        assert "The broker does not answer" in site.run("worker", "--check", succeeds=False)
        site.python(START)

        worker = site.start("worker")
        site.start_redis()
        hashes = FINDINGS_HASH.format(run=1) + FINDINGS_HASH.format(run=2)
        first, second = site.python(WAIT + hashes).split()
        assert second == first

        worker.terminate()
        wait_until(lambda: worker.poll() is not None, seconds=10)


SEND_FIRST = """
from django.conf import settings
from filelock import FileLock, Timeout
from sqlalchemy import Table, event
from evenhand.celery import work_task

@event.listens_for(Table, "before_create")
def try_to_cut_in(*_, **__):
    try:
        with FileLock(settings.EVENHAND_HOME / "broker.lock", blocking=False):
            print("open")
    except Timeout:
        print("locked")

work_task.apply_async((1,))
"""


@pytest.mark.slow
def test_no_worker_can_cut_in_while_a_sender_creates_the_embedded_broker(tmp_path):
    with Installation(tmp_path) as site:
        assert site.python(SEND_FIRST).split() == ["locked", "locked"]
