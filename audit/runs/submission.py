"""From a file to a started run. A mistake in the file, model or settings stores nothing."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from audit.classifiers import services
from audit.classifiers.opening import opened_model
from audit.intake.preparation import Prepared, prepare
from audit.intake.settings import AuditSettings, parse_settings
from audit.intake.storing import save_case
from audit.models import Classifier, Run, Upload
from audit.runs.data import open_run
from audit.runs.lifecycle import delete_case, start_run
from audit.storage.files import sha256
from audit.tables.joining import NamedFile, read_joined
from audit.tables.reading import TextTable
from audit.uploads import work as upload_work
from audit.uploads.waiting import NotReady
from explainers.errors import InputError


def audit_file(
    *,
    name: str,
    content: bytes,
    settings: AuditSettings,
    model_content: bytes | None = None,
    join_content: bytes | None = None,
    owner: User | None = None,
    approve: Callable[[services.SendingPlan], None] | None = None,
) -> Run:
    """`model_content` is the file that `settings.model` names.

    `approve` is shown what a service would be sent, and raises an error to prevent it.
    """
    if bool(settings.model) != (model_content is not None):
        raise InputError("A supplied model needs both its file and its name.")
    second = None if join_content is None else NamedFile(settings.join, join_content)
    table = read_joined(NamedFile(name, content), second, settings, settings.key_columns)
    return _audit_table(
        table, name, sha256(content), settings, model_content, owner, approve=approve
    )


def audit_upload(upload_id: int, settings: dict[str, Any], agreed: str = "") -> None:
    """A job. After a mistake the upload stays, so the auditor need only correct the settings."""
    with upload_work.waiting_upload(upload_id) as upload:
        chosen = parse_settings(settings)
        table, data_hash = upload_work.table_of(upload, chosen, chosen.key_columns)
        model_content = upload_work.model_of(upload)
        name, owner = upload.file_name, upload.owner
        approve = partial(services.require_agreement, agreed=agreed)
        try:
            _audit_table(table, name, data_hash, chosen, model_content, owner, upload, approve)
        except services.Unagreed:
            # Whoever waits for this job finds the plan there.
            upload_work.make_check(upload_id, settings)
            raise


def _audit_table(
    table: TextTable,
    name: str,
    data_hash: str,
    settings: AuditSettings,
    model_content: bytes | None,
    owner: User | None,
    upload: Upload | None = None,
    approve: Callable[[services.SendingPlan], None] | None = None,
) -> Run:
    model, inputs = opened_model(model_content, str(settings.model), settings.text)
    prepared = prepare(table, settings, inputs or services.inputs_of(settings))
    if settings.has_service:
        plan = services.plan_for(settings, len(prepared.frame))
        if approve:
            approve(plan)
    if settings.train:
        _check_trainable(prepared)
    key = upload_work.new_case_key(upload) if upload else None
    case = save_case(prepared, owner=owner, data_hash=data_hash, file_name=name, key=key)
    try:
        classifier = None
        if model is not None:
            from audit.classifiers.storing import store_classifier

            classifier = store_classifier(
                case=case,
                model=model,
                name=str(settings.model),
                origin=Classifier.Origin.SUPPLIED,
                threshold=settings.threshold,
                content=model_content,
            )
        # Together, so that an upload gets one run however often its job is done.
        with transaction.atomic():
            run = start_run(
                case=case, classifier=classifier, actor=owner, asks_service=settings.has_service
            )
            if upload and not Upload.objects.filter(pk=upload.pk, run=None).update(run=run):
                raise NotReady
        if model is not None:
            # This process most likely prepares the run, and a large model is slow to open and vet.
            open_run(run.pk).model = model
        return run
    except BaseException:
        if not case.runs.exists():
            delete_case(case)
        raise


def _check_trainable(prepared: Prepared) -> None:
    from audit.classifiers.training import split, trainable_columns

    recorded, family, order = (
        prepared.outcomes[name].to_numpy() for name in ("recorded", "family", "order")
    )
    held_out = split(recorded, family, order, prepared.settings.seed)
    trainable_columns(prepared.frame[~held_out], prepared.schema, prepared.kept_out)
