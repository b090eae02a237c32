import json
import subprocess
import sys

import pandas as pd
import pytest

from explainers import Column, Link, Schema
from explainers.errors import InputError


def test_kinds_are_inferred_from_values():
    frame = pd.DataFrame(
        {
            "test_score": [1, None],
            "rate": [0.5, 2],
            "office": [3, 7],
            "level": pd.Categorical(["low", "high"], ["low", "high"], ordered=True),
            "cv": ["a", "b"],
            "id": [1, 2],
        }
    )
    schema = Schema.infer(
        frame, text=["cv"], categories=["office"], protected=["rate"], fixed=["cv"], ignore=["id"]
    )
    assert schema.columns == (
        Column("test_score", "number", "Test score", whole=True),
        Column("rate", "number", protected=True),
        Column("office", "category"),
        Column("level", "category", order=("low", "high")),
        Column("cv", "text", "CV", fixed=True),
    )


def test_a_schema_survives_json():
    schema = Schema(
        (
            Column("years", "number", unit="years", range=(0, 40), direction="up", cost=2),
            Column("degree", "category", order=(1, 2), value_labels={"1": "School"}),
            Column("cv", "text", skills=("SQL",)),
        ),
        (Link("raises", "degree", "years", 2),),
    )
    assert Schema.from_json(json.loads(json.dumps(schema.to_json()))) == schema


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Column("a", "date"), "kind"),
        (lambda: Column("a", "number", cost=0), "cost must be above 0"),
        (lambda: Column("a", "number", range=(5, 1)), "lower end first"),
        (lambda: Column("a", "category", direction="up"), "needs an order"),
        (lambda: Column("a", "text", skills=(" ",)), "skill"),
        (lambda: Schema((Column("a", "number"),) * 2), "twice"),
        (lambda: Schema((Column("a", "number"),), (Link("at_most", "a", "b"),)), 'no column "b"'),
        (lambda: Schema((Column("a", "text"),), (Link("at_most", "a", "a"),)), "neither"),
        (lambda: Schema.infer(pd.DataFrame({"a": [1]}), fixed=["b"]), 'no column "b"'),
    ],
)
def test_a_mistake_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_reading_a_schema_imports_no_numerical_library():
    code = "import sys, explainers, explainers.backends; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
