import copy
import json
import math
import re

import numpy as np
import pytest
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.html import strip_tags

from audit.cards.layout import CardLayout
from audit.cards.values import written
from explainers.schema import Column, Schema

SCHEMA = Schema(
    (
        Column("test_score", "number", "Reasoning test", unit="points"),
        Column("district", "category"),
        Column("cv", "text", "CV"),
        Column("sex", "category", protected=True, value_labels={"1": "Woman", "2": "Man"}),
    )
)
ROW = {"test_score": 48, "district": "Eastfield", "cv": "SQL <b>and</b> netball", "sex": 1}
TYPICAL = {
    4: ROW | {"test_score": 58, "cv": "Excel"},
    9: ROW | {"test_score": 59, "district": "Old Town", "sex": 2},
}
REJECTED_PROFILE = {"position": 4, "selected": False}
SELECTED_PROFILE = {"position": 9, "selected": True}
RECORD = {
    "selected": False,
    "probability": 0.2718,
    "confidence": {"level": 0.7282, "words": "fairly sure", "right": 0.81, "of": 120},
    "relevance": {
        "values": {"test_score": -0.8, "district": -0.4, "cv": 0.1, "sex": 0.0},
        "words": {
            "cv": [
                {"text": "SQL", "start": 0, "end": 3, "value": 0.5},
                {"text": "and", "start": 7, "end": 10, "value": 0.001},
                {"text": "netball", "start": 15, "end": 22, "value": -0.3},
            ]
        },
    },
    "counterfactual": {"changes": {"test_score": 62}, "cost": 0.14, "probability": 0.51},
    "other_counterfactuals": [
        {
            "changes": {"district": "Old Town", "cv": "SQL <b>and</b> netball Python"},
            "text_edits": {"cv": {"add": ["Python"], "remove": []}},
            "cost": 2,
            "probability": 0.6,
        }
    ],
    "protected_flips": [{"column": "sex", "value": 2}],
    "prototypes": [REJECTED_PROFILE, SELECTED_PROFILE],
}
WITHOUT_CONFIDENCE = ("profile", "decision", "relevance", "counterfactual", "prototype")


def make_card(record=RECORD, schema=SCHEMA):
    return CardLayout(schema, {"test_score": 100}, read=record["relevance"]["values"]).card(
        ROW, record, TYPICAL
    )


def source(card, *parts, **switches):
    return "".join(
        render_to_string(f"explanations/{part}.html", {"card": card, **switches}) for part in parts
    )


def text(card, *parts, **switches):
    return " ".join(strip_tags(source(card, *parts, **switches)).split())


@pytest.mark.parametrize(
    ("column", "value", "expected"),
    [
        (Column("a", "number", unit="years"), np.int64(1), "1 year"),
        (Column("a", "number", unit="years"), 4.0, "4 years"),
        (Column("a", "number", unit="£"), 42500, "£42,500"),
        (Column("a", "number", unit="%"), -0.1 - 0.2, "−0.3%"),
        (Column("a", "number"), 2019, "2019"),
        (Column("a", "number", unit="£"), 2019, "£2,019"),
        (Column("a", "number"), 12345678.25, "12,345,678"),
        (Column("a", "number"), math.nan, None),
        (Column("a", "category", value_labels={"2": "Man"}), 2.0, "Man"),
        (Column("a", "category"), np.False_, "No"),
        (Column("a", "text"), "", None),
    ],
)
def test_values_are_written_for_people(column, value, expected):
    assert written(column, value) == expected


def test_bars_are_scaled_to_the_candidates_strongest_factor():
    bars = make_card()["relevance"]["bars"]
    assert [(bar["label"], bar["side"], bar["width"], bar["strength"]) for bar in bars] == [
        ("Reasoning test", "against", 100, "strong"),
        ("District", "against", 50, "medium"),
        ("CV", "for", 12, "slight"),
    ]


def test_telling_words_are_marked_in_the_whole_text_which_stays_text():
    assert (
        '<blockquote> <mark class="for">SQL</mark> &lt;b&gt;and&lt;/b&gt; '
        '<mark class="against">netball</mark> </blockquote>'
    ) in source(make_card(), "relevance").replace(" >", ">")


def test_advice_reads_as_sentences():
    assert (
        "The model would have selected this application if it had differed like this: "
        "Reasoning test: 62 points instead of 48 points "
        "or District: Old Town instead of Eastfield and CV: also mentions Python"
    ) in text(make_card(), "counterfactual")


def test_advice_is_never_rounded():
    advice = RECORD["counterfactual"] | {"changes": {"test_score": 48.0000012}}
    assert "48.0000012 points" in text(
        make_card(RECORD | {"counterfactual": advice}), "counterfactual"
    )


def test_no_advice_is_said_to_be_none():
    card = make_card(RECORD | {"counterfactual": None, "other_counterfactuals": []})
    assert "no change was found" in text(card, "counterfactual")


def test_a_protected_flip_is_shown_unless_hidden():
    assert "Sex: Man instead of Woman" in text(make_card(), "counterfactual")
    unflipped = make_card(RECORD | {"protected_flips": []})
    hidden = source(make_card(), "counterfactual", hide_flips=True)
    assert hidden.split() == source(unflipped, "counterfactual").split()


