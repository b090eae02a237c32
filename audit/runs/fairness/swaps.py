"""Swap tests on a run's model, or on a vendor's tool by way of two files."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from django.utils import timezone

from audit.fairness import findings
from audit.fairness.auc import runs_against
from audit.fairness.figures import ModelSwaps, SwapOutcome
from audit.fairness.groups import GroupTable, tables_of
from audit.fairness.probes import Probes
from audit.fairness.swaps import Swap, allowing_for_noise, plan_swaps
from audit.intake.settings import Direction
from audit.models import Run
from audit.runs import budget
from audit.runs.data import RunData, open_run
from audit.runs.fairness import name_test
from audit.runs.fairness import results as stored
from audit.runs.sections import require_unsigned
from audit.storage.files import sha256
from audit.tables import read_table, spreadsheets
from audit.tables.cells import Cells
from audit.tables.numbers import NumericCells
from audit.tables.spelling import folded
from explainers.arrays import blocks, sample
from explainers.errors import InputError, Setting

PROBE, SCORE = "probe", "score"
# Of what a service's budget has left after everybody's score.
SWAPS_SHARE = 1 / 3
SWAPS_AT_ONCE = 20

# A swap, and its people's scores before and after it.
Scored = tuple[Swap, np.ndarray, np.ndarray]


def swap_model_inputs(data: RunData, tables: Sequence[GroupTable]) -> ModelSwaps:
    """The swaps that touch a column which the model reads. No other can change its decision."""
    planned = _swaps(data, tables, data.columns)
    swaps = [swap for swap in planned if swap.changes.keys() & set(data.columns)]
    scored = _asked_in_turn if data.settings.has_service else _scored_together
    outcomes = []
    for swap, before, after in scored(data, swaps):
        if (both := np.flatnonzero(~np.isnan(before + after))).size:
            outcomes.append(swap.of(both).outcome(before[both], after[both], data.threshold or 0))
    if data.is_unsteady:
        outcomes = allowing_for_noise(outcomes)
    unread = [name for name in data.settings.protected if name not in data.columns]
    found: ModelSwaps = {"swaps": _with_ids(data, outcomes), "unread": unread}
    if data.is_unsteady:
        found["is_unsteady"] = True
    if untested := len(swaps) - len(outcomes):
        found["untested"] = untested
    if data.settings.name_test:
        found["name_test"] = name_test.of_model(data)
    return found


def _scored_together(data: RunData, swaps: list[Swap]) -> Iterator[Scored]:
    """The stored scores are the model's own, and a forest pays for each tree in each call."""
    rows, stored_scores = data.frame[data.schema.names], np.asarray(data.probabilities)
    # Long texts cost far more than the call, and all the swaps' would take much memory.
    at_once = 1 if data.schema.texts else SWAPS_AT_ONCE
    for batch in (swaps[block] for block in blocks(len(swaps), at_once)):
        scores = data.score(pd.concat([swap.rows(rows) for swap in batch]))
        ends = np.cumsum([len(swap.positions) for swap in batch])
        for swap, after in zip(batch, np.split(scores, ends[:-1]), strict=True):
            yield swap, stored_scores[swap.positions], after


def _asked_in_turn(data: RunData, swaps: list[Swap]) -> Iterator[Scored]:
    rows = data.frame[data.schema.names]
    for swap in _affordable(swaps, data.run.seed):
        yield swap, data.score(rows.iloc[swap.positions]), data.score(swap.rows(rows))


def _affordable(swaps: list[Swap], seed: int) -> list[Swap]:
    """Under a budget, each swap is made to an equally large random sample."""
    if (left := budget.rows_left()) is None or not swaps:
        return swaps
    each = int(SWAPS_SHARE * left / len(swaps))
    return [swap.of(sample(len(swap.positions), each, seed)) for swap in swaps] if each else []


def probe_file(run: Run) -> bytes:
    """The rows for a vendor to score, without the candidates' ids, decisions or scores."""
    data = open_run(run)
    kept_out = data.case.kept_out | {data.settings.name_test: "name"}
    columns = [name for name in data.schema.names if kept_out.get(name, "name") == "name"]
    rows = _probes(data).rows(data.frame[columns]).astype(object)
    return spreadsheets.to_csv([PROBE, *columns], rows.where(rows.notna(), None).itertuples())


