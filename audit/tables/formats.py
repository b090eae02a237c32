"""Turns CSV, TSV, spreadsheets and Parquet into grids of text.

A grid's columns are dictionary-encoded: each distinct value is held, and later read, only once.
"""

import csv
import pickle
import re
import subprocess
import sys
import zipfile
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, time
from io import BytesIO, TextIOWrapper
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from audit.tables import limits, parquet_size, workbook_process
from audit.tables.decoding import decode
from audit.tables.limits import DAMAGED_ZIP
from audit.tables.merges import Merge
from audit.tables.messages import listed
from audit.tables.spelling import heading
from explainers.errors import InputError, Setting

TEXT = pd.StringDtype("pyarrow")
CELLS_AT_ONCE = 500_000
SEPARATORS = ",;\t|"
SAMPLE_ROWS = 100
_SIGNATURE_LENGTH = 12
SAMPLE_BYTES = 5_000_000

_MARKUP = re.compile(r"(?i)\s*<(\?xml|!doctype|html|table)\b")
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")
# Text has next to no control characters, and other bytes have one in thirteen.
_SAMPLE_CHARACTERS, _MOST_CONTROLS = 2_000, 40
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


@dataclass(frozen=True)
class Sheet:
    """All the cells of a sheet or a text file, before the table is found among them."""

    grid: pd.DataFrame
    merges: list[Merge] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)
    separator: str = ""
    # Of a text file: its encoding unless Unicode, and how many cells each of its first rows has.
    encoding: str = ""
    widths: list[int] = field(default_factory=list)


def read_delimited(content: bytes, encoding: str, expected: Collection[str]) -> Sheet:
    try:
        content, encoding = _as_utf8(content, encoding)
        samples = {mark: _first_rows(content, mark) for mark in SEPARATORS}
        separator = max(samples, key=lambda mark: _plausibility(samples[mark], expected))
        width = max(map(len, samples[separator]), default=0) or 1
        limits.check_shape(0, width)
        chunks = pd.read_csv(
            BytesIO(content),
            sep=separator,
            names=range(width),
            dtype=TEXT,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            nrows=min(limits.MOST_ROWS, limits.MOST_CELLS // width) + 1,
            chunksize=CELLS_AT_ONCE // width,
        )
        grid = _joined([_encoded(chunk) for chunk in chunks])
    except (UnicodeError, LookupError):
        raise InputError(
            f'The file is not text in the encoding "{encoding}". Save it as CSV UTF-8, or name '
            "its encoding",
            Setting("encoding"),
            ".",
        ) from None
    except pd.errors.ParserError as error:
        raise InputError(_parsing_problem(str(error))) from None
    limits.check_shape(*grid.shape)
    if b'"' in content:
        _check_quotes(grid, separator)
    widths = list(map(len, samples[separator]))
    return Sheet(grid, separator=separator, encoding=encoding, widths=widths)


def _check_quotes(grid: pd.DataFrame, separator: str) -> None:
    """Between two stray quotation marks, whole rows become one cell and would be lost."""
    width = len(grid.columns)
    for _, column in grid.items():
        values = pa.array(column).dictionary
        long = pc.indices_nonzero(pc.match_substring_regex(values, r"[\r\n]")).to_pylist()
        # In a column of letters or CVs, one may look like rows by chance.
        if long and all(_holds_rows(values[at].as_py(), separator, width) for at in long):
            row = column.eq(values[long[0]].as_py()).argmax() + 1
            raise InputError(
                f"Row {row:,} opens a quotation mark that takes in the rows below it. Close it, "
                "or if that really is one cell, save the file as XLSX."
            )


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    # In a sentence, a comma has a space after it.
    counts = [line.count(separator) - line.count(f"{separator} ") for line in cell.splitlines()]
    return sum(counts) >= max(3, width - 1) and all(count == width - 1 for count in counts[1:-1])


def read_sheets(content: bytes, only: str) -> dict[str, Sheet]:
    """A workbook's sheets by name, or the one asked for."""
    try:
        if content.startswith(b"PK"):
            _check_workbook(content)
    except DAMAGED_ZIP as error:
        raise _unreadable_workbook(str(error)) from None
    command = [sys.executable, "-P", workbook_process.__file__]
    reader = subprocess.run(command, input=pickle.dumps((content, only)), capture_output=True)
    if reader.returncode:
        raise _unreadable_workbook("it is damaged, or far larger than its file suggests")
    sheets = pickle.loads(reader.stdout)
    if isinstance(sheets, str):
        raise _unreadable_workbook(sheets)
    if only and only not in sheets:
        raise InputError(
            f'There is no sheet "{only}". Choose from {listed(sheets)}', Setting("sheet"), "."
        )
    return {name: _sheet(*parts) for name, parts in sheets.items() if parts}


def _sheet(rows: list[list[Any]], merges: list[tuple[int, int, int]], hidden: list[int]) -> Sheet:
    return Sheet(_grid(rows), [Merge(*merge) for merge in merges], hidden)


def _unreadable_workbook(cause: str) -> InputError:
    return InputError(f"The workbook cannot be read ({cause}). Save it again as XLSX or CSV.")


def read_parquet(content: bytes) -> pd.DataFrame:
    try:
        file = pq.ParquetFile(BytesIO(content))
        limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
        parquet_size.check_unpacked(content, file)
        table = file.read()
        table.validate(full=True)
        return arrow_as_text(table)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"The Parquet file cannot be read ({error}). Save it again.") from None


