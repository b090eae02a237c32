"""One finished run with a model, worked out once a process and then copied into each test."""

from pathlib import Path

from django.conf import settings
from django.core import serializers

from audit.models import Case, Run
from tests.audit.factories import make_run

_saved = {}


def saved_run(owner):
    """Call it before the test makes any other run, whose keys could be the same."""
    root = Path(settings.MEDIA_ROOT)
    if not _saved:
        run = make_run()
        _saved["rows"] = serializers.serialize("python", [run.case, run.classifier, run.batch, run])
        files = (path for path in (root / run.case.folder).rglob("*") if path.is_file())
        _saved["files"] = {path.relative_to(root): path.read_bytes() for path in files}
    for row in serializers.deserialize("python", _saved["rows"]):
        row.save()
    for name, content in _saved["files"].items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    Case.objects.filter(pk=row.object.case_id).update(owner=owner)
    return Run.objects.get(pk=row.object.pk)
