"""Huge files, and small ones that unpack hugely, are refused within memory and CPU caps."""

import json
import multiprocessing
import sys
from io import BytesIO
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from audit.classifiers.files import load_model
from audit.intake.settings import read_schema_file
from audit.tables import read_table
from explainers.errors import InputError
from studies.drafts.study_files import parse_design
from studies.scale_import.qualtrics import read_qsf
from tests.bad_input import files

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's")

MOST_MEMORY = 1_000_000_000
MOST_CPU_SECONDS = 8
SHEET, STRINGS = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"


def workbook(rows, string="x"):
    sheet = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    strings = f"<sst><si><t>{string}</t></si></sst>"
    return files.zipped(files.parts_of(files.xlsx()) | {SHEET: sheet, STRINGS: strings})


def spreadsheet_of_repeats():
    value = 'office:value-type="float" office:value="1"'
    cell = f'<table:table-cell {value} table:number-columns-repeated="9000"/>'
    row = f'<table:table-row table:number-rows-repeated="10000">{cell}</table:table-row>'
    return files.zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<table:table table:name="A">{row}</table:table>',
        }
    )


def parquet(column, **options):
    pq.write_table(pa.table({"a": column}), file := BytesIO(), store_schema=False, **options)
    return file.getvalue()


def one_text_many_times():
    return parquet(pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["x" * 100_000]))


def one_text_in_every_row(kind, **options):
    some = pa.array(["x" * 100_000] * 100, kind)
    return parquet(pa.chunked_array([some] * 110), **options)


def model_with(schema):
    return files.zipped(files.parts_of(files.model()) | {"schema.json": schema})


def aliases(first, template, levels=30):
    lines = [f"a0: &a0 {first}"]
    lines += [f"a{n + 1}: &a{n + 1} {template.replace('*', f'*a{n}')}" for n in range(levels)]
    return "\n".join(lines).encode()


def wide_aliases():
    columns = ", ".join(f"c{n}: *one" for n in range(2000))
    return f"columns: {{c: &one {{skills: &all [{'s,' * 2000}], order: *all}}, {columns}}}".encode()


def one_text_aliased():
    return f"slug: s\ntitle: &t {'x' * 100_000}\nhypotheses: [{'*t,' * 5000}]".encode()


def survey_of_one_question_many_times():
    survey = json.loads(json.dumps(files.SURVEY))
    blocks, question = (element["Payload"] for element in survey["SurveyElements"])
    blocks[0]["BlockElements"] *= 3000
    question["Choices"] = {str(n): {"Display": "x"} for n in range(3000)}
    return json.dumps(survey).encode()


def read_survey(content):
    """A survey is imported as far as it goes, so the repeats are dropped and not refused."""
    sys.exit(0 if len(read_qsf(content, "survey.qsf").questions) == 3000 else "It was repeated.")


FAR_CELL = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
UNNAMED_CELLS = f'<row>{"<c><v>1</v></c>" * 16_000}</row><row r="1000000"><c><v>1</v></c></row>'
SHARED_CELLS = '<row><c t="s"><v>0</v></c></row>' * 100_000
CASES = {
    "a row of two million cells": (read_table, lambda: b"," * 2_000_000 + b"a\n1"),
    "too many empty lines": (read_table, lambda: b"a,b\n" + b"\n" * 5_100_000 + b"1,2"),
    "one far cell": (read_table, lambda: workbook(FAR_CELL)),
    "a huge area without addresses": (read_table, lambda: workbook(UNNAMED_CELLS)),
    "one long text in every cell": (read_table, lambda: workbook(SHARED_CELLS, "x" * 100_000)),
    "repeated rows and columns": (read_table, spreadsheet_of_repeats),
    "too many Parquet rows": (read_table, lambda: parquet(pa.nulls(6_000_000, pa.int8()))),
    "one long text in every Parquet row": (read_table, one_text_many_times),
    "Parquet texts that repeat the one before": (
        read_table,
        lambda: one_text_in_every_row(
            pa.string(), use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY"
        ),
    ),
    "Parquet texts of one length": (read_table, lambda: one_text_in_every_row(pa.binary(100_000))),
    "a model that unpacks hugely": (load_model, lambda: model_with(b"[" + b"{}," * 20_000_000)),
    "a deeply nested model": (load_model, lambda: model_with(b"[" * 100_000)),
    "a schema of doubling lists": (read_schema_file, lambda: aliases("[x]", "[*, *]")),
    "a schema of doubling merges": (read_schema_file, lambda: aliases("{x: 1}", "{<<: [*, *]}")),
    "a schema of wide aliases": (read_schema_file, wide_aliases),
    "a deeply nested schema": (read_schema_file, lambda: b"a: " + b"[" * 100_000),
    "a study of doubling lists": (parse_design, lambda: aliases("[x]", "[*, *]")),
    "a study of one long text many times": (parse_design, one_text_aliased),
    "a deeply nested study": (parse_design, lambda: b"a: " + b"[" * 100_000),
    "a survey of one question many times": (read_survey, survey_of_one_question_many_times),
    "a huge survey": (read_survey, lambda: b"[" + b"{}," * 20_000_000),
}


def refuse_under_caps(read, content):
    status = Path("/proc/self/status").read_text().splitlines()
    held = next(int(line.split()[1]) * 1024 for line in status if line.startswith("VmData"))
    resource.setrlimit(resource.RLIMIT_DATA, (held + MOST_MEMORY,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        read(content)
    except InputError as error:
        # A reader that ran into the cap, and then said so politely, would have gone on without it.
        sys.exit(str(error) if "alloc" in str(error) or "MemoryError" in str(error) else 0)
    sys.exit("It was not refused.")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("case", CASES)
def test_it_is_refused_within_the_caps(case):
    read, make = CASES[case]
    child = multiprocessing.get_context("fork").Process(
        target=refuse_under_caps, args=(read, make())
    )
    child.start()
    child.join(120)
    child.kill()
    assert child.exitcode == 0


def test_a_huge_upload_is_refused_before_it_is_read(client):
    response = client.post("/audits/new/", CONTENT_LENGTH=str(5_000_000_000))
    assert (response.status_code, "500 MB" in response.text) == (413, True)
