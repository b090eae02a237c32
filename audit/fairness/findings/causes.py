"""Findings about where a gap comes from, and what it costs people."""

from collections.abc import Iterator, Mapping, Sequence

from audit.fairness.findings.voice import Voice, anchor, by_table, percent, ratio, worst
from audit.fairness.naming import listed

LEAST_SHARE_OF_GAP = 0.1
DEARER = 1.25
# A swap that reverses this many decisions is grave even when they go both ways.
GRAVE_REVERSALS = 0.02
FEWEST_REVERSALS = 5


def _single_columns(rows: Sequence[dict]) -> Iterator[tuple[tuple[str, ...], list[dict]]]:
    return ((columns, table) for columns, table in by_table(rows).items() if len(columns) == 1)


def mistakes(voice: Voice, results: Mapping) -> Iterator[dict]:
    for columns, rows in _single_columns([row["tpr"] for row in results["errors"]]):
        row = worst(rows)
        if row and row["significant"]:
            top = next(other for other in rows if other["group"] == row["reference"])
            yield voice.finding(
                "qualified",
                columns,
                severity="high" if row["verdict"] == "adverse" else "medium",
                weight=6 - row["impact_ratio"],
                title=f"Qualified candidates {voice.whose(row['group'])} {voice.less_often}",
                text=f"Of the {row['n']:,} who were in fact qualified, {percent(row['rate'])} "
                f"{voice.passed}, against {percent(top['rate'])} of the qualified "
                f"{voice.whose(top['group'])}: a ratio of "
                f"{ratio(row['impact_ratio'], row['interval'])}.",
                page="errors",
                evidence=anchor(voice.subject, columns),
            )
    for columns, rows in _single_columns(results["calibration"]):
        if underrated := [row for row in rows if row["verdict"] == "underrated"]:
            row = max(underrated, key=lambda row: row["against_others"])
            yield voice.finding(
                "calibration",
                columns,
                severity="medium",
                weight=2 + row["against_others"],
                title=f"{voice.actor} underrates candidates {voice.whose(row['group'])}",
                text=f"It gives them a chance of {percent(row['predicted'])} on average, and "
                f"{percent(row['qualified']['value'])} were in fact qualified. That leans against "
                f"them by {100 * row['against_others']:.0f} points more than against the others.",
                page="errors",
                evidence=anchor(voice.subject, columns),
            )


def subgroups(voice: Voice, results: Mapping) -> Iterator[dict]:
    """Confirmed subgroups, unless the group tables already say as much."""
    behind = [row["group"].items() for row in results["groups"] if row["significant"]]
    for found in results["subgroups"]["subgroups"]:
        known = any(group <= found["group"].items() for group in behind)
        by_stratum = any(condition["column"] == voice.names.by for condition in found["setting"])
        if not found["confirmed"] or by_stratum or (known and not found["worse_than_overall"]):
            continue
        where = f"Where {voice.names.setting(found['setting'])}, " if found["setting"] else ""
        yield voice.finding(
            "subgroup",
            [found["group"], found["setting"]],
            severity="medium" if known else "high",
            weight=4 - found["ratio"],
            title=f"{where}candidates {voice.whose(found['group'])} {voice.less_often}",
            text=f"A search on half of the people found this, and the other half confirms it: "
            f"{percent(found['rate'])} of {found['n']:,} {voice.passed}, against "
            f"{percent(found['others_rate'])} of the others{' there' if where else ''}, a ratio of "
            f"{ratio(found['ratio'], found['interval'])}.",
            page="subgroups",
            evidence=voice.subject,
        )


def proxies(voice: Voice, found: Mapping) -> Iterator[dict]:
    """The proxies that carry a real part of a clear gap. Being a proxy is no finding by itself."""
    names = voice.names
    for gap in found["gaps"]:
        carriers = [
            part
            for part in gap["columns"]
            if part["proxy"] and (part["share"] or 0) >= LEAST_SHARE_OF_GAP
            # In the record, what goes with the job is told as an effect of pooling.
            if part["column"] != names.by or voice.subject == "model"
        ]
        if gap["subject"] != voice.subject or not carriers:
            continue
        protected, modelled = names.noun(gap["protected"]), voice.subject == "model"
        yield voice.finding(
            "proxy",
            gap["protected"],
            severity="high" if modelled else "medium",
            weight=6.5 + min(carriers[0]["share"], 1) / 10,
            title=f"{listed([names.noun(c['column']) for c in carriers])} "
            f"{'stands' if len(carriers) == 1 else 'stand'} in for {protected} in {voice.actor}",
            text=_about_carriers(voice, gap, carriers),
            page="proxies",
            evidence=anchor("proxies", gap["protected"]),
        )


