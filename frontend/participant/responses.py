"""Responses for participants. They use no session, and no browser or proxy may keep them."""

from typing import Any

from django.http import HttpResponse
from django.template.loader import render_to_string

from studies.flow.pages import speaking

PRIVATE = {"Cache-Control": "no-store", "X-Robots-Tag": "noindex"}


def respond(
    template: str, context: dict[str, Any], language: str, status: int = 200
) -> HttpResponse:
    with speaking(language):
        html = render_to_string(template, context | {"language": language})
    return HttpResponse(html, status=status, headers=PRIVATE)


def see_other(path: str) -> HttpResponse:
    return HttpResponse(status=303, headers=PRIVATE | {"Location": path})
