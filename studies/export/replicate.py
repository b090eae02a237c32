# /// script
# dependencies = ["pandas", "statsmodels"]
# ///
"""Recomputes a study's main results from its answers, and compares them with analysis.json.

It is copied into each replication bundle, and shares no code with Evenhand's own analysis.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

HERE = Path(__file__).parent
# What a figure is, as reported, and as recomputed.
Checks = Iterator[tuple[str, float, float]]


def read(name: str) -> pd.DataFrame:
    return pd.read_csv(HERE / "data" / name, dtype=str, keep_default_na=False)


def item_scores(people: pd.DataFrame) -> pd.DataFrame:
    """A row a person and a column an item: reversed where need be, averaged over trials."""
    answers = read("answers.csv").astype({"attempt": int})
    answers = answers[answers.participant.isin(people.index)]
    last = answers.groupby(["participant", "step", "trial"]).attempt.transform("max")
    answers = answers[answers.attempt == last]
    score = pd.to_numeric(answers.value, errors="coerce").astype(float)
    version = answers.participant.map(people.get("_version", people["version"]))
    for path in HERE.glob("versions/*/frozen.json"):
        for item, total in json.loads(path.read_bytes())["reversed_from"].items():
            score = score.mask(
                (answers.item == item) & (version == path.parent.name), total - score
            )
    return score.groupby([answers.participant, answers.item]).mean().unstack().reindex(people.index)


def check_scale(
    name: str, scale: dict[str, Any], items: pd.DataFrame, cells: pd.DataFrame
) -> Checks:
    items = items.reindex(columns=scale["items"])
    if scale["mean"] is not None:
        yield f"{name}: mean", scale["mean"], items.mean(axis=1).mean()
    if scale["alpha"] is not None:
        full, count = items.dropna(), items.shape[1]
        alpha = count / (count - 1) * (1 - full.var().sum() / full.sum(axis=1).var())
        yield f"{name}: alpha", scale["alpha"], alpha
    if scale["anova"]:
        factors = [row["term"] for row in scale["anova"] if ":" not in row["term"]]
        coded = {factor: f"C(x{at}, Sum)" for at, factor in enumerate(factors)}
        rows = cells[factors].set_axis([f"x{at}" for at in range(len(factors))], axis=1)
        rows = rows.assign(score=items.mean(axis=1)).dropna()
        table = anova_lm(ols(f"score ~ {' * '.join(coded.values())}", rows).fit(), typ=3)
        for row in scale["anova"]:
            term = ":".join(coded[factor] for factor in row["term"].split(":"))
            yield f"{name}: F of {row['term']}", row["F"], table.loc[term, "F"]


def check_contrast(planned: dict[str, Any], scores: pd.Series, cells: pd.DataFrame) -> Checks:
    """The cells' means, compared within the levels of the other factors that both sides have."""
    means = scores.groupby([cells[factor] for factor in cells]).mean().dropna()
    levels = means.index.to_frame(index=False)
    others = [factor for factor in cells if factor not in planned["a"] | planned["b"]]
    stratum = levels[others].apply(tuple, axis=1) if others else pd.Series(0, levels.index)
    sides = [(levels[list(planned[s])] == pd.Series(planned[s])).all(axis=1) for s in "ab"]
    shared = stratum.isin(set(stratum[sides[0]]) & set(stratum[sides[1]]))
    first, second = (means[(side & shared).to_numpy()].mean() for side in sides)
    yield f"{planned['name']}: difference", planned["difference"], first - second


def checks() -> Checks:
    reported = json.loads((HERE / "analysis.json").read_bytes())
    people = read("participants.csv").set_index("participant")
    people = people[(people.status == "completed") & (people.excluded == "")]
    yield "people analysed", reported["analysed"], len(people)
    items, cells = item_scores(people), people[list(reported["study"]["factors"])]
    for name, scale in reported["scales"].items():
        yield from check_scale(name, scale, items, cells)
    for planned in reported["hypotheses"]["planned"]:
        if "difference" in planned and (scale := reported["scales"].get(planned["outcome"])):
            scores = items.reindex(columns=scale["items"]).mean(axis=1)
            yield from check_contrast(planned, scores, cells)


def main() -> None:
    differing = 0
    for name, reported, recomputed in checks():
        agrees = np.isclose(reported, recomputed, rtol=1e-6, atol=1e-8)
        differing += not agrees
        print(f"{name:<60} {recomputed:12.4f}  {'' if agrees else f'REPORTED AS {reported:.4f}'}")
    print(f"{differing} figures differ." if differing else "Every figure agrees.")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
