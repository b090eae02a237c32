import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.miscmodels.ordinal_model import OrderedModel

from studies.statistics.ordinal import cumulative_logit
from studies.statistics.reliability import correlation_with_interval, cronbach_alpha
from studies.statistics.shares import d_prime, d_primes_differ, shares_differ
from studies.statistics.trials import trial_model
from studies.statistics.undefined import Undefined

TREATED = np.array([[0.0], [1.0]])


def test_the_ordinal_model_agrees_with_statsmodels():
    counts = np.array([[30, 45, 0, 20, 9], [12, 30, 0, 41, 25]])
    group, rating = np.divmod(np.repeat(np.arange(10), counts.ravel()), 5)
    theirs = OrderedModel(rating, group[:, None], distr="logit").fit(method="newton", disp=False)
    ours = cumulative_logit(counts, TREATED)
    assert ours["slopes"] == pytest.approx(theirs.params[:1], abs=1e-4)
    assert ours["errors"] == pytest.approx(theirs.bse[:1], rel=0.01)


@pytest.mark.parametrize(
    ("counts", "reason"),
    [
        ([[20, 20, 0, 0], [0, 0, 20, 20]], "no finite value"),
        ([[0, 20], [0, 20]], "same answer"),
        ([[1, 2], [2, 1]], "10 answers"),
        ([[20, 20], [0, 0]], "no answers of their own"),
    ],
)
def test_an_ordinal_model_that_cannot_be_fitted_says_why(counts, reason):
    with pytest.raises(Undefined, match=reason):
        cumulative_logit(np.array(counts), TREATED)


def repeated(people, trials):
    random = np.random.default_rng(0)
    person = pd.Series(np.repeat(np.arange(people), trials))
    predictors = pd.DataFrame({"treated": person % 2})
    return pd.Series(np.repeat(random.normal(size=people), trials)), predictors, person


def test_the_trial_model_is_an_independence_gee():
    outcome, predictors, person = repeated(60, 4)
    outcome += np.random.default_rng(1).normal(size=240)
    [ours] = trial_model(outcome, predictors, person)["effects"]
    gee = sm.GEE(outcome, sm.add_constant(predictors), person).fit()
    assert ours["estimate"] == pytest.approx(gee.params["treated"])
    error = np.ptp(ours["interval"]) / 2 / stats.t.ppf(0.975, 59)
    assert error == pytest.approx(gee.bse["treated"] * (60 / 59 * 239 / 238) ** 0.5)


def test_repeating_each_answer_does_not_count_as_more_people():
    once, tenfold = (trial_model(*repeated(60, trials))["effects"][0] for trials in (1, 10))
    assert tenfold["p"] == pytest.approx(once["p"], abs=0.01)


def test_d_prime_is_corrected_so_that_perfect_answers_stay_finite():
    assert d_prime(9, 9, 0, 9)["d_prime"] == pytest.approx(2 * 1.644854)


def test_d_primes_differ_by_the_probit_interaction():
    counts = np.array([[30, 10], [12, 28], [21, 19], [18, 22]])
    design = np.array([[1, 1, 1, 1], [1, 0, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0]])
    probit = sm.families.Binomial(sm.families.links.Probit())
    # Each row twice at half weight, since statsmodels takes a saturated fit for a fault.
    halves = np.vstack([counts + 0.5 + [1, -1], counts + 0.5 - [1, -1]]) / 2
    fit = sm.GLM(halves, np.vstack([design, design]), family=probit).fit()
    ours = d_primes_differ([d_prime(30, 40, 12, 40), d_prime(21, 40, 18, 40)])
    assert ours["p"] == pytest.approx(fit.pvalues[3], rel=1e-3)


def test_the_test_of_shares_is_exact_in_small_groups():
    p = shares_differ(np.array([1, 7]), np.array([10, 10]))["p"]
    assert p == pytest.approx(stats.fisher_exact([[1, 9], [7, 3]]).pvalue, abs=0.005)
    assert shares_differ(np.array([0, 0]), np.array([10, 10])) == {"p": 1}


def test_a_correlations_interval_is_fishers():
    first, second = np.random.default_rng(0).normal(size=(2, 30))
    expected = list(stats.pearsonr(first, second).confidence_interval())
    assert correlation_with_interval(first, second)["interval"] == pytest.approx(expected)


@pytest.mark.parametrize("answers", [np.full((9, 3), 4.0), np.ones((2, 3)), np.eye(5)[:, :1]])
def test_reliability_of_constant_or_few_answers_is_undefined(answers):
    with pytest.raises(Undefined):
        cronbach_alpha(answers)
