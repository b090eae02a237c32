"""One column's cells. All reading is done on its distinct values, once each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from audit.tables.file_settings import FileSettings
from audit.tables.messages import quoted
from audit.tables.regexes import matches, replaced
from explainers.errors import InputError, Phrase

# What spreadsheets, statistics programs and people write for "no value".
_BLANK = r"|n/?a|n\.a\.|nan|null|<na>|\\n|\?+|[-–—]+|\.|#n/[adv]|#[^\s#]+[!?]|#{3,}|#nv"
_REGIONS = {"EMEA", "APAC", "LATAM", "EU"}
_ANSWERS = {"NO", "OK", "KO", "SI", "JA"}


def encoding_of(column: pd.Series) -> tuple[np.ndarray, pa.Array]:
    """Each cell's place among a column's distinct values, and those values."""
    encoded = pa.table({"cells": column})["cells"].combine_chunks().dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary


def _na_is_a_code(others: pd.Series) -> bool:
    """Among regions or two-letter codes, NA is North America or Namibia."""
    are_codes = others.str.len().eq(2).all() and others.str.fullmatch("[A-Z]{2}").all()
    return bool(others.isin(_REGIONS).any() or (are_codes and not others.isin(_ANSWERS).all()))


@dataclass(frozen=True)
class Cells:
    name: str
    written: pd.Series
    codes: np.ndarray
    rows: pd.Index
    settings: FileSettings

    @classmethod
    def of(cls, column: pd.Series, settings: FileSettings | None = None) -> "Cells":
        all_codes, dictionary = encoding_of(column)
        codes, used = pd.factorize(all_codes)
        written = pd.Series(pd.array(dictionary.take(used), dtype="string[pyarrow]"))
        return cls(
            str(column.name),
            written,
            codes.astype(np.int32),
            column.index,
            settings or FileSettings(),
        )

    @cached_property
    def values(self) -> pd.Series:
        """The distinct values, without the spaces and invisible marks around them."""
        text = replaced(self.written, r"\x00|\x1b\[[0-9;]*m")
        return text.str.replace("\r\n", "\n", regex=False).str.strip(" \t\r\n\xa0\u200b\ufeff")

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.written))

    @cached_property
    def blank(self) -> np.ndarray:
        blank = matches(self.values, _BLANK)
        if _na_is_a_code(self.values[~blank]):
            blank = blank & (self.values != "NA").to_numpy(bool)
        return (blank | self.among(self.settings.blank)) & ~self.among(self.settings.not_blank)

    def among(self, values: list[str]) -> np.ndarray:
        """Whatever the case. A program may have written the code -999 as -999.0."""
        wanted = [text.strip().lower() for text in values]
        whole = [text for text in wanted if text.removeprefix("-").isdigit()]
        wanted += [text + zeros for text in whole for zeros in (".0", ".00", ",0", ",00")]
        return self.values.str.lower().isin(wanted).to_numpy(bool)

    def matching(self, pattern: str) -> np.ndarray:
        if pattern not in self._matches:
            self._matches[pattern] = matches(self.values, pattern)
        return self._matches[pattern] & ~self.blank

    @cached_property
    def _matches(self) -> dict[str, np.ndarray]:
        """Arrow compiles a pattern for each call, which takes longer than a short column."""
        return {}

    def share(self, chosen: np.ndarray) -> float:
        """The share of the filled cells that hold a chosen value."""
        filled = self.counts[~self.blank].sum()
        return float(self.counts[chosen & ~self.blank].sum() / filled) if filled else 0.0

    def spread(self, per_value: Any) -> pd.Series:
        """From one result for each distinct value to one for each row."""
        return pd.Series(per_value).take(self.codes).reset_index(drop=True)

    def first_row(self, chosen: np.ndarray) -> int:
        return int(self.rows[chosen[self.codes].argmax()])

    def problem(self, chosen: np.ndarray, *phrases: Phrase) -> InputError:
        """An error about the first cell that holds a chosen value."""
        value = quoted(self.values[int(chosen.argmax())])
        place = f'Row {self.first_row(chosen)}, column "{self.name}"'
        return InputError(f"{place}: {value} ", *phrases)
