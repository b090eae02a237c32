"""Claiming a job, running it under a lease, and recording how it ended."""

import errno
import logging
from collections.abc import Callable, Sequence
from datetime import timedelta
from time import monotonic
from typing import Any

from django.conf import settings
from django.db import (
    OperationalError,
    close_old_connections,
    connection,
    transaction,
)
from django.db.models import F, Min, Q, QuerySet
from django.db.models.functions import Floor, Ln, Now
from django.utils.module_loading import import_string

from audit.jobs.headway import Headway, following, in_hand
from audit.jobs.interruption import Interrupted, call_watched
from audit.models import Batch, Job
from explainers.errors import InputError

logger = logging.getLogger(__name__)

# Leases go by the database's clock, since workers' clocks may differ.
LEASE = timedelta(seconds=15)
REPORT_PAUSE = timedelta(seconds=1)
RETRY_PAUSE = timedelta(seconds=1)
# A full disk or an absent database needs a person, or a restart, before it is worth trying again.
OUTAGE_PAUSE = timedelta(seconds=20)
MOST_ATTEMPTS = 4
# Each turn is longer than the last, so two batches cannot keep each other from finishing.
TURN_GROWTH = 2
SHORTEST_TURN_SECONDS = 1
# A shorter one has used too little memory for it to be worth giving back.
LONG_JOB_SECONDS = 0.5


class Unfinished(Exception):
    """Raised by a long job that has saved its place. It queues again for the rest."""


def function_named(kind: str) -> Callable[..., Any]:
    """Evenhand's own jobs have names. An extension's may go by its function's dotted path."""
    return import_string(settings.EVENHAND_JOBS.get(kind, kind))


def ready_jobs(batch_ids: Sequence[int] | None = None) -> QuerySet[Job]:
    jobs = Job.objects.filter(
        Q(leased_until=None) | Q(leased_until__lte=Now()),
        finished_at=None,
        batch__state=Batch.State.RUNNING,
        stage__lte=F("batch__stage"),
    )
    if batch_ids is not None:
        jobs = jobs.filter(batch_id__in=batch_ids)
    # Batches that have had less time go first. Turns grow, since each switch loads another case.
    turn = Floor(Ln(F("batch__seconds") + 1))
    return jobs.select_related("batch").order_by("-priority", turn, "pk")


def far_behind(job: Job, seconds: float) -> Q:
    """The jobs of batches that have had far less time than this one, `seconds` into its attempt."""
    had = job.batch.seconds + seconds
    return Q(batch__seconds__lt=(had - SHORTEST_TURN_SECONDS) / TURN_GROWTH)


def let_others_go_first() -> None:
    """For a job that has just saved its place. It stops here if more pressing work waits."""
    if (headway := in_hand.get()) and (job := headway.job):
        pressing = Q(priority__gt=job.priority) | far_behind(job, monotonic() - headway.started)
        if ready_jobs().exclude(batch=job.batch_id).filter(pressing).exists():
            raise Unfinished


def run_next(
    batch_ids: Sequence[int] | None = None, meanwhile: Callable[[], None] = lambda: None
) -> bool:
    """Run the most urgent job that is ready. False when there is none."""
    if job := claim_next(batch_ids):
        run(job, meanwhile=meanwhile)
    return job is not None


def claim_next(batch_ids: Sequence[int] | None = None) -> Job | None:
    while job := ready_jobs(batch_ids).first():
        if claim(job):
            return job
    return None


def claim(job: Job) -> bool:
    """Of all who read the same attempt of a job, one wins."""
    won = _attempt(job).update(attempts=job.attempts + 1, leased_until=Now() + LEASE)
    job.attempts += 1
    return bool(won)


