"""A model's features, computed once for each distinct value of each column."""

import logging
import threading
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from explainers.arrays import Array, blocks, dense, stack
from explainers.codec import Codec
from explainers.models.bound import BoundModel
from explainers.models.interface import Bag, Encoding

logger = logging.getLogger(__name__)

# Values, and their features other than 0. A long text has hundreds.
REMEMBERED, REMEMBERED_CELLS = 50_000, 1_000_000
TRIAL_TEXTS, ROUNDING = 20, 1e-6
# So many new texts are worth the trial of a bag, which then counts their words.
MANY_TEXTS = 100
CELLS = 4_000_000
# So few features are kept dense, since any step with a sparse table takes some 50 microseconds.
FEW_FEATURES = 16
BLANK = np.array(None)  # NaN is no use as a key, since it does not equal itself.


class Features:
    """The output of an encoding that mixes no columns.

    `positions[j]` are the places of column j's features in it.
    """

    def __init__(self, model: BoundModel, codec: Codec, encoding: Encoding) -> None:
        self.model, self.codec, self.encoding = model, codec, encoding
        owners = encoding.owners
        self.width = len(owners)
        self.positions = [np.flatnonzero(owners == model.inputs.index(n)) for n in codec.names]
        self.filler = [
            np.array([""], dtype=object) if kind == "text" else value
            for kind, value in zip(codec.kinds, codec.values(codec.codes[:1]), strict=True)
        ]
        self.lock = threading.Lock()
        self._tried: dict[int, tuple[Bag | None, float]] = {}
        self.places: list[dict[Any, int]] = [{} for _ in self.positions]
        self.tables: list[Any] = [
            np.empty((0, width)) if width <= FEW_FEATURES else sparse.csr_array((0, width))
            for width in map(len, self.positions)
        ]

    def of(self, values: Sequence[Array]) -> list[Any]:
        """For each column, a sparse table of features with a row for each of its values."""
        return [_sparse(table) for table in self.kept(values)]

    def kept(self, values: Sequence[Array]) -> list[Any]:
        """The same, but dense for a column with few features."""
        keys = list(map(_keys, values))
        with self.lock:
            for j, column in enumerate(keys):
                self._make_room(j, column)
            self._learn(keys, values)
            return [
                table[np.fromiter(map(places.__getitem__, column), np.intp, len(column))]
                for table, places, column in zip(self.tables, self.places, keys, strict=True)
            ]

    def _make_room(self, column: int, keys: list[Any]) -> None:
        places, table = self.places[column], self.tables[column]
        # A sparse table's size counts only the cells that it holds.
        is_full = len(places) > REMEMBERED or table.size > REMEMBERED_CELLS
        if is_full and not all(map(places.__contains__, keys)):
            self.places[column], self.tables[column] = {}, table[:0]

    def _learn(self, keys: list[list[Any]], values: Sequence[Array]) -> None:
        new = [_unknown(*pair) for pair in zip(keys, self.places, strict=True)]
        for j, fresh in enumerate(new):
            if len(fresh) >= MANY_TEXTS and (bag := self._equal_bag(j)) and None not in fresh:
                self._add(j, fresh, bag.weigh(bag.count(list(fresh))))
                fresh.clear()
        counts = np.array([len(fresh) for fresh in new])
        if not counts.any():
            return
        # One row can carry an unrelated new value of each column. But where a step might mix
        # columns, values go alone, so that checks on whole rows can catch it out.
        firsts = counts.cumsum() - counts if self.encoding.guessed else np.zeros_like(counts)
        length = (firsts + counts).max()
        padded = [filler.repeat(length) for filler in self.filler]
        for j, fresh in enumerate(new):
            padded[j][firsts[j] : firsts[j] + counts[j]] = values[j][list(fresh.values())]
        size = max(CELLS // self.width, 1000)
        pieces = (self._transform([c[b] for c in padded]) for b in blocks(length, size))
        # A small dense output is far quicker to cut into columns than a sparse one.
        output = stack(list(pieces if length <= size else map(_sparse, pieces)))
        for j, fresh in enumerate(new):
            if fresh:
                self._add(j, fresh, output[firsts[j] : firsts[j] + counts[j]][:, self.positions[j]])

    def _add(self, column: int, keys: Collection[Any], table: Any) -> None:
        known = self.tables[column]
        self.tables[column] = stack(
            [known, _sparse(table) if sparse.issparse(known) else dense(table)]
        )
        start = len(self.places[column])
        self.places[column].update(zip(keys, range(start, start + len(keys)), strict=True))

    def bag(self, column: int) -> Bag | None:
        """The column's bag of words, if its features are the model's but for rounding."""
        bag, gap = self._trial(column)
        return bag if gap <= ROUNDING else None

    def _equal_bag(self, column: int) -> Bag | None:
        """The bag, if it can stand in for the model's own reading, to the last digit."""
        if self.codec.kinds[column] != "text":
            return None
        bag, gap = self._trial(column)
        return bag if bag and bag.can_stand_in and gap == 0 else None

    def _trial(self, column: int) -> tuple[Bag | None, float]:
        if column not in self._tried:
            try:
                bag = self.encoding.bag(self.codec.names[column])
                self._tried[column] = bag, self._gap(bag, column) if bag else np.inf
            except Exception:  # Without it, the texts are read again.
                logger.debug("The bag of words does not suit this model", exc_info=True)
                self._tried[column] = None, np.inf
        return self._tried[column]

    def _gap(self, bag: Bag, column: int) -> float:
        """How far the bag's features are from the model's, on some texts."""
        texts = self.codec.fields[column].values(self.codec.observed(column)[:TRIAL_TEXTS])
        rows = [filler.repeat(len(texts)) for filler in self.filler]
        rows[column] = texts
        fed = _sparse(self._transform(rows))[:, self.positions[column]]
        return float(abs(bag.weigh(bag.count(texts.tolist())) - fed).max())

    def _transform(self, values: Sequence[Array]) -> Any:
        output = self.encoding.encode(self.model.feed(self.codec.frame(values)))
        if output.shape[1] != self.width:
            raise ValueError("The model's features are not those that were expected.")
        if isinstance(output, pd.DataFrame):
            output = output.to_numpy(dtype=float, na_value=np.nan)
        return (sparse.csr_array if sparse.issparse(output) else np.asarray)(output, dtype=float)


def _keys(values: Array) -> list[Any]:
    blanks = pd.isna(values)
    return (np.where(blanks, BLANK, values) if blanks.any() else values).tolist()


def _unknown(keys: list[Any], known: Collection[Any]) -> dict[Any, int]:
    """Where each new key stands."""
    if all(map(known.__contains__, keys)):
        return {}
    return {key: place for place, key in enumerate(keys) if key not in known}


def _sparse(table: Any) -> sparse.csr_array:
    """Several times as quick as SciPy's own conversion of a small table."""
    if sparse.issparse(table):
        return table
    rows, columns = np.nonzero(table)
    ends = np.searchsorted(rows, np.arange(len(table) + 1))
    cells = table[rows, columns], columns.astype(np.int32), ends.astype(np.int32)
    return sparse.csr_array(cells, table.shape)
