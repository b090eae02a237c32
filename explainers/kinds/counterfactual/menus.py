"""The values that each column may be changed to, whoever the candidate is."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd

from explainers.arrays import Array
from explainers.codec import Codec, Numbers
from explainers.scoring.boxes import BoxScorer
from explainers.scoring.masks import MaskScorer
from explainers.scoring.scorers import Scorer

MOST_STEPS = 10_000
# Advice can do without a rare category, but bias against one must not be missed.
MOST_CATEGORIES, MOST_PROTECTED_CATEGORIES = 100, 1000


@dataclass
class Menu:
    """A column's values with their parts. Numbers and ordered categories go from low to high.

    Trees treat whole stretches of numbers alike, and only a stretch's near end is worth trying:
    `rising` lists the entries to try from below, and `falling` those to try from above.
    """

    values: Array
    part: Any
    rising: Array
    falling: Array


def make_menus(
    scorer: Scorer, codec: Codec, columns: Collection[int], coded: Collection[str]
) -> list[Menu]:
    """A menu for each column; those of texts, and of columns not asked for, are empty."""
    values = codec.values(codec.codes[:0])
    for j in columns:
        if codec.kinds[j] == "number":
            values[j] = _numbers(codec, j, observed_only=codec.names[j] in coded)
        elif codec.kinds[j] == "category":
            values[j] = _categories(codec, j)
    linked = {name for link in codec.schema.links for name in (link.column, link.other)}
    read = len(scorer.codec.names)
    parts = [*scorer.parts(values[:read]), *values[read:]]
    menus = []
    for column, listed, part in zip(codec.schema, values, parts, strict=True):
        first = last = np.ones(len(listed), dtype=bool)
        if isinstance(scorer, MaskScorer | BoxScorer) and len(listed) and column.name not in linked:
            if column.kind == "number":
                changes = (part[1:] != part[:-1]).any(axis=1)
                first, last = np.append(True, changes), np.append(changes, True)
            elif not column.order and not column.protected:
                first = last = ~pd.Index([row.tobytes() for row in part]).duplicated()
        kept = np.flatnonzero(first | last)
        menus.append(
            Menu(listed[kept], part[kept], np.flatnonzero(first[kept]), np.flatnonzero(last[kept]))
        )
    return menus


def _numbers(codec: Codec, column: int, *, observed_only: bool) -> Array:
    """Round numbers over the column's range, no finer than the data's own."""
    low, high = codec.ranges[column]
    observed, whole = codec.observed(column), cast(Numbers, codec.fields[column]).whole
    if observed_only or low == high:
        return observed[(low <= observed) & (observed <= high)]
    decimals = int(np.floor(np.log10(MOST_STEPS / (high - low))))
    if whole:
        decimals = min(decimals, 0)
    while decimals > 1 and np.allclose(observed.round(decimals - 1), observed, rtol=1e-7, atol=0):
        decimals -= 1
    steps = np.arange(np.floor(low * 10.0**decimals), np.ceil(high * 10.0**decimals) + 1)
    # The range's ends are always offered, rounded inwards if they have endless digits.
    scale = 1.0 if whole else 10.0 ** (max(decimals, 0) + 2)
    ends = np.ceil(round(low * scale, 3)) / scale, np.floor(round(high * scale, 3)) / scale
    return np.unique(np.clip((steps / 10.0**decimals).round(decimals), *ends))


def _categories(codec: Codec, column: int) -> Array:
    """The categories in their order, or else the commonest first. The model has met them all."""
    codes = codec.codes[:, column]
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp))
    values = codec.fields[column].values(np.argsort(-counts, kind="stable").astype(float))
    if order := codec.schema.columns[column].order:
        ranks = ranks_of(values, order)
        return values[np.argsort(ranks)[: np.isfinite(ranks).sum()]]
    is_protected = codec.schema.columns[column].protected
    return values[: MOST_PROTECTED_CATEGORIES if is_protected else MOST_CATEGORIES]


def ranks_of(values: Array, order: tuple[Any, ...]) -> Array:
    """Each value's place in an order; NaN if it has none."""
    if not order:
        return np.full(len(values), np.nan)
    places = {key: place for place, value in enumerate(order) for key in (value, str(value))}
    return np.array([places.get(v, places.get(str(v), np.nan)) for v in values], dtype=float)
