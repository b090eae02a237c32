"""How alike two candidates are: Gower's distance, with cosine distance for text."""

import threading
from collections.abc import Mapping
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.preprocessing import normalize
from sklearn.utils import murmurhash3_32

from explainers.arrays import Array, blocks, snap, stack
from explainers.codec import Codec, Labels
from explainers.errors import InputError
from explainers.tokens import count_words

REMEMBERED_TEXTS, REMEMBERED_CELLS = 30_000, 2_500_000
FEW_LABELS = 16
PAIRS_AT_ONCE = 1000
CACHED_CELLS = 60_000
DENSE_CELLS = 2_000_000
# Hashing needs no fitting, so a distance is the same in every process.
HASHES = 2**20
REMEMBERED_WORDS = 100_000
# Weighted gaps lie on this grid, so that they add up alike in any order.
GRAIN = 2.0**-50


@lru_cache(REMEMBERED_WORDS)
def _hashed(word: str) -> int:
    """-1 for a word that says nothing."""
    if len(word) < 2 or word in ENGLISH_STOP_WORDS:
        return -1
    return abs(murmurhash3_32(word)) % HASHES


def _unit_vectors(texts: list[str]) -> Any:
    present = count_words(texts, lambda words: list(map(_hashed, words)), HASHES, str.lower)
    present.data[:] = 1
    return normalize(present, copy=False)


def _shared_places(ours: Array, theirs: Array) -> tuple[Array, int]:
    """For each hash that both have, its place among those from 1, and else 0. Also their count."""
    has = np.zeros((2, HASHES), dtype=bool)
    has[0, ours] = has[1, theirs] = True
    shared, places = np.flatnonzero(has[0] & has[1]), np.zeros(HASHES, np.int32)
    places[shared] = np.arange(1, len(shared) + 1)
    return places, len(shared)


def _marks(table: Any, places: Array, width: int, dtype: np.dtype) -> Any:
    """A 1 for each of its cells that is shared."""
    columns = places.take(table.indices)
    kept = np.flatnonzero(columns)
    cells = np.ones(len(kept), dtype), columns[kept] - 1, np.searchsorted(kept, table.indptr)
    return sparse.csr_array(cells, (table.shape[0], width))


def _number_gaps(a: Array, b: Array, unit: float, most: float) -> Array:
    gaps = np.fmin(np.abs(a - b) / unit, most)
    if np.isnan(a).any() and np.isnan(b).any():
        gaps[np.isnan(a) & np.isnan(b)] = 0
    return gaps


