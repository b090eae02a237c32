"""Measures of how far an explanation can be believed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from explainers.quality.similarity import Similarity

if TYPE_CHECKING:
    from explainers.quality.bench import Bench
    from explainers.quality.scorecard import Scorecard

__all__ = ["Bench", "Scorecard", "Similarity"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a page can read a stored scorecard without NumPy.
    if name in __all__:
        return getattr(import_module(f"{__name__}.{name.lower()}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
