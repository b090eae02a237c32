"""Putting the declared metrics together, as plain JSON."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from explainers.arrays import Array, blocks
from explainers.quality import coverage
from explainers.quality.bench import Bench
from explainers.quality.calibration import held_out_calibration
from explainers.quality.declarations import HEADLINES, KINDS, Kind, Metric, NotApplicable
from explainers.quality.estimates import row_means
from explainers.quality.groups import by_group
from explainers.quality.kinds import all_kinds
from explainers.quality.methods import Record, from_records
from explainers.quality.metrics import METRICS
from explainers.quality.metrics.relevance import deletion_curves
from explainers.quality.results import Sides, not_measured, summarise
from explainers.quality.sample import Sample

SAMPLE, COSTLY_SAMPLE, BASELINE_SAMPLE = 200, 40, 2500
ROWS_AT_ONCE = 2500
EXAMPLE_PAIRS = 5
SIDES = ("real", "random", "none")

# Some candidates' headline scores, under "kind.measure.side".
OwnScores = dict[str, Array]


class Scorecard:
    """Scores a bench. The headline measures take every candidate, and the others a sample."""

    def __init__(self, bench: Bench, sample: int = SAMPLE) -> None:
        self.bench, self.kinds = bench, all_kinds(bench)
        self.sample = Sample(bench, bench.sample(sample))
        self.costly_sample = Sample(bench, bench.sample(min(sample, COSTLY_SAMPLE)))
        self.pool = Sample(bench, bench.pool)
        self.headlines = [METRICS[kind, key] for kind in KINDS for key in HEADLINES]

    def remember(self, positions: Array, records: Iterable[Record]) -> None:
        """Score these records as they stand, and do not explain their candidates again."""
        for kind, found in from_records(self.bench.explainer, positions, records).items():
            self.kinds[kind].remember(positions, found)

    def measure(self, kind: Kind, key: str) -> dict[str, Any]:
        """One metric on the sample: its value, interval, baseline and undefined cases."""
        metric = METRICS[kind, key]
        sample = self.costly_sample if metric.costly else self.sample
        try:
            return self._summarise(metric, self._sides(metric, sample), sample.selected)
        except NotApplicable as reason:
            return not_measured(metric, str(reason))

    def own_scores(self, positions: Array) -> OwnScores:
        """Each candidate's headline scores. Only a sample of them is also given baselines."""
        own = {
            f"{metric.name}.{side}": np.full(len(positions), np.nan)
            for metric in self.headlines
            for side in (SIDES if metric.key == "coverage" else SIDES[:2])
        }
        compared = np.isin(positions, self.bench.sample(BASELINE_SAMPLE))
        for baselines in (True, False):
            rows = np.flatnonzero(compared == baselines)
            for block in blocks(len(rows), ROWS_AT_ONCE):
                sample = Sample(self.bench, positions[rows[block]])
                for metric in self.headlines:
                    with suppress(NotApplicable):
                        for side, scores in self._sides(metric, sample, baselines).items():
                            own[f"{metric.name}.{side}"][rows[block]] = scores
        return own

    def complete(
        self, positions: Array | None = None, own: OwnScores | None = None
    ) -> dict[str, Any]:
        """The whole scorecard. Headlines take `positions` (everyone), whose scores may be given."""
        bench = self.bench
        positions = np.arange(bench.size) if positions is None else positions
        own = self.own_scores(positions) if own is None else own
        selected = bench.selected[positions]
        groups = bench.groups.iloc[positions] if len(bench.groups) else bench.groups
        scores = {metric: own[f"{metric.name}.real"] for metric in self.headlines}
        others = [key for key, metric in METRICS.items() if metric not in self.headlines]
        return {
            "candidates": len(positions),
            "sample": len(self.sample),
            "baseline_sample": min(len(positions), BASELINE_SAMPLE),
            "backend": bench.explainer.backend,
            "metrics": [
                *(self._headline(metric, own, selected) for metric in self.headlines),
                *(self.measure(*key) for key in others),
            ],
            "groups": by_group(scores, selected, groups),
            "deletion": deletion_curves(self.sample, self.kinds["relevance"]),
            "coverage": self._coverage_curves(),
            "calibration": held_out_calibration(bench),
            "similarity": {
                "weights": bench.similarity.weights,
                "radius": bench.radius,
                "pairs": self.sample.similar_pairs(EXAMPLE_PAIRS),
            },
        }

    def _sides(self, metric: Metric, sample: Sample, baselines: bool = True) -> Sides:
        shown = self.kinds[metric.kind]
        sides = {"real": metric.measure(sample, shown)}
        if baselines:
            sides["random"] = metric.measure(sample, shown.at_random)
        if baselines and metric.key == "coverage":
            right = coverage.agreement(sample, shown.teach_without, coverage.lessons(self.bench))
            sides["none"] = row_means(right)
        return {side: np.asarray(scores, dtype=float) for side, scores in sides.items()}

    def _headline(self, metric: Metric, own: OwnScores, selected: Array) -> dict[str, Any]:
        sides = {side: own[name] for side in SIDES if (name := f"{metric.name}.{side}") in own}
        return self._summarise(metric, sides, selected)

    def _summarise(self, metric: Metric, sides: Sides, selected: Array) -> dict[str, Any]:
        # Coverage also varies with the examples that the reader happened to be shown.
        repeats = partial(self._by_lesson, metric.kind) if metric.key == "coverage" else None
        return summarise(metric, sides, selected, repeats)

    def _by_lesson(self, kind: Kind, side: str) -> Array:
        teach = coverage.readers(self.kinds[kind])[side]
        return coverage.by_lesson(self.pool, teach, coverage.lessons(self.bench))

    def _coverage_curves(self) -> dict[str, Any] | None:
        try:
            return {kind: coverage.curves(self.pool, shown) for kind, shown in self.kinds.items()}
        except NotApplicable:
            return None


def joined(pieces: Sequence[Mapping[str, Any]]) -> OwnScores:
    """The scores of several sets of candidates, one after another. None becomes NaN."""
    return {
        name: np.concatenate([np.asarray(piece[name], dtype=float) for piece in pieces])
        for name in pieces[0]
    }
