"""From a score for each candidate to a mean with its interval, overall and by group."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import stdtrit

from explainers.quality.declarations import Metric, Range

ALPHA = 0.05


@dataclass(frozen=True)
class Estimate:
    value: float
    variance: float
    count: int
    range: Range

    def interval(self, comparisons: int = 1) -> list[float]:
        quantile = stdtrit(max(self.count - 1, 1), 1 - ALPHA / 2 / comparisons)
        margin = float(quantile * np.sqrt(self.variance))
        return [max(self.value - margin, self.range[0]), min(self.value + margin, self.range[1])]

    def widened(self, repeats: np.ndarray) -> "Estimate":
        """With the further variance of being a mean over these random repeats."""
        return replace(self, variance=self.variance + float(repeats.var(ddof=1)) / len(repeats))

    def __sub__(self, other: "Estimate") -> "Estimate":
        width = self.range[1] - self.range[0]
        return Estimate(
            self.value - other.value,
            self.variance + other.variance,
            min(self.count, other.count),
            (-width, width),
        )


def mean(scores: np.ndarray, range: Range, *, padded: bool = True) -> Estimate | None:
    """The mean of the defined scores.

    On a bounded scale the variance counts two more scores at each end, as Agresti and Coull do for
    shares, so that a few perfect scores never give an interval of no width.
    """
    known = scores[~np.isnan(scores)].astype(float)
    spread = np.append(known, 2 * range) if padded and np.isfinite(range).all() else known
    if not len(known) or len(spread) < 2:
        return None
    return Estimate(float(known.mean()), float(spread.var(ddof=1)) / len(known), len(known), range)


def estimate(metric: Metric, scores: np.ndarray, selected: np.ndarray) -> Estimate | None:
    if not metric.balanced:
        return mean(scores, metric.range)
    one, other = mean(scores[selected], metric.range), mean(scores[~selected], metric.range)
    if one is None or other is None:
        return None
    return Estimate(
        (one.value + other.value) / 2,
        (one.variance + other.variance) / 4,
        one.count + other.count,
        metric.range,
    )


def lead(
    metric: Metric, scores: np.ndarray, others: np.ndarray, selected: np.ndarray
) -> Estimate | None:
    """How far `scores` are above `others`, candidate by candidate."""
    width = metric.range[1] - metric.range[0]
    return estimate(replace(metric, range=(-width, width)), scores - others, selected)


def figures(found: Estimate | None, comparisons: int = 1) -> dict[str, Any]:
    if found is None:
        return {"value": None, "interval": None}
    return {"value": found.value, "interval": found.interval(comparisons)}


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Undefined, not infinite, where there is nothing to divide by."""
    return top / np.where(np.abs(bottom) > 1e-12, bottom, np.nan)


def row_means(scores: np.ndarray) -> np.ndarray:
    """The mean of each row's defined scores."""
    return ratio(np.nansum(scores, axis=-1), (~np.isnan(scores)).sum(axis=-1))


def correlation(claimed: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """Pearson's, row by row. Undefined where `actual` is flat; a flat claim earns 0."""
    claimed = claimed - claimed.mean(axis=-1, keepdims=True)
    actual = actual - actual.mean(axis=-1, keepdims=True)
    unit = np.nan_to_num(ratio(claimed, np.linalg.norm(claimed, axis=-1, keepdims=True)))
    return ratio((unit * actual).sum(axis=-1), np.linalg.norm(actual, axis=-1)).clip(-1, 1)
