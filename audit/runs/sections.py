"""A run's results, as named pieces of JSON. Reading them needs neither pandas nor the model."""

import json
from typing import Any

from audit.files import list_folder, load_bytes, save_bytes, sha256, strict_json
from audit.models import Review, Run
from audit.runs.explanations import chunk_paths
from explainers.errors import InputError


def load_section(run: Run, name: str) -> Any:
    """None if there is no such section."""
    try:
        return json.loads(load_bytes(_path(run, name)))
    except FileNotFoundError:
        return None


def save_section(run: Run, name: str, value: Any) -> None:
    """What a run was sealed with never changes. Later additions may, until it is signed off."""
    if Review.objects.filter(run=run).exclude(signed_at=None).exists():
        raise InputError("This audit is signed off, so nothing can be added. Start a new run.")
    if name in Run.objects.values_list("sealed_sections", flat=True).get(pk=run.pk):
        raise InputError(f'This run is finished, so its "{name}" cannot change. Start a new run.')
    save_bytes(_path(run, name), strict_json(value, separators=(",", ":")).encode())


def section_names(run: Run) -> list[str]:
    _, files = list_folder(f"{run.folder}/sections")
    return sorted(name.removesuffix(".json") for name in files if name.endswith(".json"))


def results_hash(run: Run, names: list[str]) -> str:
    """One hash of these sections and every explanation."""
    paths = [*(_path(run, name) for name in names), *chunk_paths(run)]
    return sha256("".join(sha256(load_bytes(path)) for path in paths).encode())


def _path(run: Run, name: str) -> str:
    return f"{run.folder}/sections/{name}.json"