def test_numbers_within_a_tenth_of_their_range_are_similar():
    card = make_card()
    assert [[other["match"] for other in line["others"]] for line in card["comparison"]] == [
        ["similar", ""],
        ["same", ""],
        ["same", ""],
    ]
    assert "most like a typical rejected one" in text(card, "prototype")


def test_only_the_confidence_template_tells_a_sure_decision_from_a_doubtful_one():
    surer = copy.deepcopy(RECORD)
    surer |= {
        "probability": 0.001,
        "confidence": {"level": 0.999, "words": "very sure", "right": 1, "of": 9},
    }
    surer["counterfactual"] |= {"cost": 1.7, "probability": 0.9}
    surer["relevance"]["values"] = {k: 8 * v for k, v in surer["relevance"]["values"].items()}
    for word in surer["relevance"]["words"]["cv"]:
        word["value"] *= 8
    assert source(make_card(surer), *WITHOUT_CONFIDENCE) == source(make_card(), *WITHOUT_CONFIDENCE)
    assert "fairly sure of this decision: 73 out of 100" in text(make_card(), "confidence")
    assert "very sure of this decision: 99 out of 100" in text(make_card(surer), "confidence")


def test_a_card_holds_nothing_of_a_column_that_is_not_shown():
    card = make_card(schema=SCHEMA.only(["test_score"]))
    hidden = "district|eastfield|old town|cv|sql|netball|python|excel|sex|woman"
    assert not re.findall(hidden, json.dumps(card, allow_nan=False).lower())
    assert card["relevance"]["rest"] == {"side": "against", "width": 38, "strength": "medium"}
    assert len(card["counterfactuals"]) == 1


def test_the_cheapest_advice_comes_first_whichever_search_found_it():
    record = copy.deepcopy(RECORD)
    record["counterfactual"]["cost"] = 3
    assert [option["cost"] for option in make_card(record)["counterfactuals"]] == [2, 3]


def test_a_rule_reads_in_labels_and_is_dropped_with_a_hidden_column():
    conditions = [{"column": "test_score", "at_most": 55}, {"column": "sex", "equals": 1}]
    record = RECORD | {"rule": {"conditions": conditions, "precision": 0.97, "coverage": 0.2}}
    page = render_to_string("audits/parts/rule.html", {"card": make_card(record)})
    assert (
        "rejects 97% of the applications in which: Reasoning test is at most 55 points Sex is Woman"
    ) in " ".join(strip_tags(page).split())
    assert make_card(record, SCHEMA.only(["test_score"]))["rule"] is None


def test_a_shown_column_is_not_called_the_strongest_when_a_hidden_one_is():
    assert "Counted most against: Reasoning test" in text(make_card(), "relevance")
    assert "Counted most" not in text(make_card(schema=SCHEMA.only(["district"])), "relevance")


def test_figures_suit_the_language():
    with translation.override("de"):
        assert written(Column("a", "number", unit="°C"), 37.5) == "37,5 °C"
        assert written(Column("a", "number"), -1234.5) == "−1.234,5"
        assert written(Column("a", "category"), "v1.5") == "v1.5"


def weighing(**values):
    return {"relevance": RECORD["relevance"] | {"values": RECORD["relevance"]["values"] | values}}


def marking(*values, cv):
    words = RECORD["relevance"]["words"]["cv"]
    marked = [word | {"value": value} for word, value in zip(words, values, strict=True)]
    return {"relevance": weighing(cv=cv)["relevance"] | {"words": {"cv": marked}}}


SELECTED_IS_CLOSEST = {"prototypes": RECORD["prototypes"][::-1]}
NOTES = {
    "rejected all the same",
    "selected all the same",
    "need not have the most ticks",
    "More counted in favour",
    "More counted against",
    "Some words helped",
    "Some words did harm",
}


@pytest.mark.parametrize(
    ("differences", "notes"),
    [
        ({}, set()),
        (SELECTED_IS_CLOSEST, {"rejected all the same", "need not have the most ticks"}),
        ({"selected": True}, {"selected all the same", "More counted against"}),
        (weighing(test_score=0.8), {"More counted in favour"}),
        (marking(0.5, 0, 0.3, cv=-0.1), {"Some words helped"}),
        (marking(-0.5, 0, -0.3, cv=0.1), {"Some words did harm"}),
        (marking(0.5, 0, 0.3, cv=0.1), set()),
    ],
)
def test_a_card_explains_where_it_seems_to_contradict_itself(differences, notes):
    shown = text(make_card(RECORD | differences), "relevance", "prototype")
    assert {note for note in NOTES if note in shown} == notes


def test_a_card_frozen_without_those_notes_is_shown_as_it_was():
    card = make_card(RECORD | SELECTED_IS_CLOSEST)
    del card["surprises"]
    shown = text(card, "relevance", "prototype")
    assert "most like a typical selected one" in shown
    assert not [note for note in NOTES if note in shown]


@pytest.mark.parametrize(
    ("unit", "value", "expected"),
    [("months", 0, "none at all"), ("months", 3, "3 months"), ("°C", 0, "0 °C")],
)
def test_what_counted_most_is_named_with_its_value(unit, value, expected):
    schema = Schema((Column("gap", "number", "Career break", unit=unit),))
    record = RECORD | {"relevance": {"values": {"gap": 0.3}}}
    card = CardLayout(schema, {}).card({"gap": value}, record, {})
    assert f"most in favour: Career break ({expected})" in text(card, "relevance")