class WordSets:
    """Unit vectors of the words in each text, kept for the texts met lately."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._forget()

    def _forget(self) -> None:
        self.places: dict[str, int] = {}
        self.vectors = sparse.csr_array((0, HASHES))

    def of(self, values: Array) -> Any:
        texts = [text if isinstance(text, str) else "" for text in values]
        with self.lock:
            is_full = len(self.places) > REMEMBERED_TEXTS or self.vectors.nnz > REMEMBERED_CELLS
            if is_full and not all(map(self.places.__contains__, texts)):
                self._forget()
            if new := [text for text in dict.fromkeys(texts) if text not in self.places]:
                self.places.update({text: self.vectors.shape[0] + i for i, text in enumerate(new)})
                self.vectors = stack([self.vectors, _unit_vectors(new)])
            return self.vectors[np.array([self.places[text] for text in texts], dtype=np.intp)]


class Distance:
    """The weighted mean of the columns' gaps, each from 0 to 1. Rows are matrices of codes.

    A number's gap is its difference over its range. Two blanks are equal, and a blank is as far as
    can be from any value. A column without a weight has weight 1.
    """

    def __init__(self, codec: Codec, words: WordSets, weights: Mapping[str, float] | None) -> None:
        self.codec, self.words = codec, words
        given = np.array([(weights or {}).get(name, 1.0) for name in self.codec.names], dtype=float)
        if not (np.isfinite(given).all() and given.min() >= 0 and given.sum() > 0):
            raise InputError("Column weights cannot be negative, and one must be above 0.")
        self.weights = given / given.sum()
        self.texts = [j for j, kind in enumerate(self.codec.kinds) if kind == "text"]

    def _words(self, column: int, codes: Array) -> Any:
        return self.words.of(self.codec.fields[column].values(codes))

    def _gap(self, column: int, a: Array, b: Array) -> Array:
        if self.codec.kinds[column] != "number":
            return np.nan_to_num(a, nan=-1) != np.nan_to_num(b, nan=-1)
        return _number_gaps(a, b, self.codec.spans[column], 1)

    def gaps(self, a: Array, b: Array) -> Array:
        """Field by field, the gap between each row of `a` and the same row of `b`."""
        gaps = np.column_stack([self._gap(j, a[:, j], b[:, j]) for j in range(a.shape[1])]) * 1.0
        for j, block in product(self.texts, blocks(len(a), PAIRS_AT_ONCE)):
            shared = self._words(j, a[block, j]).multiply(self._words(j, b[block, j])).sum(axis=1)
            gaps[block, j] *= np.maximum(1 - shared, 0)
        return gaps

    def paired(self, a: Array, b: Array) -> Array:
        return (self.gaps(a, b) * self.weights).sum(axis=1)

    def between(self, a: Array, b: Array) -> Array:
        """The distance from each row of `a` to every row of `b`."""
        weighted = np.flatnonzero(self.weights).tolist()
        labelled = [j for j in weighted if self._has_few_labels(j)]
        numbers = [j for j in weighted if self.codec.kinds[j] == "number"]
        distances = self._by_numbers(numbers, a, b)
        if labelled:
            distances += self._by_labels(labelled, a, b)
        for j in sorted({*weighted} - {*labelled, *numbers}):
            gaps = self.in_column(j, a[:, j], b[:, j])
            for block in blocks(len(a), CACHED_CELLS // max(len(b), 1)):
                distances[block] += gaps[block] * self.weights[j]
        return distances

    def in_column(self, column: int, a: Array, b: Array) -> Array:
        """The gap from each of a column's codes in `a` to every one in `b`."""
        gaps = self._gap(column, a[:, None], b)
        if column not in self.texts:
            return gaps
        unshared = self._shared_words(column, a, b)
        np.subtract(1, unshared, out=unshared)
        return np.multiply(unshared.clip(0, out=unshared), gaps, out=unshared)

    def _by_numbers(self, columns: list[int], a: Array, b: Array) -> Array:
        """These numbers' part of each distance. With no blank and no gap over 1, it is a sum."""
        lows, spans = self.codec.ranges[columns, 0], self.codec.spans[columns]
        weights = self.weights[columns]
        ours, theirs = (snap((rows[:, columns] - lows) / spans * weights, GRAIN) for rows in (a, b))
        both, most = np.concatenate([ours, theirs]), snap(weights, GRAIN)
        are_plain = ((both >= 0) & (both <= most)).all(axis=0)
        plain = (np.ascontiguousarray(side[:, are_plain]) for side in (ours, theirs))
        distances = cdist(*plain, "cityblock")
        others = np.ascontiguousarray(theirs.T)
        for block in blocks(len(a), CACHED_CELLS // max(len(b), 1)):
            for j in np.flatnonzero(~are_plain).tolist():
                distances[block] += _number_gaps(ours[block, j, None], others[j], 1, most[j])
        return distances

    def _has_few_labels(self, column: int) -> bool:
        field = self.codec.fields[column]
        few = isinstance(field, Labels) and len(field.known) <= FEW_LABELS
        return few and column not in self.texts

    def _by_labels(self, columns: list[int], a: Array, b: Array) -> Array:
        """These categories' part of each distance, as one product of matrices."""
        ours, theirs = (np.nan_to_num(rows[:, columns], nan=-1) for rows in (a, b))
        labels = np.arange(-1, theirs.max(initial=0) + 1)
        place, which = np.nonzero((theirs[:, :, None] == labels).any(axis=0))
        weights = snap(self.weights[columns], GRAIN)[place]
        differs = (ours[:, place] != labels[which]) * weights
        return differs @ (theirs[:, place] == labels[which]).T.astype(float)

    def _shared_words(self, column: int, a: Array, b: Array) -> Array:
        ours, theirs = self._words(column, a), self._words(column, b)
        sizes = np.diff(ours.indptr), np.diff(theirs.indptr)
        # Counts in the smallest type that holds them multiply several times as fast as floats.
        count = np.min_scalar_type(sizes[1].max(initial=0))
        places, width = _shared_places(ours.indices, theirs.indices)
        ours, theirs = (_marks(table, places, width, count) for table in (ours, theirs))
        shared = np.empty((len(a), len(b)))
        for block in blocks(len(b), DENSE_CELLS // max(width, 1)):
            shared[:, block] = ours @ theirs[block].T.toarray(order="C")
        shared /= np.sqrt(np.maximum(sizes[0], 1))[:, None]
        shared /= np.sqrt(np.maximum(sizes[1], 1))
        return shared
