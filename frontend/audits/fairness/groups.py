"""Tables of groups, laid out for the fairness pages and the report."""

from collections.abc import Callable, Sequence
from typing import Any

from audit.fairness import FOUR_FIFTHS
from audit.fairness.findings.voice import anchor, by_table
from audit.fairness.naming import Names
from audit.models import Run
from audit.runs.fairness import results as stored
from audit.runs.sections import load_section
from frontend import charts
from frontend.charts.chart import Chart

MARK = "The four-fifths mark"
MOST_ROWS = 24
ROWS_IN_ALL = 200
MOST_LINES = 6
FEWEST_IN_A_BAND = 10
TONES = {"adverse": "bad", "inconclusive": "caution", "within": "good"}

Context = dict[str, Any]


def subject_views(run: Run) -> list[Context]:
    """Each set of decisions: its heading, what it does and does not show, and its results."""
    return [
        {"key": subject, "results": stored.results(run, subject)} | heading(run, subject)
        for subject in stored.subjects(run)
    ]


def heading(run: Run, subject: str) -> Context:
    if stored.is_scoring(run, subject):
        return {"title": "The tool’s scores", "scoring": True}
    if subject == "recorded":
        cut = stored.has_cut_off(run)
        return {
            "title": "The tool’s scores, from the threshold up" if cut else "Recorded decisions"
        }
    stand_in = stored.is_stand_in(run, subject)
    return {"title": "The stand-in model" if stand_in else "The model", "stand_in": stand_in}


def group_tables(
    names: Names,
    rows: Sequence[dict],
    scope: str,
    judged: Callable[[dict], dict] = lambda row: row,
) -> list[Context]:
    """Rows by table, labelled. A long table keeps its clear gaps and then its largest groups.

    `judged` gives the part of a row that holds its count and verdict.
    """
    tables, grouped = [], by_table(rows)
    for columns, members in grouped.items():
        most = MOST_ROWS if len(columns) == 1 else min(MOST_ROWS, ROWS_IN_ALL // len(grouped))
        ranked = sorted(members, key=lambda r: (not judged(r).get("significant"), -judged(r)["n"]))
        kept = {id(row) for row in ranked[:most]}
        top = next((row["group"] for row in members if row.get("verdict") == "reference"), None)
        tables.append(
            {
                "columns": columns,
                "anchor": anchor(scope, columns),
                "title": names.table(columns),
                "single": len(columns) == 1,
                "rows": [_labelled(names, row, top) for row in members if id(row) in kept],
                "adverse": sum(judged(row)["verdict"] == "adverse" for row in members),
                "more": len(members) - len(kept),
            }
        )
    return tables


def _labelled(names: Names, row: dict, top: dict | None) -> Context:
    """A row names its own reference where that is not the table's."""
    other = row.get("reference", top) != top and row.get("impact_ratio") is not None
    against = names.group(row["reference"]) if other else None
    return row | {"label": names.group(row["group"]), "against": against}


def largest(table: Context) -> list[dict]:
    """As many groups as a chart can draw lines for, in the table's order."""
    kept = sorted(table["rows"], key=lambda row: -row["n"])[:MOST_LINES]
    return [row for row in table["rows"] if row in kept]


def ratio_chart(table: Context, title: str) -> Chart:
    rows = [
        {
            "label": row["label"],
            "value": row["impact_ratio"],
            "interval": None if row["verdict"] == "reference" else row["interval"],
            "tone": TONES.get(row["verdict"], "neutral"),
        }
        for row in table["rows"]
    ]
    return charts.intervals(
        rows, title=title, bounds=(0, None), reference=FOUR_FIFTHS, reference_label=MARK
    )


def selection_context(run: Run) -> Context:
    names, subjects = stored.names(run), subject_views(run)
    for subject in subjects:
        found = subject["results"]
        pooled = {_key(row): row for row in found["groups"]}
        rows = [row | {"pooled": pooled[_key(row)]} for row in found.get("adjusted", ())]
        subject["tables"] = group_tables(names, rows or found["groups"], subject["key"])
        bounds = {(entry["column"],): entry for entry in found["bounds"]}
        for table in subject["tables"]:
            counted = (row["n"] for key, row in pooled.items() if key[0] == table["columns"])
            table["unknown"] = found["n"] - sum(counted)
            if table["single"]:
                table["chart"] = ratio_chart(
                    table, f"Impact ratio by {names.noun(*table['columns'])}"
                )
            if entry := bounds.get(table["columns"]):
                table["bounds"] = [b | {"label": names.group(b["group"])} for b in entry["groups"]]
    return {"subjects": subjects, "stratum": names.stratum}


def stages_context(run: Run) -> Context:
    names, stages = stored.names(run), stored.results(run, "recorded")["stages"]
    for stage in stages:
        stage["anchor"] = anchor("stage", stage["name"])
        rows = stage.get("adjusted", stage["groups"])
        stage["tables"] = group_tables(names, rows, stage["anchor"])
    return {"stages": stages, "stratum": names.stratum}


def errors_context(run: Run) -> Context:
    names, subjects = stored.names(run), subject_views(run)
    for subject in subjects:
        found, key = subject["results"], subject["key"]
        subject["tables"] = group_tables(names, found["errors"], key, lambda row: row["tpr"])
        subject["calibration"] = group_tables(names, found["calibration"], f"{key}-calibration")
        for table in subject["calibration"]:
            if table["single"]:
                table["chart"] = _calibration_chart(table)
    return {"subjects": subjects, "has_truth": bool(run.settings.get("truth"))}


def recourse_context(run: Run) -> Context:
    rows = load_section(run, stored.RECOURSE)
    tables = group_tables(stored.names(run), rows, "recourse", lambda row: row["found"])
    for table in tables:
        if table["single"]:
            costs = [
                {"label": row["label"], "value": row["cost"]["mean"]}
                | {"interval": row["cost"]["interval"], "tone": row["cost"]["dearer"] and "against"}
                for row in table["rows"]
            ]
            table["chart"] = charts.bars(costs, title="Average size of the change needed")
    return {"recourse": tables, "subject": heading(run, "model")}


def local_law_context(run: Run) -> Context:
    names, law = stored.names(run), stored.local_law(run)
    for found in law["sets"]:
        found["title"] = heading(run, found["subject"])["title"]
        for table in found["tables"]:
            table["title"] = names.table(table["columns"])
            table["small"] = any(row["small"] for row in table["rows"])
            for row in table["rows"]:
                row["label"] = names.group(row["group"])
    return {"law": law}


def _calibration_chart(table: Context) -> Chart:
    series = [
        {
            "label": row["label"],
            "points": [
                (b["predicted"], b["value"]) for b in row["bands"] if b["of"] >= FEWEST_IN_A_BAND
            ],
        }
        for row in largest(table)
    ]
    exact = {"label": "As predicted", "points": [(0, 0), (1, 1)], "dashed": True, "tone": "neutral"}
    return charts.lines(
        [*series, exact],
        title=f"Calibration: {table['title']}",
        x_label="The model’s probability",
        y_label="In fact qualified",
        x_format="percent",
        y_format="percent",
        x_bounds=(0, 1),
        y_bounds=(0, 1),
    )


def _key(row: dict) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return tuple(row["group"]), tuple(row["group"].values())
