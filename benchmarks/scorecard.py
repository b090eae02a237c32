"""The scorecard's CPU time beside the explanations', and its headline measures beside baselines.

    uv run python -m benchmarks.scorecard            10,000 generated candidates
    uv run python -m benchmarks.scorecard FOLDER     also the three public hiring files in FOLDER

Both times are of a real run's jobs in one process, storage included.
"""

import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from audit.bundled import job
from audit.bundled.applicants import generate
from benchmarks.django_setup import set_up

SIZE = 10_000
GENERATED = {"id": job.ID, "decision": job.DECISION, "protected": job.SCHEMA.protected}
PUBLIC = {
    "resume_callbacks": {"decision": "received_callback", "protected": ["race", "gender"]},
    "utrecht_recruitment": {"decision": "decision", "protected": "gender", "by": "company"},
    "findhr_applications": {"decision": "shortlisted", "protected": "gender", "text": "cv"},
}


def cases(folder: Path | None) -> Iterator[tuple[str, pd.DataFrame, dict[str, Any]]]:
    generated = generate(SIZE, seed=11).drop(columns=job.TRUTH)
    yield "generated, with CVs", generated, GENERATED | {"text": "cv"}
    yield "generated, table only", generated.drop(columns="cv"), GENERATED
    for name, settings in PUBLIC.items() if folder else ():
        yield name, pd.read_csv(f"{folder}/{name}.csv"), settings


def audit(frame: pd.DataFrame, settings: dict[str, Any]) -> tuple[dict[str, Any], Counter[str]]:
    """A run's headline measures, and the CPU seconds of its jobs by function."""
    from audit import intake, runs
    from audit.jobs.execution import ready_jobs, run_next

    run = runs.start_run(case=intake.store_case(frame, settings, owner=None))
    seconds: Counter[str] = Counter()
    while upcoming := ready_jobs([run.batch_id]).first():
        start = time.process_time()
        run_next([run.batch_id])
        seconds[upcoming.kind.rpartition(".")[2]] += time.process_time() - start
    return runs.open_run(run.pk).summary["quality"], seconds


def report(name: str, quality: dict[str, Any], seconds: Counter[str]) -> None:
    explaining, scoring = seconds["explain_chunk"], seconds["score_chunk"] + seconds["complete"]
    times = f"explanations {explaining:.1f} s, scorecard {scoring:.1f} s"
    print(f"{name}: {times}, ratio {scoring / explaining:.2f}")
    for kind, measures in quality.items():
        figures = (
            f"{key} {m['value']:.2f} vs {m['baseline']:.2f} {m['baseline_is']} ({m['verdict']})"
            for key, m in measures.items()
        )
        print(f"  {kind:15}", "; ".join(figures), flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        set_up(home)
        # A first small run takes the imports out of the times.
        audit(generate(200), GENERATED | {"text": "cv", "train": "logistic"})
        for name, frame, settings in cases(Path(sys.argv[1]) if sys.argv[1:] else None):
            for family in ("logistic", "boosting"):
                found = audit(frame, settings | {"train": family})
                report(f"{name}, {len(frame):,} rows, {family}", *found)


if __name__ == "__main__":
    main()
