"""One audit of a case: starting it, its jobs, and reading what it found."""

from typing import TYPE_CHECKING

from explainers.lazy import lazy_names

if TYPE_CHECKING:
    from audit.runs.candidates import candidate_rows, candidate_values, search_candidates
    from audit.runs.data import RunData, open_run
    from audit.runs.lifecycle import delete_case, start_run
    from audit.runs.submission import audit_file
else:
    __getattr__ = lazy_names(
        __name__,
        {
            "candidates": ["candidate_rows", "candidate_values", "search_candidates"],
            "data": ["RunData", "open_run"],
            "lifecycle": ["delete_case", "start_run"],
            "submission": ["audit_file"],
        },
    )

__all__ = [
    "RunData",
    "audit_file",
    "candidate_rows",
    "candidate_values",
    "delete_case",
    "open_run",
    "search_candidates",
    "start_run",
]
