"""Array types, and the few array operations that several explainers share."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[Any]

# A working array of this size stays in the processor's cache.
CACHED_CELLS = 60_000


def blocks(length: int, size: int) -> Iterator[slice]:
    """Cut `range(length)` into slices, to keep working arrays small."""
    size = max(size, 1)
    return (slice(start, min(start + size, length)) for start in range(0, length, size))


def runs(counts: Array) -> tuple[Array, Array]:
    """Number the items of ragged runs: [2, 1] gives the runs [0, 0, 1] and the places [0, 1, 0]."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) - (np.cumsum(counts) - counts)[run]


class Abreast:
    """Tables with the same rows, which are picked and stacked as one table."""

    def __init__(self, tables: Iterable[Any]) -> None:
        self.tables = list(tables)
        self.shape: tuple[int, ...] = self.tables[0].shape[:1]

    def __getitem__(self, rows: Array | slice) -> "Abreast":
        return Abreast(table[rows] for table in self.tables)


def renumber(places: Array, length: int) -> tuple[Array, Array]:
    """The distinct ones of some places below `length`, and which each is. It sorts nothing."""
    is_used = np.zeros(length, dtype=bool)
    is_used[places] = True
    used, numbers = np.flatnonzero(is_used), np.empty(length, dtype=np.intp)
    numbers[used] = np.arange(len(used))
    return used, numbers.take(places)


def stack(tables: Sequence[Any]) -> Any:
    """The rows of several dense or sparse tables, in one."""
    if isinstance(tables[0], Abreast):
        return Abreast(map(stack, zip(*(table.tables for table in tables), strict=True)))
    if sparse.issparse(tables[0]):
        return sparse.vstack(tables, format="csr")
    return np.concatenate(tables)


def dense(table: Any) -> Array:
    return table.toarray() if sparse.issparse(table) else table


def distinct_rows(levels: Array) -> tuple[Array, Array]:
    """Rows of small whole numbers without repeats, and which each one is."""
    keys, span = np.zeros(len(levels), np.int64), 1
    for column in levels.T:
        size = int(column.max(initial=0)) + 1
        if span * size > np.iinfo(np.int64).max:
            keys, span = pd.factorize(keys)[0], len(keys)
        keys, span = keys * size + column, span * size
    which, found = pd.factorize(keys)
    places = np.empty(len(found), np.intp)
    places[which] = np.arange(len(which))
    return levels.take(places, axis=0), which


def sample(length: int, size: int, seed: int) -> Array:
    """Up to `size` positions, in order."""
    return np.sort(np.random.default_rng(seed).choice(length, min(size, length), replace=False))


def snap(values: Array, grain: float) -> Array:
    """Round to a power of two, so that sums come out the same in any order."""
    return np.rint(values / grain) * grain
