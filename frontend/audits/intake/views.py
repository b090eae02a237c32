from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from audit import intake, runs
from audit.access import require_auditor, uploads_visible_to
from audit.intake import limits
from audit.intake.settings import parse_file_settings, parse_settings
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
from frontend.audits.pages import posted, private


@private
def upload_file(request: HttpRequest) -> HttpResponse:
    require_auditor(request.user)
    form = UploadForm(posted(request), request.FILES or None)
    reading = ReadingForm(posted(request))
    if form.is_valid() and reading.is_valid():
        try:
            return redirect("audits:columns", _saved(request, form, reading.reading()).key)
        except InputError as error:
            form.add_error(None, without_options(str(error)))
    context = {"form": form, "reading": reading, "step": "file", "limits": limits}
    return render(request, "audits/intake/file.html", context)


@private
def columns(request: HttpRequest, key: UUID) -> HttpResponse:
    upload = _own_upload(request, key)
    draft = Draft.load(upload)
    rereading = "read" in request.POST
    reading = ReadingForm(request.POST if rereading else None, initial=draft.reading)
    problem = ""
    try:
        if reading.is_valid():
            _read(upload, draft, reading.reading())
            return redirect("audits:columns", key)
        if not draft.preview:
            _read(upload, draft, draft.reading)
    except InputError as error:
        problem = without_options(str(error))
    context = {"upload": upload, "step": "columns", "reading": reading, "problem": problem}
    if not draft.preview:
        return render(request, "audits/intake/columns.html", context)
    form = ColumnsForm(upload, draft, None if rereading else posted(request))
    if form.is_valid():
        draft.settings.clear()
        _remember(form)
        return redirect("audits:outcomes", key)
    return _render(request, form, context)


@private
def outcomes(request: HttpRequest, key: UUID) -> HttpResponse:
    upload = _own_upload(request, key)
    draft = Draft.load(upload)
    if "columns" not in draft.settings:
        return redirect("audits:columns", key)
    form = OutcomesForm(upload, draft, posted(request))
    if form.is_valid():
        from frontend.audits.intake.checks import warnings_about

        # A column that was kept on an earlier visit to the last step is warned of again.
        draft.settings.pop("model", None)
        _remember(form)
        draft.warnings = warnings_about(upload, draft.audit_settings())
        draft.save(upload)
        return redirect("audits:start", key)
    return _render(request, form, {})


@private
def start(request: HttpRequest, key: UUID) -> HttpResponse:
    upload = _own_upload(request, key)
    draft = Draft.load(upload)
    if "outcomes" not in draft.settings:
        return redirect("audits:outcomes", key)
    form = ModelForm(upload, draft, posted(request))
    if form.is_valid():
        _remember(form)
        try:
            run = runs.audit_upload(upload=upload, settings=parse_settings(draft.audit_settings()))
        except InputError as error:
            form.add_error(None, without_options(str(error)))
        else:
            return redirect("audits:progress", run.pk)
    return _render(request, form, {})


@private
@require_POST
def discard(request: HttpRequest, key: UUID) -> HttpResponse:
    intake.discard_upload(_own_upload(request, key))
    return redirect("audits:index")


def _own_upload(request: HttpRequest, key: UUID) -> Upload:
    upload = get_object_or_404(uploads_visible_to(request.user), key=key)
    require_auditor(request.user)
    return upload


def _saved(request: HttpRequest, form: UploadForm, reading: Json) -> Upload:
    table, model = form.cleaned_data["file"], form.cleaned_data["model"]
    limits.check_size(table.name, table.size)
    if model:
        limits.check_size(model.name, model.size, limits.MOST_MODEL_BYTES)
    upload = intake.save_upload(
        owner=signed_in(request),
        name=table.name,
        content=table.read(),
        model_name=model.name if model else "",
        model_content=model.read() if model else None,
        settings=parse_file_settings(reading),
    )
    Draft(reading=reading).save(upload)
    return upload


def _read(upload: Upload, draft: Draft, reading: Json) -> None:
    """Preview the file. Answers stand as long as they are about the same columns."""
    before = [column["name"] for column in draft.preview.get("columns", ())]
    draft.preview = intake.preview(upload, parse_file_settings(reading))
    draft.reading = reading
    draft.settings.clear()
    if before != [column["name"] for column in draft.preview["columns"]]:
        draft.answers.clear()
    # These go by a status's place in its column, which another reading can move.
    draft.answers.pop("outcomes", None)
    draft.save(upload)


def _remember(form: StepForm) -> None:
    form.draft.answers[form.step] = form.cleaned_data
    form.draft.settings[form.step] = form.settings()
    form.draft.save(form.upload)


def _render(request: HttpRequest, form: StepForm, context: Json) -> HttpResponse:
    shared = {"form": form, "upload": form.upload, "step": form.step, "preview": form.draft.preview}
    return render(request, f"audits/intake/{form.step}.html", shared | context)
