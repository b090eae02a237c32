"""Confidence, relevance, counterfactual and prototype explanations, in a case's own columns."""

from typing import TYPE_CHECKING, Any

from explainers.schema import Column, Link, Schema

if TYPE_CHECKING:
    from explainers.explainer import Explainer

__all__ = ["Column", "Explainer", "Link", "Schema"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that reading a schema imports neither NumPy nor scikit-learn.
    if name == "Explainer":
        from explainers.explainer import Explainer

        return Explainer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
