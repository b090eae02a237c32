"""The jobs that score a run's explanations. Most run side by side, and the last adds them up."""

from collections.abc import Iterable
from math import ceil
from typing import Any

import numpy as np

from audit.jobs import Work, counted
from audit.runs import budget
from audit.runs.data import RunData, open_afresh, open_run
from audit.runs.explained import FEWEST_TO_SUM_UP, is_summed_up
from audit.runs.explanations import iter_records
from audit.runs.fairness.results import PROXIES
from audit.runs.retraining import is_retrainable
from audit.runs.scorecard import results
from audit.runs.scorecard.similarity import result_section
from audit.runs.slices import in_slices, slice_starts
from explainers.quality.bench import Bench
from explainers.quality.declarations import Metric
from explainers.quality.metrics import METRICS
from explainers.quality.scorecard import HEADLINE_METRICS, SAMPLE, Scorecard
from explainers.quality.similarity import Similarity
from explainers.quality.stored import Result

SCORING, COMPLETING = 2, 8
VARIED_SAMPLE = 2500
# What the headline measures ask of a service about each candidate, with room for their baselines.
ROWS_A_CANDIDATE = 70
COSTLY, QUICK = "scorecard-costly", "scorecard-quick"


def plan(data: RunData) -> list[Work]:
    run = {"run_id": data.run.pk}
    if data.settings.has_service:
        return [Work("scorecard:sample", run, stage=COMPLETING)]
    return [
        Work("scorecard:costly", run, stage=SCORING),
        Work("scorecard:quick", run, stage=SCORING),
        *(
            Work("scorecard:chunk", run | {"chunk": chunk}, key=str(chunk), stage=SCORING)
            for chunk in _chunks(data)
        ),
        Work("scorecard:complete", run, stage=COMPLETING),
    ]


def summary(data: RunData) -> results.Quality | None:
    return results.headline(data.run)


def score_costly(run_id: int) -> None:
    data = open_run(run_id)
    card = _scorecard(data)
    _read(data, card, card.costly_sample.positions)
    names = [name for name, metric in METRICS.items() if metric.costly]
    data.save_section(COSTLY, [card.measure(*name) for name in counted(names)])


def score_quick(run_id: int) -> None:
    data = open_run(run_id)
    card = _scorecard(data)
    _read(data, card, card.baseline_sample.positions)
    # The Context metrics are left to the last job, since the proxies are not yet known.
    names = [name for name, m in METRICS.items() if not m.costly and m.aspect != "Context"]
    measured = [card.measure(*name) for name in counted(names)]
    data.save_section(QUICK, {"metrics": measured, "illustrations": card.illustrations()})


def score_chunk(run_id: int, chunk: int) -> None:
    data = open_run(run_id)
    card = _scorecard(data)
    positions = range(data.size)[chunk * results.CHUNK_SIZE :][: results.CHUNK_SIZE]
    _read(data, card, np.asarray(positions))

    def scored(part: range) -> list[list[float | None]]:
        own = card.own_scores(np.asarray(part))
        return _as_json(np.column_stack([own[metric] for metric in HEADLINE_METRICS]))

    starts = slice_starts(positions, "slow") if data.explainer.pace == "slow" else [0]
    rows = in_slices(positions, starts, scored, kept_in=f"{data.run.folder}/begun/scores-{chunk}")
    _save_own(data, chunk, dict(zip(HEADLINE_METRICS, np.array(rows, float).T, strict=True)))


def complete(run_id: int) -> None:
    data = open_run(run_id)
    card = _scorecard(data)
    _read(data, card, card.sample.positions)
    quick = data.section(QUICK) or {}
    whole = card.complete(
        own=_own_scores(data.section(results.own_section(chunk)) for chunk in _chunks(data)),
        measured=[*(data.section(COSTLY) or ()), *quick.get("metrics", ())],
        illustrations=quick.get("illustrations"),
    )
    data.save_section(results.SECTION, whole)


def score_sample(run_id: int) -> None:
    """A service's scorecard is of as many of the explained as it can afford, headlines first."""
    data = open_afresh(run_id)
    if not is_summed_up(data.run):
        return
    with budget.spending(data, "scorecard"):
        affordable = max((budget.rows_left() or 0) // ROWS_A_CANDIDATE, FEWEST_TO_SUM_UP)
        card = Scorecard(_scorecard(data).bench, min(affordable, SAMPLE))
        _read(data, card, card.bench.positions)
        positions = np.sort(card.bench.sample(affordable))
        headlines = [card.measure(metric.kind, metric.key) for metric in HEADLINE_METRICS]
        own = card.own_scores(positions)
        whole = card.complete(positions, own=own, measured=headlines)
    everyone = {metric: np.full(data.size, np.nan) for metric in own}
    for metric, scores in own.items():
        everyone[metric][positions] = scores
    for chunk in _chunks(data):
        part = slice(chunk * results.CHUNK_SIZE, (chunk + 1) * results.CHUNK_SIZE)
        _save_own(data, chunk, {metric: scores[part] for metric, scores in everyone.items()})
    data.save_section(COSTLY, _costly(whole["metrics"]))
    data.save_section(results.SECTION, whole)


def vary(run_id: int, key: str, weights: dict[str, float], radius: float | None) -> None:
    """Someone is waiting for this one, so even its headline measures take a sample."""
    data = open_run(run_id)
    card = _scorecard(data, Similarity(weights, radius))
    positions = np.sort(card.bench.sample(VARIED_SAMPLE))
    _read(data, card, positions)
    # Similarity plays no part in the costly metrics.
    costly = data.section(COSTLY) or ()
    data.save_section(result_section(key), card.complete(positions, measured=costly))


def _chunks(data: RunData) -> range:
    return range(ceil(data.size / results.CHUNK_SIZE))


def _save_own(data: RunData, chunk: int, own: dict[Metric, np.ndarray]) -> None:
    named = {results.own_key(m.kind, m.key): _as_json(scores) for m, scores in own.items()}
    data.save_section(results.own_section(chunk), named)


def _costly(measured: list[Result]) -> list[Result]:
    return [result for result in measured if METRICS[result["kind"], result["key"]].costly]


def _as_json(scores: np.ndarray) -> list[Any]:
    return np.where(np.isnan(scores), np.array(None), scores.round(4)).tolist()


def _own_scores(chunks: Iterable[dict[str, list[float | None]]]) -> dict[Metric, np.ndarray]:
    keys = [results.own_key(metric.kind, metric.key) for metric in HEADLINE_METRICS]
    scores = np.hstack([np.array([chunk[key] for key in keys], dtype=float) for chunk in chunks])
    return dict(zip(HEADLINE_METRICS, scores, strict=True))


def _read(data: RunData, card: Scorecard, positions: np.ndarray) -> None:
    """Give the scorecard the stored explanations of its pool and of these candidates."""
    wanted = np.union1d(card.bench.pool, positions)
    card.remember(wanted, iter_records(data.run, wanted.tolist()))


def _scorecard(data: RunData, similarity: Similarity | None = None) -> Scorecard:
    proxies = (data.section(PROXIES) or {}).get("proxies", [])
    bench = Bench(
        data.explainer,
        similarity=similarity or Similarity(),
        groups=data.groups,
        proxies=[proxy["column"] for proxy in proxies],
        job_relevant=data.settings.job_relevant,
        retrainable=is_retrainable(data),
        among=np.flatnonzero(data.explained),
    )
    return Scorecard(bench)
