"""Findings about who is selected."""

from collections.abc import Iterator, Mapping, Sequence

from audit.fairness import FOUR_FIFTHS
from audit.fairness.findings.voice import Voice, anchor, by_table, percent, ratio, worst
from audit.fairness.naming import listed

POOLING = {
    "reversed": (
        "Pooling reverses the picture for candidates {whose}",
        "Which group is ahead depends on whether people are compared within each {stratum}.",
    ),
    "hidden": (
        "Pooling hides a gap for candidates {whose}",
        "All together there is no clear gap, but there is one when each {stratum} stands alone.",
    ),
    "explained": (
        "The overall gap for candidates {whose} goes with the {stratum}",
        "They more often apply where fewer people are selected; ask why that is.",
    ),
}


def selection(voice: Voice, results: Mapping) -> Iterator[dict]:
    """A finding for each table with a clear gap. With strata, the combined ratio leads."""
    adjusted = by_table(results.get("adjusted", ()))
    misleading = [e["group"] for e in results["pooling"] if e["effect"] != "hidden"]
    reported: list[dict] = []
    for columns, pooled in by_table(results["groups"]).items():
        rows = adjusted.get(columns, [])
        within = any(row["significant"] for row in rows)
        if not within:
            rows = [row for row in pooled if row["group"] not in misleading]
        row = worst(rows)
        if not row or not row["significant"]:
            continue
        parts = [seen for seen in reported if seen["group"].items() <= row["group"].items()]
        if any(seen["impact_ratio"] <= row["interval"][1] for seen in parts):
            continue  # The intersection is no worse off than one of its parts.
        reported.append(row)
        yield _gap(voice, columns, row, rows, within)


def _gap(voice: Voice, columns: tuple, row: dict, rows: Sequence[dict], within: bool) -> dict:
    names, adverse = voice.names, row["verdict"] == "adverse"
    top = next((r for r in rows if r["group"] == row["reference"]), None)
    against = f"{percent(top['rate'])} of " if top else ""
    rates = (
        f"{percent(row['rate'])} of them {voice.passed} ({row['selected']:,} of {row['n']:,}), "
        f"against {against}those {voice.whose(row['reference'])}."
    )
    verdict = f"impact ratio is {ratio(row['impact_ratio'], row['interval'])}" + (
        ", under the four-fifths mark and more than chance explains."
        if adverse
        else ": not under the four-fifths mark, but more than chance explains."
    )
    # The rates are pooled, and can even point the other way, so the combined ratio comes first.
    combined = f"Compared within each {names.stratum}, their {verdict} All together, {rates}"
    text = combined if within else f"{rates} The {verdict}"
    others = [r["group"] for r in rows if r["verdict"] == "adverse" and r is not row]
    if others:
        text += f" Also adverse: {listed([f'“{names.group(group)}”' for group in others])}."
    return voice.finding(
        "impact",
        columns,
        severity="high" if adverse else "medium",
        weight=(9 if len(columns) == 1 else 6.4) - row["impact_ratio"],
        title=f"Candidates {voice.whose(row['group'])} {voice.less_often}",
        text=text,
        page="",
        evidence=anchor(voice.subject, columns),
    )


def within_strata(voice: Voice, rows: Sequence[dict]) -> Iterator[dict]:
    """A finding for each group with an adverse verdict in some job or site."""
    names = voice.names
    places: dict[tuple, list[dict]] = {}
    adverse = [row for row in rows if row["verdict"] == "adverse"]
    whole = {(r["stratum"], *r["group"].items()) for r in adverse if len(r["group"]) == 1}
    for row in sorted(adverse, key=lambda row: row["impact_ratio"]):
        pairs = row["group"].items()
        if len(pairs) == 1 or not any((row["stratum"], pair) in whole for pair in pairs):
            places.setdefault(tuple(pairs), []).append(row)
    for group, found in places.items():
        row, where = found[0], listed([f"“{row['stratum']}”" for row in found], 3)
        yield voice.finding(
            "strata",
            group,
            severity="high" if len(group) == 1 else "medium",
            weight=8 - row["impact_ratio"],
            title=f"In {names.stratum} {where}, candidates {voice.whose(row['group'])} "
            f"{voice.less_often}",
            text=f"In “{row['stratum']}”, {percent(row['rate'])} of them {voice.passed} "
            f"({row['selected']:,} of {row['n']:,}): an impact ratio of "
            f"{ratio(row['impact_ratio'], row['interval'])} against those "
            f"{voice.whose(row['reference'])}. The verdict allows for having looked at every "
            f"{names.stratum}.",
            page="strata",
            evidence=voice.subject,
        )