def run(
    job: Job,
    *,
    gives_way: Callable[[float], bool] = lambda seconds: False,
    meanwhile: Callable[[], None] = lambda: None,
) -> None:
    """It is stopped if its batch ends, or if it `gives_way` after so many seconds.

    That is asked, and `meanwhile` is called, from another thread.
    """
    if job.attempts > MOST_ATTEMPTS:
        reason = f"The worker stopped {MOST_ATTEMPTS} times in this work; it may lack memory."
        _fail(job, InputError(reason))
        return
    headway = Headway(job)
    try:
        with following(headway):
            _work_on(job, headway, gives_way, meanwhile)
    except (Unfinished, Interrupted):
        with transaction.atomic():
            _charge(job, monotonic() - headway.started)
            _hand_back(job, **headway.reading())
    except InputError as error:
        _fail(job, error)
    except Exception as error:
        if not connection.in_atomic_block:
            close_old_connections()
        if not _is_outage(error) and not Job.objects.filter(pk=job.pk).exists():
            return  # It was deleted with what it worked on, which is why it failed.
        logger.exception("Job %s failed on attempt %d", job, job.attempts)
        if job.attempts < MOST_ATTEMPTS:
            pause = OUTAGE_PAUSE if _is_outage(error) else RETRY_PAUSE
            _attempt(job).update(leased_until=Now() + pause * job.attempts)
        else:
            reason = getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"
            _fail(job, InputError(f"The work failed {MOST_ATTEMPTS} times. {reason}"))
    except BaseException:
        _hand_back(job)  # The process was told to stop.
        raise
    else:
        with transaction.atomic():
            _charge(job, monotonic() - headway.started)
            Job.objects.filter(pk=job.pk).update(
                finished_at=Now(), leased_until=None, seconds=headway.whole_seconds()
            )
            advance(job.batch_id)


def advance(batch_id: int) -> None:
    """Move a batch to its first unfinished stage, or end it. Call inside a transaction."""
    # The lock makes two workers who finish a stage together see each other's job as done.
    running = Batch.objects.filter(pk=batch_id, state=Batch.State.RUNNING)
    if not running.select_for_update(no_key=True).first():
        return
    unfinished = Job.objects.filter(batch_id=batch_id, finished_at=None)
    stage = unfinished.aggregate(first=Min("stage"))["first"]
    if stage is None:
        running.update(state=Batch.State.DONE, finished_at=Now())
    else:
        running.update(stage=stage)


def _hold_batch(job: Job) -> None:
    """The batch before its job, as when a case is deleted: the other order would deadlock."""
    Batch.objects.filter(pk=job.batch_id).select_for_update(no_key=True).first()


def _is_outage(error: Exception) -> bool:
    return isinstance(error, OperationalError) or getattr(error, "errno", None) == errno.ENOSPC


def _attempt(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, attempts=job.attempts, finished_at=None)


@transaction.atomic
def _fail(job: Job, error: InputError) -> None:
    _hold_batch(job)
    if _attempt(job).update(leased_until=None):
        Batch.objects.filter(pk=job.batch_id, state=Batch.State.RUNNING).update(
            **Batch.failed_with(error), finished_at=Now()
        )


def _work_on(
    job: Job, headway: Headway, gives_way: Callable[[float], bool], meanwhile: Callable[[], None]
) -> None:
    renewed = headway.started

    def call() -> None:
        function_named(job.kind)(**job.payload)
        if monotonic() - headway.started > LONG_JOB_SECONDS:
            _release_memory()

    def must_stop() -> bool:
        nonlocal renewed
        reading = headway.reading()
        if monotonic() - renewed > (REPORT_PAUSE if reading else LEASE / 4).total_seconds():
            _attempt(job).update(leased_until=Now() + LEASE, **reading)
            renewed = monotonic()
        meanwhile()
        wanted = Batch.objects.filter(pk=job.batch_id, state=Batch.State.RUNNING).exists()
        return not wanted or gives_way(monotonic() - headway.started)

    # Nobody else can claim or cancel a job in an open transaction, and a watcher would wait on it.
    if connection.in_atomic_block:
        call()
    else:
        call_watched(call, must_stop)


def _release_memory() -> None:
    """Else the heap keeps what the job freed, and each process that forks from here copies it."""
    import pyarrow as pa

    pa.system_memory_pool().release_unused()


def _hand_back(job: Job, **saved: Any) -> None:
    """It is free again at once, and the attempt does not count against it."""
    _attempt(job).update(attempts=job.attempts - 1, leased_until=None, **saved)


def _charge(job: Job, seconds: float) -> None:
    """This also holds the batch, as `_hold_batch` does."""
    Batch.objects.filter(pk=job.batch_id).update(seconds=F("seconds") + seconds)
