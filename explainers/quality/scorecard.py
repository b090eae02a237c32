"""Putting the declared metrics together, as plain JSON."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from explainers.arrays import Array, blocks
from explainers.quality import coverage
from explainers.quality.bench import Bench
from explainers.quality.calibration import calibration
from explainers.quality.declarations import HEADLINES, KINDS, Kind, Metric, NotApplicable
from explainers.quality.estimates import Estimate, estimate, figures, row_means
from explainers.quality.groups import by_group
from explainers.quality.kinds import Relevances, all_kinds
from explainers.quality.methods import NOBODY, Record, from_records
from explainers.quality.metrics import METRICS, relevance
from explainers.quality.sample import Sample

SAMPLE, COSTLY_SAMPLE = 200, 40
ROWS_AT_ONCE = 5000
PAIRS = 5
UNAIDED = "unaided"

# The headline scores of some candidates, under "kind.measure", "kind.measure.random" and UNAIDED.
OwnScores = dict[str, Array]


class Scorecard:
    """Scores a bench. The headline measures take every candidate, and the others a sample."""

    def __init__(self, bench: Bench, sample: int = SAMPLE) -> None:
        self.bench, self.kinds = bench, all_kinds(bench)
        self.sample = Sample(bench, bench.sample(sample))
        self.costly_sample = Sample(bench, bench.sample(min(sample, COSTLY_SAMPLE)))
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
        names = [f"{m.kind}.{m.key}{side}" for m in self.headlines for side in ("", ".random")]
        scores = {name: np.full(len(sample), np.nan) for name in [*names, UNAIDED]}
        for metric in self.headlines:
            with suppress(NotApplicable):
                name = f"{metric.kind}.{metric.key}"
                scores[name], scores[f"{name}.random"] = self._scores(metric, sample)
        with suppress(NotApplicable):
            lessons = coverage.lessons(self.bench, coverage.HEADLINE_SIZE)
            scores[UNAIDED] = row_means(coverage.agreement(sample, None, lessons))
        return scores

    def _scores(self, metric: Metric, sample: Sample) -> tuple[Array, Array]:
        shown = self.kinds[metric.kind]
        real, random = (metric.measure(sample, each) for each in (shown, shown.at_random))
        return np.asarray(real, dtype=float), np.asarray(random, dtype=float)

    def measure(self, kind: Kind, key: str) -> dict[str, Any]:
        """One metric on the sample: its value, interval, baseline and undefined cases."""
        metric = METRICS[kind, key]
        sample = self.costly_sample if metric.costly else self.sample
        try:
            scores, random = self._scores(metric, sample)
        except NotApplicable as reason:
            return _result(metric, np.empty(0), None, None) | {"reason": str(reason)}
        found, baseline = (estimate(metric, each, sample.selected) for each in (scores, random))
        return _result(metric, scores, found, baseline)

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
                {m: own[f"{m.kind}.{m.key}"] for m in self.headlines}, selected, groups
            ),
            "deletion": self._deletion_curves(),
            "coverage": self._coverage_curves,
            "calibration": self._calibration(),
            "similarity": self._similarity(),
        }

    def _headline(self, metric: Metric, own: OwnScores, selected: Array) -> dict[str, Any]:
        name = f"{metric.kind}.{metric.key}"
        found, baseline = (
            estimate(metric, own[each], selected) for each in (name, f"{name}.random")
        )
        if metric.key == "coverage" and found and baseline:
            found = self._with_lessons(found, metric.kind)
            unaided = estimate(metric, own[UNAIDED], selected) or baseline
            baseline = self._with_lessons(max(baseline, unaided, key=lambda e: e.value), UNAIDED)
        return _result(metric, own[name], found, baseline)

    def _with_lessons(self, found: Estimate, curve: str) -> Estimate:
        """Coverage also varies with the explanations that the reader happened to see."""
        points = self._coverage_curves[curve]["points"]
        variances = [p["variance"] for p in points if p["explanations"] <= coverage.HEADLINE_SIZE]
        return replace(found, variance=found.variance + sum(variances[-1:]))

    @cached_property
    def _coverage_curves(self) -> dict[str, Any]:
        curves = {}
        for name, shown in [*self.kinds.items(), (UNAIDED, None)]:
            points = []
            with suppress(NotApplicable):
                points = coverage.curve(self.sample, shown)
            enough = (p["explanations"] for p in points if p["value"] >= coverage.ENOUGH)
            curves[name] = {"points": points, "needed": next(enough, None)}
        return curves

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


def _result(
    metric: Metric, scores: Array, found: Estimate | None, baseline: Estimate | None
) -> dict[str, Any]:
    needs = "candidates of both decisions" if metric.balanced else "enough candidates"
    return metric.describe() | {
        **figures(found),
        "baseline": baseline and baseline.value,
        "baseline_interval": baseline and baseline.interval(),
        "scored": len(scores),
        "undefined": int(np.isnan(scores).sum()),
        "reason": None if found else f"It is not defined for {needs}.",
    }