def import_scores(
    *, run: Run, content: bytes, name: str, threshold: float, direction: Direction | None = None
) -> stored.VendorSwaps:
    """Read the vendor's scores for the probes. They replace any that were imported before."""
    require_unsigned(run)
    data, file_hash = open_run(run), sha256(content)
    scores, reading = read_scores(content, name)
    probes, voice = _probes(data), stored.voice(run, "vendor")
    direction = direction or _usual_direction(data, *probes.original_scores(scores))
    sign = 1 if direction == "higher" else -1
    scores, cut = {probe: sign * score for probe, score in scores.items()}, sign * threshold
    swaps = _with_ids(data, probes.outcomes(scores, cut))
    # Other scores are other evidence: a decision on the earlier finding must not carry over.
    told: list[SwapOutcome] = [{**swap, "source": (file_hash, cut)} for swap in swaps]
    result: stored.VendorSwaps = {
        "file_name": name,
        "file_hash": file_hash,
        "reading": reading,
        "threshold": threshold,
        "direction": direction,
        "imported_at": timezone.now().isoformat(),
        "swaps": swaps,
        "findings": findings.about_swaps(voice, told),
    }
    if probes.named:
        tested = name_test.measured(data, probes.named, probes.named_scores(scores), cut)
        result["name_test"] = tested
        result["findings"] += findings.about_names(voice, tested, (file_hash, cut))
    data.save_section(stored.VENDOR, result)
    return result


def _usual_direction(data: RunData, positions: np.ndarray, scores: np.ndarray) -> Direction:
    """That of the file's own scores, unless the record clearly says otherwise."""
    scored = ~np.isnan(scores)
    direction = data.settings.score_direction or "higher"
    if runs_against(data.settings.score_sign * scores[scored], data.recorded[positions[scored]]):
        raise InputError(
            f"If {direction} is better, those who were selected have the worse scores here. Say "
            "whether higher or lower is better",
            Setting("direction"),
            ".",
        )
    return direction


def _swaps(data: RunData, tables: Sequence[GroupTable], columns: Sequence[str]) -> list[Swap]:
    texts = [name for name in data.schema.texts if name in columns]
    names = [name for name, why in data.case.kept_out.items() if why == "name"]
    if not texts and not set(columns) & {*names, *data.settings.protected}:
        return []
    return plan_swaps(
        data.frame, tables, names=names, texts=texts, order=data.order, seed=data.run.seed
    )


def _with_ids(data: RunData, outcomes: list[SwapOutcome]) -> list[SwapOutcome]:
    for outcome in outcomes:
        outcome["examples"] = [{"position": at, "id": data.ids[at]} for at in outcome["examples"]]
    return outcomes


def _probes(data: RunData) -> Probes:
    swaps = _swaps(data, tables_of(data.groups), data.schema.names)
    named = name_test.trial_of(data, name_test.MOST_PROBES) if data.settings.name_test else None
    if not swaps and not named:
        raise InputError("There is nothing to swap: every protected column has only one group.")
    return Probes(swaps, secret=str(data.run.key), named=named)


def read_scores(content: bytes, name: str) -> tuple[dict[str, float], str]:
    """Each probe's score, and how the file was read unless it is Unicode."""
    table = read_table(content, name, expected=[PROBE, SCORE])
    cells = table.cells
    columns = {folded(column): column for column in cells.columns}
    for wanted in (PROBE, SCORE):
        if wanted not in columns:
            raise InputError(
                f'{name} has no column "{wanted}". It needs "{PROBE}", as exported, and '
                f'"{SCORE}", the tool’s number for that row.'
            )
    probes, written = (Cells.of(cells[columns[wanted]]) for wanted in (PROBE, SCORE))
    numbers = NumericCells(written)
    if not numbers.valid.all():
        raise written.problem(~numbers.valid, "is not a number. Every probe needs a score.")
    ids, scores = probes.spread(probes.values.str.lower()), numbers.read(None)
    if (clash := scores.groupby(ids).nunique() > 1).any():
        raise InputError(f'The probe "{clash.idxmax()}" has two different scores. Keep one.')
    return dict(zip(ids, scores.astype(float), strict=True)), table.reading
