"""Loads a run's tables and model while the auditor reads the page before the one that needs them.

A process takes about a second over its first table and three over its first model, nearly all of it
in imports. Two threads that import one package at once can fail, so views wait at the same locks.
"""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from threading import Lock
from typing import TYPE_CHECKING
from weakref import WeakSet

from audit import runs
from audit.cards import stored_card
from audit.models import Run
from explainers.errors import InputError

if TYPE_CHECKING:
    from audit.runs.data import RunData

_background = ThreadPoolExecutor(max_workers=1, thread_name_prefix="preloading")
_opening_tables, _opening_model = Lock(), Lock()
_advised: WeakSet[RunData] = WeakSet()


def soon(load: Callable[[Run], RunData], run: Run) -> None:
    """Nothing reports a failure here: the page that needs the result meets it again."""
    _background.submit(load, run)


def with_tables(run: Run) -> RunData:
    with _opening_tables:
        import_module("audit.runs.candidates")
        data = runs.open_run(run)
        _ = data.frame, data.ids, data.groups, data.selected
    return data


def with_model(run: Run) -> RunData:
    """A model that no longer loads is left for the page to explain."""
    data = with_tables(run)
    if run.classifier:
        with _opening_model, suppress(InputError):
            _ = data.explainer
    return data


def with_advice(run: Run) -> RunData:
    """A run's first search for advice also indexes its candidates."""
    data = with_model(run)
    if run.classifier and data not in _advised:
        _advised.add(data)
        with _opening_model:
            stored_card(data, 0, more_advice=True)
    return data
