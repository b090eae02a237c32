"""The loops of `box_shapley`, with the `weights` and the two sums that `steps` explains.

`ranks` has a row for each feature, and begins with the background. `totals` has a row for each
column, without the background. `values` and `columns` have an entry for each step.
"""

from typing import NamedTuple

import numpy as np

from explainers.arrays import Array
from explainers.compiled import BITS, compiled, lowest_bit

STEPS_AT_ONCE = 64
# Tables whose length is a power of two would crowd each other out of the cache.
PADDING = 8


class Tests(NamedTuple):
    """From each step's start, its features with the slots of their columns, and what passes."""

    starts: Array
    features: Array
    slots: Array
    lows: Array
    highs: Array
    blanks: Array


@compiled
def add_by_tables(
    values: Array, columns: Array, tests: Tests, weights: Array, ranks: Array, totals: Array
) -> None:
    depth, background = columns.shape[1], ranks.shape[1] - totals.shape[1]
    patterns = np.empty((STEPS_AT_ONCE, ranks.shape[1]), np.uint16)
    sizes = np.zeros(1 << depth, np.uint8)
    for pattern in range(1, len(sizes)):
        sizes[pattern] = sizes[pattern >> 1] + (pattern & 1)
    counts = np.empty((depth + 1, len(sizes), STEPS_AT_ONCE), np.uint8)
    # Each four steps have their tables end to end.
    sums = np.empty((STEPS_AT_ONCE // 4, 2, 4 * len(sizes) + PADDING), np.int64)
    for first in range(0, len(values), STEPS_AT_ONCE):
        count = min(STEPS_AT_ONCE, len(values) - first)
        for step in range(count):
            _find_patterns(tests, first + step, ranks, patterns[step])
        _count_through(patterns[:count], background, sizes, counts)
        _tabulate(counts, sizes, weights, values[first : first + count], sums)
        for step in range(0, count, 4):
            own, tables = columns[first + step : first + step + 4], sums[step // 4]
            if len(own) == 4 and _are_equal(own[0], own[3]):
                _look_up_four(patterns[step:], tables, own[0], totals)
                continue
            for place in range(len(own)):
                _look_up(patterns[step:], tables, place, own[place], totals)


@compiled
def _find_patterns(tests: Tests, step: int, ranks: Array, patterns: Array) -> None:
    """For each row, a bit for each slot that it fails."""
    for row in range(len(patterns)):
        patterns[row] = 0
    for test in range(tests.starts[step], tests.starts[step + 1]):
        own, bit = ranks[tests.features[test]], np.uint64(1) << tests.slots[test]
        low, high, blank = tests.lows[test], tests.highs[test], tests.blanks[test]
        for row in range(len(patterns)):
            passes = (low <= own[row]) & (own[row] <= high) | (own[row] == blank)
            patterns[row] |= np.uint64(0) if passes else bit


@compiled
def _count_through(patterns: Array, background: int, sizes: Array, counts: Array) -> None:
    """How many background rows of each size of pattern fail nothing that a pattern fails."""
    cells = counts.reshape(-1)
    for cell in range(len(cells)):
        cells[cell] = 0
    for step in range(len(patterns)):
        for pattern in patterns[step, :background]:
            counts[sizes[pattern], len(sizes) - 1 - pattern, step] += 1
    for size in range(len(counts)):
        cells = counts[size].reshape(-1)
        for slot in range(len(counts) - 1):
            half = np.uint64(STEPS_AT_ONCE << slot)
            for start in range(np.uint64(0), np.uint64(len(cells)), half + half):
                for cell in range(start, start + half):
                    cells[cell] += cells[cell + half]


@compiled
def _tabulate(counts: Array, sizes: Array, weights: Array, values: Array, sums: Array) -> None:
    whole, less_one = np.empty(STEPS_AT_ONCE), np.empty(STEPS_AT_ONCE)
    for pattern in range(len(sizes)):
        b = np.int64(sizes[pattern])
        for step in range(STEPS_AT_ONCE):
            whole[step] = less_one[step] = 0
        for a in range(len(counts) - b):
            through, weight, weight_less_one = counts[a, pattern], weights[a, b], weights[a, b - 1]
            for step in range(len(through)):
                whole[step] += weight * through[step]
                less_one[step] += weight_less_one * through[step]
        for step in range(len(values)):
            at = np.uint64((step & 3) * len(sizes) + pattern)
            sums[step >> 2, 0, at] = np.int64(whole[step] * values[step])
            sums[step >> 2, 1, at] = np.int64(less_one[step] * values[step])


@compiled
def _are_equal(columns: Array, others: Array) -> bool:
    are_equal = True
    for slot in range(len(columns)):
        are_equal &= columns[slot] == others[slot]
    return are_equal


@compiled
def _look_up(patterns: Array, sums: Array, place: int, columns: Array, totals: Array) -> None:
    """For the step at this place among four."""
    start = place << len(columns)
    own, whole, less_one = patterns[place, -totals.shape[1] :], sums[0, start:], sums[1, start:]
    for slot in range(len(columns)):
        total, bit = totals[columns[slot]], np.uint64(1 << slot)
        for row in range(len(own)):
            total[row] += whole[own[row]] - less_one[own[row] | bit]


@compiled
def _look_up_four(patterns: Array, sums: Array, columns: Array, totals: Array) -> None:
    """Steps that test the same columns share the writing of the totals, half of the work."""
    rows, size, wholes, less_one = totals.shape[1], np.uint64(1 << len(columns)), sums[0], sums[1]
    one, two = patterns[0, -rows:], patterns[1, -rows:]
    three, four = patterns[2, -rows:], patterns[3, -rows:]
    cells, starts = totals.reshape(-1), columns.astype(np.uint64) * np.uint64(rows)
    for row in range(np.uint64(rows)):
        p, q = np.uint64(one[row]), two[row] + size
        r, s = three[row] + size + size, four[row] + size + size + size
        whole, bit = wholes[p] + wholes[q] + wholes[r] + wholes[s], np.uint64(1)
        for start in starts:
            less = less_one[p | bit] + less_one[q | bit] + less_one[r | bit] + less_one[s | bit]
            cells[start + row] += whole - less
            bit += bit


@compiled
def add_by_pairs(
    values: Array, columns: Array, tests: Tests, weights: Array, ranks: Array, totals: Array
) -> None:
    """Works out the entries that a table would hold, so both ways give the same digits."""
    depth, background = columns.shape[1], ranks.shape[1] - totals.shape[1]
    patterns, gains = np.empty(ranks.shape[1], np.uint64), np.zeros(depth)
    through = np.empty(((background + BITS - 1) // BITS, totals.shape[1]), np.uint64)
    theirs, own = patterns[:background], patterns[background:]
    for step, value in enumerate(values):
        _find_patterns(tests, step, ranks, patterns)
        for word in range(len(through)):
            _find_through(own, theirs[word * BITS : (word + 1) * BITS], depth, through[word])
        for row in range(len(own)):
            b, whole, less_one, sharing = _size(own[row]), 0.0, 0.0, np.uint64(0)
            for word in range(len(through)):
                helpers = through[word, row]
                while helpers:
                    slots = theirs[np.uint64(word * BITS) + lowest_bit(helpers)]
                    helpers &= helpers - np.uint64(1)
                    a, sharing = _size(slots), sharing | slots | own[row]
                    whole, less_one = whole + weights[a, b], less_one + weights[a, b - 1]
                    while slots:
                        gains[lowest_bit(slots)] += weights[a, b]
                        slots &= slots - np.uint64(1)
            while sharing:
                slot = lowest_bit(sharing)
                sharing &= sharing - np.uint64(1)
                less = less_one if own[row] >> slot & np.uint64(1) else whole - gains[slot]
                totals[columns[step, slot], row] += np.int64(whole * value) - np.int64(less * value)
                gains[slot] = 0


@compiled
def _find_through(own: Array, theirs: Array, depth: int, through: Array) -> None:
    """For each row, a bit for each of some background rows that fails nothing that it fails."""
    for row in range(len(own)):
        through[row] = ~np.uint64(0) >> np.uint64(BITS - len(theirs))
    for slot in range(depth):
        bit, passing = np.uint64(1) << np.uint64(slot), np.uint64(0)
        for place in range(len(theirs)):
            passing |= np.uint64(theirs[place] & bit == 0) << np.uint64(place)
        for row in range(len(own)):
            through[row] &= passing if own[row] & bit else ~np.uint64(0)


@compiled
def _size(pattern: np.uint64) -> int:
    size = 0
    while pattern:
        pattern &= pattern - np.uint64(1)
        size += 1
    return size
