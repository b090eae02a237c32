"""A metric's scores, summed up beside its baseline."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from explainers.arrays import Array
from explainers.quality.declarations import Metric
from explainers.quality.estimates import Estimate, estimate, figures, lead

# A score for each candidate, with the "real" explanations, "random" ones and perhaps "none".
Sides = Mapping[str, Array]


def summarise(
    metric: Metric, sides: Sides, selected: Array, repeats: Callable[[str], Array] | None = None
) -> dict[str, Any]:
    """`repeats` gives a side's result on each random repeat, where those add to the uncertainty."""
    scores = sides["real"]
    found = {side: each for side in sides if (each := estimate(metric, sides[side], selected))}
    real, baseline, ahead = found.pop("real", None), None, None
    rival = max(found, key=lambda side: found[side].value, default=None)
    if real and rival:
        baseline, ahead = found[rival], lead(metric, scores, sides[rival], selected)
        if repeats and ahead:
            ours, theirs = repeats("real"), repeats(rival)
            real, baseline = real.widened(ours), baseline.widened(theirs)
            ahead = ahead.widened(ours - theirs)
    lacking = "of both decisions have a score" if metric.balanced else "have a score"
    return metric.describe() | {
        **figures(real),
        "baseline": baseline and baseline.value,
        "baseline_interval": baseline and baseline.interval(),
        "baseline_is": baseline and rival,
        "lead": figures(ahead),
        "verdict": _verdict(metric, ahead),
        "scored": len(scores),
        "undefined": int(np.isnan(scores).sum()),
        "reason": None if real else f"Too few candidates {lacking}.",
    }


def not_measured(metric: Metric, reason: str) -> dict[str, Any]:
    return summarise(metric, {"real": np.empty(0)}, np.empty(0, bool)) | {"reason": reason}


def _verdict(metric: Metric, ahead: Estimate | None) -> str | None:
    """Against the baseline, on the same candidates."""
    if ahead is None or metric.better == "neither" or not metric.judged:
        return None
    low, high = ahead.interval()
    if low <= 0 <= high:
        return "unclear"
    return "better" if (low > 0) == (metric.better == "higher") else "worse"
