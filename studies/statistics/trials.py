"""Models of answers that each person gave several times."""

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from studies.statistics.undefined import Result, Undefined

# Below this, errors clustered by person come out too small.
FEWEST_PEOPLE = 40


def trial_model(outcome: pd.Series, predictors: pd.DataFrame, person: pd.Series) -> Result:
    """A linear GEE with an independence working correlation, and errors clustered by person.

    For an outcome of 0 or 1 the estimates are differences in the share. Predictors that do not
    vary are left out.
    """
    from statsmodels.regression.linear_model import OLS

    known = outcome.notna() & predictors.notna().all(axis=1)
    outcome, predictors = outcome[known].astype(float), predictors[known].astype(float)
    clusters, people = pd.factorize(person[known])
    if len(people) < FEWEST_PEOPLE:
        raise Undefined(f"A trial-level model needs at least {FEWEST_PEOPLE} people.")
    predictors = predictors.loc[:, predictors.nunique() > 1]
    design = np.column_stack([np.ones(len(outcome)), predictors])
    if np.linalg.matrix_rank(design.T @ design) < design.shape[1]:
        raise Undefined("Some effects cannot be told apart in these answers.")
    fit = OLS(outcome.to_numpy(), design).fit(cov_type="cluster", cov_kwds={"groups": clusters})
    if fit.ssr < 1e-9:
        raise Undefined("The answers do not vary within the conditions.")
    df = len(people) - 1
    reach = stdtrit(df, 0.975) * fit.bse
    effects = [
        {
            "name": name,
            "estimate": float(fit.params[at]),
            "interval": [float(fit.params[at] - reach[at]), float(fit.params[at] + reach[at])],
            "p": float(2 * stdtr(df, -abs(fit.tvalues[at]))),
        }
        for at, name in enumerate(predictors, start=1)
    ]
    return {"people": len(people), "trials": len(outcome), "effects": effects}
