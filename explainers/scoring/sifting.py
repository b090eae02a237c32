"""The loops of `sieve`. Each row has the `numbers` of its masks, and its coarse `ranks`."""

from typing import NamedTuple

import numpy as np

from explainers.arrays import Array
from explainers.compiled import BITS, compiled, lowest_bit

# So many neighbouring words take as long to sift as one of a list.
WORDS_AT_ONCE = 3


class Checks(NamedTuple):
    """The coarse features' ranges in each box, and their ranks for a blank."""

    lows: Array
    highs: Array
    blanks: Array


class Sifted(NamedTuple):
    """A line for each turn, with the `words` that are not yet 0, their `places` and their count.

    A line of all the words has the first line's places. The last line is spare.
    `boxes` has room for those that are left in the end.
    """

    words: Array
    places: Array
    counts: Array
    boxes: Array


@compiled
def sums_at(masks: Array, numbers: Array, ranks: Array, checks: Checks, values: Array) -> Array:
    sifted, sums = _unsifted(numbers.shape[1], masks.shape[1]), np.zeros(len(numbers), np.int64)
    for row in range(len(numbers)):
        total = 0
        for box in _boxes_of(masks, numbers, ranks, checks, row, sifted):
            total += values[box]
        sums[row] = total
    return sums


@compiled
def sums_along(
    masks: Array,
    numbers: Array,
    ranks: Array,
    checks: Checks,
    values: Array,
    line: tuple[Array, Array, Array, Array],
) -> Array:
    """A line's boxes are copied next to each other, where many are compared at once."""
    lows, highs, ends, stops = line
    sifted, sums = _unsifted(numbers.shape[1], masks.shape[1]), np.zeros(len(stops), np.int64)
    firsts, lasts, worths, start = (
        np.empty_like(lows),
        np.empty_like(highs),
        np.empty_like(values),
        0,
    )
    for row in range(len(numbers)):
        boxes = _boxes_of(masks, numbers, ranks, checks, row, sifted)
        for at in range(len(boxes)):
            box = boxes[at]
            firsts[at], lasts[at], worths[at] = lows[box], highs[box], values[box]
        for stop in range(start, ends[row]):
            rank, total = stops[stop], 0
            for at in range(len(boxes)):
                total += worths[at] * ((firsts[at] <= rank) & (rank <= lasts[at]))
            sums[stop] = total
        start = ends[row]
    return sums


@compiled
def _unsifted(turns: int, width: int) -> Sifted:
    words = np.empty((turns + 2, width), np.uint64)
    places = np.empty(words.shape, np.uint32)
    for place in range(width):
        words[0, place], places[0, place] = ~np.uint64(0), place
    return Sifted(words, places, np.full(turns + 1, width), np.empty(width * BITS, np.uint32))


@compiled
def _boxes_of(
    masks: Array, numbers: Array, ranks: Array, checks: Checks, row: int, sifted: Sifted
) -> Array:
    """`sifted` is as the row before left it, so their shared first masks are done."""
    shared, turns = 0, numbers.shape[1]
    while row and shared < turns and numbers[row, shared] == numbers[row - 1, shared]:
        shared += 1
    for turn in range(shared, turns):
        mask = masks[numbers[row, turn]]
        is_whole = sifted.counts[turn] == len(mask) and turn < turns - 1
        if not (is_whole and _sift_all(sifted, turn, mask)):
            _sift(sifted, turn, mask)
    boxes = _set_bits(sifted)
    return _checked(boxes, checks, ranks[row]) if ranks.shape[1] else boxes


@compiled
def _sift_all(sifted: Sifted, turn: int, mask: Array) -> bool:
    """Keeps the words that are 0 as well, and says whether so many others are left that it pays."""
    before, after, left = sifted.words[turn], sifted.words[turn + 1], 0
    for place in range(len(mask)):
        after[place] = word = before[place] & mask[place]
        left += word != 0
    sifted.counts[turn + 1] = len(mask)
    return left * WORDS_AT_ONCE > len(mask)


@compiled
def _sift(sifted: Sifted, turn: int, mask: Array) -> None:
    """Always writing, and then moving on or not, is quicker than a branch that is hard to guess."""
    words, places, kept = sifted.words, sifted.places, np.uint64(0)
    listed = places[turn if sifted.counts[turn] < len(mask) else 0]
    for at in range(sifted.counts[turn]):
        place = listed[at]
        word = words[turn, at] & mask[place]
        words[turn + 1, kept], places[turn + 1, kept] = word, place
        kept += np.uint64(word != 0)
    sifted.counts[turn + 1] = kept


@compiled
def _set_bits(sifted: Sifted) -> Array:
    """Each round takes one bit of every word that is left."""
    words, places, counts, boxes = sifted
    found, count, line, spare = np.uint64(0), counts[-1], len(words) - 2, len(words) - 1
    while count:
        kept = np.uint64(0)
        for at in range(count):
            word, place = words[line, at], places[line, at]
            boxes[found] = np.uint64(place) * np.uint64(BITS) + lowest_bit(word)
            found += np.uint64(1)
            word &= word - np.uint64(1)
            words[spare, kept], places[spare, kept] = word, place
            kept += np.uint64(word != 0)
        count, line = np.int64(kept), spare
    return boxes[:found]


@compiled
def _checked(boxes: Array, checks: Checks, ranks: Array) -> Array:
    """A blank has a bin to itself, so its mask has already decided."""
    (lows, highs, blanks), kept = checks, np.uint64(0)
    for box in boxes:
        holds = True
        for at in range(len(ranks)):
            is_within = (lows[box, at] <= ranks[at]) & (ranks[at] <= highs[box, at])
            holds &= is_within | (ranks[at] == blanks[at])
        boxes[kept] = box
        kept += np.uint64(holds)
    return boxes[:kept]
