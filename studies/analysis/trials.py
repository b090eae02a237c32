"""Trials: what each showed, and how the answers moved with the candidate and the condition."""

import pandas as pd

from studies.analysis.dataset import PAGE, Dataset
from studies.analysis.outcomes import Outcome, headline_outcomes
from studies.flow.frozen import frozen
from studies.statistics.trials import trial_model
from studies.statistics.undefined import Result, or_note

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

    people, shown = data.people, {}
    for pk, revision, condition, draw in people[["revision", "condition", "draw"]].itertuples():
        track = frozen(revision).track(condition)
        shown[pk] = track.study.cards[track.cell.run], track.own_application(draw)
    facts = [
        (shown[pk][0][stimuli[0]]["selected"], stimuli[0] == shown[pk][1])
        if len(stimuli) == 1
        else (None, None)
        for pk, stimuli in zip(table.participant, table.stimuli, strict=True)
    ]
    return table.join(pd.DataFrame(facts, columns=["selected", "own"], dtype=float))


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