def arrow_as_text(table: pa.Table) -> pd.DataFrame:
    names, columns = [], []
    for name, values in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_nested(values.type):
            raise InputError(f'Column "{name}" holds lists or records. Give one value a cell.')
        if pa.types.is_floating(values.type):
            values = pc.if_else(pc.is_nan(values), None, values)
        if not name.startswith("__index_level_"):
            names.append(name)
            columns.append(_dictionary(values))
    return _joined([columns]).set_axis(names, axis=1)


def _dictionary(values: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.fill_null(values.cast(pa.string()), "").dictionary_encode()


def _encoded(text: pd.DataFrame) -> list[pa.ChunkedArray]:
    return list(map(_dictionary, pa.Table.from_pandas(text, preserve_index=False).columns))


def _joined(parts: list[list[pa.ChunkedArray]]) -> pd.DataFrame:
    return pd.DataFrame(dict(enumerate(map(_joined_column, zip(*parts, strict=True)))), copy=False)


def _joined_column(parts: Sequence[pa.ChunkedArray]) -> pd.Series:
    whole = pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)
    return pd.Series(pd.arrays.ArrowExtensionArray(whole.unify_dictionaries().combine_chunks()))


def _as_utf8(content: bytes, encoding: str) -> tuple[bytes, str]:
    text, encoding = decode(content, encoding)
    controls = len(_CONTROL.findall(text[:_SAMPLE_CHARACTERS]))
    if "\0" in text[:_SIGNATURE_LENGTH] or controls > _MOST_CONTROLS or _MARKUP.match(text):
        raise InputError(
            "The file is not a table that Evenhand can read. Save it as CSV UTF-8, XLSX or Parquet."
        )
    # Fixed-width exports leave NULs behind, at which pandas would cut a cell short.
    return text.removeprefix("\ufeff").replace("\0", "").encode(), encoding


def _first_rows(content: bytes, separator: str) -> list[list[str]]:
    text = TextIOWrapper(BytesIO(content[:SAMPLE_BYTES]), "utf-8", "replace", newline="")
    rows: list[list[str]] = []
    # Where one cell runs on and on, the rows before it are enough to judge the separator.
    with suppress(csv.Error):
        rows.extend(
            islice(csv.reader(text, delimiter=separator, skipinitialspace=True), SAMPLE_ROWS)
        )
    return rows


def _plausibility(rows: list[list[str]], expected: Collection[str]) -> tuple[int, int, int]:
    """A separator is right when it sets the expected names apart and gives rows of one width."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width, count = widths.most_common(1)[0] if widths else (1, 0)
    return len({heading(cell) for row in rows for cell in row} & set(expected)), count, width


def _parsing_problem(error: str) -> str:
    if found := re.search(r"in line (\d+), saw (\d+)", error):
        return (
            f"Row {found[1]} has {found[2]} cells, more than the header. "
            "Put quotation marks around any value that holds the separator."
        )
    if found := re.search(r"inside string starting at row (\d+)", error):
        return f"Row {int(found[1]) + 1} opens a quotation mark that is never closed. Close it."
    return f"The file cannot be read as a table ({error.strip()}). Save it again as CSV."


def _check_workbook(content: bytes) -> None:
    """A small workbook can unpack to a huge one, or span a huge area with a single far cell."""
    with zipfile.ZipFile(BytesIO(content)) as archive:
        limits.check_archive("The unpacked workbook", archive)
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                limits.check_shape(*_extent(archive.read(name)))


def _extent(sheet: bytes) -> tuple[int, int]:
    columns, last_row = set(), 0
    for cell in _FILLED_CELL.finditer(sheet):
        columns.add(cell[1])
        last_row = max(last_row, int(cell[2]))
    width = 0
    for letter in max(columns, key=lambda name: (len(name), name), default=b""):
        width = width * 26 + letter - ord("A") + 1
    return last_row, width


def _grid(rows: list[list[Any]]) -> pd.DataFrame:
    limits.check_shape(len(rows), len(rows[0]) if rows else 0)
    columns = (
        pa.chunked_array([list(map(_cell_text, cells))]) for cells in zip(*rows, strict=True)
    )
    return _joined([list(map(_dictionary, columns))])


def _cell_text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        text = str(int(cell)) if cell.is_integer() else repr(cell)
        # A fourth decimal keeps the number 1.234 from being taken for a thousand and more.
        return f"{text}0" if re.fullmatch(r"-?\d+\.\d{3}", text) else text
    return cell.isoformat() if isinstance(cell, date | time) else str(cell).replace("\0", "")
