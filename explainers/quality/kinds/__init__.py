"""The three kinds of explanation, behind one interface."""

from explainers.quality.bench import Bench
from explainers.quality.declarations import Kind
from explainers.quality.kinds.counterfactual import Counterfactuals
from explainers.quality.kinds.prototype import Prototypes
from explainers.quality.kinds.relevance import Relevances
from explainers.quality.kinds.shown import Shown

__all__ = ["Counterfactuals", "Prototypes", "Relevances", "Shown", "all_kinds"]


def all_kinds(bench: Bench) -> dict[Kind, Shown]:
    return {
        shown.kind: shown
        for shown in (Relevances(bench), Counterfactuals(bench), Prototypes(bench))
    }
