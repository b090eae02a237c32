"""The tables that New York City's Local Law 144 asks of a bias audit."""

import re
from collections.abc import Sequence

from audit.fairness.findings.voice import by_table

CATEGORIES = {
    "sex": re.compile("sex(?!ual)|gender"),
    "race or ethnicity": re.compile("race|ethnic"),
}


def missing_categories(labels: Sequence[str]) -> list[str]:
    """Those that the law names and no protected column seems to hold."""
    named = " ".join(labels).casefold()
    return [category for category, pattern in CATEGORIES.items() if not pattern.search(named)]


def law_tables(groups: Sequence[dict], people: int) -> list[dict]:
    """Pooled rows, table by table, with the count of unknowns.

    The law divides by the highest rate, whichever reference the auditor chose for the rest.
    """
    tables = []
    for columns, rows in by_table(groups).items():
        highest = max(row["rate"] for row in [r for r in rows if not r["small"]] or rows)
        tables.append(
            {
                "columns": list(columns),
                "unknown": people - sum(row["n"] for row in rows),
                "rows": [
                    {key: row[key] for key in ("group", "n", "selected", "rate", "small")}
                    | {"impact_ratio": row["rate"] / highest if highest else None}
                    for row in rows
                ],
            }
        )
    return tables
