"""Measures of how far an explanation can be believed."""

from typing import TYPE_CHECKING

from explainers.lazy import lazy_names
from explainers.quality.similarity import Similarity

if TYPE_CHECKING:
    from explainers.quality.bench import Bench
    from explainers.quality.scorecard import Scorecard
else:
    # A page must be able to read a stored scorecard without NumPy.
    __getattr__ = lazy_names(__name__, {"bench": ["Bench"], "scorecard": ["Scorecard"]})

__all__ = ["Bench", "Scorecard", "Similarity"]
