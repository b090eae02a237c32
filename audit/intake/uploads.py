"""Files that wait for the auditor to confirm their columns.

Whatever reads a whole file is a job, so that no page waits for it and no participant behind that
page. A small file's is done on the spot. Either way, `Upload.state` then says how it stands.
"""

import json
from datetime import timedelta
from pathlib import PurePath
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from audit import jobs
from audit.files import delete_folder, list_folder, load_bytes
from audit.intake import limits
from audit.intake.settings import AuditSettings, FileSettings
from audit.models import Batch, Case, Run, Upload
from explainers.errors import InputError

KEPT_FOR = timedelta(days=7)
SMALL_BYTES = 1_000_000
# A workbook or Parquet file holds about this many times the cells of a CSV file of its size.
_PACKING = 5
# Ahead of audits, which nobody is waiting on, and behind work for a participant.
_PRIORITY = 5


class NotReady(InputError):
    """Another request came first: the upload is being worked on, or was started or discarded."""

    def __init__(self, why: str = "The file was started or discarded in the meantime.") -> None:
        super().__init__(why)


def save_upload(*, owner: User, file: "File[Any]", model: "File[Any] | None" = None) -> Upload:
    limits.check_size(str(file.name), file.size)
    if model:
        limits.check_size(str(model.name), model.size, limits.MOST_MODEL_BYTES)
    upload = Upload(owner=owner, file_name=str(file.name)[:200])
    default_storage.save(f"{upload.folder}/table", file)
    if model:
        upload.model_name = str(model.name)[:200]
        default_storage.save(f"{upload.folder}/model", model)
    upload.save()
    return upload


def discard_upload(upload: Upload) -> None:
    with transaction.atomic():
        this = Upload.objects.select_for_update().filter(pk=upload.pk)
        Batch.objects.filter(pk__in=list(this.values_list("batch", flat=True))).delete()
        this.delete()
    delete_files(upload.folder)


def discard_forgotten() -> None:
    """Old uploads, and the files of those whose owner was deleted or whose work was killed."""
    oldest = timezone.now() - KEPT_FOR
    for upload in Upload.objects.filter(created_at__lt=oldest):
        discard_upload(upload)
    for key in list_folder("uploads")[0]:
        if default_storage.get_modified_time(f"uploads/{key}") < oldest:
            delete_files(f"uploads/{key}")


def delete_files(folder: str) -> None:
    """An upload's files, and each case that a job began to make of it and never started."""
    for key in list_folder(f"{folder}/cases")[0]:
        if not Run.objects.filter(case__key=key).exists():
            Case.objects.filter(key=key).delete()
            delete_folder(f"cases/{key}")
    delete_folder(folder)


def begin_preview(upload: Upload, settings: FileSettings) -> None:
    """Find each column's kind, values and likely role: the result "preview"."""
    _begin(upload, "audit.intake.upload_jobs.make_preview", settings, ("preview", "check"))


def begin_check(upload: Upload, settings: AuditSettings) -> None:
    """Try the settings, to see their counts and warnings before starting: the result "check"."""
    _begin(upload, "audit.intake.upload_jobs.make_check", settings, ("check",))


def begin_audit(upload: Upload, settings: AuditSettings) -> None:
    """Make a case of the upload, and start its `run`."""
    _begin(upload, "audit.runs.submission.audit_upload", settings, ())


def result_of(upload: Upload, name: str) -> dict[str, Any] | None:
    try:
        return json.loads(load_bytes(f"{upload.folder}/{name}.json"))
    except FileNotFoundError:
        return None


def _begin(upload: Upload, kind: str, settings: FileSettings, outdated: tuple[str, ...]) -> None:
    payload = {"upload_id": upload.pk, "settings": settings.to_json()}
    label, this = f"Reading {upload.file_name}"[:200], Upload.objects.filter(pk=upload.pk)
    with transaction.atomic():
        _check_ready(this.select_for_update().first())
        for name in outdated:
            default_storage.delete(f"{upload.folder}/{name}.json")
        Batch.objects.filter(upload=upload).delete()
        if not (is_small := _is_small(upload)):
            this.update(batch=jobs.start(label, [jobs.Work(kind, payload, priority=_PRIORITY)]))
    try:
        if is_small:
            _work_now(upload, label, kind, payload)
        upload.refresh_from_db()
    except Upload.DoesNotExist:
        raise NotReady from None


def _check_ready(upload: Upload | None) -> None:
    if not upload:
        raise NotReady
    if upload.state == "working":
        raise NotReady("The file is still being worked on. Wait until that has ended.")
    if upload.state == "started":
        raise NotReady(f"The file is already audited, by run {upload.run_id}.")


def _work_now(upload: Upload, label: str, kind: str, payload: dict[str, Any]) -> None:
    try:
        import_string(kind)(**payload)
    except NotReady:
        raise
    except InputError as error:
        failed = Batch.objects.create(label=label, state=Batch.State.FAILED, error=str(error))
        Upload.objects.filter(pk=upload.pk).update(batch=failed)


def _is_small(upload: Upload) -> bool:
    is_text = PurePath(upload.file_name).suffix.lower() in (".csv", ".tsv", ".txt")
    size = default_storage.size(f"{upload.folder}/table") * (1 if is_text else _PACKING)
    if upload.model_name:
        size += default_storage.size(f"{upload.folder}/model")
    return size <= SMALL_BYTES
