"""Brings the database up to this version's tables."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

MIGRATION_LOCK = 0x4556454E


def prepare_database() -> None:
    with migrating_alone():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


@contextmanager
def migrating_alone() -> Iterator[None]:
    """The web server and the workers start together, and only one of them may migrate."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
        else:
            with FileLock(settings.EVENHAND_HOME / "migrate.lock"):
                if not connection.in_atomic_block:
                    cursor.execute("PRAGMA journal_mode=WAL").fetchall()
                yield
