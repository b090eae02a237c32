"""Celery's part: waking workers. A lost or repeated message does no harm."""

import logging
import threading
import time

from celery import shared_task
from django.db import close_old_connections

from audit.jobs.execution import ready_jobs, run_next

logger = logging.getLogger(__name__)

RESEND_SECONDS = 1

_working = threading.Event()


@shared_task
def work(job_id: int) -> None:
    """Work until nothing is ready, most urgent first, which may not be `job_id`."""
    _working.set()
    try:
        while run_next():
            pass
    finally:
        _working.clear()


def send_ready_jobs() -> None:
    # A woken worker keeps going, and idle ones wake themselves, so a few messages are enough.
    job_ids = list(ready_jobs().values_list("pk", flat=True)[:2])
    try:
        for job_id in job_ids:
            work.apply_async((job_id,))
    except Exception as error:  # Each transport raises its own kinds.
        logger.warning("The broker does not answer; the work waits for it. (%s)", error)


def start_resending() -> None:
    """While this worker is idle, send again the jobs whose message or worker was lost."""

    def resend() -> None:
        while True:
            try:
                if not _working.is_set():
                    send_ready_jobs()
            except Exception as error:
                logger.warning("The database does not answer; trying again. (%s)", error)
            close_old_connections()
            time.sleep(RESEND_SECONDS)

    threading.Thread(target=resend, daemon=True).start()