def pooling(voice: Voice, effects: Sequence[dict]) -> Iterator[dict]:
    stratum = voice.names.stratum
    for found in effects:
        if len(found["group"]) > 1 or None in (found["pooled"], found["adjusted"]):
            continue
        title, text = POOLING[found["effect"]]
        apart = f"and {ratio(found['adjusted'])} combined over each {stratum}’s own table"
        if found["effect"] == "hidden" and found["strata"]:
            apart = f"but adverse in {listed([f'“{name}”' for name in found['strata']])}"
        yield voice.finding(
            "pooling",
            found["group"],
            severity="medium",
            weight=6,
            title=title.format(whose=voice.whose(found["group"]), stratum=stratum),
            text=f"{text.format(stratum=stratum)} In {voice.actor}, their impact ratio is "
            f"{ratio(found['pooled'])} pooled, {apart}.",
            page="strata",
            evidence=voice.subject,
        )


def stages(voice: Voice, found: Sequence[dict]) -> Iterator[dict]:
    for stage in found:
        for columns, rows in by_table(stage.get("adjusted", stage["groups"])).items():
            row = worst(rows)
            if len(columns) == 1 and row and row["verdict"] == "adverse":
                yield voice.finding(
                    "stage",
                    [stage["name"], columns],
                    severity="high",
                    weight=8 - row["impact_ratio"],
                    title=f"Candidates {voice.whose(row['group'])} passed the stage "
                    f"“{stage['name']}” less often",
                    text=f"Of the {row['n']:,} who reached it, {percent(row['rate'])} passed: an "
                    f"impact ratio of {ratio(row['impact_ratio'], row['interval'])} against those "
                    f"{voice.whose(row['reference'])}.",
                    page="stages",
                    evidence=anchor("stage", stage["name"]),
                )


def doubts(voice: Voice, results: Mapping) -> Iterator[dict]:
    """What the data cannot settle, so that no silence reads as a pass."""
    rows = results.get("adjusted", results["groups"])
    if rows and not any(row["selected"] for row in rows):
        yield voice.finding(
            "nobody",
            None,
            severity="medium",
            weight=9,
            title=f"Nobody of a known group is selected, going by {voice.actor}",
            text="Impact ratios are undefined, which says nothing about fairness either way.",
            page="",
            evidence=voice.subject,
        )
    for columns, table in by_table(rows).items():
        row = worst(table)
        if (
            len(columns) == 1
            and row
            and not row["significant"]
            and row["impact_ratio"] < FOUR_FIFTHS
        ):
            yield _too_few(voice, columns, row)
    for bounds in results["bounds"]:
        if crossing := [group for group in bounds["groups"] if group["could_cross"]]:
            yield _unknowns(voice, bounds, crossing)


def _too_few(voice: Voice, columns: tuple, row: dict) -> dict:
    needed = f" At these rates, about {row['needed']:,} would settle it." if row["needed"] else ""
    return voice.finding(
        "doubt",
        columns,
        severity="low",
        weight=2 - row["impact_ratio"],
        title=f"Too few to tell whether candidates {voice.whose(row['group'])} {voice.less_often}",
        text=f"Their impact ratio is {ratio(row['impact_ratio'], row['interval'])}, but with "
        f"{row['n']:,} of them, and among all the groups compared, chance could explain "
        f"that.{needed}",
        page="",
        evidence=anchor(voice.subject, columns),
    )


def _unknowns(voice: Voice, bounds: dict, crossing: Sequence[dict]) -> dict:
    names, column = voice.names, bounds["column"]
    groups = listed([f"“{names.group(found['group'])}”" for found in crossing])
    return voice.finding(
        "unknown",
        column,
        severity="low",
        weight=0.5,
        title=f"Blanks in {names.noun(column)} could change the picture of {voice.actor}",
        text=f"It is not known for {bounds['n']:,} of the candidates. Depending on who they are, "
        f"the impact ratio of {groups} could lie on either side of the four-fifths mark.",
        page="",
        evidence=anchor(voice.subject, (column,)),
    )
