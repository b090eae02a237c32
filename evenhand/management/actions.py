"""What the modules that add actions to `evenhand study` share."""

from argparse import ArgumentParser
from collections.abc import Callable, Collection, Mapping
from typing import Any


def add_parsers(
    actions: Any, acts: Mapping[str, Callable[..., None]], *, without_slug: Collection[str] = ()
) -> dict[str, ArgumentParser]:
    """A parser for each action, described by its docstring, that takes a study's slug first."""
    parsers = {}
    for name, act in acts.items():
        parsers[name] = actions.add_parser(name, help=act.__doc__, description=act.__doc__)
        parsers[name].set_defaults(act=act)
        if name not in without_slug:
            parsers[name].add_argument("slug", metavar="SLUG")
    return parsers
