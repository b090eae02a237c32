"""The jobs that score a run's explanations: each chunk of candidates, then the scorecard."""

from itertools import chain
from typing import Any

import numpy as np

from audit.jobs import Work
from audit.runs.data import RunData, open_run
from audit.runs.fairness.results import PROXIES
from audit.runs.retraining import is_retrainable
from audit.runs.scorecard import results
from audit.runs.scorecard.similarity import result_section
from explainers.arrays import blocks
from explainers.quality.bench import Bench
from explainers.quality.scorecard import BASELINE_SAMPLE, SAMPLE, Scorecard, joined
from explainers.quality.similarity import Similarity

# The scorecard waits for the fairness jobs, which find the proxies.
SCORING, COMPLETING = 2, 8
RECORDS_AT_ONCE = 50


def plan(data: RunData) -> list[Work]:
    run = {"run_id": data.run.pk}
    return [
        *(
            Work(f"{__name__}.score_chunk", run | {"chunk": chunk}, key=str(chunk), stage=SCORING)
            for chunk in _chunks(data)
        ),
        Work(f"{__name__}.complete", run, stage=COMPLETING),
    ]


def summary(data: RunData) -> dict[str, Any] | None:
    return results.headline(data.run)


def score_chunk(run_id: int, chunk: int) -> None:
    data = open_run(run_id)
    positions = np.arange(data.size)[chunk * results.CHUNK_SIZE :][: results.CHUNK_SIZE]
    scores = _knowing(data, _bench(data, Similarity()), positions).own_scores(positions)
    data.save_section(
        results.own_section(chunk),
        {name: _as_json(each) for name, each in scores.items()},
    )


def complete(run_id: int) -> None:
    data = open_run(run_id)
    own = joined([data.section(results.own_section(chunk)) for chunk in _chunks(data)])
    bench = _bench(data, Similarity())
    card = _knowing(data, bench, bench.sample(SAMPLE))
    data.save_section(results.SECTION, card.complete(own=own))


def vary(run_id: int, key: str, weights: dict[str, float], radius: float | None) -> None:
    """Someone is waiting for this one, so even its headline measures take a sample."""
    data = open_run(run_id)
    bench = _bench(data, Similarity(weights, radius))
    positions = bench.sample(BASELINE_SAMPLE)
    data.save_section(result_section(key), _knowing(data, bench, positions).complete(positions))


def _as_json(scores: np.ndarray) -> list[float | None]:
    return np.where(np.isnan(scores), np.array(None), scores.round(4)).tolist()


def _chunks(data: RunData) -> range:
    return range(-(-data.size // results.CHUNK_SIZE))


def _knowing(data: RunData, bench: Bench, positions: np.ndarray) -> Scorecard:
    """A scorecard that knows the stored explanations of its pool and of these candidates."""
    card, known = Scorecard(bench), np.union1d(bench.pool, positions)
    # A few at a time: records that are held for long set off the garbage collector.
    pieces = (data.records(known[block]) for block in blocks(len(known), RECORDS_AT_ONCE))
    card.remember(known, chain.from_iterable(pieces))
    return card


def _bench(data: RunData, similarity: Similarity) -> Bench:
    proxies = (data.section(PROXIES) or {}).get("proxies", [])
    return Bench(
        data.explainer,
        similarity=similarity,
        groups=data.groups,
        proxies=[proxy["column"] for proxy in proxies],
        job_relevant=data.settings.job_relevant,
        retrainable=is_retrainable(data),
        probabilities=data.probabilities,
    )
