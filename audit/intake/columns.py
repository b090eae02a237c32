"""Gives each column its kind and its typed values, and says what that changed."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from audit.intake.settings import ColumnKind
from audit.tables.cells import Cells
from audit.tables.dates import look_like_dates
from audit.tables.messages import Notice, counted, listed, notice
from audit.tables.numbers import Marks, NumericCells
from audit.tables.regexes import matches, replaced
from audit.tables.spelling import header_words, meaning
from explainers.errors import Setting

# With this share of numbers and this many different ones, the other values are slips.
_MOSTLY = 0.9
_MANY_NUMBERS = 8
_WORDS_IN_A_TEXT = 8
# A few long answers, much repeated, are categories.
_MOST_LONG_ANSWERS = 20
_TEXTS_READ = 1_000
# A job code is no quantity, and lines of code are.
_CODE = re.compile(r"(?<!\bof) (id|code)$")


@dataclass(frozen=True)
class Typed:
    kind: ColumnKind
    values: pd.Series
    unit: str = ""
    notices: list[Notice] = field(default_factory=list)


def guess_kind(cells: Cells) -> ColumnKind:
    numbers = NumericCells(cells)
    is_code = numbers.are_codes or _CODE.search(header_words(cells.name))
    if numbers.valid.any() and not is_code:
        mostly = cells.share(~numbers.stray) >= _MOSTLY and numbers.valid.sum() >= _MANY_NUMBERS
        if mostly or not numbers.stray.any():
            return "number"
    if cells.share(look_like_dates(cells)) >= _MOSTLY:
        return "date"
    words = cells.values.head(_TEXTS_READ).str.count(r"\s+") + 1
    is_prose = len(cells.values) > _MOST_LONG_ANSWERS and words.mean() >= _WORDS_IN_A_TEXT
    return "text" if is_prose else "category"


def read_column(cells: Cells, kind: ColumnKind, marks: Marks) -> Typed:
    if kind == "number":
        numbers = NumericCells(cells)
        return Typed(kind, numbers.read(marks), numbers.unit, _blanks(cells, numbers.blank))
    if kind == "text":
        return Typed(kind, cells.spread(_plain(cells.values.where(~cells.blank, ""))))
    if kind == "date":
        return Typed(kind, as_written(cells))
    return _read_category(cells, marks)


def as_written(cells: Cells) -> pd.Series:
    return cells.spread(_plain(cells.values.where(cells.values != "")))


def usual_spellings(cells: Cells) -> pd.Series:
    """For each value, the commonest of the spellings that differ only in case or spaces."""
    tidy = _normalised(replaced(cells.values, r"[\s\pZ]+", " "), "NFC")
    bare = _normalised(tidy, "NFKC").str.lower()
    # A pattern with all of Unicode's letters is slow to compile, and few columns need it.
    if bare.str.endswith(".").any():
        bare = replaced(bare, r"(\pL)\.$", r"\1")
    same, _ = pd.factorize(bare)
    spelling, _ = pd.factorize(tidy)
    uses = np.bincount(spelling, weights=cells.counts)[spelling]
    by_use = np.lexsort((-uses, same))
    commonest = by_use[np.unique(same[by_use], return_index=True)[1]]
    return _plain(tidy.take(commonest[same]).reset_index(drop=True).where(~cells.blank))


def read_as_known(cells: Cells, known: list[Any]) -> Typed:
    """A category in the types and spellings that a model was trained on."""
    named = [value for value in known if not pd.isna(value)]
    exact = {str(value): value for value in named}
    alike = {meaning(value): value for value in reversed(named)}
    blank = alike.get("", None if None in known else np.nan)
    numeric = all(not isinstance(value, str) for value in named)
    values, unseen = [], np.zeros(len(cells.values), dtype=bool)
    for at, (written, value) in enumerate(zip(cells.written, cells.values, strict=True)):
        key = meaning(_as_number(value) if numeric else value)
        if written in exact or (key and key in alike):
            values.append(exact.get(written, alike.get(key)))
        # pandas reads these as blanks, so that is how a model that lacks them has met them.
        elif cells.blank[at] or value in ("None", "NA"):
            values.append(blank)
        else:
            values.append(_as_number(value) if numeric else value)
            unseen[at] = True
    if numeric and (words := np.array([isinstance(value, str) for value in values])).any():
        raise cells.problem(words, f"is not among the model's values, {listed(named)}. Recode it.")
    message = f'The model was not trained on {listed(cells.values[unseen], 5)} in "{cells.name}".'
    notices = [notice("unseen", cells.name, message)] if unseen.any() else []
    return Typed("category", cells.spread(values), notices=notices)


def _as_number(text: str) -> float | str:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return text
    return int(number) if number.is_integer() else number


def _read_category(cells: Cells, marks: Marks) -> Typed:
    blanks = _blanks(cells, cells.blank) + _kept_na(cells)
    true, false = cells.matching("true"), cells.matching("false")
    if (true | false).any() and (true | false | cells.blank).all():
        values = pd.Series(true).where(~cells.blank)
        return Typed("category", cells.spread(values), notices=blanks)
    if cells.share(cells.matching(r"-?(0|[1-9]\d{0,14})(\.0)?")) == 1:
        return Typed("category", NumericCells(cells).read(marks), notices=blanks)
    usual = usual_spellings(cells)
    return Typed("category", cells.spread(usual), notices=blanks + _merges(cells, usual))


def _normalised(text: pd.Series, form: str) -> pd.Series:
    return text if matches(text, "[[:ascii:]]*").all() else text.str.normalize(form)


def _plain(text: pd.Series) -> pd.Series:
    """Text with NaN for a blank, which scikit-learn understands and pandas' NA is not."""
    return text.astype(pd.StringDtype("pyarrow", na_value=np.nan))


def _blanks(cells: Cells, blank: np.ndarray) -> list[Notice]:
    marked = blank & (cells.values != "").to_numpy(bool)
    if not marked.any():
        return []
    amount = counted(cells.counts[marked].sum(), "cell")
    message = f'In "{cells.name}", {listed(cells.values[marked], 5)} counted as blank ({amount}).'
    return [notice("blank", cells.name, message)]


def _kept_na(cells: Cells) -> list[Notice]:
    if not (cells.matching("NA") & ~cells.among(cells.settings.not_blank)).any():
        return []
    message = f'In "{cells.name}", "NA" is read as a code like the others.'
    advice = ("If it stands for no answer, declare it blank", Setting("blank"), ".")
    return [notice("blank", cells.name, message, advice)]


def _merges(cells: Cells, usual: pd.Series) -> list[Notice]:
    merged = (cells.values != usual).fillna(False).to_numpy(bool) & ~cells.blank
    if not merged.any():
        return []
    at = int(merged.argmax())
    message = (
        f'In "{cells.name}", spellings that differ only in case or spaces count as one, such as '
        f"{listed([cells.values[at], usual[at]])} ({counted(cells.counts[merged].sum(), 'cell')})."
    )
    return [notice("spelling", cells.name, message)]
