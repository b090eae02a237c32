from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evenhand.backup import write_backup
from evenhand.management.base import EvenhandCommand


class Command(EvenhandCommand):
    help = "Write the database and all stored files to one zip file. The site may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the zip file to create")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        write_backup(file)
        self.stdout.write(f"Wrote {file}. It holds personal data and secrets: keep it private.")
