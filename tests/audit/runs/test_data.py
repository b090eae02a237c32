import pytest

from audit import classifiers, runs
from audit.classifiers import files
from audit.classifiers.skops_files.archive import dump_model
from audit.intake.settings import parse_settings
from audit.runs.data import RunData
from explainers.schema import Schema
from tests.audit.factories import SETTINGS, applicants, finished, make_case, make_run


@pytest.mark.parametrize("family", ["logistic", "boosting"])
def test_the_light_explainer_explains_exactly_as_the_whole_one(db, family):
    people = applicants(300)
    people["cv"] += [f" Word{number % 50} and tag{number % 7}." for number in range(300)]
    people.loc[::9, "cv"] = ""
    case = make_case(frame=people)
    schema = Schema.from_json(case.schema).only(["test_score", "degree", "gender", "cv"])
    model = classifiers.new_pipeline(schema, family).fit(
        people[schema.names], people.hired == "yes"
    )
    classifier = classifiers.store_classifier(
        case=case, model=model, name="Tool", origin="supplied"
    )
    data = runs.open_run(runs.start_run(case=case, classifier=classifier))
    data.save_section("explainer", data.explainer_state())

    whole, light, rows = data.explainer, data.light_explainer, data.rows(range(0, 300, 10))
    assert (light.data.cv == "").sum() > 150
    assert light.explain(rows, rows.index, 3) == whole.explain(rows, rows.index, 3)


def test_an_audit_opens_a_supplied_model_once(db, monkeypatch):
    people = applicants()
    schema = Schema.from_json(make_case(frame=people).schema).only(["test_score", "cv"])
    model = classifiers.new_pipeline(schema, "logistic")
    model.fit(people[schema.names], people.hired == "yes")
    monkeypatch.setattr(files, "load_stored_model", None)
    run = runs.audit_file(
        name="applicants.csv",
        content=people.to_csv(index=False).encode(),
        settings=parse_settings(SETTINGS, model="model.skops"),
        model_content=dump_model(model),
    )
    assert runs.open_run(finished(run)).schema["cv"].skills


@pytest.mark.parametrize("family", ["logistic", "boosting", "forest"])
def test_a_model_fresh_from_training_explains_exactly_as_its_stored_file(db, monkeypatch, family):
    with monkeypatch.context() as patch:
        patch.setattr(files, "load_stored_model", None)
        run = make_run(train=family, size=60)
    data, everyone = RunData(run), range(60)
    assert data.explain(data.frame, everyone, 1, data.probabilities) == data.records(everyone)


def test_a_run_that_gets_another_classifier_does_not_keep_the_first_model(db):
    run = make_run(train="logistic")
    assert runs.open_run(run).model.is_linear
    run.classifier = finished(runs.start_run(case=run.case, train="forest")).classifier
    assert not runs.open_run(run).model.is_linear
