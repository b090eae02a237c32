"""What the researcher's forms share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from django import forms
from django.http import HttpRequest

from explainers.errors import InputError

LARGEST_UPLOAD = 20_000_000


class ActionForm(forms.Form):
    """The input to one service, whose refusal then shows as the form's own error."""

    @classmethod
    def of(cls, request: HttpRequest, action: str = "", **kwargs: Any) -> Self:
        """Bound if it was posted. On a page of several forms, each has an `action` of its own."""
        posted = request.method == "POST" and request.POST.get("action", "") == action
        if posted:
            kwargs |= {"data": request.POST, "files": request.FILES}
        return cls(prefix=action or None, **kwargs)

    @contextmanager
    def presenting_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.add_error(None, str(error))


class UploadForm(ActionForm):
    def clean_file(self) -> Any:
        file = self.cleaned_data["file"]
        if file and file.size > LARGEST_UPLOAD:
            raise forms.ValidationError(f"A file may be {LARGEST_UPLOAD // 10**6} MB at most.")
        return file
