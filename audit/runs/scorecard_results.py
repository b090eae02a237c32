"""Reading a finished run's scorecard. It needs neither pandas nor the model."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from audit.models import Run
from audit.runs.sections import load_section
from explainers.quality.declarations import KINDS

if TYPE_CHECKING:
    from audit.runs.data import RunData

SECTION = "scorecard"
CHUNK_SIZE = 5000
_DESCRIPTION = ("kind", "key", "title", "definition")


def own_section(chunk: int) -> str:
    return f"{SECTION}-candidates-{chunk:04}"


def scorecard(run: Run) -> dict[str, Any]:
    """Of a finished run that has a classifier."""
    return load_section(run, SECTION)


def headline(run: Run) -> dict[str, dict[str, Any]] | None:
    """`quality` in audit.json: by kind, then by metric. None for a run without a classifier."""
    if run.classifier_id is None:
        return None
    found: dict[str, dict[str, Any]] = {kind: {} for kind in KINDS}
    for metric in scorecard(run)["metrics"]:
        figures = {name: value for name, value in metric.items() if name not in _DESCRIPTION}
        found[metric["kind"]][metric["key"]] = figures
    return found


def own_quality(
    data: RunData, positions: Iterable[int]
) -> list[dict[str, dict[str, float | None]]]:
    """Each candidate's own fidelity and stability, by kind of explanation."""
    places = [divmod(int(position), CHUNK_SIZE) for position in positions]
    chunks = {chunk: data.section(own_section(chunk)) for chunk in {chunk for chunk, _ in places}}
    return [
        {
            kind: {
                key: chunks[chunk][f"{kind}.{key}.real"][row] for key in ("fidelity", "stability")
            }
            for kind in KINDS
        }
        for chunk, row in places
    ]
