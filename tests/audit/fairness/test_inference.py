import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.proportion import proportion_confint

from audit.fairness.inference import Pairs, share

counts = st.integers(1, 300).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


def pairs(*strata):
    """One pair, from (x, n, y, m) in each stratum."""
    return Pairs(*(np.array([column], float) for column in zip(*strata, strict=True)))


@given(counts)
def test_a_rate_has_wilsons_interval(count):
    assert share(*count)["interval"] == pytest.approx(proportion_confint(*count, method="wilson"))


def test_none_of_five_does_not_get_the_interval_zero_to_zero():
    assert share(0, 5)["interval"] == pytest.approx([0, 0.4345], abs=1e-4)


def test_a_rate_of_nobody_is_undefined():
    assert share(0, 0) == {"hits": 0, "of": 0, "value": None, "interval": None}


def test_the_ratios_interval_is_miettinen_and_nurminens():
    # Fagerland, Lydersen and Laake's example: 7 of 34 against 1 of 34.
    low, high = pairs((7, 34, 1, 34)).interval(0.05)
    assert (low[0], high[0]) == pytest.approx((1.21, 43.0), rel=0.005)


@given(counts, counts)
def test_an_interval_holds_its_ratio_and_mirrors_the_reverse_comparison(own, rival):
    forward, reverse = pairs((*own, *rival)), pairs((*rival, *own))
    (low,), (high,) = forward.interval(0.05)
    assert low < high
    if own[0] and rival[0]:
        assert low <= forward.ratio()[0] <= high
        assert reverse.interval(0.05)[1][0] == pytest.approx(1 / low, rel=1e-6)


@given(counts, counts)
def test_the_p_value_is_fishers(own, rival):
    (x, n), (y, m) = own, rival
    exact = stats.fisher_exact([[x, n - x], [y, m - y]], alternative="less").pvalue
    assert pairs((x, n, y, m)).p_behind()[0] == pytest.approx(exact if x * m < y * n else 1)


def test_strata_are_combined_as_mantel_and_haenszel_do():
    strata = [(20, 100, 45, 150), (30, 60, 70, 110), (8, 90, 12, 80)]
    peer = StratifiedTable([[[x, n - x], [y, m - y]] for x, n, y, m in strata])
    assert pairs(*strata).ratio()[0] == pytest.approx(peer.riskratio_pooled)
    expected = peer.test_null_odds(correction=True).pvalue
    assert 2 * pairs(*strata).p_behind()[0] == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("stratum", [(40, 2000, 2, 10), (3, 200, 2, 5)])
def test_the_stratified_test_is_not_fooled_by_a_few_selections_in_a_tiny_group(stratum):
    x, n, y, m = stratum
    one = stats.hypergeom.pmf(np.arange(m + 1), n + m, x + y, m)
    exact = np.convolve(one, one)[2 * y :].sum()
    assert exact / 1.5 < pairs(stratum, stratum).p_behind()[0] < 20 * exact
