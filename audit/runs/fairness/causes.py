"""Where a run's gaps come from, and what they cost: proxies and recourse."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from audit.fairness import recourse as fairness_of
from audit.fairness.bins import Binned, sample
from audit.fairness.figures import Proxies, Proxy, RecourseRow, SplitGap, WordShare
from audit.fairness.gap_shares import carried_by_matching, relevance_gap
from audit.fairness.groups import GroupTable, single_columns, strata_of
from audit.fairness.proxies import MOST_ROWS, MOST_TEXTS, NUMBER_BINS, find_proxies
from audit.fairness.rows import GroupRow, by_table, worst
from audit.runs.data import RunData
from audit.runs.explained import FEWEST_TO_SUM_UP
from audit.runs.explanations import iter_records
from audit.runs.fairness import results as stored
from explainers.kinds.relevance.spans import word_worth
from explainers.tokens import texts_at

MOST_EXPLAINED_OF_A_GROUP = 1_000
MOST_REJECTIONS = 10_000
MATCHED_CATEGORIES = 200
MATCHED_WORDS = 10


def feature_kinds(data: RunData) -> dict[str, str]:
    """The columns that describe a candidate, other than protected ones and ids."""
    return {
        column.name: column.kind
        for column in data.schema
        if not column.protected
        and (
            data.case.kept_out.get(column.name) in (None, "name", "restates")
            or column.name in data.columns
        )
    }


def proxies(data: RunData, tables: Sequence[GroupTable]) -> Proxies:
    """The proxies, and for each clear gap the share that each column and telling word carries."""
    rows, kinds = sample(data.order, MOST_ROWS, data.run.seed), feature_kinds(data)
    found = find_proxies(tables, data.frame[list(kinds)], kinds, rows=rows, seed=data.run.seed)
    gaps = list(_gaps(data, tables, found))
    carried = {
        (gap["subject"], gap["protected"], part["column"]): part["share"]
        for gap in gaps
        for part in gap["columns"]
    }
    for proxy in found:
        proxy["read"] = proxy["column"] in data.columns
        proxy["carries"] = {
            subject: carried.get((subject, proxy["protected"], proxy["column"]))
            for subject in stored.subjects(data.run)
        }
    return {"proxies": found, "gaps": gaps, "rows": len(rows)}


def recourse(data: RunData, tables: Sequence[GroupTable], families: int) -> list[RecourseRow]:
    rejected = data.in_order(data.held_out & data.explained & ~np.asarray(data.selected))
    rows = np.sort(sample(rejected, MOST_REJECTIONS, data.run.seed))
    advice = (record["counterfactual"] for record in iter_records(data.run, rows))
    costs = np.array([found["cost"] if found else np.nan for found in advice], float)
    among = [table.among(rows) for table in tables]
    return fairness_of.recourse(among, costs, data.settings.reference, families)


def _gaps(data: RunData, tables: Sequence[GroupTable], found: list[Proxy]) -> Iterator[SplitGap]:
    for subject in stored.subjects(data.run):
        for table in single_columns(tables):
            if subject == "scores" or not (row := _clearest_gap(data, subject, table)):
                continue
            sides = _sides(data, table, row)
            own = {p["column"]: p for p in found if p["protected"] == table.columns[0]}
            split = _split_by_relevance if subject == "model" else _split_by_matching
            columns, words = split(data, sides, own)
            yield {
                "subject": subject,
                "protected": table.columns[0],
                "group": row["group"],
                "stratum": row["stratum"],
                "impact_ratio": row["impact_ratio"],
                "robust": row["robust"],
                "reference": row["reference"],
                "columns": [
                    {"column": name, "share": share, "proxy": name in own}
                    for name, share in sorted(columns.items(), key=lambda part: -(part[1] or 0))
                ],
                "words": sorted(words, key=lambda word: -word["share"]),
            }


def _clearest_gap(data: RunData, subject: str, table: GroupTable) -> GroupRow | None:
    """The worst pooled gap, if it is beyond chance. Else the worst adverse one in a stratum."""
    row = worst(by_table(stored.results(data.run, subject)["groups"]).get(table.columns, ()))
    if row and row["significant"]:
        return row
    within = stored.strata_rows(data.run, subject, table.columns)
    return worst(row for row in within if row["verdict"] == "adverse")


def _sides(data: RunData, table: GroupTable, row: GroupRow) -> list[np.ndarray]:
    """Who is in a row's group, and who in its reference."""
    there = np.ones(data.size, bool)
    if data.strata is not None and row["stratum"] is not None:
        strata = strata_of(data.strata)
        there = strata.codes == strata.values.index(row["stratum"])
    sides = (row["group"], row["reference"] or {})
    return [there & (table.codes == table.groups.index(side)) for side in sides]


