"""The one reader of tables: finds the header, and keeps every cell as it was written."""

import math
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from audit.intake import formats, limits
from audit.intake.cells import encoding_of
from audit.intake.settings import FileSettings
from audit.intake.spelling import folded, heading
from audit.intake.wording import Notice, listed, notice, quoted
from explainers.errors import InputError

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TOTAL = re.compile(r"(grand )?totals?\b|sum\b")
_UNIT = re.compile(r"[$€£¥%]|[(\[]\D*[)\]]|years?|yrs|months?|days?|hours?|points|usd|eur|gbp")
_MOST_FOOTER_ROWS = 10


@dataclass(frozen=True)
class Table:
    """Text, "" where blank. The index is the row number that a spreadsheet shows."""

    grid: pd.DataFrame
    sheets: list[str] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    separator: str = ""
    # In Parquet or a data frame, 1.234 is beyond doubt.
    typed: bool = False

    @property
    def cells(self) -> pd.DataFrame:
        """The grid with plain columns of text, which take several times its memory."""
        return self.grid.astype(pd.ArrowDtype(pa.string())).astype(formats.TEXT)


def read_table(
    content: bytes,
    name: str = "The file",
    settings: FileSettings | None = None,
    *,
    expected: Collection[str] = (),
    notes: bool = True,
) -> Table:
    """Read CSV, TSV, a workbook or Parquet.

    `expected` column names help to find the header. With `notes`, a last row that holds one lone
    sentence is a note below the table; without, it is data.
    """
    settings = settings or FileSettings()
    limits.check_size(name, len(content))
    if not content or content.isspace():
        raise InputError(f"{name} is empty. It needs a header row, and rows below it.")
    wanted = {heading(column) for column in expected}
    if content.startswith(b"PAR1"):
        table = _typed_table(formats.read_parquet(content))
    elif content.startswith(_WORKBOOKS):
        sheets = formats.read_sheets(content, settings.sheet)
        table = _table_among(sheets, settings.header_row, wanted, notes)
    else:
        grid, separator = formats.read_delimited(content, settings.encoding, wanted)
        table = replace(_table_in(grid, settings.header_row, wanted, notes), separator=separator)
    if table.grid.empty:
        raise InputError(f"{name} is empty: it has no rows below a header.")
    return table


def table_from_frame(frame: pd.DataFrame) -> Table:
    return _typed_table(formats.arrow_as_text(pa.Table.from_pandas(frame, preserve_index=False)))


def _typed_table(cells: pd.DataFrame) -> Table:
    cells = cells.set_axis(cells.index + 1).set_axis(_names(list(cells.columns)), axis=1)
    return Table(cells[_filled(cells).any(axis=1)], typed=True)


def _table_among(
    sheets: dict[str, pd.DataFrame], header_row: int | None, wanted: set[str], notes: bool
) -> Table:
    """The table on the sheet that has the wanted names, or else on the largest."""

    def fit(name: str, names: set[str]) -> int:
        return max(_matches(sheets[name], names), default=0)

    if not sheets:
        return Table(pd.DataFrame())
    chosen = max(sheets, key=lambda name: (fit(name, wanted), sheets[name].size))
    table = _table_in(sheets[chosen], header_row, wanted, notes)
    wanted = wanted or set(map(heading, table.grid.columns))
    alike = [name for name in sheets if fit(name, wanted) == fit(chosen, wanted) > 0]
    if len(alike) > 1:
        raise InputError(
            f"The sheets {listed(alike)} all hold these columns. Choose one (--sheet)."
        )
    return replace(table, sheets=list(sheets))


def _matches(grid: pd.DataFrame, wanted: set[str]) -> list[int]:
    """How many of the wanted names each of the first rows holds."""
    rows = grid.head(formats.SAMPLE_ROWS).to_numpy()
    return [len(wanted.intersection(map(heading, row))) for row in rows]


