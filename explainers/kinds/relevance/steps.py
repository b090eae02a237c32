"""How a step's value is shared among its columns, for each pattern of failures.

See `tree_shapley`. With w(a, b) for what a column gains, one that the row fails loses
w(a, b-1) - w(a, b). So two sums over the background rows that a pattern lets through serve for all
slots: `whole`, of w(a, b), and `less_one`, of w(a, b-1). A slot's share is the pattern's `whole`,
minus the `less_one` of the pattern that also fails this slot.
"""

from functools import cache

import numpy as np
from scipy import sparse, special

from explainers.arrays import Array, blocks, snap

MOST_TABULATED_COLUMNS = 12
# Working out one row's pattern on its own takes as long as this many of a table.
PATTERNS_A_ROW = 20
SHARES_AT_ONCE = 300_000
# Weights and shares lie on a grid, so their sums are exact whichever way a batch is worked.
GRAIN = 2.0**-44


class Steps:
    """Steps that test equally many columns, and the `background` rows' patterns at each."""

    MOST = 256

    def __init__(self, places: Array, values: Array, columns: Array, background: Array) -> None:
        self.places, self.columns, self.depth = places, columns, columns.shape[1]
        self.values, self.background = values / background.shape[1], background
        self.keeps_sums = False
        self.sums: Array | None = None

    def add_shares(self, failures: Array, totals: Array) -> None:
        """`failures` has a row for each step, and `totals` one for each column."""
        rows, patterns, sums = failures.shape[1], 1 << self.depth, self.sums
        if sums is None and self.depth <= MOST_TABULATED_COLUMNS:
            sums = self._sums() if rows * PATTERNS_A_ROW >= patterns else None
            self.sums = sums if self.keeps_sums else None
        if sums is None:
            step, own, entries = _distinct(failures)
            table = self._some_shares(step, own)
        for block in blocks(len(failures), SHARES_AT_ONCE // (rows * self.depth)):
            if sums is None:
                shares = table.take(entries[block], axis=1)
            else:
                shares = _look_up(sums, block, failures[block])
            totals += _by_column(self.columns[block].T.ravel(), shares, len(totals))

    def _sums(self) -> Array:
        """`whole` and `less_one`, for every pattern and each step."""
        depth, (steps, rows) = self.depth, self.background.shape
        sizes, weights = _sizes(depth), share_weights(depth)
        # How many background rows of each size of pattern fail nothing that a pattern fails.
        counts = np.zeros((depth + 1, len(sizes), steps), dtype=np.min_scalar_type(rows))
        starts = (sizes * len(sizes) + np.arange(len(sizes))[::-1]) * steps
        cells = starts.take(self.background) + np.arange(steps)[:, None]
        np.add.at(counts.ravel(), cells.ravel(), counts.dtype.type(1))
        for slot in range(depth):
            halves = counts.reshape(-1, 2, steps << slot)
            halves[:, 0] += halves[:, 1]

        sums = np.empty((2, len(sizes), steps))
        for size in range(depth + 1):
            alike, others = np.flatnonzero(sizes == size), depth + 1 - size
            through = counts[:others].take(alike, axis=1).reshape(others, -1)
            both = weights[:others, [size, size - 1]].T @ through.astype(float)
            sums[:, alike] = snap(both.reshape(2, -1, steps) * self.values, GRAIN)
        return sums

    def _some_shares(self, step: Array, own: Array) -> Array:
        """For each slot, the shares of these steps at these patterns."""
        patterns = self.background.take(step, axis=0)
        through = np.flatnonzero(patterns & own[:, None] == 0)
        entry, theirs = through // patterns.shape[1], _bits(patterns.take(through), self.depth)
        fails, weights = _bits(own, self.depth), share_weights(self.depth)
        a, b = np.einsum("ij->i", theirs), np.einsum("ij->i", fails)[entry].astype(np.intp)
        gains, starts = weights[a, b], np.searchsorted(entry, np.arange(len(own) + 1))
        adder = sparse.csr_array((gains, np.arange(len(entry)), starts), (len(own), len(entry)))
        whole = np.bincount(entry, gains, len(own))
        less_one = np.bincount(entry, weights[a, b - 1], len(own))
        less_one = np.where(fails.T, less_one, whole - (adder @ theirs).T)
        values = self.values[step]
        return np.ascontiguousarray(snap(whole * values, GRAIN) - snap(less_one * values, GRAIN))


def _look_up(sums: Array, steps: slice, failures: Array) -> Array:
    """The shares of some steps, for each slot, step and row."""
    (whole, less_one), (count, rows) = sums, failures.shape
    slots, entries = np.arange(len(whole).bit_length() - 1), failures.astype(np.intp)
    if 2 * rows < len(whole):
        own = np.arange(steps.start, steps.stop)[:, None]
        return whole[entries, own] - less_one[entries | 1 << slots[:, None, None], own]
    table = less_one[:, steps].take(np.arange(len(whole)) | 1 << slots[:, None], axis=0)
    np.subtract(whole[:, steps].copy(), table, out=table)
    entries *= count
    entries += np.arange(count)[:, None]
    return table.reshape(len(slots), -1).take(entries, axis=1, mode="wrap")


def _by_column(columns: Array, shares: Array, width: int) -> Array:
    lines = len(columns)
    adder = sparse.csc_array((np.ones(lines), columns, np.arange(lines + 1)), (width, lines))
    return adder @ shares.reshape(lines, -1)


def _distinct(patterns: Array) -> tuple[Array, Array, Array]:
    """The distinct (step, pattern) pairs in a table with a row a step, and each cell's pair."""
    order = patterns.argsort(axis=1, kind="stable")
    order += np.arange(0, patterns.size, patterns.shape[1])[:, None]
    ranked = patterns.take(order)
    first = np.ones(ranked.shape, dtype=bool)
    first[:, 1:] = ranked[:, 1:] != ranked[:, :-1]
    entries = np.empty(patterns.size, dtype=np.intp)
    entries[order.ravel()] = first.cumsum() - 1
    firsts = np.flatnonzero(first)
    return firsts // patterns.shape[1], ranked.take(firsts), entries.reshape(patterns.shape)


def _bits(patterns: Array, depth: int) -> Array:
    octets = patterns.astype(patterns.dtype.newbyteorder("<"))[..., None].view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=depth, bitorder="little")


@cache
def _sizes(depth: int) -> Array:
    """How many slots each pattern fails."""
    return _bits(np.arange(1 << depth), depth).sum(axis=1, dtype=np.intp)


@cache
def share_weights(depth: int) -> Array:
    """w(a, b) = (a-1)! b! / (a+b)!. With a = 0 nothing gains, and only the losses of 1/b count."""
    counts = np.arange(depth + 1)
    weights = special.beta(np.maximum(counts, 1)[:, None], counts + 1)
    weights[0] = -np.append(0, 1 / counts[1:]).cumsum()
    return snap(weights, GRAIN)
