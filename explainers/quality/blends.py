"""The model's output for candidates who have some of their columns from someone else."""

import numpy as np

from explainers.arrays import Array, blocks
from explainers.scoring.scorers import Parts, Scorer

CELLS = 500_000


def blend(scorer: Scorer, rows: Array, removed: Array, donors: Array, picks: Array) -> Array:
    """The output for each row, set of `removed` columns, and donor that fills them in.

    `removed` is (sets, columns) or (rows, sets, columns). `picks` is (rows, some donors).
    """
    parts, levels = scorer.tabulate(np.concatenate([donors, rows]))
    theirs, own = np.split(levels, [len(donors)])
    if scorer.join and removed.ndim == 2:
        return _by_halves(scorer, scorer.join, parts, own, removed, theirs, picks)
    removed = np.broadcast_to(removed, (len(rows), *removed.shape[-2:]))
    outputs = np.empty((*removed.shape[:2], picks.shape[1]))
    for block in blocks(len(rows), CELLS // (outputs[0].size * len(parts))):
        mixed = np.where(
            removed[block, :, None], theirs[picks[block]][:, None], own[block, None, None]
        )
        scored = scorer.evaluate(parts, mixed.reshape(-1, len(parts)))
        outputs[block] = scored.reshape(mixed.shape[:-1])
    return outputs


def _by_halves(
    scorer: Scorer,
    join: np.ufunc,
    parts: Parts,
    own: Array,
    removed: Array,
    theirs: Array,
    picks: Array,
) -> Array:
    """Join a row's kept columns once, and a donor's removed ones. A blend then has two parts."""

    def by_column(levels: Array) -> Array:
        return np.stack([part[column] for part, column in zip(parts, levels.T, strict=True)])

    outputs = np.empty((len(removed), *picks.shape))
    offered = by_column(theirs)
    fillings = [join.reduce(offered[gone], dtype=offered.dtype) for gone in removed]
    for block in blocks(len(own), CELLS // offered[:, 0].size):
        held, donors = by_column(own[block]), picks[block]
        pairs = np.array([np.arange(len(donors)).repeat(donors.shape[1]), donors.ravel()]).T
        for place, gone in enumerate(removed):
            kept = join.reduce(held[~gone], dtype=held.dtype)
            scored = scorer.evaluate([kept, fillings[place]], pairs)
            outputs[place, block] = scored.reshape(donors.shape)
    return outputs.swapaxes(0, 1)
