"""A response that the browser saves as a file."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header


def attachment(content: str | bytes, *, name: str, kind: str) -> HttpResponse:
    """`kind` is a media type. All text here is UTF-8."""
    if isinstance(content, str) or kind.startswith("text/"):
        kind += "; charset=utf-8"
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return HttpResponse(content, content_type=kind, headers=headers)
