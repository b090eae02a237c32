"""Bytes and JSON in Django's storage."""

import hashlib
import json
import shutil
from contextlib import suppress
from pathlib import Path, PurePosixPath
from stat import S_IRWXU
from typing import Any
from uuid import uuid4

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from pydantic_core import from_json, to_json

# Marks a folder that is on its way out.
_DELETED = ".deleted-"


def save_bytes(name: str, content: bytes) -> None:
    """Raises FileNotFoundError for a deleted case, so that a late job leaves nothing behind."""
    default_storage.save(name, ContentFile(content))


def make_folder(folder: str) -> None:
    Path(default_storage.path(folder)).mkdir(parents=True, exist_ok=True)


def load_bytes(name: str) -> bytes:
    with default_storage.open(name) as file:
        return file.read()


def strict_json(value: Any, **layout: Any) -> str:
    """JSON without NaN or Infinity: what is undefined must be None."""
    return json.dumps(value, allow_nan=False, ensure_ascii=False, default=_plain, **layout)


def json_line(value: Any) -> bytes:
    """As `strict_json` without spaces, and several times as fast where there are many floats."""
    line = to_json(value, fallback=_plain)
    if b"NaN" in line or b"Infinity" in line:
        from_json(line, allow_inf_nan=False)
    return line + b"\n"


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def list_folder(folder: str) -> tuple[list[str], list[str]]:
    """The names of a folder's subfolders and files. A folder that is not there is empty."""
    try:
        return default_storage.listdir(folder)
    except FileNotFoundError:
        return [], []


def delete_folder(folder: str) -> None:
    """It is renamed first: in one step, whoever is still writing there loses their way to it."""
    path = Path(default_storage.path(folder))
    with suppress(FileNotFoundError):
        path.rename(path.with_name(f"{_DELETED}{uuid4()}"))
    finish_deleting(str(PurePosixPath(folder).parent))


def finish_deleting(parent: str) -> None:
    """Also takes what a process left that was killed as it deleted."""
    for path in Path(default_storage.path(parent)).glob(f"{_DELETED}*"):
        # Another process may be at it too, or a write may have been under way.
        shutil.rmtree(path, ignore_errors=True)
        with suppress(FileNotFoundError):
            shutil.rmtree(path)


def made_private(path: Path) -> Path:
    """For a file that is about to be written over, which would keep its permissions."""
    # Only its owner can change them.
    with suppress(PermissionError):
        if path.is_file():
            path.chmod(path.stat().st_mode & S_IRWXU)
    return path


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} cannot be stored as JSON")
