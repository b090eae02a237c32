"""Confidence, relevance, counterfactual and prototype explanations, in a case's own columns."""

from typing import TYPE_CHECKING

from explainers.lazy import lazy_names
from explainers.schema import Column, Link, Schema

if TYPE_CHECKING:
    from explainers.explainer import Explainer
else:
    # Reading a schema must import neither NumPy nor scikit-learn.
    __getattr__ = lazy_names(__name__, {"explainer": ["Explainer"]})

__all__ = ["Column", "Explainer", "Link", "Schema"]
