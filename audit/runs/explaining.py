"""Explaining the candidates, a chunk or a few in each job."""

from math import ceil

import numpy as np

from audit.jobs import Work
from audit.runs import explanations
from audit.runs.data import RunData, open_run
from audit.runs.slices import in_slices, slice_starts
from explainers.arrays import blocks

EXPLAINING = 1
# Fewer would leave a core idle.
FEWEST_JOBS = 2
# Progress moves, and other audits get their turn, as jobs end.
MOST_CHUNKS_A_JOB = 3


def plan(data: RunData) -> list[Work]:
    count = len(explanations.chunk_paths(data.run))
    most = np.clip(data.explainer.rows_at_once // data.run.chunk_size, 1, MOST_CHUNKS_A_JOB)
    jobs = min(max(ceil(count / most), FEWEST_JOBS), count)
    work = []
    for chunks in np.array_split(range(count), jobs):
        payload = {"run_id": data.run.pk, "chunk": int(chunks[0]), "count": len(chunks)}
        work.append(Work("run:explain", payload, key=str(chunks[0]), stage=EXPLAINING))
    return work


def explain_chunk(run_id: int, chunk: int, count: int = 1) -> None:
    data = open_run(run_id)
    size, scores = data.run.chunk_size, np.asarray(data.probabilities)
    positions = range(data.size)[chunk * size : (chunk + count) * size]
    records = in_slices(
        positions,
        slice_starts(positions, data.light_explainer.pace),
        lambda part: data.explain(data.rows(part), part, counterfactuals=1, scores=scores[part]),
        kept_in=f"{data.run.folder}/begun/explanations-{chunk}",
    )
    for number, own in enumerate(blocks(len(records), size), chunk):
        explanations.save_chunk(data.run, number, records[own])
