"""Responses for participants. They use no session, and no browser or proxy may keep them."""

from typing import Any

from django.http import HttpResponse, HttpResponseRedirect
from django.template.loader import render_to_string
from django.utils import translation

PRIVATE = {"Cache-Control": "no-store", "X-Robots-Tag": "noindex"}


def respond(
    template: str, context: dict[str, Any], language: str, status: int = 200
) -> HttpResponse:
    with translation.override(language):
        html = render_to_string(template, context | {"language": language})
    return HttpResponse(html, status=status, headers=PRIVATE)


def see_other(path: str) -> HttpResponse:
    return HttpResponseRedirect(path, status=303, headers=PRIVATE)
