"""From a file to a started run. A mistake in the file, model or settings stores nothing."""

from django.contrib.auth.models import User

from audit.files import sha256
from audit.intake.cases import save_case
from audit.intake.preparation import Prepared, prepare
from audit.intake.settings import AuditSettings, parse_settings
from audit.intake.tables import read_table
from audit.intake.uploads import discard_upload, upload_contents
from audit.models import Classifier, Run, Upload
from audit.runs.lifecycle import delete_case, start_run
from explainers.errors import InputError


def audit_file(
    *,
    name: str,
    content: bytes,
    settings: AuditSettings,
    model_content: bytes | None = None,
    owner: User | None = None,
) -> Run:
    """`model_content` is the skops file that `settings.model` names."""
    if bool(settings.model) != (model_content is not None):
        raise InputError("A supplied model needs both its file and its name.")
    model, inputs = None, {}
    if model_content is not None:
        from audit.classifiers.files import load_model
        from audit.classifiers.inputs import model_inputs

        model = load_model(model_content, str(settings.model))
        inputs = model_inputs(model, settings.text)
    prepared = prepare(
        read_table(content, name, settings, expected=settings.key_columns), settings, inputs
    )
    if settings.train:
        _check_trainable(prepared)
    case = save_case(prepared, owner=owner, data_hash=sha256(content), file_name=name)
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
        return start_run(case=case, classifier=classifier, actor=owner)
    except BaseException:
        delete_case(case)
        raise


def audit_upload(*, upload: Upload, settings: AuditSettings) -> Run:
    """After a mistake the upload stays, so that the auditor need only correct the settings."""
    content, model_content = upload_contents(upload)
    run = audit_file(
        name=upload.file_name,
        content=content,
        settings=parse_settings(settings.to_json(), model=upload.model_name),
        model_content=model_content,
        owner=upload.owner,
    )
    discard_upload(upload)
    return run


def _check_trainable(prepared: Prepared) -> None:
    from audit.classifiers.training import split, trainable_columns

    outcomes = prepared.outcomes
    held_out = split(
        outcomes["recorded"].to_numpy(), outcomes["family"].to_numpy(), prepared.settings.seed
    )
    trainable_columns(prepared.frame[~held_out], prepared.schema, prepared.kept_out)
