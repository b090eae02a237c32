"""Every metric. Importing a module here declares its metrics."""

from explainers.quality.declarations import METRICS
from explainers.quality.metrics import (
    common,
    counterfactual,
    known_truth,
    prototype,
    relevance,
    words,
)

__all__ = ["METRICS", "common", "counterfactual", "known_truth", "prototype", "relevance", "words"]
