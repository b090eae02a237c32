"""Times whole audits through the command, as a user runs them.

    uv run python -m benchmarks.whole_audit                  every case below
    uv run python -m benchmarks.whole_audit table:10000 ...  some of them, at any size

Memory is the peak of all the command's processes together (proportional set size, on Linux).
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from audit.bundled import job
from audit.bundled.applicants import generate

CASES = {
    "table": "--train boosting",
    "cv": "--text cv --train boosting",
    "cv-logistic": "--text cv --train logistic",
    "decisions": "--by district",
}
DEFAULT = ["table:10000", "cv:10000", "table:100000", "decisions:1000000"]
COMMON = f"--decision {job.DECISION} --id {job.ID} --protected gender ethnicity age"


def write_applicants(path: Path, case: str, size: int) -> None:
    frame = generate(size, seed=7)
    (frame if "--text" in CASES[case] else frame.drop(columns="cv")).to_csv(path, index=False)


def memory(pid: int) -> int:
    """The bytes that a process and its children hold."""
    with suppress(OSError, StopIteration):
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        own = next(int(line.split()[1]) * 1024 for line in lines if line.startswith("Pss:"))
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return own + sum(memory(int(child)) for child in children)
    return 0


def disk(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    memory: int
    stored: int

    def __str__(self) -> str:
        return (
            f"{self.wall:6.1f} s {self.cpu:6.1f} s CPU {self.memory / 1e6:5.0f} MB of memory "
            f"{self.stored / 1e6:5.0f} MB stored"
        )


def audit(folder: Path, options: str) -> Cost:
    """Audits the folder's applicants.csv."""
    arguments = f"audit applicants.csv --out out {COMMON} {options}".split()
    home = Path(os.environ["EVENHAND_HOME"])
    stored = disk(home)
    before, start, peak = os.times(), time.perf_counter(), 0
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(evenhand(*arguments), cwd=folder, stdout=log, stderr=log)
        while process.poll() is None:
            peak = max(peak, memory(process.pid))
            time.sleep(0.1)
    if process.returncode:
        sys.exit((folder / "log").read_text())
    wall, after = time.perf_counter() - start, os.times()
    return Cost(wall, sum(after[2:4]) - sum(before[2:4]), peak, disk(home) - stored)


def evenhand(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "evenhand", *arguments]


@contextmanager
def installation() -> Iterator[Path]:
    """A folder to work in, with a new data folder inside it."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(EVENHAND_HOME=f"{folder}/home", DATABASE_URL="", REDIS_URL="")
        subprocess.run(evenhand("migrate", "-v0"), check=True)
        yield Path(folder)


def main() -> None:
    with installation() as folder:
        for wanted in sys.argv[1:] or DEFAULT:
            case, size = wanted.split(":")
            write_applicants(folder / "applicants.csv", case, int(size))
            print(f"{case:11} {int(size):>9,} rows {audit(folder, CASES[case])}", flush=True)


if __name__ == "__main__":
    main()
