"""The model's output for candidates who have some of their columns from someone else."""

from functools import reduce
from itertools import compress

import numpy as np

from explainers.arrays import Array, blocks
from explainers.scoring.scorers import Scorer

CELLS = 500_000
COLUMNS_A_GROUP = 12


class Blender:
    """Some rows and their donors, encoded once for all the blends of them."""

    def __init__(self, scorer: Scorer, rows: Array, donors: Array) -> None:
        self.scorer = scorer
        self.parts, levels = scorer.tabulate(np.concatenate([donors, rows]))
        self.theirs, self.own = np.split(levels, [len(donors)])

    def unmixed(self) -> Array:
        return self.scorer.evaluate(self.parts, self.own)

    def blend(self, removed: Array, picks: Array, own: Array | None = None) -> Array:
        """The output for each row, set of `removed` columns, and donor that fills them in.

        `removed` is (sets, columns) or (rows, sets, columns). `picks` is (rows, some donors).
        `own` holds the levels to use in place of the rows'.
        """
        own, width = self.own if own is None else own, len(self.parts)
        if self.scorer.join and removed.ndim == 2:
            return self._by_halves(self.scorer.join, removed, picks, own)
        removed = np.broadcast_to(removed, (len(own), *removed.shape[-2:]))
        outputs = np.empty((*removed.shape[:2], picks.shape[1]))
        for block in blocks(len(own), CELLS // (outputs[0].size * width)):
            theirs = self.theirs[picks[block]][:, None]
            mixed = np.where(removed[block, :, None], theirs, own[block, None, None])
            scored = self.scorer.evaluate(self.parts, mixed.reshape(-1, width))
            outputs[block] = scored.reshape(mixed.shape[:-1])
        return outputs

    def _by_halves(self, join: np.ufunc, removed: Array, picks: Array, own: Array) -> Array:
        """Join a row's kept columns once, and a donor's removed ones, so a blend has two parts."""
        outputs = np.empty((len(removed), *picks.shape))
        fillings = self._joined(join, self.theirs, removed)
        for block in blocks(len(own), CELLS // (len(removed) * fillings[0][0].size)):
            donors = picks[block]
            pairs = np.array([np.arange(len(donors)).repeat(donors.shape[1]), donors.ravel()]).T
            halves = zip(self._joined(join, own[block], ~removed), fillings, strict=True)
            for place, both in enumerate(halves):
                scored = self.scorer.evaluate(list(both), pairs)
                outputs[place, block] = scored.reshape(donors.shape)
        return outputs.swapaxes(0, 1)

    def _joined(self, join: np.ufunc, levels: Array, sets: Array) -> list[Array]:
        """For each set of columns, one part for each row of `levels`."""
        first = self.parts[0]
        joined = np.full_like(
            first, join.identity, shape=(len(sets), len(levels), *first.shape[1:])
        )
        for group in blocks(len(self.parts), COLUMNS_A_GROUP):
            pairs = zip(self.parts[group], levels.T[group], strict=True)
            held = [part.take(at, axis=0) for part, at in pairs]
            # Sets that lack few columns hold most groups whole, and those are joined only once.
            whole = [reduce(join, held)] if sets[:, group].all(axis=1).any() else []
            for total, is_in in zip(joined, sets[:, group].tolist(), strict=True):
                for part in whole if all(is_in) else compress(held, is_in):
                    join(total, part, out=total)
        return list(joined)
