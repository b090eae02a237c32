"""Work on many candidates, which shows its pace, saves its place, and lets other work go first.

A sum's last digit can depend on which rows were scored together. So the slices are fixed, and the
clock decides only when to save or stop: a run's hashes do not depend on its speed.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from django.core.files.storage import default_storage
from pydantic_core import from_json

from audit import jobs
from audit.storage.files import load_bytes, save_bytes, strict_json

if TYPE_CHECKING:
    from explainers.scoring.effort import Pace

Result = TypeVar("Result")

SAVE_SECONDS = 2
SLICE = 250
# The first slices are short, so that the pace is known soon however slow the model is.
FIRST_STARTS = (0, 2, 10, 40, 125)
QUICK_STARTS = (0, 20, 150)


def slice_starts(positions: range, pace: "Pace") -> list[int]:
    """Each slice has a cost of its own, so a quick model gets a few only at the run's beginning."""
    if pace == "slow":
        starts = [*FIRST_STARTS, *range(SLICE, len(positions), SLICE)]
        return [start for start in starts if start < len(positions)]
    is_long_beginning = positions.start == 0 and len(positions) > 2 * SLICE
    return list(QUICK_STARTS) if pace == "quick" and is_long_beginning else [0]


def in_slices(
    positions: range,
    starts: Sequence[int],
    work: Callable[[range], list[Result]],
    *,
    kept_in: str,
) -> list[Result]:
    """A result for each position, as plain JSON. Until the last, they are `kept_in` this file."""
    results: list[Result] = []
    with suppress(FileNotFoundError):
        results = from_json(load_bytes(kept_in))
    size, resumed_at, saved_at = len(positions), len(results), monotonic()
    for start, end in pairwise([*starts, size]):
        if end <= len(results):
            continue
        # The first slice may set the explainer up, and would make the pace seem far slower.
        if start > resumed_at:
            jobs.report(start / size, heading_for=end / size)
            if monotonic() - saved_at >= SAVE_SECONDS:
                save_bytes(kept_in, strict_json(results).encode())
                saved_at = monotonic()
                jobs.let_others_go_first()
        results[start:] = work(positions[start:end])
    default_storage.delete(kept_in)
    return results
