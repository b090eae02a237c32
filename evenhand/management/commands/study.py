from argparse import ArgumentParser
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from evenhand.management import study
from evenhand.management.base import EvenhandCommand


class Command(EvenhandCommand):
    help = "Load, open, rehearse, export and analyse studies."

    def add_arguments(self, parser: ArgumentParser) -> None:
        # Each module adds its actions, and gives each a default `act(options, stdout)`.
        actions = parser.add_subparsers(metavar="ACTION", required=True)
        for module in iter_modules(study.__path__, f"{study.__name__}."):
            import_module(module.name).add_actions(actions)

    def handle(self, *args: Any, **options: Any) -> None:
        options["act"](options, self.stdout)
