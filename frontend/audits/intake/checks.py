"""A trial reading of an upload, so that the auditor sees its warnings before starting."""

from audit.intake.preparation import prepare
from audit.intake.settings import parse_settings
from audit.intake.tables import read_table
from audit.intake.uploads import upload_contents
from audit.intake.wording import Notice
from audit.models import Upload
from explainers.errors import InputError
from frontend.audits.intake.drafts import Json


def warnings_about(upload: Upload, answers: Json) -> list[Notice]:
    """A refused file has none: the last step may mend that, and otherwise reports it."""
    content, model = upload_contents(upload)
    try:
        settings, inputs = parse_settings(answers, model=upload.model_name or None), {}
        if model is not None:
            from audit.classifiers.files import load_model
            from audit.classifiers.inputs import model_inputs

            inputs = model_inputs(load_model(model, upload.model_name), settings.text)
        table = read_table(content, upload.file_name, settings, expected=settings.key_columns)
        return prepare(table, settings, inputs).warnings
    except InputError:
        return []
