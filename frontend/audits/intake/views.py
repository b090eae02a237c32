"""The four steps. Each saves its answers, hands the file's work over, and leads to the next."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from audit.access import require_auditor, uploads_visible_to
from audit.intake import limits, uploads
from audit.intake.settings import AuditSettings, parse_file_settings, parse_settings
from audit.intake.wording import without_options
from audit.models import Upload
from explainers.errors import InputError
from frontend.accounts import signed_in
from frontend.audits.intake.columns import ColumnsForm
from frontend.audits.intake.drafts import Draft, Json
from frontend.audits.intake.fields import StepForm
from frontend.audits.intake.file import ReadingForm, UploadForm
from frontend.audits.intake.model import ModelForm
from frontend.audits.intake.outcomes import OutcomesForm
from frontend.audits.pages import View, posted, private

# A file that is refused with one of these remedies is kept, since the next step offers them.
READING_REMEDIES = ("(--sheet)", "(--header-row)", "(--encoding)")
# Seconds after which a page says that no worker has come.
PATIENCE = 20


@private
def upload_file(request: HttpRequest, key: UUID | None = None) -> HttpResponse:
    """With a `key`, the file is a corrected one that takes that upload's place."""
    earlier = Draft.load(_own_upload(request, key)) if key else None
    require_auditor(request.user)
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        try:
            return redirect("audits:columns", _previewed(request, form, earlier).key)
        except InputError as error:
            form.add_error(None, without_options(str(error)))
    context = {"form": form, "step": "file", "earlier": earlier, "limits": limits}
    return render(request, "audits/intake/file.html", context)


def step_view(view: Callable[[HttpRequest, Draft], HttpResponse]) -> View:
    """Calls `view(request, draft)`, unless the upload is being worked on or has become a run."""

    @private
    @wraps(view)
    def with_draft(request: HttpRequest, key: UUID) -> HttpResponse:
        upload = _own_upload(request, key)
        if upload.run_id:
            return redirect("audits:progress", upload.run_id)
        if upload.batch and upload.state == "working":
            seconds = round((timezone.now() - upload.batch.created_at).total_seconds())
            unclaimed = seconds >= PATIENCE and upload.batch.jobs.filter(attempts=0).exists()
            context = {"upload": upload, "seconds": seconds, "unclaimed": unclaimed}
            return render(request, "audits/intake/waiting.html", context)
        return view(request, Draft.load(upload))

    return with_draft


@step_view
def columns(request: HttpRequest, draft: Draft) -> HttpResponse:
    upload, rereading = draft.upload, "read" in request.POST
    reading = ReadingForm(request.POST if rereading else None, initial=draft.reading)
    form = ColumnsForm(draft, posted(request)) if draft.preview else None
    if reading.is_valid():
        draft.read_again(reading.reading(), form.corrections() if form else None)
    if reading.is_valid() or not (draft.preview or upload.error):
        with suppress(uploads.NotReady):
            uploads.begin_preview(upload, parse_file_settings(draft.reading))
        return redirect("audits:columns", upload.key)
    if form and not rereading and form.is_valid():
        draft.remember(form.step, form.cleaned_data, form.settings())
        return redirect("audits:outcomes", upload.key)
    return _render(request, draft, "columns", {"form": form, "reading": reading})


@step_view
def outcomes(request: HttpRequest, draft: Draft) -> HttpResponse:
    if "columns" not in draft.settings:
        return redirect("audits:columns", draft.upload.key)
    return _submit(request, OutcomesForm(draft, posted(request)), uploads.begin_check)


@step_view
def start(request: HttpRequest, draft: Draft) -> HttpResponse:
    if "outcomes" not in draft.settings or not draft.check:
        return redirect("audits:outcomes", draft.upload.key)
    return _submit(request, ModelForm(draft, posted(request)), uploads.begin_audit)


@private
@require_POST
def discard(request: HttpRequest, key: UUID) -> HttpResponse:
    uploads.discard_upload(_own_upload(request, key))
    return redirect("audits:index")


def _own_upload(request: HttpRequest, key: UUID) -> Upload:
    upload = get_object_or_404(uploads_visible_to(request.user).select_related("batch"), key=key)
    require_auditor(request.user)
    return upload


def _previewed(request: HttpRequest, form: UploadForm, earlier: Draft | None) -> Upload:
    upload = uploads.save_upload(owner=signed_in(request), **form.cleaned_data)
    uploads.begin_preview(upload, parse_file_settings(earlier.reading if earlier else {}))
    if (error := upload.error) and not any(remedy in error for remedy in READING_REMEDIES):
        uploads.discard_upload(upload)
        raise InputError(error)
    if earlier:
        earlier.pass_on(upload)
        uploads.discard_upload(earlier.upload)
    return upload


def _submit(
    request: HttpRequest, form: StepForm, begin: Callable[[Upload, AuditSettings], None]
) -> HttpResponse:
    """Both steps lead to the last page, which waits, goes on to the run, or goes back."""
    draft = form.draft
    if form.is_valid():
        draft.remember(form.step, form.cleaned_data, form.settings())
        try:
            settings = parse_settings(draft.audit_settings(), model=draft.upload.model_name)
            # After a second press of the button, the next page shows what the first one began.
            with suppress(uploads.NotReady):
                begin(draft.upload, settings)
        except InputError as error:
            form.add_error(None, without_options(str(error)))
        else:
            return redirect("audits:start", draft.upload.key)
    return _render(request, draft, form.step, {"form": form})


def _render(request: HttpRequest, draft: Draft, step: str, context: Json) -> HttpResponse:
    shared = {"upload": draft.upload, "step": step, "preview": draft.preview, "check": draft.check}
    return render(request, f"audits/intake/{step}.html", shared | context)
