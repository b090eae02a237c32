import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from studies.statistics.cost import recruitment_cost


def power(line):
    out = StringIO()
    call_command("power", *line.split(), stdout=out)
    return out.getvalue()


def test_the_command_gives_every_term_without_a_database():
    terms = json.loads(power("--design 3x2 --effect 0.25 --json"))["terms"]
    assert [(t["term"], t["df"], t["n"], t["n_balanced"]) for t in terms] == [
        ("A", 2, 158, 162),
        ("B", 1, 128, 132),
        ("A:B", 2, 158, 162),
    ]


def test_means_run_with_the_last_factor_fastest_and_are_scaled_by_the_deviation():
    terms = json.loads(power("--design 3x2 --means -1 0 -1 0 -1 0 --sd 2 --json"))["terms"]
    assert [(t["effect"], t["n"]) for t in terms] == [(0, None), (0.25, 128), (0, None)]


def test_the_table_adds_the_cost():
    assert "£513.00 for 171 places" in power("--design 3x2 --effect 0.25 --minutes 15")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--design 3by2 --effect 0.25", "joined by x"),
        ("--design 1x2 --effect 0.25", "2 or more"),
        ("--design 99x99 --effect 0.25", "too large"),
        ("--design 2 --effect 0", "above 0"),
        ("--design 2 --effect nan", "above 0"),
        ("--design 3x2 --means 1 2", "6 cells, but there are 2 means"),
        ("--design 2 --effect 0.2 --power 80", "such as 0.8"),
        ("--design 2 --effect 0.2 --alpha 5", "such as 0.05"),
        ("--design 2 --effect 0.2 --minutes 10 --rate 3", "no less than £6"),
    ],
)
def test_a_mistake_is_named(line, cause):
    with pytest.raises(CommandError, match=cause):
        power(line)


def test_excluded_people_are_paid_and_dropouts_are_not():
    assert recruitment_cost(90, minutes=10, dropout=0.2, excluded=0.1, fee=0.5) == {
        "analysed": 90,
        "paid": 100,
        "starting": 125,
        "reward": 1.5,
        "rewards": 150,
        "fee": 75,
        "total": 225,
        "if_all_paid": 281.25,
    }
