"""Small versions of the simulations in benchmarks/."""

from functools import partial

import pytest

from benchmarks import fairness_simulations as simulated


@pytest.mark.parametrize(
    ("scenario", "files"),
    [
        (simulated.fair_groups, 60),
        (simulated.fair_jobs, 40),
        (partial(simulated.subgroup, size=2000, ratio=1), 20),
        (partial(simulated.proxy, size=1000, shift=0), 40),
    ],
)
def test_fair_files_seldom_raise_an_alarm(scenario, files):
    assert simulated.count(scenario, files) <= 0.05 * files


@pytest.mark.parametrize(
    "scenario",
    [
        partial(simulated.planted_gap, size=100_000, race="g", ratio=0.6),
        partial(simulated.subgroup, size=100_000, ratio=0.5),
        partial(simulated.proxy, size=50_000, shift=0.5, group=("race", "g")),
    ],
)
def test_what_is_planted_in_one_percent_of_a_large_file_is_found(scenario):
    assert simulated.count(scenario, 2) == 2


def test_a_tables_intervals_hold_together():
    assert simulated.count(simulated.intervals_all_cover, 40) >= 38
