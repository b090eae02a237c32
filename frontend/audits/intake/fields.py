"""The base of the intake's forms, whose fields depend on the file, and two kinds of list field."""

import math
from typing import Any

from django import forms
from django.http import QueryDict

from frontend.audits.intake.drafts import Draft, Json


class StepForm(forms.Form):
    step: str

    def __init__(self, draft: Draft, data: QueryDict | None) -> None:
        super().__init__(data, initial=draft.answers.get(self.step))
        self.upload, self.draft = draft.upload, draft
        self.build()

    def build(self) -> None:
        """Add the fields that this file needs."""
        raise NotImplementedError

    def settings(self) -> Json:
        """The audit settings that the answers amount to."""
        raise NotImplementedError

    def add(self, name: str, field: forms.Field) -> forms.BoundField:
        self.fields[name] = field
        return self[name]

    def said(self, column: Json, *parts: str) -> Json:
        """The answers about a column that are not blank."""
        answers = {part: self.cleaned_data.get(f"{part}-{column['at']}") for part in parts}
        return {part: answer for part, answer in answers.items() if answer}


class LinesField(forms.Field):
    """A list, typed one to a line."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=forms.Textarea(attrs={"rows": 2}), **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str]:
        lines = (value or "").replace("\0", "").splitlines()
        return [line.strip() for line in lines if line.strip()]


class NumbersField(forms.Field):
    """Numbers, typed with spaces between them."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, **options)

    def prepare_value(self, value: Any) -> Any:
        return " ".join(f"{number:.15g}" for number in value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[float]:
        try:
            numbers = [float(word.rstrip(",")) for word in (value or "").split()]
        except ValueError:
            numbers = [math.nan]
        if not all(map(math.isfinite, numbers)):
            raise forms.ValidationError("Give numbers with spaces between them, such as 30 50.")
        return numbers
