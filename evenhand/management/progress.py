"""A progress bar over background work, for commands that wait for it."""

import sys
from collections.abc import Callable, Sequence

from tqdm import tqdm

from audit import jobs
from audit.models import Batch
from explainers.errors import InputError


def wait_for(
    batches: Sequence[Batch],
    label: str,
    *,
    work: bool,
    meanwhile: Callable[[], None] = lambda: None,
) -> None:
    """Return when all is done. With `work`, do the jobs that no worker has taken."""
    layout = "{desc} {percentage:3.0f}%|{bar:30}| {n}/{total} jobs, {elapsed}"
    pause = 0.5 if sys.stderr.isatty() else 30  # A log keeps every redrawing.
    with tqdm(desc=label, total=1, bar_format=layout, mininterval=pause, maxinterval=pause) as bar:
        for progress in jobs.watch(batches, work=work):
            meanwhile()
            bar.total = progress.total
            bar.update(progress.done - bar.n)
    for batch in batches:
        batch.refresh_from_db()
        if batch.state != Batch.State.DONE:
            raise InputError(batch.error or "The work was cancelled.")
