"""What the overview, the record and the report all say about a run."""

from typing import Any

from audit import reviews
from audit.models import Review, Run
from audit.runs.sections import load_section
from explainers.schema import Schema
from frontend import charts
from frontend.templatetags.figures import percent

Json = dict[str, Any]

TONES = {"high": "bad", "medium": "caution", "low": "neutral"}
SUBJECTS = {"recorded": "Recorded decisions", "model": "The model", "stand-in": "Stand-in only"}
VERDICTS = {"adverse": "bad", "inconclusive": "caution", "within": "good"}
MEASURES = ("accuracy", "f1", "auc")
MOST_GROUPS = 14


def summary_context(run: Run) -> Json:
    summary, review = load_section(run, "summary"), reviews.review_of(run)
    labels = {column.name: column.label for column in Schema.from_json(run.schema)}
    decided = {"Recorded decisions": summary["recorded"]}
    if run.classifier:
        decided["The stand-in" if run.classifier.is_stand_in else "The model"] = summary["model"]
    return {
        "case": run.case,
        "review": review,
        "findings": _findings(run, review),
        "impact": [_impact(title, tables, labels) for title, tables in decided.items() if tables],
        "performance": _performance(summary["model"]) if run.classifier else None,
        "quality": summary["quality"] and _quality(summary["quality"]),
    }


def record_context(run: Run) -> Json:
    review = reviews.review_of(run)
    findings = _findings(run, review)
    return {
        "review": review,
        "notes": review.notes.all() if review else [],
        "undecided": sum(finding["decision"] is None for finding in findings),
        "settings": [
            (name.replace("_", " "), _written(value))
            for name, value in sorted(run.settings.items())
        ],
        "versions": sorted(run.versions.items()),
    }


def _findings(run: Run, review: Review | None) -> list[Json]:
    decisions = {one.finding: one for one in review.decisions.all()} if review else {}
    return [
        finding
        | {
            "rank": rank,
            "tone": TONES[finding["severity"]],
            "subject": SUBJECTS[finding["about"]],
            "decision": decisions.get(finding["key"]),
        }
        for rank, finding in enumerate(load_section(run, "findings") or [], 1)
    ]


def _impact(title: str, tables: Json, labels: dict[str, str]) -> charts.Chart:
    """The groups of single attributes; of many, those with the lowest ratios."""
    if tables.get("adjusted"):
        title += ", combined over jobs or sites"
    groups = [
        group
        for group in tables.get("adjusted") or tables["groups"]
        if len(group["group"]) == 1 and group["stratum"] is None
    ]
    if len(groups) > MOST_GROUPS:
        title += f": the lowest {MOST_GROUPS} of {len(groups)} groups"
        groups.sort(key=lambda group: (group["impact_ratio"] is None, group["impact_ratio"]))
    rows = [
        {
            "label": f"{labels.get(name, name)}: {value}",
            "note": f"{percent(group['rate'])} selected · {group['verdict']}",
            "value": group["impact_ratio"],
            "interval": None if group["verdict"] == "reference" else group["interval"],
            "tone": VERDICTS.get(group["verdict"], "neutral"),
        }
        for group in groups[:MOST_GROUPS]
        for name, value in group["group"].items()
    ]
    highest = max([1, *(row["value"] or 0 for row in rows)])
    return charts.intervals(
        rows, title=title, bounds=(0, highest), reference=0.8, reference_label="Four-fifths rule"
    )


def _performance(model: Json) -> list[Json]:
    compared = {
        "Agreement with the record": model,
        "Against who was qualified": model["against_truth"],
    }
    return [
        {
            "label": label,
            "n": scores["n"],
            "cells": [
                {"value": scores[key], "baseline": scores["baseline"][key]} for key in MEASURES
            ],
        }
        for label, scores in compared.items()
        if scores and scores["n"]
    ]


def _quality(quality: Json) -> list[Json]:
    return [
        {
            "label": kind,
            "cells": [quality[kind][key] for key in ("fidelity", "stability", "coverage")],
        }
        for kind in ("relevance", "counterfactual", "prototype")
    ]


def _written(value: Any, *, nested: bool = False) -> str:
    if isinstance(value, dict):
        text = "; ".join(f"{k}: {_written(v, nested=True)}" for k, v in sorted(value.items()) if v)
        return f"({text})" if nested else text
    if isinstance(value, list):
        return ", ".join(_written(item, nested=True) for item in value)
    return str(value)
