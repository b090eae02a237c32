"""A finished run's candidates, with their explanations."""

from typing import Any

from django.http import Http404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from audit import runs
from frontend.api.audits.base import AuditViewSet, validated
from frontend.api.audits.serializers import CandidateFilterSerializer, CandidateSerializer

RUN_ID = OpenApiParameter("run_id", int, OpenApiParameter.PATH)


@extend_schema(parameters=[RUN_ID])
class CandidateViewSet(AuditViewSet):
    serializer_class = CandidateSerializer
    lookup_url_kwarg = "position"

    @extend_schema(parameters=[CandidateFilterSerializer])
    def list(self, request: Request, run_id: str) -> Response:
        """Search by id or by the words in any field, filter, and order."""
        data = runs.open_run(self.finished_run())
        wanted = validated(CandidateFilterSerializer, request.query_params)
        explained = wanted.pop("explanations")
        groups = dict(pair.split("=", 1) for pair in wanted.pop("group"))
        found = runs.search_candidates(data, wanted.pop("search"), groups=groups, **wanted)
        page: Any = self.paginate_queryset(found)
        return self.get_paginated_response(runs.candidate_rows(data, page, explained=explained))

    @extend_schema(parameters=[OpenApiParameter("position", int, OpenApiParameter.PATH)])
    def retrieve(self, request: Request, run_id: str, position: str) -> Response:
        """One candidate, with their values and all their explanations."""
        data, at = runs.open_run(self.finished_run()), int(position)
        if at >= data.size:
            raise Http404("There is no candidate at this position.")
        (row,) = runs.candidate_rows(data, [at], explained=True)
        return Response(row | {"values": runs.candidate_values(data, at)})
