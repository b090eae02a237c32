"""Django on a scratch data folder, for benchmarks that work in their own process."""

import os
from pathlib import Path


def set_up(home: str | Path) -> None:
    os.environ |= {"EVENHAND_HOME": str(home), "DJANGO_SETTINGS_MODULE": "evenhand.settings"}
    os.environ |= {"DATABASE_URL": "", "REDIS_URL": "", "EVENHAND_URL": ""}
    import django

    django.setup()
    from evenhand.database import prepare_database

    prepare_database()
