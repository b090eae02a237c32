"""A damaged model file, or a service's garbled answer, gives a result or a message."""

import json
from contextlib import suppress
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier

from audit.classifiers.files import load_model
from audit.classifiers.inputs import model_inputs
from audit.classifiers.performance import favourable_class, probabilities
from explainers.errors import InputError
from explainers.models.services.replies import read_decision, read_score
from tests.bad_input.damage import altered, spliced
from tests.explainers.models import libraries
from tests.explainers.models.libraries import FILLED, HIRED, PLAIN, ROWS

PEOPLE = PLAIN.fillna(FILLED)[:12]
WORDS = ["Score:", "Hire:", "yes", "no", "not", "7", "7.5", "-1", "1e9", "9" * 400, "/", "10", "0"]
WORDS += ["out of", "%", "²", "٣", "{", "}", '"score":', "```", "\n", "<think>", "**", ",", "."]


@cache
def xgboost_json(form="json"):
    return libraries.xgboost_file(libraries.xgboost_model(n_estimators=2).fit(ROWS, HIRED), form)


def xgboost_binary():
    return xgboost_json("ubj")


@cache
def lightgbm():
    model = libraries.lightgbm_model(n_estimators=2, num_leaves=6)
    return libraries.lightgbm_file(model.fit(ROWS, HIRED))


@cache
def onnx():
    forest = libraries.encoded(RandomForestClassifier(2, max_depth=2, random_state=0))
    converted = libraries.as_onnx(forest.fit(FILLED, HIRED))
    converted.graph.name = "forest"  # Else a random one, which would change the damage.
    return converted.SerializeToString()


def scores(content):
    model = load_model(content)
    rows = PEOPLE.reindex(columns=list(model_inputs(model)))
    return probabilities(model, rows, favourable_class(model, []))


@pytest.mark.parametrize("sound", [xgboost_json, xgboost_binary, lightgbm, onnx])
@given(st.data())
def test_model_files(sound, data):
    assert len(scores(sound())) == len(PEOPLE)
    with suppress(InputError):
        assert len(scores(data.draw(spliced(sound())))) == len(PEOPLE)


@given(st.data())
def test_xgboost_files_that_are_still_json(data):
    content = json.dumps(data.draw(altered(json.loads(xgboost_json())))).encode()
    with suppress(InputError):
        assert len(scores(content)) == len(PEOPLE)


@given(st.lists(st.sampled_from(WORDS), max_size=8), st.sampled_from(["", " "]))
def test_a_language_models_reply_is_on_the_scale_or_unread(words, gap):
    score = read_score(gap.join(words), 10).score
    assert score is None or 0 <= score <= 10
    assert read_decision(gap.join(words)).score in (None, 0, 1)


@pytest.mark.parametrize("names", ["grade", [*"abcd", ["e"]], [*"abcd", 5], [*"abcd", "\ud83d"]])
def test_xgboost_names_that_are_no_texts_are_refused(names):
    document = json.loads(xgboost_json())
    document["learner"]["feature_names"] = names
    with pytest.raises(InputError, match="is damaged"):
        load_model(json.dumps(document).encode())


def test_an_onnx_classifier_without_its_classes_is_damaged():
    before, _, zip_map = onnx().rpartition(b"classlabels_")
    with pytest.raises(InputError, match="does not list its classes"):
        load_model(before + b"classlabelz_" + zip_map)
