"""A finished run's Local Law 144 summary."""

from collections.abc import Mapping

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from audit.intake.publication import Publication
from audit.models import Run
from audit.reviews import publishing
from audit.runs.fairness.local_law import local_law, publication_of
from explainers.errors import InputError
from frontend.api.audits.base import AuditViewSet
from frontend.api.audits.candidates import RUN_ID
from frontend.api.parsers import StorableJSONParser
from frontend.attachments import attachment
from frontend.audits.publication import render_summary


@extend_schema(parameters=[RUN_ID], responses=OpenApiTypes.OBJECT)
class PublicationViewSet(AuditViewSet):
    parser_classes = [StorableJSONParser]

    def retrieve(self, request: Request, run_id: str) -> Response:
        """The summary's details, what it still lacks, and its tables as they are published."""
        return _publication_response(self.finished_run())

    @extend_schema(request={"application/json": Publication})
    def describe(self, request: Request, run_id: str) -> Response:
        """Change the details that are given. The others stay."""
        run = self.finished_run()
        if not isinstance(request.data, Mapping):
            raise InputError('Send the details as a JSON object, such as {"tool": "Screener 2"}.')
        publishing.describe_publication(run=run, changes=request.data)
        return _publication_response(run)

    @extend_schema(responses={(200, "text/html"): OpenApiTypes.STR})
    def summary(self, request: Request, run_id: str) -> HttpResponse:
        """local-law-144.html, for the public."""
        page = render_summary(self.finished_run())
        return attachment(page, name="local-law-144.html", kind="text/html")


def _publication_response(run: Run) -> Response:
    law, details = local_law(run, public=True), publication_of(run).model_dump(mode="json")
    return Response({"details": details, "lacks": publishing.lacking(run, law), **law})
