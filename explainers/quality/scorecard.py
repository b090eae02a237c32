"""Putting the declared metrics together, as plain JSON."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from explainers.arrays import Array, blocks
from explainers.quality import coverage
from explainers.quality.bench import Bench
from explainers.quality.calibration import calibration
from explainers.quality.declarations import HEADLINES, KINDS, Kind, Metric, NotApplicable
from explainers.quality.estimates import Estimate, estimate, figures, lead, row_means
from explainers.quality.groups import by_group
from explainers.quality.kinds import Relevances, all_kinds
from explainers.quality.methods import NOBODY, Record, from_records
from explainers.quality.metrics import METRICS, relevance
from explainers.quality.sample import Sample

SAMPLE, COSTLY_SAMPLE = 200, 40
ROWS_AT_ONCE = 2500
PAIRS = 5

# Some candidates' headline scores, under "kind.measure.side": real, random or none.
OwnScores = dict[str, Array]


class Scorecard:
    """Scores a bench. The headline measures take every candidate, and the others a sample."""

    def __init__(self, bench: Bench, sample: int = SAMPLE) -> None:
        self.bench, self.kinds = bench, all_kinds(bench)
        self.sample = Sample(bench, bench.sample(sample))
        self.costly_sample = Sample(bench, bench.sample(min(sample, COSTLY_SAMPLE)))
        self.pool = Sample(bench, bench.pool)
        self.headlines = [METRICS[kind, key] for kind in KINDS for key in HEADLINES]

    def remember(self, positions: Array, records: list[Record]) -> None:
        """Score these records as they stand, and do not explain their candidates again."""
        for kind, found in from_records(self.bench.explainer, positions, records).items():
            self.kinds[kind].remember(positions, found)

    def own_scores(self, positions: Array) -> OwnScores:
        """The headline measures, and their baselines, for each of these candidates."""
        samples = (Sample(self.bench, positions[b]) for b in blocks(len(positions), ROWS_AT_ONCE))
        return joined([self._own_scores(sample) for sample in samples])

    def _own_scores(self, sample: Sample) -> OwnScores:
        scores = {}
        for metric in self.headlines:
            try:
                scores |= {
                    f"{metric.name}.{side}": s for side, s in self._scores(metric, sample).items()
                }
            except NotApplicable:
                scores |= {
                    f"{metric.name}.{side}": np.full(len(sample), np.nan)
                    for side in ("real", "random")
                }
        return scores

    def _scores(self, metric: Metric, sample: Sample) -> dict[str, Array]:
        shown = self.kinds[metric.kind]
        sides = {"real": shown, "random": shown.at_random}
        scores = {
            side: np.asarray(metric.measure(sample, each), float) for side, each in sides.items()
        }
        if metric.key == "coverage":
            right = coverage.agreement(sample, shown.teach_without, coverage.lessons(self.bench))
            scores["none"] = row_means(right)
        return scores

    def measure(self, kind: Kind, key: str) -> dict[str, Any]:
        """One metric on the sample: its value, interval, baseline and undefined cases."""
        metric = METRICS[kind, key]
        sample = self.costly_sample if metric.costly else self.sample
        try:
            return self._result(metric, self._scores(metric, sample), sample.selected)
        except NotApplicable as reason:
            return result(metric, np.empty(0), None, None, None) | {"reason": str(reason)}

    def _result(self, metric: Metric, scores: dict[str, Array], selected: Array) -> dict[str, Any]:
        found = {side: e for side, s in scores.items() if (e := estimate(metric, s, selected))}
        real = found.pop("real", None)
        if not (real and found):
            return result(metric, scores["real"], real, None, None)
        rival = max(found, key=lambda side: found[side].value)
        baseline, ahead = found[rival], lead(metric, scores["real"], scores[rival], selected)
        if metric.key == "coverage" and ahead:
            # Coverage also varies with the examples that the reader happened to be shown.
            readers, drawn = coverage.readers(self.kinds[metric.kind]), coverage.lessons(self.bench)
            ours, theirs = (
                coverage.by_lesson(self.pool, readers[s], drawn) for s in ("real", rival)
            )
            real, baseline = real.widened(ours), baseline.widened(theirs)
            ahead = ahead.widened(ours - theirs)
        return result(metric, scores["real"], real, baseline, ahead)

    def complete(
        self, positions: Array | None = None, own: OwnScores | None = None
    ) -> dict[str, Any]:
        """The whole scorecard. Headlines take `positions` (everyone), whose scores may be given."""
        bench = self.bench
        positions = np.arange(bench.size) if positions is None else positions
        own = self.own_scores(positions) if own is None else own
        selected = bench.selected[positions]
        groups = bench.groups.iloc[positions] if len(bench.groups) else bench.groups
        return {
            "candidates": len(positions),
            "sample": len(self.sample),
            "backend": bench.explainer.backend,
            "metrics": [
                self._headline(metric, own, selected)
                if metric in self.headlines
                else self.measure(metric.kind, metric.key)
                for metric in METRICS.values()
            ],
            "groups": by_group(
                {m: own[f"{m.name}.real"] for m in self.headlines}, selected, groups
            ),
            "deletion": self._deletion_curves(),
            "coverage": self._coverage_curves(),
            "calibration": self._calibration(),
            "similarity": self._similarity(),
        }

    def _headline(self, metric: Metric, own: OwnScores, selected: Array) -> dict[str, Any]:
        sides = {
            name.rpartition(".")[2]: s for name, s in own.items() if name.startswith(metric.name)
        }
        return self._result(metric, sides, selected)

    def _coverage_curves(self) -> dict[str, Any] | None:
        try:
            return {kind: coverage.curves(self.pool, shown) for kind, shown in self.kinds.items()}
        except NotApplicable:
            return None

    def _deletion_curves(self) -> dict[str, Any]:
        shown, counts = self.kinds["relevance"], np.append(0, relevance.steps(self.bench))

        def curve(each: Relevances, *, adding: bool) -> list[dict[str, Any]]:
            kept = relevance.decisions_kept(self.sample, each, counts, adding=adding)
            metric = METRICS["relevance", "deletion"]
            return [figures(estimate(metric, step, self.sample.selected)) for step in kept.T]

        assert isinstance(shown, Relevances)
        return {"columns": counts.tolist()} | {
            name: {
                "real": curve(shown, adding=adding),
                "random": curve(shown.at_random, adding=adding),
            }
            for name, adding in {"removed": False, "added": True}.items()
        }

    def _calibration(self) -> dict[str, Any] | None:
        explainer = self.bench.explainer
        if explainer.outcomes is None:
            return None
        outcomes = np.asarray(explainer.outcomes)
        rows = pd.notna(outcomes)
        if explainer.held_out is not None:
            rows &= np.asarray(explainer.held_out, dtype=bool)
        return calibration(self.bench.scores[rows], outcomes[rows]) if rows.any() else None

    def _similarity(self) -> dict[str, Any]:
        """The settings, and pairs that they call similar, from the closest to the furthest."""
        bench, sample = self.bench, self.sample
        rows, places = np.nonzero(sample.neighbours != NOBODY)
        pairs = np.column_stack([sample.positions[rows], sample.neighbours[rows, places]])
        pairs = np.unique(np.sort(pairs, axis=1), axis=0)
        apart = bench.distance.paired(*bench.codes[pairs.T]) if len(pairs) else np.empty(0)
        spread = np.linspace(0, len(pairs) - 1, min(PAIRS, len(pairs))).round().astype(int)
        return {
            "weights": bench.similarity.weights,
            "radius": bench.radius,
            "pairs": [
                {"positions": pairs[i].tolist(), "distance": float(apart[i])}
                for i in apart.argsort(kind="stable")[spread]
            ],
        }


def joined(pieces: list[Mapping[str, Any]]) -> OwnScores:
    """The scores of several sets of candidates, one after another. None becomes NaN."""
    return {
        name: np.concatenate([np.asarray(piece[name], dtype=float) for piece in pieces])
        for name in pieces[0]
    }


def result(
    metric: Metric,
    scores: Array,
    real: Estimate | None,
    baseline: Estimate | None,
    ahead: Estimate | None,
) -> dict[str, Any]:
    lacking = "Too few candidates have a score" + " for each decision" * metric.balanced
    return metric.describe() | {
        **figures(real),
        "baseline": baseline and baseline.value,
        "baseline_interval": baseline and baseline.interval(),
        "lead": figures(ahead),
        "verdict": _verdict(metric, ahead),
        "scored": len(scores),
        "undefined": int(np.isnan(scores).sum()),
        "reason": None if real else f"{lacking}.",
    }


def _verdict(metric: Metric, ahead: Estimate | None) -> str | None:
    """Against the baseline, on the same candidates."""
    if ahead is None or metric.better == "neither":
        return None
    low, high = ahead.interval()
    if low <= 0 <= high:
        return "unclear"
    return "better" if (low > 0) == (metric.better == "higher") else "worse"
