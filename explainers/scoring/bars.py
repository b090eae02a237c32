"""The loops of `mask_gains`, for one row. An edit revisits only the few bars that it changes."""

from typing import NamedTuple

from explainers.arrays import Array
from explainers.compiled import compiled


class Bars(NamedTuple):
    """Each `*_starts` cuts the arrays under it into runs, and ends with their length."""

    # The first option of each column, and each option's column.
    option_starts: Array
    columns: Array
    # For each column, the leaf and the line of each of its bars.
    bar_starts: Array
    leaves: Array
    lines: Array
    # From each option's offset, whether it shuts each of its column's bars.
    offsets: Array
    shuts: Array
    # For each cell of the grid, the options at which its leaf opens or closes, and by how much.
    step_starts: Array
    step_options: Array
    step_values: Array


class Standing(NamedTuple):
    """The options that a row has `held`, and which bars of the grid they `shut`.

    `rises` has what each option would add to the output, beyond the option before it.
    """

    held: Array
    shut: Array
    rises: Array


@compiled
def stand(bars: Bars, row: Standing) -> None:
    """Fills in the rest of `row` from what it holds."""
    held, shut, rises = row
    for option in range(len(rises)):
        rises[option] = 0
    for column in range(len(held)):
        offset = bars.offsets[held[column]] - bars.bar_starts[column]
        for bar in range(bars.bar_starts[column], bars.bar_starts[column + 1]):
            shut[bars.leaves[bar], bars.lines[bar]] = bars.shuts[offset + bar]
    for leaf in range(len(shut)):
        if _shut_bars(shut, leaf) <= 1:
            _count(bars, shut, rises, leaf, 1)


@compiled
def take(bars: Bars, row: Standing, option: int) -> None:
    (held, shut, rises), column = row, bars.columns[option]
    held[column], offset = option, bars.offsets[option] - bars.bar_starts[column]
    for bar in range(bars.bar_starts[column], bars.bar_starts[column + 1]):
        leaf, line, shuts = bars.leaves[bar], bars.lines[bar], bars.shuts[offset + bar]
        if shut[leaf, line] == shuts:
            continue
        is_near = _shut_bars(shut, leaf) - shut[leaf, line] <= 1
        if is_near:
            _count(bars, shut, rises, leaf, -1)
        shut[leaf, line] = shuts
        if is_near:
            _count(bars, shut, rises, leaf, 1)


@compiled
def find_gains(bars: Bars, row: Standing, gains: Array) -> None:
    """What each option would add to the row's output, in grains."""
    total = 0
    for column in range(len(row.held)):
        first, end = bars.option_starts[column], bars.option_starts[column + 1]
        for option in range(first, end):
            total += row.rises[option]
            gains[option] = total
        own = gains[row.held[column]]
        for option in range(first, end):
            gains[option] -= own


@compiled
def _shut_bars(shut: Array, leaf: int) -> int:
    count = 0
    for line in range(shut.shape[1]):
        count += shut[leaf, line]
    return count


@compiled
def _count(bars: Bars, shut: Array, rises: Array, leaf: int, times: int) -> None:
    """Adds a leaf to the rises of the columns that decide it."""
    count = _shut_bars(shut, leaf)
    for line in range(shut.shape[1]):
        if shut[leaf, line] == count:
            cell = leaf * shut.shape[1] + line
            for step in range(bars.step_starts[cell], bars.step_starts[cell + 1]):
                rises[bars.step_options[step]] += times * bars.step_values[step]
