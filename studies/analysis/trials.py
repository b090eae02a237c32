"""Trials: what each showed, and how the answers moved with the candidate and the condition."""

from collections.abc import Mapping

import pandas as pd

from studies.analysis.dataset import PAGE, Dataset
from studies.analysis.outcomes import Outcome, headline_outcomes
from studies.flow.frozen import frozen
from studies.statistics.trials import trial_model
from studies.statistics.undefined import Result, or_note
from studies.steps.base import Card

COVARIATES = {
    "selected": "The candidate was selected",
    "own": "It was their own application",
    "trial": "Each later trial",
}


def trial_table(data: Dataset) -> pd.DataFrame:
    """A row for each trial, or step without trials, that somebody submitted."""
    grouped = data.visits.groupby(PAGE, sort=False)
    table = grouped[["seconds", "pastes", "tab_leaves"]].sum().join(grouped.stimuli.first())
    marked = data.answers.dropna(subset="correct").groupby(PAGE).correct
    table = table.join(marked.agg(scored="count", right="sum")).reset_index()

    people, seen = data.people, {}
    for pk, revision, condition, draw in people[["revision", "condition", "draw"]].itertuples():
        track = frozen(revision).track(condition)
        seen[pk] = track.study.cards[track.cell.run], track.own_application(draw)
    facts = [
        _about(stimuli, *seen[pk])
        for pk, stimuli in zip(table.participant, table.stimuli, strict=True)
    ]
    return table.join(pd.DataFrame(facts, columns=["selected", "own"], dtype=float))


def _about(
    stimuli: list[int], cards: Mapping[int, Card], own: int | None
) -> tuple[bool | None, bool | None]:
    """Whether the trial's one candidate, if it has one, was selected, and was their own."""
    if len(stimuli) != 1 or stimuli[0] not in cards:
        return None, None
    return cards[stimuli[0]].get("selected"), stimuli[0] == own


def trial_models(data: Dataset) -> list[Result]:
    """A model for each score that was taken in several trials."""
    data = data.analysed
    trials = trial_table(data).set_index(PAGE)[["selected", "own"]]
    models = []
    for outcome in headline_outcomes(data.design):
        scores = _trial_scores(data, outcome)
        if (scores.index.get_level_values("trial") > 1).any():
            rows = scores.rename("score").to_frame().join(trials).reset_index()
            fit = or_note(trial_model, rows.score, _predictors(data, rows), rows.participant)
            models.append({"outcome": outcome.name, "label": outcome.label, **fit})
    return models


def _trial_scores(data: Dataset, outcome: Outcome) -> pd.Series:
    answers = pd.concat([data.answers_to(item.name) for item in outcome.items])
    repeated = answers[answers.step.isin(answers.step[answers.trial > 1].unique())]
    return repeated.groupby(PAGE)["correct" if outcome.scored else "score"].mean()


def _predictors(data: Dataset, rows: pd.DataFrame) -> pd.DataFrame:
    levels = data.levels.loc[rows.participant].reset_index(drop=True)
    factors = {
        label: levels[factor] == level for label, (factor, level) in data.grid.dummies.items()
    }
    covariates = {label: rows[name].fillna(0) for name, label in COVARIATES.items()}
    return pd.DataFrame(factors | covariates)