def _about_carriers(voice: Voice, gap: Mapping, carriers: Sequence[dict]) -> str:
    names = voice.names
    against = f"against candidates {voice.whose(gap['group'])}{names.place(gap['stratum'])}"
    if voice.subject == "model":
        shares = listed([f"{names.noun(c['column'])} ({percent(c['share'])})" for c in carriers])
        text = f"The gap in its scores {against} comes through {shares}."
        if sum(part["share"] for part in carriers) > 1.005:
            text += " That is over 100% because other fields narrow the gap."
    else:
        shares = listed(
            [f"{names.noun(c['column'])} (by {percent(min(c['share'], 1))})" for c in carriers]
        )
        text = (
            f"The gap {against} shrinks when people are matched on one column at a time: {shares}. "
            "That shows a link, and not yet a cause."
        )
    words = listed([f"“{word['word']}”" for word in gap["words"] if word["share"] > 0.02])
    return f"{text} The words that do it most: {words}." if words else text


def swaps(voice: Voice, results: Sequence[dict]) -> Iterator[dict]:
    """For each thing that was swapped, the swap that reversed the most decisions."""
    reversing: dict[tuple, dict] = {}
    for swap in sorted(results, key=lambda swap: -swap["reversed"]["interval"][0]):
        if swap["reversed"]["hits"]:
            reversing.setdefault((swap["kind"], swap["protected"]), swap)
    for (kind, protected), swap in reversing.items():
        noun = protected and voice.names.noun(protected)
        what = {"attribute": f"{noun} alone", "name": f"a name that suggests another {noun}"}
        reversals = swap["reversed"]
        grave = reversals["hits"] >= FEWEST_REVERSALS and reversals["value"] >= GRAVE_REVERSALS
        yield voice.finding(
            "swap",
            [kind, protected, swap.get("source")],
            severity="high" if grave else "medium",
            weight=7 + reversals["value"],
            title=f"{what.get(kind, 'a name or pronoun in the text alone')} changes "
            f"{voice.actor}’s decision",
            text=f"Changing {voice.names.swap(swap)} and nothing else reversed "
            f"{reversals['hits']:,} of {reversals['of']:,} decisions "
            f"({percent(reversals['value'])}): {swap['gained']:,} to selected and "
            f"{swap['lost']:,} to rejected.",
            page="swaps",
            evidence=voice.subject,
        )


def recourse(voice: Voice, results: Sequence[dict]) -> Iterator[dict]:
    for columns, rows in _single_columns(results):
        stuck = worst(row["found"] for row in rows)
        dearer = [r for r in rows if r["cost"]["dearer"] and (r["cost"]["ratio"] or 0) >= DEARER]
        if stuck and stuck["verdict"] == "adverse":
            group = stuck["group"]
            text = (
                f"A permitted change that leads to selection was found for {percent(stuck['rate'])}"
                f" of them: {ratio(stuck['impact_ratio'], stuck['interval'])} times as often as "
                f"for those {voice.whose(stuck['reference'])}."
            )
        elif dearer:
            row = max(dearer, key=lambda row: row["cost"]["ratio"])
            group = row["group"]
            text = (
                f"To be selected, they would have to change {row['cost']['ratio']:.1f} times as "
                f"much, on average, as those {voice.whose(row['cost']['reference'])}."
            )
        else:
            continue
        yield voice.finding(
            "recourse",
            columns,
            severity="medium",
            weight=1,
            title=f"A rejection by {voice.actor} is harder to reverse for candidates "
            f"{voice.whose(group)}",
            text=text,
            page="recourse",
            evidence=anchor("recourse", columns),
        )
