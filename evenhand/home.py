"""The folder that holds an installation's data, and the secret generated into it."""

import os
import secrets
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock
from platformdirs import user_data_path


def prepare_home() -> Path:
    home = Path(os.environ.get("EVENHAND_HOME") or user_data_path("evenhand")).expanduser()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        TemporaryFile(dir=home).close()
    except OSError as error:
        raise SystemExit(
            f"Cannot keep data in {home}: {error.strerror}. "
            "Set EVENHAND_HOME to a folder that you can write to."
        ) from None
    return home.resolve()


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    # Processes that start together must end up with the same key.
    with FileLock(home / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
