"""A run's fairness jobs, and their part of audit.json."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from audit.fairness import findings, mistakes
from audit.fairness.findings.voice import by_table
from audit.fairness.groups import Table, strata_of, tables_of
from audit.fairness.impact import above_median, compare_groups
from audit.fairness.pooling import pooling_effects
from audit.fairness.subgroups import worst_subgroups
from audit.fairness.thresholds import sweep
from audit.fairness.unknowns import unknown_bounds
from audit.jobs import Work
from audit.runs.data import RunData, open_run
from audit.runs.fairness import causes, swaps
from audit.runs.fairness import results as stored


@dataclass(frozen=True)
class Subject:
    """One set of decisions, about the candidates at `rows`, and the scores behind it if any."""

    name: str
    rows: np.ndarray
    selected: np.ndarray
    scores: np.ndarray | None = None


def plan(data: RunData) -> list[Work]:
    payload = {"run_id": data.run.pk}
    # The second job reads the candidates' explanations, which stage 1 makes.
    return [
        Work(f"{__name__}.measure", payload, stage=1),
        Work(f"{__name__}.conclude", payload, stage=2),
    ]


def measure(run_id: int) -> None:
    data = open_run(run_id)
    tables = tables_of(data.groups)
    for name in stored.subjects(data.run):
        subject = _subject(data, name)
        _measure(data, subject, [table.among(subject.rows) for table in tables])
    if data.classifier:
        data.save_section(stored.SWAPS, swaps.swap_model_inputs(data, tables))


def conclude(run_id: int) -> None:
    data = open_run(run_id)
    run, tables = data.run, tables_of(data.groups)
    proxies = causes.proxies(data, tables)
    recourse = causes.recourse(data, tables) if data.classifier else []
    found = []
    for name in stored.subjects(run):
        voice, strata = stored.voice(run, name), stored.all_strata_rows(run, name)
        found += findings.about_decisions(voice, stored.results(run, name), strata)
        found += findings.about_causes(voice, proxies, recourse if name == "model" else [])
        if name == "model":
            found += findings.about_swaps(voice, data.section(stored.SWAPS)["swaps"])
    data.save_section(stored.PROXIES, proxies)
    data.save_section(stored.RECOURSE, recourse)
    data.save_section(stored.FINDINGS, findings.ranked(found))


def summary(data: RunData) -> dict[str, Any]:
    run = data.run
    parts: dict[str, Any] = {"model": None}
    for name in stored.subjects(run):
        found = stored.results(run, name)
        parts[name] = found | {"groups": found["groups"] + stored.all_strata_rows(run, name)}
    proxies = data.section(stored.PROXIES)["proxies"]
    parts["recorded"]["proxies"] = proxies
    if data.classifier:
        parts["model"] |= {
            "proxies": proxies,
            "swaps": data.section(stored.SWAPS)["swaps"],
            "recourse": data.section(stored.RECOURSE),
        }
    return parts | {"findings": data.section(stored.FINDINGS)}


def _subject(data: RunData, name: str) -> Subject:
    if name == "model":
        rows = np.flatnonzero(data.held_out)
        scores = np.asarray(data.probabilities)[rows]
        return Subject(name, rows, np.asarray(data.selected)[rows], scores)
    if not stored.is_scoring(data.run, name):
        return Subject(name, np.arange(data.size), data.recorded)
    rows = np.flatnonzero(~np.isnan(np.asarray(data.scores)))
    scores = np.asarray(data.scores)[rows]
    return Subject(name, rows, above_median(scores), scores)


def _measure(data: RunData, subject: Subject, tables: list[Table]) -> None:
    reference, selected = data.settings.reference, subject.selected
    strata = None if data.strata is None else strata_of(data.strata).among(subject.rows)
    truth = None if data.truth is None else data.truth[subject.rows]
    found = compare_groups(tables, selected, strata, reference)
    found |= {
        "n": len(selected),
        "selected": int(selected.sum()),
        "measure": "scoring" if stored.is_scoring(data.run, subject.name) else "selection",
        "pooling": pooling_effects(found["groups"], found["adjusted"]) if strata else [],
        "bounds": unknown_bounds(tables, selected, reference),
        "errors": [] if truth is None else mistakes.error_rates(tables, selected, truth, reference),
        "calibration": [],
        "subgroups": _subgroups(data, subject, tables),
        "stages": _stages(data) if subject.name == "recorded" else [],
    }
    if subject.scores is not None and len(subject.scores):
        found |= _about_scores(data, subject.name, subject.scores, selected, tables, truth)
    # A page shows one table's strata at a time, and a thousand jobs make many rows.
    for columns, rows in by_table(r for r in found["groups"] if r["stratum"] is not None).items():
        data.save_section(stored.strata_section(subject.name, columns), rows)
    pooled = [row for row in found["groups"] if row["stratum"] is None]
    data.save_section(stored.subject_section(subject.name), found | {"groups": pooled})


def _about_scores(
    data: RunData,
    name: str,
    scores: np.ndarray,
    selected: np.ndarray,
    tables: list[Table],
    truth: np.ndarray | None,
) -> dict[str, Any]:
    reference = data.settings.reference
    found: dict[str, Any] = {"median": float(np.median(scores))}
    threshold = scores[selected].min() if selected.any() else np.nextafter(scores.max(), np.inf)
    if name == "model":
        threshold = data.threshold
        found["scoring"] = compare_groups(tables, above_median(scores))["groups"]
        if truth is not None:
            found["calibration"] = mistakes.calibration(tables, scores, truth)
    steps = sweep(tables, scores, threshold, truth=truth, reference=reference)
    data.save_section(stored.thresholds_section(name), steps)
    return found


def _subgroups(data: RunData, subject: Subject, tables: list[Table]) -> dict[str, Any]:
    kinds = {
        name: kind
        for name, kind in causes.feature_kinds(data).items()
        if kind != "text" and name not in data.case.kept_out
    }
    return worst_subgroups(
        tables,
        data.frame[list(kinds)].iloc[subject.rows],
        subject.selected,
        numbers=[name for name, kind in kinds.items() if kind == "number"],
        seed=data.run.seed,
    )


def _stages(data: RunData) -> list[dict[str, Any]]:
    results = []
    for stage in data.stages:
        strata = None if stage.strata is None else strata_of(stage.strata)
        found = compare_groups(
            tables_of(stage.groups),
            stage.selected,
            strata,
            data.settings.reference,
            stages=len(data.stages),
        )
        found["groups"] = [row for row in found["groups"] if row["stratum"] is None]
        counts = {"n": len(stage.selected), "selected": int(stage.selected.sum())}
        results.append({"name": stage.name} | counts | found)
    return results
