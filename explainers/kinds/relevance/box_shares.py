"""The loops of `box_shapley`.

`ranks` has a row for each feature, and begins with the background. `totals` has a row for each
column, without the background. `values` and `columns` have an entry for each step. Both ways find
the same whole numbers and add the steps in the same order, so they give the same digits.
"""

from typing import NamedTuple

import numpy as np

from explainers.arrays import Array
from explainers.compiled import BITS, compiled, lowest_bit
from explainers.lanes import LANES, plus, read, times, write

STEPS_AT_ONCE = 4
# So many stay in the nearest cache.
CACHED_LINES = 256


class Tests(NamedTuple):
    """From each step's start, its features with the slots of their columns, and what passes."""

    starts: Array
    features: Array
    slots: Array
    lows: Array
    highs: Array
    blanks: Array


class Room(NamedTuple):
    """Lines to work in. Those of `shares` and `sums` have a lane for each slot.

    `counts` has a lane for each pattern, and `within` marks those whose bits a lane's number has.
    """

    within: Array
    counts: Array
    shares: Array
    sums: Array


@compiled
def add_by_tables(
    values: Array,
    columns: Array,
    tests: Tests,
    weights: Array,
    ranks: Array,
    totals: Array,
    room: Room,
) -> None:
    """`weights` has a line for each pattern. Steps that test the same columns are neighbours."""
    size, background = len(weights), ranks.shape[1] - totals.shape[1]
    patterns, first = np.empty((STEPS_AT_ONCE, ranks.shape[1]), np.uint16), 0
    while first < len(values):
        own, end = columns[first], first + 1
        while end < len(values) and _are_equal(own, columns[end]):
            end += 1
        fours_end = end - (end - first) % STEPS_AT_ONCE
        if fours_end > first:
            _swap(totals, own, room.sums)
        for step in range(first, end):
            place = (step - first) % STEPS_AT_ONCE
            shares = room.shares[place * size : (place + 1) * size]
            _find_patterns(tests, step, ranks, patterns[place])
            _tabulate(patterns[place, :background], weights, room, shares)
            if step >= fours_end:
                _look_up(patterns[place, background:], shares, values[step], own, totals)
            elif place == STEPS_AT_ONCE - 1:
                _look_up_four(patterns, size, values[step - place :], room)
            if step == fours_end - 1:
                _swap(totals, own, room.sums)
        first = end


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
def _tabulate(background: Array, weights: Array, room: Room, shares: Array) -> None:
    """Each slot's share for each pattern, by the definition of a Shapley value.

    A set of slots that is left out is worth the background rows that fail none of it. A row has
    that worth for every set that holds all its failures.
    """
    counts, full = room.counts[: (len(shares) + LANES - 1) // LANES], len(shares) - 1
    cells = counts.reshape(-1)
    for cell in range(len(cells)):
        cells[cell] = 0
    for pattern in background:
        line, lane = divmod(full - pattern, LANES)
        write(counts, line, plus(read(counts, line), read(room.within, lane)))
    _add_supersets(counts, 1)
    cached = min(len(shares), CACHED_LINES)
    for start in range(0, len(shares), cached):
        for pattern in range(np.uint64(start), np.uint64(start + cached)):
            write(shares, pattern, times(read(weights, pattern), cells[pattern]))
        _add_supersets(shares[start : start + cached], 1)
    _add_supersets(shares, cached)


@compiled
def _add_supersets(table: Array, bit: int) -> None:
    """To each line, those whose numbers only have further bits from `bit` up, two at a time."""
    while 4 * bit <= len(table):
        for start in range(0, len(table), 4 * bit):
            for line in range(start, start + bit):
                both = read(table, line + 3 * bit)
                high = plus(read(table, line + 2 * bit), both)
                low = read(table, line + bit)
                write(table, line, plus(plus(read(table, line), low), high))
                write(table, line + bit, plus(low, both))
                write(table, line + 2 * bit, high)
        bit *= 4
    for line in range(len(table) - bit):
        write(table, line, plus(read(table, line), read(table, line + bit)))


@compiled
def _are_equal(columns: Array, others: Array) -> bool:
    are_equal = True
    for slot in range(len(columns)):
        are_equal &= columns[slot] == others[slot]
    return are_equal


@compiled
def _swap(totals: Array, columns: Array, sums: Array) -> None:
    """The totals of these columns change places with the lanes of each row's sums."""
    for slot, column in enumerate(columns):
        total = totals[column]
        for row in range(len(total)):
            total[row], sums[row, slot] = sums[row, slot], total[row]


@compiled
def _look_up(patterns: Array, shares: Array, value: float, columns: Array, totals: Array) -> None:
    for slot, column in enumerate(columns):
        total = totals[column]
        for row in range(len(total)):
            total[row] += shares[patterns[row], slot] * value


@compiled
def _look_up_four(patterns: Array, size: int, values: Array, room: Room) -> None:
    shares, sums = room.shares, room.sums
    own, worths = patterns[:, -len(sums) :], (values[0], values[1], values[2], values[3])
    for row in range(len(sums)):
        total = read(sums, row)
        for place in range(STEPS_AT_ONCE):
            total = plus(total, times(read(shares, place * size + own[place, row]), worths[place]))
        write(sums, row, total)


@compiled
def add_by_pairs(
    values: Array, columns: Array, tests: Tests, weights: Array, ranks: Array, totals: Array
) -> None:
    """Meets each row with the background, by the `weights` and two sums that `steps` explains."""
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
                totals[columns[step, slot], row] += (whole - less) * value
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