def _split_by_relevance(
    data: RunData, sides: list[np.ndarray], own: dict[str, Proxy]
) -> tuple[dict[str, float | None], list[WordShare]]:
    explained = [data.in_order(side & data.held_out & data.explained) for side in sides]
    if data.settings.has_service and min(map(len, explained)) < FEWEST_TO_SUM_UP:
        return {}, []
    sampled = [
        np.sort(sample(side, MOST_EXPLAINED_OF_A_GROUP, data.run.seed)) for side in explained
    ]
    members, rivals = (
        [record["relevance"]["values"] for record in iter_records(data.run, side)]
        for side in sampled
    )
    parts = relevance_gap(members, rivals)
    whole = sum(parts.values())
    if whole <= 0:  # The gap is in the spread of the scores, and their means cannot explain it.
        return {}, []
    words: list[WordShare] = []
    for column, proxy in own.items():
        if proxy["words"] and column in parts:
            telling = {told["word"] for told in proxy["words"]}
            ours, theirs = (
                [_worth(texts.get(column, {}), telling) for texts in data.word_totals(side)]
                for side in sampled
            )
            by_word = relevance_gap(ours, theirs)
            words += [
                {
                    "column": column,
                    "word": told["word"],
                    "share": by_word.get(told["word"], 0) / whole,
                }
                for told in proxy["words"]
            ]
    return {column: part / whole for column, part in parts.items()}, words


def _worth(totals: dict[str, float], wanted: set[str]) -> dict[str, float]:
    # Only a phrase has to be cut into words to tell whether it matters.
    likely = {
        text: total
        for text, total in totals.items()
        if (lowered := text.lower()) in wanted or not lowered.isalnum()
    }
    return {word: value for word, value in word_worth(likely).items() if word in wanted}


def _split_by_matching(
    data: RunData, sides: list[np.ndarray], own: dict[str, Proxy]
) -> tuple[dict[str, float | None], list[WordShare]]:
    def carried(bins: GroupTable, rows: np.ndarray) -> float | None:
        return carried_by_matching(bins, sides[0][rows], sides[1][rows], data.recorded[rows])

    columns: dict[str, float | None] = {}
    words: list[WordShare] = []
    for name, proxy in own.items():
        kind = data.schema[name].kind
        most = MOST_TEXTS if kind == "text" else MOST_ROWS
        rows = sample(data.in_order(sides[0] | sides[1]), most, data.run.seed)
        if kind != "text":
            most = NUMBER_BINS if kind == "number" else MATCHED_CATEGORIES
            bins = Binned.of(data.frame[name].iloc[rows], number=kind == "number", most=most)
            columns[name] = carried(bins.table, rows)
            continue
        # A text is matched on which of its most telling words it has.
        together = np.zeros(len(rows), int)
        telling = [told["word"] for told in proxy["words"][:MATCHED_WORDS]]
        mentions = _mentions(texts_at(data.frame[name], rows), telling)
        for place, (word, has) in enumerate(zip(telling, mentions, strict=True)):
            together += has << place
            if (share := carried(GroupTable.numbered(has, 2), rows)) is not None:
                words.append({"column": name, "word": word, "share": share})
        columns[name] = carried(GroupTable.numbered(together, 1 << MATCHED_WORDS), rows)
    return columns, words


def _mentions(texts: Iterable[str], words: list[str]) -> np.ndarray:
    """For each word, 1 for the texts that have it."""
    # With the word itself first, a search skips to where it stands.
    patterns = [re.compile(rf"{word}(?<!\w{word})(?!\w)") for word in map(re.escape, words)]
    found = [[bool(one.search(text)) for one in patterns] for text in map(str.lower, texts)]
    return np.array(found, int).reshape(len(found), len(words)).T
