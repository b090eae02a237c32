"""The API's front page: where to find the rest."""

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

PARTS = ("schema", "uploads", "cases", "runs", "studies")


@extend_schema(operation_id="index", responses=OpenApiTypes.OBJECT)
@api_view(["GET"])
def index(request: Request) -> Response:
    """The address of each part of the API."""
    return Response({part: request.build_absolute_uri(f"{part}/") for part in PARTS})
