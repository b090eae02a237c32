"""What every Evenhand command does before and after its own work."""

from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from explainers.errors import InputError


def prepare_database() -> None:
    # The web server and its workers start together; only one of them may migrate.
    with FileLock(settings.EVENHAND_HOME / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        if connection.vendor == "sqlite":
            connection.cursor().execute("PRAGMA journal_mode=WAL")
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


class EvenhandCommand(BaseCommand):
    """Prepares the database, and reports a user's mistake without a traceback."""

    requires_system_checks = ()
    needs_database = True
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.needs_database:
                prepare_database()
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(str(error)) from error
        except OperationalError as error:
            raise CommandError(
                f"The database cannot be used: {error}. Check DATABASE_URL and the free disk space."
            ) from error
        except OSError as error:
            raise CommandError(
                f"{error.filename}: {error.strerror}." if error.filename else str(error)
            ) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
