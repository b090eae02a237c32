"""However a file is damaged, its reader gives a result or a message, and never crashes."""

import json
from contextlib import suppress
from itertools import product

import pytest
import yaml
from django.db import transaction
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from audit.classifiers.files import load_model
from audit.classifiers.inputs import model_inputs
from audit.classifiers.performance import favourable_class, probabilities
from audit.classifiers.skops_files.archive import dump_model
from audit.intake.name_lists import read_names
from audit.intake.preparation import prepare
from audit.intake.settings import parse_settings, read_schema_file
from audit.runs.fairness.swaps import read_scores
from audit.tables import read_table
from audit.tables.joining import NamedFile, read_joined
from evenhand.backup import restore_backup
from explainers.errors import InputError
from studies.bundled import papers
from studies.drafts.material_tables import read_material
from studies.drafts.pictures import picture_from
from studies.drafts.study_files import parse_design
from studies.prolific.demographics import merge_demographics
from studies.scale_import.importing import import_scale
from tests.bad_input import files
from tests.bad_input.damage import altered, as_yaml, damaged_archive, spliced
from tests.studies.factories import make_study, small_design

# Each example leaves the fixtures as it found them.
reusing_fixtures = settings(suppress_health_check=list(HealthCheck))


def read_case(table, schema, second=None):
    chosen = parse_settings(read_schema_file(schema).data)
    joined = None if second is None else NamedFile("second.csv", second)
    read = read_joined(NamedFile("The file", table), joined, chosen, chosen.key_columns)
    return prepare(read, chosen, {})


def read_model(content):
    model = load_model(content)
    rows = files.TABLE.reindex(columns=list(model_inputs(model)))
    return probabilities(model, rows, favourable_class(model, []))


def read_scale(study, content, name):
    with transaction.atomic():
        questionnaire, _ = import_scale(study, content=content, name=name, label="Regard")
        count = questionnaire.items.count()
        transaction.set_rollback(True)
    return count


SCHEMA = yaml.safe_dump(files.SETTINGS).encode()
FURTHER = yaml.safe_dump(files.FURTHER_SETTINGS).encode()
COUNTED = b"{decision: hired, count: applicants, protected: [sex]}"


def test_the_undamaged_files_are_read(db):
    for table in (files.csv(), files.xlsx(), files.parquet(), files.stata(), files.spss()):
        assert len(read_case(table, SCHEMA).frame) == 12
    assert len(read_case(files.RANKED, FURTHER, files.SELF_IDENTIFIED).frame) == 6
    assert len(read_case(files.COUNTS, COUNTED).frame) == 70
    assert len(read_names(files.NAMES, "names.csv")[0]) == 4
    assert all(picture_from("chart", files.picture(kind)).data for kind in ("PNG", "JPEG"))
    assert len(read_model(files.model())) == 12
    assert read_scores(files.SCORES, "scores.csv") == ({"p1": 0.5, "p2": 0.25}, "")
    study = make_study(open=False)
    assert len(read_material(study, "material.csv", files.MATERIAL)) == 2
    assert read_scale(study, files.SCALE, "scale.csv") == 2
    assert read_scale(study, json.dumps(files.SURVEY).encode(), "scale.qsf") == 2


@pytest.mark.parametrize(
    ("sound", "damage"),
    [(files.csv, spliced), (files.xlsx, damaged_archive), (files.parquet, spliced)],
)
@given(st.data())
def test_tables(sound, damage, data):
    with suppress(InputError):
        assert len(read_case(data.draw(damage(sound())), SCHEMA).frame)


