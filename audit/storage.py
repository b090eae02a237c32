"""File storage in which a reader sees a whole file or none."""

import os
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class AtomicFileStorage(FileSystemStorage):
    """Saving replaces the file of that name, so a job that runs again leaves the same files."""

    def __init__(self) -> None:
        super().__init__(allow_overwrite=True)

    def _save(self, name: str, content: "File[bytes]") -> str:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = NamedTemporaryFile(dir=path.parent, prefix=".", delete=False)  # noqa: SIM115
        try:
            with draft:
                draft.writelines(content.chunks())
                draft.flush()
                os.fsync(draft.fileno())
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)
        return name
