"""Real criteria, values and numbers survive the clean-up of a file."""

import numpy as np
import pandas as pd
import pytest

from audit.intake.cells import Cells
from audit.intake.columns import read_as_known
from tests.audit.intake.test_preparation import prepared, warned

ROWS = 1000
MERIT, NOISE = np.random.default_rng(0).normal(size=(2, ROWS))
HIRED = MERIT > 0.5
RARELY_HIRED = (MERIT > 1.15) & (NOISE > 0.4)


@pytest.mark.parametrize(
    ("values", "hired"),
    [
        (np.round(60 + 10 * MERIT, 2), HIRED),
        (np.round(np.exp(MERIT), 4), HIRED),
        (np.clip(np.ceil(MERIT * 2) + 3, 0, 8), HIRED),
        (np.where(MERIT > 1.3, "yes", "no"), RARELY_HIRED & (MERIT > 1.3)),
        (np.where(MERIT > 0.5, "chartered", ""), HIRED & (NOISE > 0)),
    ],
    ids=["pass mark", "skewed pass mark", "years", "licence", "certificate or blank"],
)
def test_a_criterion_that_all_but_decides_is_named_and_still_trained_on(values, hired):
    result = prepared({"criterion": values, "hired": hired})
    assert result.kept_out == {}
    assert warned(result, "decisive") == ["criterion"]


@pytest.mark.parametrize(
    "values",
    [
        np.round(HIRED + 0.1 * NOISE, 4),
        np.where(HIRED & (NOISE < 2), np.round(np.exp(NOISE), 2), 0),
        np.where(HIRED ^ (NOISE > 2), "a", "b"),
        np.where(HIRED, np.where(NOISE > 0, 1, 4), np.where(NOISE > 0, 2, 3)),
        np.where(HIRED, "", np.where(NOISE > 0, "skills", "fit")),
    ],
    ids=["blurred", "zero if rejected", "with slips", "codes", "reason"],
)
def test_a_restated_outcome_is_a_leak(values):
    assert prepared({"x": values, "hired": HIRED}).kept_out == {"x": "leak"}


def test_a_persons_own_status_is_not_the_applications():
    status = np.where(MERIT + 0.5 * NOISE > 0.3, "a", "b")
    table = {"employment_status": status, "application_status": status, "hired": HIRED}
    assert prepared(table).kept_out == {"application_status": "leak"}


@pytest.mark.parametrize(
    ("others", "options", "is_value"),
    [
        (["EMEA", "APAC"], {}, True),
        (["ZA", "DE"], {}, True),
        (["ZA", "DE"], {"blank": "NA"}, False),
        (["F", "M"], {}, False),
        (["SI", "NO"], {}, False),
        (["white", "black"], {}, False),
    ],
)
def test_na_is_a_value_only_among_codes(others, options, is_value):
    result = prepared({"origin": [*others, "NA"]}, protected="origin", **options)
    assert result.groups["origin"].notna().tolist() == [True, True, is_value]
    assert result.frame["origin"].notna().tolist() == [True, True, is_value]
    assert warned(result, "blank") == ["origin"]


def test_numbers_become_a_category_only_with_a_warning():
    result = prepared(
        {"lines_of_code": [10, 250, 40], "job_code": [1, 2, 1], "years": ["1", "2", "10+"]}
    )
    assert result.schema["lines_of_code"].kind == "number"
    assert warned(result, "kind") == ["job_code", "years"]


def test_many_codes_for_ethnicity_are_not_banded():
    result = prepared({"ethnic_group": range(1, 19)}, protected="ethnic_group")
    assert result.groups["ethnic_group"].tolist() == [str(code) for code in range(1, 19)]


def test_a_model_that_met_na_as_a_blank_gets_a_blank():
    column = read_as_known(Cells.of(pd.Series(["EMEA", "NA"], name="region")), ["EMEA", np.nan])
    assert column.values.isna().tolist() == [False, True]
