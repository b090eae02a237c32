"""One audit on one worker, then on two, through PostgreSQL and Redis.

    uv run python -m benchmarks.launch.workers [CANDIDATES]

Each worker is pinned to a core, and warmed up by a smaller audit.
The time runs from the batch's creation to its end.
"""

import os
import sys

from benchmarks.launch.servers import run_field, scratch_folder, start_audit, use_postgres
from tests.installation import Installation

WARM_UP = 20_000
WAIT = """
import time
from audit.models import Batch
while Batch.objects.filter(state="running").exists(): time.sleep(0.5)
"""


def main(candidates: int = 100_000) -> None:
    seconds = []
    with scratch_folder() as folder, Installation(folder) as site:
        use_postgres(site, folder)
        site.start_redis()
        site.run("study", "list")  # Prepares the database.
        for core in sorted(os.sched_getaffinity(0))[:2]:
            os.sched_setaffinity(site.start("worker").pid, {core})
            start_audit(site, WARM_UP)
            site.python(WAIT)
            run = start_audit(site, candidates)
            site.python(WAIT)
            assert run_field(site, run, "run.state") == "done"
            taken = "(run.batch.finished_at - run.batch.created_at).total_seconds()"
            seconds.append(float(run_field(site, run, taken)))
            print(f"{len(seconds)} at work: {seconds[-1]:.1f} s for {candidates:,} candidates")
    print(f"Two workers are {seconds[0] / seconds[1]:.2f} times as fast as one")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
