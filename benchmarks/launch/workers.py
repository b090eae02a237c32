"""One audit on one worker, then on two, through PostgreSQL and Redis.

    uv run python -m benchmarks.launch.workers [CANDIDATES]

Each worker is pinned to a core, and warmed up by a smaller audit.
The time runs from the batch's creation to its end.
"""

import os
import sys

from benchmarks.launch.servers import audit_script, scratch_folder, use_postgres
from tests.installation import Installation

WARM_UP = 20_000


def audit_seconds(site: Installation, candidates: int) -> float:
    # The process that starts the audit also waits for it: a new one would take a worker's core.
    wait = """
import time
while run.batch.state == "running":
    time.sleep(0.5)
    run.batch.refresh_from_db()
assert run.batch.state == "done", run.batch.error
print((run.batch.finished_at - run.batch.created_at).total_seconds())
"""
    return float(site.python(audit_script(candidates) + wait))


def main(candidates: int = 100_000) -> None:
    seconds = []
    with scratch_folder() as folder, Installation(folder) as site:
        use_postgres(site, folder)
        site.start_redis()
        site.run("study", "list")  # Prepares the database.
        for core in sorted(os.sched_getaffinity(0))[:2]:
            os.sched_setaffinity(site.start("worker").pid, {core})
            audit_seconds(site, WARM_UP)
            seconds.append(audit_seconds(site, candidates))
            print(f"{len(seconds)} at work: {seconds[-1]:.1f} s for {candidates:,} candidates")
    print(f"Two workers are {seconds[0] / seconds[1]:.2f} times as fast as one")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
