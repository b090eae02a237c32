"""Lets a package name its public functions without importing pandas or scikit-learn."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def lazy_names(package: str, modules: dict[str, list[str]]) -> Callable[[str], Any]:
    """A module-level `__getattr__` that loads each name from its module on first use."""
    homes = {name: module for module, names in modules.items() for name in names}

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{homes[name]}"), name)

    return load
