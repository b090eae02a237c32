"""The actions of `evenhand study`. Each module has `add_actions`, and each action is a function."""

from argparse import ArgumentParser
from collections.abc import Callable, Collection, Mapping
from typing import Any

from django.core.management.base import OutputWrapper

Options = dict[str, Any]
Action = Callable[[Options, OutputWrapper], None]


def add_parsers(
    actions: Any, acts: Mapping[str, Action], *, without_slug: Collection[str] = ()
) -> dict[str, ArgumentParser]:
    """A parser for each action, described by its docstring, that takes a study's slug first."""
    parsers = {}
    for name, act in acts.items():
        parsers[name] = actions.add_parser(name, help=act.__doc__, description=act.__doc__)
        parsers[name].set_defaults(act=act)
        if name not in without_slug:
            parsers[name].add_argument("slug", metavar="SLUG")
    return parsers