def _table_in(grid: pd.DataFrame, header_row: int | None, wanted: set[str], notes: bool) -> Table:
    grid = grid.set_axis(grid.index + 1)
    filled = _filled(grid)
    if not filled.any(axis=None):
        return Table(pd.DataFrame())
    header_row = header_row or _header_row(grid, filled, wanted)
    if header_row not in grid.index or not filled.loc[header_row].any():
        raise InputError(f"Row {header_row} is empty, so it cannot be the header (--header-row).")
    header = grid.loc[header_row]
    is_data = filled.any(axis=1) & (grid.index > header_row) & ~_repeats(grid, header_row)
    numbers = grid.index[is_data]
    may_have_notes = notes and filled.loc[header_row].sum() > 2
    asides = [
        *(number for number in numbers[:1] if _holds_units(grid.loc[number])),
        *_footer(grid.loc[numbers[-_MOST_FOOTER_ROWS:]], may_have_notes),
    ]
    is_data.loc[asides] = False
    used = filled[is_data].any() | filled.loc[header_row]
    _check_no_overflow(filled[is_data], filled.loc[header_row])
    cells = grid.loc[is_data, used].set_axis(_names(header[used].tolist()), axis=1)
    message = "Row {} looks like a total, a note or a row of units, so it was not read."
    return Table(cells, notices=[notice("aside", None, message.format(row)) for row in asides])


def _filled(grid: pd.DataFrame) -> pd.DataFrame:
    columns = {}
    for name, cells in grid.items():
        codes, values = encoding_of(cells)
        columns[name] = np.asarray(pc.not_equal(pc.utf8_trim_whitespace(values), ""))[codes]
    return pd.DataFrame(columns, index=grid.index)


def _header_row(grid: pd.DataFrame, filled: pd.DataFrame, wanted: set[str]) -> int:
    """The row with the wanted names, or else the first that is about as wide as the table."""
    matches = _matches(grid, wanted)
    if max(matches) >= 2:
        return int(grid.index[np.argmax(matches)])
    widths = filled.sum(axis=1)
    widths = widths[widths > 0].head(formats.SAMPLE_ROWS)
    usual = int(widths.quantile(0.75, interpolation="higher"))
    return int((widths >= math.ceil(0.7 * usual)).idxmax())


def _repeats(grid: pd.DataFrame, header_row: int) -> np.ndarray:
    """The header comes again where exports were pasted together."""
    at = grid.index.get_loc(header_row)
    codes = (encoding_of(cells)[0] for _, cells in grid.items())
    return np.logical_and.reduce([column == column[at] for column in codes])


def _holds_units(row: pd.Series) -> bool:
    """Or dashes, which stand for no unit, or rule off the header."""
    return all(_UNIT.fullmatch(text) for text in map(folded, row) if text.strip("-=–— "))


def _footer(last_rows: pd.DataFrame, notes: bool) -> list[int]:
    footer: list[int] = []
    for number, row in last_rows.iloc[:0:-1].iterrows():
        cells = [text for text in map(folded, row) if text]
        if not cells:
            break
        # A lone id is a candidate about whom nothing is known, and not a note.
        is_note = notes and len(cells) == 1 and not re.fullmatch(r"[\w.-]+", cells[0])
        is_total = _TOTAL.match(cells[0]) and not any(map(str.isalpha, "".join(cells[1:])))
        if not (is_note or is_total):
            break
        footer.insert(0, number)
    return footer


def _check_no_overflow(filled: pd.DataFrame, named: pd.Series) -> None:
    beyond = filled.loc[:, filled.columns > named[named].index[-1]].any(axis=1)
    if beyond.any():
        raise InputError(
            f"Row {beyond.idxmax()} has more cells than the header has names. Name every column, "
            "put quotation marks around any value that holds the separator, or say which row is "
            "the header (--header-row)."
        )


def _names(header: list[str]) -> list[str]:
    names = [
        " ".join(name.replace("\0", "").replace("\ufeff", "").split()) or f"Unnamed: {at}"
        for at, name in enumerate(header)
    ]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} columns are named {quoted(name)}. Rename or remove one.")
    return names
