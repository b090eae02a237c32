"""Cases, with their members and further runs, and the uploads that become cases."""

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.mixins import DestroyModelMixin, ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from audit import access, intake, runs
from audit.intake.settings import AuditSettings, FileSettings, parse_file_settings, parse_settings
from audit.models import Case, Upload
from frontend.api.audits import serializers
from frontend.api.audits.base import AuditViewSet, posted_files, validated
from frontend.api.audits.runs import run_response


class CaseViewSet(ListModelMixin, RetrieveModelMixin, DestroyModelMixin, AuditViewSet):
    """The tables of candidates that you own, or that are shared with you."""

    serializer_class = serializers.CaseSerializer

    def get_queryset(self) -> QuerySet[Case]:
        cases = access.cases_visible_to(self.user)
        return cases.select_related("owner").prefetch_related("members", "classifiers")

    def perform_destroy(self, instance: Case) -> None:
        access.require_manager(self.user, instance)
        runs.delete_case(instance)

    @extend_schema(request=serializers.RerunSerializer, responses={201: serializers.RunSerializer})
    @action(detail=True, methods=["post"], url_path="runs", url_name="runs")
    def start_run(self, request: Request, pk: str) -> Response:
        """Audit the case again: with one of its classifiers, a newly trained one, or neither."""
        case = self.get_object()
        options = validated(serializers.RerunSerializer, request.data)
        if "classifier" in options:
            options["classifier"] = get_object_or_404(case.classifiers, pk=options["classifier"])
        return run_response(runs.start_run(case=case, actor=self.user, **options), 201)

    @extend_schema(request=serializers.MemberSerializer)
    @action(detail=True, methods=["post"])
    def share(self, request: Request, pk: str) -> Response:
        """Let another user see the case and its runs."""
        case = self.get_object()
        member = validated(serializers.MemberSerializer, request.data)
        access.share_case(case=case, actor=self.user, **member)
        return self.retrieve(request)

    @extend_schema(request=serializers.MemberSerializer)
    @action(detail=True, methods=["post"])
    def unshare(self, request: Request, pk: str) -> Response:
        """Take a member off the case."""
        case = self.get_object()
        member = validated(serializers.MemberSerializer, request.data)
        access.unshare_case(case=case, actor=self.user, **member)
        return self.retrieve(request)


class UploadViewSet(ListModelMixin, RetrieveModelMixin, DestroyModelMixin, AuditViewSet):
    """Your files that wait for their columns to be confirmed."""

    serializer_class = serializers.UploadSerializer

    def get_queryset(self) -> QuerySet[Upload]:
        return access.uploads_visible_to(self.user).order_by("-pk")

    def perform_destroy(self, instance: Upload) -> None:
        intake.discard_upload(instance)

    @extend_schema(
        request={"multipart/form-data": serializers.FilesSerializer},
        responses={201: serializers.UploadSerializer},
    )
    def create(self, request: Request) -> Response:
        """Keep a file, to preview its columns before auditing it."""
        files = posted_files(request)
        settings = parse_file_settings(files.pop("settings"))
        upload = intake.save_upload(**files, settings=settings, owner=self.user)
        return Response(serializers.UploadSerializer(upload).data, 201)

    @extend_schema(request={"application/json": FileSettings}, responses=OpenApiTypes.OBJECT)
    @action(detail=True, methods=["post"])
    def preview(self, request: Request, pk: str) -> Response:
        """Each column's kind, values and likely role, when the file is read in this way."""
        return Response(intake.preview(self.get_object(), parse_file_settings(request.data)))

    @extend_schema(
        request={"application/json": AuditSettings}, responses={201: serializers.RunSerializer}
    )
    @action(detail=True, methods=["post"])
    def audit(self, request: Request, pk: str) -> Response:
        """Make a case of the upload and start its run."""
        upload = self.get_object()
        settings = parse_settings(request.data, model=upload.model_name)
        return run_response(runs.audit_upload(upload=upload, settings=settings), 201)