# Each is read by a process of its own.
@settings(max_examples=settings().max_examples // 8)
@pytest.mark.parametrize("sound", [files.stata, files.spss])
@given(st.data())
def test_labelled_tables(sound, data):
    with suppress(InputError):
        assert len(read_case(data.draw(spliced(sound())), SCHEMA).frame)


@given(spliced(files.COUNTS))
def test_counts(content):
    with suppress(InputError):
        assert len(read_case(content, COUNTED).frame)


@given(st.sampled_from(["table", "schema", "second"]), st.data())
def test_joined_and_recoded_shortlists(damaged, data):
    given_files = {"table": files.RANKED, "schema": FURTHER, "second": files.SELF_IDENTIFIED}
    is_schema = damaged == "schema"
    damage = as_yaml(files.FURTHER_SETTINGS) if is_schema else spliced(given_files[damaged])
    with suppress(InputError):
        assert len(read_case(**given_files | {damaged: data.draw(damage)}).frame)


@given(spliced(files.NAMES))
def test_name_lists(content):
    with suppress(InputError):
        assert json.dumps(read_names(content, "names.csv"), ensure_ascii=False).encode()


@given(as_yaml(files.SETTINGS))
def test_schemas(schema):
    with suppress(InputError):
        assert len(read_case(files.csv(), schema).frame)


@given(st.data())
def test_models(data):
    parts = files.parts_of(files.model())
    described = altered(json.loads(parts["schema.json"])).map(
        lambda schema: files.zipped(parts | {"schema.json": json.dumps(schema)})
    )
    with suppress(InputError):
        assert len(read_model(data.draw(damaged_archive(files.model()) | described))) == 12


def test_a_model_whose_steps_do_not_fit_together_is_damaged():
    steps = make_column_transformer((StandardScaler(), ["test_score"]))
    model = make_pipeline(steps, LogisticRegression()).fit(files.TABLE, files.TABLE["hired"])
    steps.output_indices_ = {}
    with pytest.raises(InputError, match="is damaged"):
        load_model(dump_model(model))


@given(as_yaml(small_design()))
def test_studies(content):
    with suppress(InputError):
        assert parse_design(content).model_dump_json()


@given(st.sampled_from(papers.slugs()).map(papers.template).flatmap(altered))
def test_published_designs(design):
    assume(isinstance(design, dict))
    with suppress(InputError):
        assert parse_design(design).model_dump_json()


@given(st.sampled_from(["PNG", "JPEG"]).map(files.picture).flatmap(spliced))
def test_pictures(content):
    with suppress(InputError):
        assert picture_from("chart", content).data


@given(spliced(files.SCORES))
def test_probe_scores(content):
    with suppress(InputError):
        json.dumps(read_scores(content, "scores.csv"), allow_nan=False)


@pytest.fixture
def draft(db):
    return make_study(open=False)


@reusing_fixtures
@given(table=spliced(files.SCALE), survey=altered(files.SURVEY))
def test_scales(draft, table, survey):
    for content, name in ((table, "scale.csv"), (json.dumps(survey).encode(), "scale.qsf")):
        with suppress(InputError):
            assert read_scale(draft, content, name)


@reusing_fixtures
@given(content=spliced(files.MATERIAL))
def test_material(draft, content):
    with suppress(InputError):
        assert all(piece.model_dump_json() for piece in read_material(draft, "own.csv", content))


@reusing_fixtures
@given(content=spliced(files.DEMOGRAPHICS))
def test_demographics(draft, content):
    with suppress(InputError):
        assert str(merge_demographics(draft, content=content, name="export.csv"))


@reusing_fixtures
@given(content=damaged_archive(files.backup()) | altered(files.MANIFEST).map(files.backup))
def test_backups(auditor, tmp_path, content):
    """The installation is in use, so even a backup that is still sound is refused."""
    (path := tmp_path / "backup.zip").write_bytes(content)
    with pytest.raises(InputError):
        restore_backup(path)


def test_no_byte_of_a_parquet_file_crashes_its_reader():
    sound, refused = files.TABLE[["degree"]].to_parquet(store_schema=False), 0
    for place, byte in product(range(len(sound)), (b"\0", b"\xff")):
        try:
            read_table(sound[:place] + byte + sound[place + 1 :])
        except InputError:
            refused += 1
    assert 0 < refused < 2 * len(sound)
