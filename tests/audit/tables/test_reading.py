"""A file as people really save it gives the same table as a clean one."""

import zipfile
from datetime import date
from io import BytesIO
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from audit.tables import limits, read_table
from audit.tables.file_settings import FileSettings
from audit.tables.spreadsheets import to_csv
from explainers.errors import InputError
from tests.refusals import refused

CLEAN = 'id,name,hired\n007,"Zoë, B.",yes\n008,Müller,no\n'
CELLS = {"id": ["007", "008"], "name": ["Zoë, B.", "Müller"], "hired": ["yes", "no"]}
SEMICOLONS = "id;name;hired\n007;Zoë, B.;yes\n008;Müller;no\n"


def workbook(**sheets):
    file = BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return file.getvalue()


ROWS = [list(CELLS), *zip(*CELLS.values(), strict=True)]
SAVED = {
    "clean": CLEAN.encode(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "unicode text": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "semicolons": SEMICOLONS.encode(),
    "separator line": f"sep=;\n{SEMICOLONS}".encode(),
    "bars": SEMICOLONS.replace(";", "|").encode(),
    "title": f"Applicants, spring\n\n{CLEAN}".encode(),
    "empty rows": f"\n{CLEAN},,\n \n\n".encode(),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()).encode(),
    "spaced header": CLEAN.replace("id,name,", " id , name ,").encode(),
    "pasted together": CLEAN.replace("008", "id,name,hired\n008").encode(),
    "units": CLEAN.replace("hired\n", "hired\n,-,(yes/no)\n").encode(),
    "ruled": CLEAN.replace("hired\n", "hired\n--,----,-----\n").encode(),
    "fixed width": CLEAN.replace("008", "008\0\0").encode(),
    "total": f"{CLEAN}Total,,1\n".encode(),
    "workbook": workbook(Notes=[["Read me"]], People=[["Applicants"], [], *ROWS]),
    "parquet": pd.DataFrame(CELLS, index=[5, 9]).to_parquet(),
    # By parquet-rs. Past a full dictionary it stores texts as differences, unlike PyArrow.
    "parquet 2": Path(__file__).with_name("outgrown_dictionary.parquet").read_bytes(),
}


@pytest.mark.parametrize("expected", [(), ("id", "hired")])
@pytest.mark.parametrize("how", SAVED)
def test_every_way_of_saving_gives_the_same_cells(how, expected):
    assert read_table(SAVED[how], expected=expected).cells.to_dict("list") == CELLS


def test_rows_keep_the_numbers_that_a_spreadsheet_shows():
    assert read_table(SAVED["title"]).cells.index.tolist() == [4, 5]


def test_a_dropped_total_is_reported():
    (notice,) = read_table(SAVED["total"]).notices
    assert "Row 4 looks like a total" in notice["message"]


def test_a_lone_sentence_at_the_end_is_a_note_unless_told_otherwise():
    content = f"{CLEAN}Printed on Monday\n".encode()
    assert [len(read_table(content, notes=notes).cells) for notes in (True, False)] == [2, 3]


def test_a_candidate_from_total_is_no_total():
    table = read_table(b"employer,sex,hired\nShell,f,no\nBP,m,no\nTotal,f,yes\n")
    assert len(table.cells) == 3


def test_a_workbooks_own_types_become_text():
    content = workbook(A=[["n", "x", "ok", "day"], [7, 0.25, True, date(2025, 3, 31)]])
    assert read_table(content).cells.iloc[0].tolist() == ["7", "0.25", "TRUE", "2025-03-31"]


def test_two_fitting_sheets_need_a_choice():
    content = workbook(Spring=ROWS, Autumn=ROWS[:2])
    with refused(r'"Spring", "Autumn" all hold.*--sheet'):
        read_table(content, expected=["id", "hired"])
    assert len(read_table(content, settings=FileSettings(sheet="Autumn")).cells) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["€5", "Straße", "é", "½ – ’"])
def test_a_lone_special_character_is_never_garbled(text, encoding):
    assert read_table(f"a,b\n1,{text}\n".encode(encoding)).cells["b"].tolist() == [text]


def test_another_encoding_can_be_named():
    table = read_table("пол,n\nж,1\n".encode("cp1251"), settings=FileSettings(encoding="cp1251"))
    assert table.cells["пол"].tolist() == ["ж"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b",,\n,,\n", "is empty"),
        (b"a,b\n", "no rows below"),
        (b"a,b\n1,2\n3,4\n5,6\n7,8\n1,2,3\n", "Row 6 has more cells"),
        (b"a,b\n" + b"1,2\n" * 200 + b"1,2,3\n", "Row 202 has 3 cells"),
        (b'a,b\n1,2\n3,"open\n4,5\n', "Row 3 opens a quotation mark"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\x81", "not a table"),
        (b"<html><table><tr><td>a, b</td></tr>\n1,2", "not a table"),
        (SAVED["workbook"][:300], "workbook cannot be read"),
        (SAVED["parquet"][:100], "Parquet file cannot be read"),
        (b",".join(b"c%d" % n for n in range(501)), "more than 500 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_gets_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_table(content)


def test_a_workbook_with_one_far_cell_is_refused_before_it_is_unpacked():
    file = BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "a")
        sheet.write(1_000_000, 16_000, "b")
    with pytest.raises(InputError, match="more than 500 columns"):
        read_table(file.getvalue())


def test_size_limits(monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", 2)
    monkeypatch.setattr(limits, "MOST_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="more than 2 rows"):
        read_table(b"a,b\n" + b"1,2\n" * 5)
    file = BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 2000)
    with pytest.raises(InputError, match="The unpacked workbook holds"):
        read_table(file.getvalue())


@given(st.lists(st.text('ab é,;\t"\n|', max_size=6).map("x{}".format), min_size=1, max_size=5))
def test_any_text_survives_a_round_trip(texts):
    content = to_csv(["id", "cv"], enumerate(texts))
    assert read_table(content, expected=["id", "cv"]).cells["cv"].tolist() == texts


@given(
    st.sampled_from([b"", b"PAR1", b"PK\x03\x04", b"a,b\n", b"\xff\xfe"]), st.binary(max_size=40)
)
def test_any_bytes_give_a_table_or_a_message(start, rest):
    try:
        cells = read_table(start + rest).cells
    except InputError:
        return
    assert len(cells)
    assert cells.columns.is_unique


@pytest.mark.parametrize("closing", ['c,",3,x', 'c,5" disk,3,x', 'c,d,"3",x'])
def test_rows_between_stray_quotation_marks_are_not_lost(closing):
    with pytest.raises(InputError, match="Row 3 opens a quotation mark"):
        read_table(f'w,x,y,z\na,b,1,x\na,",1,x\nb,c,2,x\n{closing}\nd,e,4,x'.encode())


def test_a_note_of_several_lines_is_one_cell():
    note = "SQL, R, Go, C\nEnglish, Welsh, Urdu, Thai\nDriving"
    assert read_table(f'w,x,y,z\na,"{note}",1,x'.encode()).cells["x"].tolist() == [note]
