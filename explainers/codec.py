"""Rows as one matrix of floats: numbers as they are, categories and texts as codes."""

import threading
from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from explainers.arrays import Array
from explainers.errors import InputError
from explainers.schema import Column, Schema

# A smaller column of texts is quicker to hold as strings.
LONG_TEXTS_BYTES = 10_000_000


class Numbers:
    """A number is its own code."""

    def __init__(self, column: Column, data: pd.Series) -> None:
        self.column = column
        self.dtype = data.dtype
        self.whole = column.whole or self.dtype.kind in "iu"

    def encode(self, values: pd.Series) -> Array:
        try:
            return values.to_numpy(dtype=float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(f'Column "{self.column.name}" must hold numbers: {error}.') from error

    def values(self, codes: Array) -> Array:
        return codes

    def typed(self, values: Array) -> Array | pd.Series:
        fits = self.dtype.kind == "f" or (self.dtype.kind in "iu" and _fit(values, self.dtype))
        dtype = self.dtype if fits else np.dtype(float)
        # A wide frame is made far sooner from arrays than from series.
        make = np.array if isinstance(dtype, np.dtype) else pd.Series
        return make(values, dtype=dtype)

    def plain(self, value: Any) -> Any:
        return int(value) if self.whole and float(value).is_integer() else float(value)


class Labels:
    """Categories and texts are numbered as they are first met. A blank is NaN."""

    def __init__(self, column: Column, data: pd.Series) -> None:
        self.column = column
        self.dtype = data.dtype
        # Encoders tell None from NaN, so a blank goes back to the model as it came.
        self.blank = next(iter(data[data.isna()]), np.nan)
        self.codes: dict[Any, int] = {}
        self.known = np.empty(0, dtype=object)
        self.lock = threading.Lock()

    def encode(self, values: pd.Series) -> Array:
        positions, distinct = pd.factorize(values)
        labels = distinct.to_numpy(dtype=object)
        keys = self._keys(labels)
        with self.lock:
            codes = np.fromiter(map(self.codes.get, keys, repeat(np.nan)), float, len(labels))
            if (new := np.isnan(codes)).any():
                codes[new] = numbers = range(len(self.known), len(self.known) + new.sum())
                self.codes.update(zip(keys[new], numbers, strict=True))
                self.known = np.append(self.known, labels[new])
        return np.append(codes, np.nan)[positions]

    def _keys(self, labels: Array) -> Array:
        return labels

    def values(self, codes: Array) -> Array:
        values = np.full(len(codes), self.blank, dtype=object)
        present = ~np.isnan(codes)
        values[present] = self.known[codes[present].astype(np.intp)]
        return values

    def typed(self, values: Array) -> pd.Series:
        series = pd.Series(values, dtype=object)
        if isinstance(self.dtype, pd.CategoricalDtype):
            unseen = pd.Index(series.dropna().unique()).difference(self.dtype.categories)
            categories = [*self.dtype.categories, *unseen]
            return series.astype(pd.CategoricalDtype(categories, self.dtype.ordered))
        if isinstance(self.dtype, np.dtype) and self.dtype.kind in "biuf":
            return series.infer_objects()
        return series.astype(self.dtype)

    def plain(self, value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, float) and value.is_integer():
            return int(value)  # Whole codes are read as floats when their column has blanks.
        return value if isinstance(value, bool | int | float | str) else str(value)


class LongTexts(Labels):
    """The data's own texts are left in their column. As Python's strings, they would be held a
    second time, and again by each process that forks.
    """

    def leave_in(self, data: pd.Series, codes: Array) -> None:
        """`codes` are those of `data`, which is all that has been met."""
        self.stored = pa.array(data)
        self.firsts = np.unique(codes, return_index=True)[1][: len(self.known)]
        self.known = np.full(len(self.known), None)

    def _keys(self, labels: Array) -> Array:
        # Hashes have 64 bits: among a million texts, two share one in 1 of 40 million files.
        return np.array(list(map(hash, labels)), dtype=object)

    def values(self, codes: Array) -> Array:
        values, is_stored = super().values(codes), codes < len(self.firsts)
        places, wanted = pd.factorize(self.firsts[codes[is_stored].astype(np.intp)])
        texts = [self.stored[row].as_py() for row in wanted.tolist()]
        values[is_stored] = np.array(texts, dtype=object)[places]
        return values


def _encoded(column: Column, data: pd.Series) -> tuple[Numbers | Labels, Array]:
    """A field for a column of the data, and that column's codes."""
    is_in_arrow = isinstance(data.array, pd.arrays.ArrowStringArray)
    if column.kind == "text" and is_in_arrow and data.nbytes > LONG_TEXTS_BYTES:
        texts = LongTexts(column, data)
        texts.leave_in(data, codes := texts.encode(data))
        return texts, codes
    field = (Numbers if column.kind == "number" else Labels)(column, data)
    return field, field.encode(data)


def _fit(values: Array, dtype: Any) -> bool:
    limits = np.iinfo(getattr(dtype, "numpy_dtype", dtype))
    return bool((np.clip(np.rint(values), limits.min, limits.max) == values).all())


class Codec:
    """Turns frames into matrices of codes and back. `codes` is the data it was made from.

    It shares the labels of `like`, another codec of the same data, also those met later.
    """

    def __init__(self, schema: Schema, data: pd.DataFrame, like: "Codec | None" = None) -> None:
        self.schema = schema
        self.names = schema.names
        self.kinds = [column.kind for column in schema]
        labelled = like._labelled() if like else {}
        self.fields: list[Numbers | Labels] = []
        self.codes = np.empty((len(data), len(self.names)))
        for j, column in enumerate(schema):
            field: Numbers | Labels
            if column.kind != "number" and column.name in labelled:
                field, self.codes[:, j] = labelled[column.name]
            else:
                field, self.codes[:, j] = _encoded(column, data[column.name])
            self.fields.append(field)

    def _labelled(self) -> dict[str, tuple[Labels, Array]]:
        columns = zip(self.names, self.fields, self.codes.T, strict=True)
        return {name: (field, codes) for name, field, codes in columns if isinstance(field, Labels)}

    def encode(self, rows: pd.DataFrame | Array) -> Array:
        if isinstance(rows, pd.Series):
            rows = rows.to_frame().T
        if not isinstance(rows, pd.DataFrame):
            codes = np.atleast_2d(np.asarray(rows, dtype=float))
            if codes.shape[1:] != (len(self.names),):
                raise InputError(f"A row of codes needs {len(self.names)} values. Pass a frame.")
            return codes
        if absent := [name for name in self.names if name not in rows.columns]:
            raise InputError(f"The model reads {', '.join(absent)}, which these rows lack.")
        return np.column_stack([field.encode(rows[field.column.name]) for field in self.fields])

    def values(self, codes: Array) -> list[Array]:
        """The values behind a matrix of codes, an array a column."""
        return [field.values(codes[:, j]) for j, field in enumerate(self.fields)]

    def frame(self, values: Sequence[Array]) -> pd.DataFrame:
        """A frame of these values, in the data's own types."""
        columns = zip(self.fields, values, strict=True)
        return pd.DataFrame({f.column.name: f.typed(column) for f, column in columns}, copy=False)

    def decode(self, codes: Array) -> pd.DataFrame:
        return self.frame(self.values(codes))

    def observed(self, column: int) -> Array:
        """The distinct codes of a column in the data, without blanks."""
        codes = self.codes[:, column]
        return np.unique(codes[np.isfinite(codes)])

    @cached_property
    def ranges(self) -> Array:
        """Each number's declared or observed range, a row a column."""
        ranges = np.zeros((len(self.names), 2))
        for j, column in enumerate(self.schema):
            if column.kind == "number":
                seen = self.codes[:, j][np.isfinite(self.codes[:, j])]
                ranges[j] = column.range or ((seen.min(), seen.max()) if len(seen) else 0)
        return ranges

    @cached_property
    def spans(self) -> Array:
        """The width of each range; 1 where there is none."""
        spans = self.ranges[:, 1] - self.ranges[:, 0]
        return np.where(spans > 0, spans, 1.0)
