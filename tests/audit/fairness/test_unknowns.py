from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.fairness.groups import tables_of
from audit.fairness.unknowns import unknown_bounds
from tests.audit.fairness.support import from_counts, keyed

counts = st.integers(2, 12).flatmap(lambda n: st.tuples(st.integers(1, n), st.just(n)))


def bounds(counts):
    groups, selected = from_counts(counts)
    return unknown_bounds(tables_of(groups), selected)


def test_bounds_by_hand():
    (found,) = bounds({"f": (30, 100), "m": (40, 100), None: (5, 20)})
    women = keyed(found["groups"])["f"]
    assert (found["n"], found["selected"]) == (20, 5)
    assert women["lowest"] == pytest.approx((30 / 115) / (45 / 105))
    assert women["highest"] == pytest.approx((35 / 105) / (40 / 115))
    assert women["could_cross"]


def test_without_blanks_there_are_no_bounds():
    assert bounds({"f": (3, 10), "m": (4, 10)}) == []


@given(st.lists(counts, min_size=3, max_size=3), st.integers(0, 2), st.integers(1, 3))
def test_no_way_of_sorting_the_unknown_leaves_the_bounds(known, chosen, rejected):
    (found,) = bounds(dict(zip("abc", known, strict=True)) | {None: (chosen, chosen + rejected)})
    ratios = []
    for places in product(range(3), repeat=chosen + rejected):
        hits, n = np.array(known).T
        rates = (hits + np.bincount(places[:chosen] or [3], minlength=4)[:3]) / (
            n + np.bincount(places, minlength=3)
        )
        ratios.append(rates / rates.max())
    assert [group["lowest"] for group in found["groups"]] == pytest.approx(np.min(ratios, axis=0))
    highest = np.array([group["highest"] for group in found["groups"]])
    assert (highest >= np.max(ratios, axis=0) - 1e-9).all()
