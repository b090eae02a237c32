import json

import numpy as np
import pandas as pd
import pytest

from explainers import Explainer
from explainers.backends import installed_backends
from explainers.errors import InputError
from tests.explainers.cases import explainer_for, fitted, random_case

INSTALLED = "alibi" in installed_backends()
needs_alibi = pytest.mark.skipif(not INSTALLED, reason="alibi has an environment of its own")


@pytest.mark.skipif(INSTALLED, reason="alibi is installed")
def test_asking_for_alibi_without_it_says_what_to_install():
    with pytest.raises(InputError, match=r"evenhand\[alibi\]"):
        explainer_for(fitted("logistic"), backend="alibi")


@needs_alibi
@pytest.mark.parametrize("family", ["logistic", "native"])
def test_records_have_our_shape_and_our_exact_values(family):
    ours = explainer_for(fitted(family, text=True))
    alibi = ours.replace(backend="alibi")
    rows = ours.data[ours.data.years.isna() | (ours.data.index < 2)][:4]
    records = alibi.explain(rows, rows.name)
    assert json.loads(json.dumps(records, allow_nan=False)) == records
    assert alibi.replace().explain(rows[2:3], rows.name[2:3]) == records[2:3]
    for record, expected in zip(records, ours.explain(rows, rows.name), strict=True):
        assert set(record) == {*expected, "rule", "trust_score"}
        assert record["relevance"]["method"] == "KernelShap (alibi)"
        values = expected["relevance"]["values"]
        assert record["relevance"]["values"] == pytest.approx(values, abs=1e-6)
        assert {near["selected"] for near in record["prototypes"]} == {True, False}


@needs_alibi
def test_sampled_kernel_values_state_their_error():
    frame, model = random_case(0, "forest", columns=11)
    ours = Explainer(model, frame)
    relevance = ours.replace(backend="alibi").relevance(frame[:4])
    misses = (relevance.values - ours.relevance(frame[:4]).values).abs()
    assert (misses <= relevance.errors).to_numpy().mean() >= 0.85
    assert relevance.error.max() < 0.05


@pytest.fixture
def planted():
    """Selects masters with a grade in the top half. Every row comes several times."""
    frame = pd.DataFrame(
        [(g, d, c) for g in range(0, 100, 5) for d in ("none", "master") for c in "xy"] * 3,
        columns=["grade", "degree", "club"],
    )
    return Explainer(lambda r: (r.grade > 50) & (r.degree == "master"), frame, backend="alibi")


@needs_alibi
def test_an_anchor_recovers_a_planted_rule(planted):
    row = pd.DataFrame({"grade": [60], "degree": ["master"], "club": ["x"]})
    rule = planted.explain(row, ["1"])[0]["rule"]
    assert sorted(rule["conditions"], key=str) == [
        {"column": "degree", "equals": "master"},
        {"column": "grade", "at_least": 55},
    ]
    assert (rule["precision"], rule["coverage"]) == (1, pytest.approx(0.225, abs=0.05))


@needs_alibi
def test_trust_is_finite_among_duplicates_and_lower_near_the_boundary(planted):
    rows = pd.DataFrame({"grade": [95, 55], "degree": "master", "club": "x"})
    clear, close = (record["trust_score"] for record in planted.explain(rows, ["1", "2"]))
    assert close < 2.5 < clear < 100


@needs_alibi
def test_protoselects_profiles_predict_the_decisions(planted):
    nearest = [near[0]["selected"] for near in planted.prototypes(planted.data)]
    assert np.mean(nearest == planted.selected(planted.data)) > 0.9
