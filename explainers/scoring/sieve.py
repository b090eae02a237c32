"""Finding the boxes that rows lie in.

A mask has a bit for each box that a column's value may lie in. Masks are made once for each *bin*
of a feature. Where a bin holds several thresholds, the few boxes that are left are then checked.
"""

import threading
from collections.abc import Hashable
from itertools import pairwise

import numpy as np
from scipy import sparse

from explainers.arrays import Array, blocks, distinct_rows
from explainers.compiled import BITS
from explainers.models.forest import Forest
from explainers.scoring.reach import VALUES_AT_ONCE, reached
from explainers.scoring.sifting import Checks, sums_along, sums_at
from explainers.scoring.step_boxes import Boxes

# Of one feature, and of all.
MOST_BINS, MOST_MASKS = 1024, 4000


class Sieve:
    """The masks that were wanted so far. `coarse` lists the features that need the check."""

    def __init__(self, forest: Forest, width: int) -> None:
        self.boxes = boxes = forest.derived(Boxes, width)
        most = MOST_BINS
        while np.minimum(boxes.counts, most).sum() > MOST_MASKS:
            most //= 2
        self.coarse = np.flatnonzero(boxes.counts > most)
        # Where each bin starts. The last is for blanks.
        self.edges = [
            np.linspace(0, ranks, min(ranks, most) + 1).round().astype(np.intp)
            for ranks in boxes.counts
        ]
        lows, highs = (ends[self.coarse].T.copy() for ends in (boxes.lows, boxes.highs))
        self._checks = Checks(lows, highs, boxes.counts[self.coarse].astype(boxes.rank))
        # Memory is taken only as the masks are written.
        self._masks = np.empty((MOST_MASKS, len(boxes.values) // BITS + 1), np.uint64)
        self._numbers: dict[Hashable, int] = {}
        self._lock = threading.Lock()

    def numbers(self, features: Array, ranks: Array) -> Array:
        """The number of the mask for each row of these features' ranks."""
        bins = np.empty(ranks.shape, np.intp)
        for place, feature in enumerate(features):
            bins[:, place] = np.searchsorted(self.edges[feature], ranks[:, place], "right") - 1
        distinct, which = distinct_rows(bins)
        read = tuple(features.tolist())
        with self._lock:
            numbers = [self._number(read, tuple(row)) for row in distinct.tolist()]
        return np.array(numbers, np.uint32)[which]

    def _number(self, features: tuple[int, ...], bins: tuple[int, ...]) -> int:
        if (features, bins) not in self._numbers:
            holds = np.ones(len(self.boxes.values), dtype=bool)
            for feature, at in zip(features, bins, strict=True):
                ends = self.edges[feature][at : at + 2].tolist()
                holds &= self.boxes.touching(feature, ends[0], ends[-1] - 1)
            self._keep((features, bins), holds)
        return self._numbers[features, bins]

    def numbers_by_walking(self, whole: Forest, features: Array, values: sparse.csr_array) -> Array:
        """As `numbers`, for features of the `whole` forest of which the boxes have no ranges."""
        read = features[values.indices]
        keys = [
            (features[0], read[start:end].tobytes(), values.data[start:end].tobytes())
            for start, end in pairwise(values.indptr.tolist())
        ]
        with self._lock:
            new = list(
                {key: at for at, key in enumerate(keys) if key not in self._numbers}.values()
            )
            for block in blocks(len(new), VALUES_AT_ONCE):
                marks = reached(whole, self.boxes.nodes, features, values[new[block]])
                for at, holds in zip(new[block], marks, strict=True):
                    self._keep(keys[at], holds)
            return np.array([self._numbers[key] for key in keys], np.uint32)

    def _keep(self, key: Hashable, holds: Array) -> None:
        if (number := len(self._numbers)) == len(self._masks):
            self._masks = np.concatenate([self._masks, np.empty_like(self._masks)])
        whole_words = np.pad(holds, (0, self._masks.shape[1] * BITS - len(holds)))
        self._masks[number] = np.packbits(whole_words, bitorder="little").view("<u8")
        self._numbers[key] = number

    def outputs(self, numbers: Array, ranks: Array) -> Array:
        """For rows with these masks, and these ranks of the `coarse` features.

        The more of its first masks a row shares with the row before, the less it takes.
        """
        sums = sums_at(self._masks, numbers, ranks, self._checks, self.boxes.values)
        return sums * self.boxes.grain + self.boxes.offset

    def along(self, numbers: Array, ranks: Array, feature: int, ends: Array, stops: Array) -> Array:
        """As `outputs`, for each row at its `stops`: ranks of a feature that its masks leave out.

        `ends` says where each row's stops end. Among its `ranks`, that feature must be a blank.
        """
        boxes = self.boxes
        line = boxes.lows[feature], boxes.highs[feature], ends, stops.astype(boxes.rank)
        sums = sums_along(self._masks, numbers, ranks, self._checks, boxes.values, line)
        return sums * boxes.grain + boxes.offset
