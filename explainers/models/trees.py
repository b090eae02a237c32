"""A file of trees, scored here from its own numbers, so that no compiled code follows them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from explainers.arrays import Array, dense
from explainers.errors import InputError, Setting
from explainers.models.forest import Forest
from explainers.models.interface import Encoding, Model, ModelInput

MOST_CATEGORY_MARKS = 200_000_000
OTHERWISE = ("Add its scores to the table, and audit those", Setting("score"), ".")


@dataclass(frozen=True)
class Feature:
    """A number. Or, with `categories`, a value's place among them; any other value is a blank."""

    categories: list[Any] | None = None
    zero_is_blank: bool = False

    @property
    def expected(self) -> ModelInput:
        return ModelInput("number" if self.categories is None else "category", self.categories)

    def encode(self, values: pd.Series) -> Array:
        if self.categories is None:
            numbers = values.to_numpy(dtype=float, na_value=np.nan)
        else:
            positions, distinct = pd.factorize(values)
            numbers = np.array([*self.places(distinct.tolist()), np.nan], dtype=float)[positions]
        return np.where(numbers == 0, np.nan, numbers) if self.zero_is_blank else numbers

    def places(self, values: list[Any]) -> list[float]:
        known = {value: place for place, value in enumerate(self.categories or ())}
        return [known.get(value, np.nan) for value in values]


def softmax(sums: Array) -> Array:
    return special.softmax(sums, axis=1)


class TreeModel(Model):
    """One forest, whose scale says what it gives. Or one for each class, with their `link`."""

    def __init__(
        self,
        names: list[str] | None,
        features: Sequence[Feature],
        forests: Sequence[Forest],
        link: Callable[[Array], Array] = softmax,
    ) -> None:
        if names is not None and len(set(map(str, names))) != len(features):
            raise ValueError("its columns and their names do not match")
        for forest in forests:
            forest.check(len(features))
            _check_categories(forest, features)
        self.names, self.features, self.forests, self.link = names, features, forests, link
        self.is_slow = len(forests) > 1
        if len(forests) > 1 or forests[0].scale == "log-odds":
            self.classes = list(range(max(len(forests), 2)))

    def reads(self, names: Sequence[str]) -> dict[str, ModelInput]:
        return {name: one.expected for name, one in zip(names, self.features, strict=True)}

    def encode(self, rows: pd.DataFrame) -> Array:
        columns = zip(self.features, rows.items(), strict=True)
        return np.column_stack([feature.encode(values) for feature, (_, values) in columns])

    def predict(self, rows: pd.DataFrame) -> Array:
        return self.answer(self.encode(rows))

    def answer(self, features: Array) -> Array:
        sums = np.column_stack([forest.output(features) for forest in self.forests])
        if len(self.forests) > 1:
            return self.link(sums)
        if self.classes is not None:
            return special.expit(sums * [-1, 1])
        return np.exp(sums[:, 0]) if self.forests[0].scale == "log" else sums[:, 0]

    def encodings(self, names: Sequence[str]) -> list[Encoding]:
        return [TreeEncoding(self)]

    def randomised(self, random: np.random.Generator) -> "TreeModel":
        other = copy(self)
        other.forests = [_shuffled(forest, random) for forest in self.forests]
        return other


def _shuffled(forest: Forest, random: np.random.Generator) -> Forest:
    nodes = forest.nodes.copy()
    for leaves in np.split(forest.leaves, np.searchsorted(forest.leaves, forest.roots[1:])):
        nodes["value"][leaves] = random.permutation(nodes["value"][leaves])
    return replace(forest, nodes=nodes)


class TreeEncoding(Encoding):
    def __init__(self, model: TreeModel) -> None:
        self.model, self.owners = model, np.arange(len(model.features))
        # Masks score one forest faster than `answer` does, however large it is.
        self.can_predict = len(model.forests) > 1

    def encode(self, rows: pd.DataFrame) -> Array:
        return self.model.encode(rows)

    def exact_form(self, favoured: int | None) -> Forest | None:
        forest, *others = self.model.forests
        if others:
            return None
        return forest.negated() if favoured == 0 else forest

    def predict(self, features: Any) -> Array:
        return self.model.answer(dense(features))


def category_marks(sets: Sequence[Array], features: Sequence[Feature]) -> Array:
    """A row for each set of places, with a mark at each."""
    width = max(len(feature.categories or ()) for feature in features) + 1
    if len(sets) * width > MOST_CATEGORY_MARKS:
        raise InputError("The model has too many categories to explain. ", *OTHERWISE)
    marks = np.zeros((len(sets), width), dtype=bool)
    for row, places in zip(marks, sets, strict=True):
        if (places < 0).any():
            raise ValueError("a split names a category that there is not")
        row[places] = True
    return marks


def _check_categories(forest: Forest, features: Sequence[Feature]) -> None:
    """A number of any size would be looked up in the marks."""
    splits = forest.nodes[(forest.nodes["left"] >= 0) & (forest.nodes["categories"] >= 0)]
    if any(features[at].categories is None for at in np.unique(splits["feature"])):
        raise ValueError("a number is split as if it were a category")


@contextmanager
def reading(name: str, library: str) -> Iterator[None]:
    """Whatever is missing from a file, or of the wrong shape, means that it is damaged."""
    try:
        yield
    except InputError:
        raise
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:200]
        if isinstance(error, IndexError):
            reason = "a part is missing"
        raise InputError(
            f"{name} is damaged or cut short ({reason}). Save it again from {library}."
        ) from None
