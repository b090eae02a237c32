"""What every single edit would add to a row's output, under small trees, all in one pass.

Each of the few columns on a leaf's path either bars a row from that leaf or does not. A column
decides whether the row gets there only if no other bars it. So an edit's gain is a sum over the
leaves that its column decides.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from explainers.arrays import Array
from explainers.scoring.bars import Bars, Standing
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
    in a grid with a row for each leaf, and a *line* for its first column, its second, and so on.
    """

    def __init__(self, parts: Parts, leaves: Leaves, under: Array) -> None:
        """`under` has a mask for each column, of the leaves below its splits."""
        largest = np.zeros(under.shape[1])
        np.maximum.at(largest, leaves.words, np.abs(leaves.values))
        self.grain = float(largest.sum() or 1) / GRAINS
        # The most that rounding the leaves can add to a gap between two outputs.
        self.doubt = len(largest)
        is_below = (under[:, leaves.words] >> leaves.bits & 1).astype(bool)
        salts = np.random.default_rng(0).integers(2**63, size=under.shape[1:])
        found = [_options(part, own, salts) for part, own in zip(parts, under, strict=True)]
        tables = [
            (~masks[:, leaves.words[own]] >> leaves.bits[own] & 1).astype(np.int8)
            for (_, masks), own in zip(found, is_below, strict=True)
        ]
        self._grid = len(leaves.values), int(is_below.sum(axis=0).max(initial=1))
        values = np.rint(leaves.values / self.grain).astype(np.int32)
        self.bars = _bars(tables, is_below, values, self._grid[1])
        self.columns, starts = self.bars.columns, self.bars.option_starts[:-1]
        self.options = [own + start for (own, _), start in zip(found, starts, strict=True)]

    def held(self, levels: Array) -> Array:
        """The options of these rows of levels."""
        return np.column_stack([own[at] for own, at in zip(self.options, levels.T, strict=True)])

    def room(self) -> Standing:
        """For one row at a time."""
        held, rises = np.zeros(len(self.options), np.intp), np.zeros(len(self.columns), np.int64)
        return Standing(held, np.zeros(self._grid, np.int8), rises)


def _bars(tables: list[Array], is_below: Array, values: Array, depth: int) -> Bars:
    """`tables` says for each column which of its bars each option shuts."""
    sizes, counts = np.array([table.shape for table in tables]).T
    option_starts, bar_starts = np.append(0, sizes.cumsum()), np.append(0, counts.cumsum())
    owners, leaves = np.nonzero(is_below)
    lines = is_below.cumsum(axis=0)[owners, leaves] - 1
    # An option opens and closes few leaves, next to the one before it.
    found = []
    for table, start, first in zip(tables, option_starts[:-1], bar_starts[:-1], strict=True):
        opened = table[:-1] - table[1:]
        option, bar = np.nonzero(opened)
        found.append((opened[option, bar], start + option + 1, first + bar))
    signs, options, bars = map(np.concatenate, zip(*found, strict=True))
    cells, shape = leaves[bars] * depth + lines[bars], (len(values) * depth, sizes.sum())
    steps = sparse.csr_array((signs * values[leaves[bars]], (cells, options)), shape)
    widths = counts.repeat(sizes)
    return Bars(
        option_starts=option_starts.astype(np.uint32),
        columns=np.arange(len(tables), dtype=np.uint32).repeat(sizes),
        bar_starts=bar_starts,
        leaves=leaves.astype(np.uint32),
        lines=lines.astype(np.uint32),
        offsets=widths.cumsum() - widths,
        shuts=np.concatenate([table.ravel() for table in tables]),
        step_starts=steps.indptr.astype(np.uint32),
        step_options=steps.indices.astype(np.uint32),
        step_values=steps.data.astype(np.int32),
    )


def _options(part: Array, under: Array, salts: Array) -> tuple[Array, Array]:
    """Which of a part's distinct masks each level has, and those masks as they are first met."""
    words = np.flatnonzero(under)
    # Masks are told apart by a hash. A product keeps few of a word's top bits, so they move down.
    own = part[:, words].astype(np.int64)
    which, _ = pd.factorize((own ^ own >> 32) @ salts[words])
    return which, part[np.unique(which, return_index=True)[1]]
