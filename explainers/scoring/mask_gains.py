"""What every single edit would add to a row's output, under small trees, all in one pass.

Each of the few columns on a leaf's path either bars a row from that leaf or does not. A column
decides whether the row gets there only if no other bars it. So an edit's gain is a sum over the
leaves that its column decides, and the gains of all edits are one product with a sparse matrix.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from explainers.arrays import Array, runs
from explainers.scoring.editors import Parts

# Gains are whole numbers of grains, which add up alike in any order. Any two outputs' gap fits.
GRAINS = 2**29


@dataclass(frozen=True)
class Leaves:
    """Each leaf's word and bit in a mask, and its value. A word holds one whole tree."""

    words: Array
    bits: Array
    values: Array


class Gains:
    """Levels that the trees cannot tell apart are one *option*. `options[j]` gives each level's.

    Options are numbered column after column. A *bar* is one column's say over one leaf; bars lie
    in a grid with a line for the first column on each leaf's path, one for the second, and so on.
    """

    def __init__(self, parts: Parts, leaves: Leaves, under: Array) -> None:
        """`under` has a mask for each column, of the leaves below its splits."""
        largest = np.zeros(under.shape[1])
        np.maximum.at(largest, leaves.words, np.abs(leaves.values))
        self.grain = float(largest.sum() or 1) / GRAINS
        # The most that rounding the leaves can add to a gap between two outputs.
        self.doubt = len(largest)
        is_below = (under[:, leaves.words] >> leaves.bits & 1).astype(bool)
        columns, below = np.nonzero(is_below)
        lines = is_below.cumsum(axis=0)[columns, below] - 1
        self._grid = int(lines.max(initial=0)) + 1, len(leaves.values)
        self.bars = self._grid[0] * self._grid[1]
        self._bars, self._counts = lines * len(leaves.values) + below, is_below.sum(axis=1)
        self._firsts = self._counts.cumsum() - self._counts

        salts = np.random.default_rng(0).integers(2**63, size=under.shape[1:])
        found = [_options(part, own, salts) for part, own in zip(parts, under, strict=True)]
        self.sizes = np.array([len(masks) for _, masks in found])
        self.starts = self.sizes.cumsum() - self.sizes
        self.options = [own + start for (own, _), start in zip(found, self.starts, strict=True)]
        self.columns = np.repeat(np.arange(len(parts)), self.sizes)
        self._tables = [
            (~masks[:, leaves.words[own]] >> leaves.bits[own] & 1).astype(np.int8)
            for (_, masks), own in zip(found, is_below, strict=True)
        ]
        self._barring = np.concatenate([table.ravel() for table in self._tables])
        widths = self._counts[self.columns]
        self._offsets = widths.cumsum() - widths
        self._steps = self._steps_between(np.rint(leaves.values / self.grain).astype(np.int32))

    def _steps_between(self, values: Array) -> sparse.csr_array:
        """The leaves that each option opens and closes, next to the one before it. They are few."""
        found = []
        for table, start, first in zip(self._tables, self.starts, self._firsts, strict=True):
            opened = table[:-1] - table[1:]
            option, bar = np.nonzero(opened)
            found.append((opened[option, bar], start + option + 1, self._bars[first + bar]))
        signs, options, bars = map(np.concatenate, zip(*found, strict=True))
        shape = len(self.columns), self.bars
        return sparse.csr_array((signs * values[bars % len(values)], (options, bars)), shape)

    def held(self, levels: Array) -> Array:
        """The options of these rows of levels."""
        return np.column_stack([own[at] for own, at in zip(self.options, levels.T, strict=True)])

    def barred(self, held: Array) -> Array:
        """The grid for rows that hold these options: a row for each bar, and a column a row."""
        barred = np.zeros((self.bars, len(held)), np.int8)
        for table, own, first in zip(
            self._tables, (held - self.starts).T, self._firsts, strict=True
        ):
            barred[self._bars[first : first + table.shape[1]]] = table.take(own, axis=0).T
        return barred

    def take(self, barred: Array, options: Array) -> None:
        """Update the grid, as each of its rows takes one option."""
        columns = self.columns[options]
        row, place = runs(self._counts[columns])
        cells = self._bars[self._firsts[columns][row] + place] * len(options) + row
        barred.put(cells, self._barring[self._offsets[options][row] + place])

    def of(self, barred: Array, held: Array) -> Array:
        """For each row, what each option would add to its output, in grains."""
        grid = barred.reshape(*self._grid, -1)
        decides = (grid == grid.sum(axis=0, dtype=np.int8)).reshape(barred.shape)
        # These sums may overflow, which does no harm to their differences.
        totals = np.ascontiguousarray((self._steps @ decides.astype(np.int32)).T)
        totals.cumsum(axis=1, out=totals)
        totals -= np.take_along_axis(totals, held, axis=1).repeat(self.sizes, axis=1)
        return totals


def _options(part: Array, under: Array, salts: Array) -> tuple[Array, Array]:
    """Which of a part's distinct masks each level has, and those masks as they are first met."""
    words = np.flatnonzero(under)
    # Masks are told apart by a hash. A product keeps few of a word's top bits, so they move down.
    own = part[:, words].astype(np.int64)
    which, _ = pd.factorize((own ^ own >> 32) @ salts[words])
    return which, part[np.unique(which, return_index=True)[1]]
