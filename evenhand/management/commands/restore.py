from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evenhand.backup import restore_backup
from evenhand.management.base import EvenhandCommand


class Command(EvenhandCommand):
    help = "Fill an empty installation, on SQLite or PostgreSQL, from a backup."
    # It builds the tables as they were when the backup was made.
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `evenhand backup` wrote")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        restore_backup(file)
        self.stdout.write(f"Restored {file}.")
