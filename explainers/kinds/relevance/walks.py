"""Walks from background rows to a candidate, which take the candidate's columns one at a time."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from explainers.arrays import Array, blocks, distinct_rows
from explainers.scoring.network import NetworkScorer
from explainers.scoring.scorers import LinearScorer, Parts, Scorer


class Walks(Protocol):
    def __call__(self, parts: Parts, levels: Array, outputs: Array, rows: Array) -> Array:
        """The output for each of `rows` and each walk, at the start and after each step.

        `levels` and their `outputs` begin with the background.
        """


def choose_walks(scorer: Scorer, starts: Array, orders: Array) -> Walks:
    """Each walk starts at a row of the background, and has an order of the columns."""
    if isinstance(scorer, NetworkScorer) and scorer.network.is_shallow:
        from explainers.kinds.relevance.shallow_walks import ShallowWalks

        return ShallowWalks(scorer, starts, orders)
    if isinstance(scorer, NetworkScorer):
        return NetworkWalks(scorer, starts, orders)
    if isinstance(scorer, LinearScorer):
        return LinearWalks(starts, orders)
    return AnyWalks(scorer, starts, orders)


class AnyWalks:
    """Scores as few blends as it can."""

    def __init__(self, scorer: Scorer, starts: Array, orders: Array) -> None:
        self.scorer, self.starts, self.orders = scorer, starts, orders
        self.ranks = orders.argsort(axis=1)

    def __call__(self, parts: Parts, levels: Array, outputs: Array, rows: Array) -> Array:
        own, starts = levels[rows], levels[self.starts]
        differs = np.take_along_axis(own[:, None] != starts, self.orders[None], axis=2)
        moves = differs.cumsum(axis=2)
        arrived = moves == moves[..., -1:]
        path = np.where(arrived, outputs[rows, None, None], outputs[self.starts, None])
        # A step onto an equal value changes nothing, and the last change arrives at the row.
        row, walk, step = np.nonzero(differs & ~arrived)
        is_taken = self.ranks.take(walk, axis=0) <= step[:, None]
        mixed = np.where(is_taken, own.take(row, axis=0), starts.take(walk, axis=0))
        # Categories make many blends alike.
        distinct, which = distinct_rows(mixed)
        path[row, walk, step] = self.scorer.evaluate(parts, distinct)[which]
        latest = np.maximum.accumulate(differs * np.arange(differs.shape[2]), axis=2)
        path = np.take_along_axis(path, latest, axis=2)
        first = np.broadcast_to(outputs[self.starts, None], (*path.shape[:2], 1))
        return np.concatenate([first, path], axis=2)


class LinearWalks:
    """A step adds the difference between two parts."""

    def __init__(self, starts: Array, orders: Array) -> None:
        self.starts, self.orders = starts, orders

    def __call__(self, parts: Parts, levels: Array, outputs: Array, rows: Array) -> Array:
        terms = np.column_stack([part[levels[:, j]] for j, part in enumerate(parts)])
        steps = terms[rows][:, self.orders] - terms[self.starts[:, None], self.orders]
        first = np.broadcast_to(outputs[self.starts, None], (*steps.shape[:2], 1))
        return np.concatenate([first, steps], axis=2).cumsum(axis=2)


class NetworkWalks:
    """A step adds the difference between two parts to the first layer.

    Single precision is twice as quick, and its error is far below that of sampling. Rows go one at
    a time, so that the rounding does not depend on the batch.
    """

    def __init__(self, scorer: NetworkScorer, starts: Array, orders: Array) -> None:
        self.network, self.block = scorer.network.in_precision(np.float32), 2 * scorer.block
        self.starts = starts
        # For each step and walk, its place in a table of the background's rows and columns.
        self.steps = (starts[:, None] * orders.shape[1] + orders).T.copy()

    def __call__(self, parts: Parts, levels: Array, outputs: Array, rows: Array) -> Array:
        def by_column(at: Array) -> Array:
            return np.stack([part[at[:, j]] for j, part in enumerate(parts)], 1, dtype=np.float32)

        background = levels[: self.starts.max() + 1]
        theirs = by_column(background)
        firsts = (theirs.sum(axis=1) + self.network.offsets[0])[self.starts]
        paths = np.empty((len(rows), len(parts) + 1, len(self.starts)))
        differences = ((own - theirs).reshape(-1, own.shape[1]) for own in by_column(levels[rows]))
        for path, row, walked in zip(paths, rows, self.walk(firsts, differences), strict=True):
            path[:-1] = walked
            # The last step arrives at the row. One onto an equal value must gain exactly nothing.
            is_equal = (levels[row] == background).take(self.steps[-1])
            path[-1] = np.where(is_equal, path[-2], outputs[row])
        return paths.swapaxes(1, 2)

    def walk(self, firsts: Array, differences: Iterable[Array]) -> Iterator[Array]:
        """Each row's outputs before each step of each walk, from the first layer at the starts."""
        pieces = list(blocks(len(firsts), self.block))
        starts = np.concatenate([self.network.finish(firsts[block]) for block in pieces])
        for own in differences:
            path = np.empty(self.steps.shape)
            path[0] = starts
            for block in pieces:
                sums = firsts[block].copy()
                for step, picks in enumerate(self.steps[:-1, block], 1):
                    sums += own.take(picks, axis=0)
                    path[step, block] = self.network.finish(sums)
            yield path
