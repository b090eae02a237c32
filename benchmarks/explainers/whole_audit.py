"""Time and memory of a whole `evenhand audit`, quality metrics included, on generated applicants.

    uv run python benchmarks/explainers/whole_audit.py --rows 10000 100000
    uv run python benchmarks/explainers/whole_audit.py --rows 10000 --text

Each audit starts in an empty home, so its time includes preparing the database.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from audit.bundled import job
from audit.bundled.applicants import generate


def measure(rows: int, family: str, *, text: bool) -> str:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "applicants.csv")
        columns = [name for name in job.SCHEMA.names if text or name != "cv"]
        generate(rows)[[*columns, job.DECISION]].to_csv(table, index=False)
        command = [sys.executable, "-m", "evenhand", "audit", str(table), "--out", f"{folder}/out"]
        command += ["--decision", job.DECISION, "--protected", *job.SCHEMA.protected]
        command += ["--train", family, *(["--text", "cv"] if text else [])]
        environment = os.environ | {"EVENHAND_HOME": f"{folder}/home"}
        start = time.perf_counter()
        audit = subprocess.Popen(command, env=environment, stdout=sys.stderr)
        _, status, usage = os.wait4(audit.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit("The audit failed.")
    cpu, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    return f"| {rows:,} | {family} | {text} | {seconds:.1f} | {cpu:.1f} | {megabytes:.0f} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--rows", nargs="+", type=int, default=[10_000])
    parser.add_argument("--train", default="boosting")
    parser.add_argument("--text", action="store_true")
    options = parser.parse_args()
    print("| rows | model | text | s | CPU s | largest process MB |\n" + "|---" * 6 + "|")
    for count in options.rows:
        print(measure(count, options.train, text=options.text), flush=True)
