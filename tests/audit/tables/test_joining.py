import pandas as pd
import pyreadstat
import pytest

from audit.intake.preparation import prepare
from audit.intake.settings import parse_settings
from audit.tables.file_settings import FileSettings
from audit.tables.joining import NamedFile, read_joined
from audit.tables.reading import read_table
from explainers.errors import InputError
from explainers.models.interface import ModelInput
from tests.refusals import refused


def joined(first, second, **settings):
    files = NamedFile("a.csv", first.encode()), NamedFile("b.csv", second.encode())
    return read_joined(*files, FileSettings(**settings), ())


def test_every_row_stays_and_each_side_is_accounted_for():
    decisions = "id,hired\n007,yes\n8,no\n8,yes\n9,no\n10,no\n,yes\n"
    answers = "ID,sex\n7,f\n8,m\n8,\n8,M\n9,f\n9,m\n11,f\n,m\n"
    table = joined(decisions, answers)
    assert table.cells["sex"].tolist() == ["f", "m", "m", "", "", ""]
    told = " ".join(each["message"] for each in table.notices)
    for words in (
        "matches 4 of the 6 rows",
        'a.csv has 2 rows without a match, such as "10"',
        'b.csv has 2 rows without a match, such as "11"',
        "a.csv has 1 row with an earlier row's id",
        "b.csv has 3 rows with an earlier row's id",
        'disagree on "sex" in b.csv, so it is unknown for 1 id',
    ):
        assert words in told


def test_each_file_has_its_own_way_of_writing_numbers():
    first = "id,hired,grade,weight\n1,yes,1.5,1.250\n2,no,2.25,2.500\n"
    settings = parse_settings({"decision": "hired", "protected": ["sex"], "train": "logistic"})
    table = joined(first, "id;sex;test;pay\n1;f;3,5;1.250\n2;m;4,25;950\n")
    read = prepare(table, settings).frame
    assert (read["weight"].tolist(), read["pay"].tolist()) == ([1.25, 2.5], [1250, 950])
    with pytest.raises(InputError, match=r'"1\.250" can be read in two ways'):
        prepare(joined(first, "id;sex;pay\n1;f;1.250\n2;m;950\n"), settings)


def test_ids_that_differ_only_in_zeros_stay_apart_and_so_do_columns_of_one_name():
    table = joined("id,sex\n07,x\n7,y\n", "ref,sex\n7,f\n07,m\n", on="id=ref")
    assert table.cells.to_numpy().tolist() == [["07", "x", "m"], ["7", "y", "f"]]


@pytest.mark.parametrize(
    ("second", "on", "words"),
    [
        ("id,sex\nx1,f\n", "id", "No id in a.csv is in b.csv"),
        ("ref,sex\n1,f\n", "id", 'b.csv has no column "id"'),
        ("id,hired\n1,f\n", "", "Name the column of ids"),
        ("", "id", "In the second file, b.csv: It is empty"),
    ],
)
def test_a_join_that_cannot_be_made_names_its_cause(second, on, words):
    with pytest.raises(InputError, match=words):
        joined("id,hired\n1,yes\n2,no\n", second, on=on)


@pytest.mark.parametrize("write", [pyreadstat.write_dta, pyreadstat.write_sav])
def test_stata_and_spss_files_are_read_with_their_labels(write, tmp_path):
    frame = pd.DataFrame(
        {
            "id": [12345678901.0, 2, 3, 4],
            "q1": [1, 2, 2, None],
            "grade": [1, 2.5, 3, 5],
            "hired": [1, 0, 1, 0],
        }
    )
    labels = {"q1": {1: "Male", 2: "Female"}, "grade": {1: "Poor"}, "hired": {0: "Out", 1: "In"}}
    path = tmp_path / "people"
    write(
        frame,
        str(path),
        column_labels={"q1": "Sex", "hired": "Result"},
        variable_value_labels=labels,
    )
    settings = parse_settings({"decision": "hired", "protected": "Q1", "codes": "hired"})
    table = read_table(path.read_bytes(), "people", settings)
    assert table.cells.to_dict("list") == {
        "id": ["12345678901", "2", "3", "4"],
        "q1": ["Male", "Female", "Female", ""],
        "grade": ["1", "2.5", "3", "5"],
        "hired": ["1", "0", "1", "0"],
    }
    assert prepare(table, settings).schema["Q1"].label == "Sex"


def test_a_model_gets_the_codes_and_the_groups_keep_the_files_labels(tmp_path):
    frame = pd.DataFrame({"sex": [1, 2, 9], "degree": [1, 2, 2], "hired": [1, 0, 1]})
    labels = {"sex": {1: "Male", 2: "Female", 9: "Refused"}, "degree": {1: "School", 2: "BA"}}
    pyreadstat.write_sav(frame, str(tmp_path / "people"), variable_value_labels=labels)
    inputs = {"sex": ModelInput("number"), "degree": ModelInput(categories=[1, 2])}

    def prepared(**said):
        settings = parse_settings({"decision": "hired", "protected": "sex"} | said)
        table = read_table((tmp_path / "people").read_bytes(), "people", settings)
        return prepare(table, settings, inputs)

    with refused('takes "sex", "degree" as numbers.*--codes'):
        prepared()
    found = prepared(codes=["sex", "degree"], columns={"sex": {"value_labels": {2: "Woman"}}})
    assert found.frame["sex"].tolist() == [1, 2, 9]
    groups = found.groups["sex"].dropna()
    assert [found.schema["sex"].value_labels[group] for group in groups] == ["Male", "Woman"]


def test_nobody_is_unknown_unasked_whose_group_the_second_file_gives():
    table = joined("id,sex,hired\n1,f,yes\n2,,no\n", "id,Sex\n1,f\n2,m\n", on="id")

    def groups(**said):
        settings = parse_settings({"decision": "hired", "protected": "sex"} | said)
        return prepare(table, settings).groups.iloc[:, 0].dropna().tolist()

    with refused('blank in 1 row for which the second gives it. Name "Sex .joined."'):
        groups()
    assert groups(protected="Sex (joined)") == ["f", "m"]
    assert groups(ignore="Sex (joined)") == ["f"]


def test_a_damaged_stata_file_is_refused():
    with pytest.raises(InputError, match="a Stata data file that cannot be read"):
        read_table(b"<stata_dta><header>")


def test_an_spss_file_that_lost_a_name_is_refused(tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"years": [1, 2], "hired": [0, 1]}), str(tmp_path / "people"))
    content = (tmp_path / "people").read_bytes().replace(b"YEARS ", b" " * 6)
    with refused("an SPSS data file that cannot be read"):
        read_table(content)


def test_races_on_separate_rows_are_several_races():
    answers = (
        "id,race,ethnicity\n1,White,Hispanic\n1,Asian,Not Hispanic\n2,White,\n2,white,\n"
        "3,White,\n3,Prefer not to say,\n4,White,\n4,Hispanic,\n"
    )
    table = joined("id,hired\n1,yes\n2,no\n3,no\n4,no\n", answers)
    groups = prepare(table, parse_settings({"decision": "hired", "protected": ["race"]})).groups
    assert groups["race"].tolist() == ["Two or more races", "White", "White", "Hispanic or Latino"]
    assert table.cells["ethnicity"].tolist() == [""] * 4
