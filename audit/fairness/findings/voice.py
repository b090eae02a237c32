"""Whose decisions a finding is about, and the turns of phrase that all findings share."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from audit.fairness.naming import Names

SEVERITIES = ("high", "medium", "low")
STAND_IN = "This model was trained here, so this is not a finding about the employer."


def anchor(*parts: object) -> str:
    """An id that is the same in every run, and safe in a URL whatever the columns are called."""
    return f"{parts[0]}-{hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:8]}"


def by_table(rows: Iterable[dict]) -> dict[tuple[str, ...], list[dict]]:
    tables: dict[tuple[str, ...], list[dict]] = {}
    for row in rows:
        tables.setdefault(tuple(row["group"]), []).append(row)
    return tables


def worst(rows: Iterable[dict]) -> dict | None:
    """The group furthest behind: by preference one with an adverse verdict, then any clear gap."""
    behind = [
        row
        for row in rows
        if row["impact_ratio"] is not None
        and row["verdict"] != "reference"
        and (row["significant"] or not row["small"])
    ]
    return min(
        behind,
        key=lambda row: (row["verdict"] != "adverse", not row["significant"], row["impact_ratio"]),
        default=None,
    )


def percent(value: float) -> str:
    return f"{value:.1%}" if 0 < value < 0.1 else f"{value:.0%}"


def ratio(value: float, interval: Sequence[float | None] | None = None) -> str:
    # Two places would print a ratio that fails the four-fifths rule as 0.80.
    figure = f"{min(value, 0.799):.3f}" if 0.795 <= value < 0.8 else f"{value:.2f}"
    if not interval or None in interval:
        return figure
    return f"{figure} (likely {interval[0]:.2f} to {interval[1]:.2f})"


@dataclass(frozen=True)
class Voice:
    """`subject` is recorded, scores, model or vendor; `scoring` means "above the median"."""

    subject: str
    names: Names
    stand_in: bool = False
    scoring: bool = False

    @property
    def about(self) -> str:
        if self.subject == "scores":
            return "recorded"
        return "stand-in" if self.stand_in else self.subject

    @property
    def actor(self) -> str:
        if self.subject == "model":
            return "the stand-in model" if self.stand_in else "the model"
        if self.subject == "vendor":
            return "the vendor’s tool"
        return "the tool’s scores" if self.scoring else "the recorded decisions"

    @property
    def less_often(self) -> str:
        if self.scoring:
            return f"{self.passed} less often"
        return f"{self.passed} less often {'by' if self.subject == 'model' else 'in'} {self.actor}"

    @property
    def passed(self) -> str:
        if self.scoring:
            return "scored above the median"
        return "are selected" if self.subject == "model" else "were selected"

    def whose(self, group: Mapping[str, str]) -> str:
        return self.names.whose(group)

    def finding(
        self,
        kind: str,
        of: object,
        *,
        severity: str,
        weight: float,
        title: str,
        text: str,
        page: str,
        evidence: str,
    ) -> dict:
        """`kind` and `of` make the key. `weight` orders the findings of one severity."""
        if self.stand_in:
            severity, text = "low", f"{text} {STAND_IN}"
        return {
            "key": anchor(f"{self.subject}-{kind}", of),
            "kind": kind,
            "severity": severity,
            "weight": weight,
            "about": self.about,
            "title": title[0].upper() + title[1:],
            "text": text,
            "page": f"fairness-{page}" if page else "fairness",
            "anchor": evidence,
        }
