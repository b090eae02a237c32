"""Breaks one thing at a time while 60 people answer and an audit runs.

    uv run python -m benchmarks.launch.faults [embedded] [scaled]

After each fault, every confirmed answer must be stored, and the audit must end by itself with the
hash of an undisturbed one. It exits non-zero otherwise. `embedded` mounts a small file system,
which needs root.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from benchmarks.launch.servers import (
    run_field,
    scratch_folder,
    start_audit,
    use_postgres,
)
from tests.crowd import Crowd, lost_answers, prolific_link, right_answers
from tests.installation import Installation, stop, wait_until

PEOPLE, CANDIDATES, OUTAGE_SECONDS = 60, 20_000, 4

Fault = Callable[[], None]


def embedded(site: Installation, folder: Path) -> dict[str, Fault]:
    disk = folder / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=400m", "tmpfs", disk], check=True)
    site.callback(subprocess.run, ["umount", "--lazy", disk])
    site.environment["EVENHAND_HOME"] = str(disk / "home")
    servers = [site.serve("demo")]

    def kill_everything() -> None:
        stop(servers.pop())
        servers.append(site.serve())

    def fill_the_disk() -> None:
        with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
            while True:
                ballast.write(bytes(2**20))
        assert not shutil.disk_usage(disk).free
        time.sleep(OUTAGE_SECONDS)
        (disk / "ballast").unlink()

    return {"kill -9 of the site and its workers": kill_everything, "a full disk": fill_the_disk}


def scaled(site: Installation, folder: Path) -> dict[str, Fault]:
    postgres = use_postgres(site, folder)
    starters = {
        "Redis": site.start_redis,
        "the worker": lambda: site.start("worker"),
        "the web server": lambda: site.serve("demo"),
    }
    running = {name: start() for name, start in starters.items()}

    def kill(*names: str) -> Fault:
        def fault() -> None:
            for name in names:
                stop(running[name])
            time.sleep(OUTAGE_SECONDS)
            running.update({name: starters[name]() for name in names})

        return fault

    return {
        "kill -9 of the web server": kill("the web server"),
        "kill -9 of the worker": kill("the worker"),
        "kill -9 of Redis and the worker": kill("Redis", "the worker"),
        "kill -9 of Redis": kill("Redis"),
        "a crash of PostgreSQL": lambda: postgres.control("--mode=immediate", "restart"),
    }


def survives(site: Installation, name: str, fault: Fault, expected: str) -> bool:
    crowd = Crowd(right_answers(site.run("study", "dump", "hiring")), reading=0.6, patient=True)
    run = start_audit(site, CANDIDATES)
    wait_until(lambda: int(run_field(site, run, "jobs.progress(run.batch).done")))
    with ThreadPoolExecutor() as background:
        links = [prolific_link(site.url, "hiring") for _ in range(PEOPLE)]
        people = background.submit(crowd.visit, links, PEOPLE)
        wait_until(lambda: crowd.pages > 2 * PEOPLE)
        assert run_field(site, run, "run.state") == "running"
        assert not people.done()
        fault()
        people.result()
    lost, same = lost_answers(site, crowd), result_of(site, run) == expected
    print(
        f"After {name}: {len(crowd.last_pages)} finished, {crowd.failures} requests repeated, "
        f"{lost} answers lost, the audit's result {'the same' if same else 'DIFFERENT'}",
        flush=True,
    )
    return same and not lost


def result_of(site: Installation, run: str) -> str:
    wait_until(lambda: run_field(site, run, "run.state") != "running", seconds=300)
    return site.findings_hash(run)


def main() -> None:
    set_ups = {"embedded": embedded, "scaled": scaled}
    outcomes = []
    for name in sys.argv[1:] or set_ups:
        with scratch_folder() as folder, Installation(folder) as site:
            faults = set_ups[name](site, folder)
            expected = result_of(site, start_audit(site, CANDIDATES))
            outcomes += [survives(site, *fault, expected) for fault in faults.items()]
    sys.exit(not all(outcomes))


if __name__ == "__main__":
    main()
