"""Finished runs with a model, worked out once a process and then copied into each test."""

from pathlib import Path

from django.conf import settings
from django.core import serializers

from audit.models import Case, Run
from tests.audit.factories import make_run

_saved = {}


def saved_run(owner=None):
    """What `make_run` gives by default."""
    return saved_runs(_usual, owner)["usual"]


def saved_runs(make, owner=None):
    """The runs of one case, by name, as `make` gives them.

    Call it before the test makes any other run, whose keys could be the same.
    """
    root = Path(settings.MEDIA_ROOT)
    if make not in _saved:
        runs = make()
        (case,) = {run.case for run in runs.values()}
        rows = [case, *(row for run in runs.values() for row in (run.classifier, run.batch, run))]
        files = (path for path in (root / case.folder).rglob("*") if path.is_file())
        _saved[make] = (
            {name: run.pk for name, run in runs.items()},
            serializers.serialize("python", rows),
            {path.relative_to(root): path.read_bytes() for path in files},
        )
    keys, rows, files = _saved[make]
    for row in serializers.deserialize("python", rows):
        row.save()
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    Case.objects.filter(pk=rows[0]["pk"]).update(owner=owner)
    return {name: Run.objects.get(pk=key) for name, key in keys.items()}


def _usual():
    return {"usual": make_run()}
