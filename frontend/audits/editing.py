"""The form in which an auditor tries other values for a candidate."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from django import forms
from django.http import QueryDict

from audit.cards.candidates import rows_at
from audit.cards.values import plain, written
from explainers.schema import Column

if TYPE_CHECKING:
    from audit.runs.data import RunData

MOST_CHOICES = 300
MOST_TEXT = 50_000
# Trees compare in single precision, and refuse what that cannot hold.
LARGEST_NUMBER = 1e30


class EditForm(forms.Form):
    """A field for each column that the model reads, and for each protected one."""

    def __init__(self, data: RunData, position: int, answers: QueryDict | None) -> None:
        super().__init__(answers)
        (self.row,) = rows_at(data, [position])
        self.columns = {
            f"field-{at}": column
            for at, column in enumerate(sorted(data.schema, key=lambda one: one.kind == "text"))
            if column.name in data.columns or column.protected
        }
        self.choices: dict[str, dict[str, Any]] = {}
        for name, column in self.columns.items():
            self.fields[name] = self._field(name, column, data.tabular.get(column.name))
            if column.name not in data.columns:
                self.fields[name].help_text = "Not read by the model"

    def _field(self, name: str, column: Column, values: Any) -> forms.Field:
        own = plain(self.row[column.name])
        options: dict[str, Any] = {
            "label": f"{column.label} ({column.unit})" if column.unit else column.label,
            "initial": own,
            # A model that has never met a blank may fail on one.
            "required": column.kind != "text" and bool(values.notna().all()),
        }
        if column.kind == "text":
            widget = forms.Textarea(attrs={"rows": 7})
            longest = max(MOST_TEXT, 2 * len(own or ""))
            return forms.CharField(**options, widget=widget, max_length=longest, strip=False)
        if column.kind == "number":
            return forms.FloatField(**options, min_value=-LARGEST_NUMBER, max_value=LARGEST_NUMBER)
        common = sorted(values.value_counts().index[:MOST_CHOICES].tolist(), key=_natural)
        offered = [*column.order, *common, *([] if own is None else [self.row[column.name]])]
        self.choices[name] = {str(plain(value)): value for value in offered}
        choices = [(key, written(column, value)) for key, value in self.choices[name].items()]
        blank = [] if options["required"] else [("", "Not given")]
        return forms.ChoiceField(**options, choices=blank + choices)

    def edits(self) -> dict[str, Any]:
        """The values that differ from the candidate's own, by column."""
        values = {column.name: self._value(name) for name, column in self.columns.items()}
        return {
            name: value
            for name, value in values.items()
            if _comparable(value) != _comparable(self.row[name])
        }

    def _value(self, name: str) -> Any:
        answer = self.cleaned_data[name]
        if name in self.choices:
            return self.choices[name].get(answer, math.nan)
        return math.nan if answer is None else _comparable(answer) or answer


def _comparable(value: Any) -> Any:
    # Browsers send every line break as CR LF.
    return plain(value.replace("\r\n", "\n") if isinstance(value, str) else value)


def _natural(value: Any) -> tuple[bool, Any]:
    return (True, value.casefold()) if isinstance(value, str) else (False, value)
