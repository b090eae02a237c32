"""Correcting a family of tests together, and saying what each then shows."""

from collections.abc import Sequence

from statsmodels.stats.multitest import multipletests

from studies.statistics.undefined import Result


def holm(rows: Sequence[Result], key: str = "p") -> None:
    """Add Holm's corrected `holm_<key>`. A test that could not be made still counts as one."""
    if rows:
        corrected = multipletests([row.get(key, 1.0) for row in rows], method="holm")[1]
        for row, p in zip(rows, corrected, strict=True):
            if key in row:
                row[f"holm_{key}"] = float(p)


def judge(rows: Sequence[Result], alpha: float) -> None:
    """Give each contrast of a family its `verdict`: higher, lower, equivalent or unclear."""
    holm(rows)
    holm(rows, "equivalence_p")
    for row in rows:
        if row.get("holm_p", 1) < alpha:
            row["verdict"] = "higher" if row["difference"] > 0 else "lower"
        elif row.get("holm_equivalence_p", 1) < alpha:
            row["verdict"] = "equivalent"
        else:
            row["verdict"] = "unclear"
