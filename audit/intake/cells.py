"""One column's cells. All reading is done on its distinct values, once each."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from audit.intake.wording import quoted
from explainers.errors import InputError

# What spreadsheets, statistics programs and people write for "no value", in lower case.
_BLANK = r"|n/?a|n\.a\.|nan|null|<na>|\\n|\?+|[-–—]+|\.|#n/[adv]|#[^\s#]+[!?]|#{3,}|#nv"


@dataclass(frozen=True)
class Cells:
    name: str
    written: pd.Series
    codes: np.ndarray
    rows: pd.Index
    also_blank: Collection[str] = ()

    @classmethod
    def of(cls, column: pd.Series, also_blank: Collection[str] = ()) -> "Cells":
        codes, written = pd.factorize(column)
        return cls(str(column.name), pd.Series(written), codes, column.index, also_blank)

    @cached_property
    def values(self) -> pd.Series:
        """The distinct values, without the spaces and invisible marks around them."""
        text = self.written.str.replace("\0", "", regex=False)
        return text.str.replace("\r\n", "\n", regex=False).str.strip(" \t\r\n\xa0\u200b\ufeff")

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.written))

    @cached_property
    def blank(self) -> np.ndarray:
        lower = self.values.str.lower()
        declared = lower.isin([value.strip().lower() for value in self.also_blank])
        return (lower.str.fullmatch(_BLANK) | declared).to_numpy(bool)

    def matching(self, pattern: str) -> np.ndarray:
        return self.values.str.fullmatch(pattern, case=False).to_numpy(bool) & ~self.blank

    def share(self, chosen: np.ndarray) -> float:
        """The share of the filled cells that hold a chosen value."""
        filled = self.counts[~self.blank].sum()
        return float(self.counts[chosen & ~self.blank].sum() / filled) if filled else 0.0

    def spread(self, per_value: Any) -> pd.Series:
        """From one result for each distinct value to one for each row."""
        return pd.Series(per_value).take(self.codes).reset_index(drop=True)

    def first_row(self, chosen: np.ndarray) -> int:
        return int(self.rows[chosen[self.codes].argmax()])

    def problem(self, chosen: np.ndarray, text: str) -> InputError:
        """An error about the first cell that holds a chosen value."""
        value = quoted(self.values[int(chosen.argmax())])
        return InputError(f'Row {self.first_row(chosen)}, column "{self.name}": {value} {text}')
