"""All that Evenhand knows of a model. An adapter subclasses `Model`, and need only `predict`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
import pandas as pd

from explainers.arrays import Array
from explainers.models.forest import Forest
from explainers.models.network import Network

# The owner of a feature that is made from several columns.
MIXED = -1
# Lifts a threshold clear of a tie, by more than the explainers allow for rounding.
ABOVE_A_TIE = 1e-8
ROUND_DIGITS = 6
# In place of a favourable class, for a score. Where lower is better, the score is negated.
HIGHER, LOWER = "higher", "lower"

InputKind = Literal["number", "category", "text"]


@dataclass(frozen=True)
class ModelInput:
    """What a model expects in one column, as far as it shows.

    `encoded_as` can differ from `kind`: a number may be imputed, and then treated as a category.
    """

    kind: InputKind | None = None
    categories: list[Any] | None = None
    encoded_as: InputKind | None = None


class Model(ABC):
    """A fitted model. Its methods are handed rows with exactly the columns in `names`."""

    # Its outcomes, in the order of its probabilities. None if it gives one score instead.
    classes: list[Any] | None = None
    # Without classes: whether scores that all lie between 0 and 1 are taken for probabilities.
    may_give_probabilities = False
    # Its answers lie between 0 and 1, but are marks and no chance of anything.
    gives_marks = False
    # None if it does not name its columns. It is then handed the case's, or the case's one text.
    names: list[str] | None = None
    reads_one_text = False
    is_linear = False
    # Each row that it scores takes long, or costs money.
    is_costly = False
    # It scores a table soon enough, but not thousands of blends for each candidate in it.
    is_slow = False
    # How far its answers may lie from the exact ones. Single precision reaches this far.
    rounding = 1e-6
    # For a model that gives a score and also decides: the score from which it selects.
    own_cut: float | None = None
    # What an auditor should know about how it was opened.
    caution = ""

    @abstractmethod
    def predict(self, rows: pd.DataFrame) -> Array:
        """A column of probabilities for each class or, without classes, a score for each row."""

    def reads(self, names: Sequence[str]) -> dict[str, ModelInput]:
        """Which of the columns that it is handed it really reads. The others arrive blank."""
        return dict.fromkeys(names, ModelInput("text" if self.reads_one_text else None))

    def answered(self, rows: pd.DataFrame) -> Array:
        """For which rows `predict` is its own word. A language model may refuse some."""
        return np.ones(len(rows), dtype=bool)

    def decide(self, rows: pd.DataFrame) -> Array:
        """The class that a classifier itself gives each row."""
        return np.asarray(self.classes)[self.predict(rows).argmax(axis=1)]

    def own_threshold(self, rows: pd.DataFrame, favoured: int, scores: Array) -> float:
        """The probability of `classes[favoured]` from which `decide` gives it, of two classes.

        `scores` are that probability for `rows`.
        """
        return threshold_at(0.5, scores, wins_ties=favoured == 0)

    def remember(self, rows: pd.DataFrame, answers: Array) -> None:  # noqa: B027 (it is optional)
        """A costly model without classes may keep these earlier answers of `predict`."""

    def encodings(self, names: Sequence[str]) -> Sequence["Encoding"]:
        """Ways to cut it in two, the best first. Without any, it is explained by sampling."""
        return ()

    def committee(self, favoured: int | None) -> "Committee | None":
        """The models that it is made of, if it adds up what each gives the class at `favoured`."""
        return None

    def randomised(self, random: np.random.Generator) -> "Model | None":
        """A copy with the same encodings and random weights or leaves, if it can make one."""
        return None


@dataclass(frozen=True)
class Linear:
    """Features times `weights`, with `offset`, add up to the model's output on `scale`."""

    weights: Array
    offset: float
    scale: str

    def negated(self) -> "Linear":
        return Linear(-self.weights, -self.offset, self.scale)


Form: TypeAlias = Forest | Linear | Network


@dataclass(frozen=True)
class Member:
    """It adds `weight` times its score, or times the `curve` of its score.

    A classifier's score is its probability of the class at `favoured`.
    """

    model: Model
    favoured: int | None
    weight: float
    curve: Callable[[Array], Array] | None = None


@dataclass(frozen=True)
class Committee:
    """Models of the same columns that, with `offset`, add up to a model's output on `scale`.

    Like an encoding, it is only a short cut.
    """

    members: Sequence[Member]
    offset: float
    scale: str

    def negated(self, plus: float = 0.0) -> "Committee":
        members = [replace(member, weight=-member.weight) for member in self.members]
        return Committee(members, plus - self.offset, self.scale)


class Bag(Protocol):
    """A text column's bag of words, so that its features can be edited without reading it again."""

    terms: Array
    single_words: bool
    # Whether `count` is the model's own reading of a text, only quicker.
    can_stand_in: bool
    # Finds at least the words that count.
    pattern: re.Pattern[str]
    word: Callable[[str], str]

    def count(self, texts: Sequence[str]) -> Any:
        """A sparse table of how often each text has each of the `terms`."""

    def weigh(self, counts: Any) -> Any:
        """The features of texts with these counts."""

    def unscaled(self, counts: Any) -> Any:
        """The same before they are divided by their `lengths`."""

    def lengths(self, weights: Array, totals: Callable[[Array], Array]) -> Array | None:
        """What to divide some of a text's `weights` by, if anything. `totals` sums over those."""


class Encoding(ABC):
    """A model cut in two: from rows to a table of features, and from those to its answer.

    It is only ever a short cut, and is dropped if it fails or disagrees with `Model.predict`.
    """

    # For each feature, its column's position among the model's names, or MIXED.
    owners: Array
    # Set if a step might mix columns although `owners` does not say so.
    guessed = False
    can_predict = False

    @abstractmethod
    def encode(self, rows: pd.DataFrame) -> Any:
        """An array, frame or sparse table of features. A blank is NaN."""

    def exact_form(self, favoured: int | None) -> Form | None:
        """The second half as plain arrays, for the class at `favoured` or for a score."""
        return None

    def predict(self, features: Any) -> Array:
        """If it `can_predict`: as `Model.predict`, for an array or a sparse table of features."""
        raise NotImplementedError

    def bag(self, name: str) -> Bag | None:
        """The bag of words that gives this column's features, if one does."""
        return None


class Refittable(Encoding):
    """An encoding of `model` whose second half can be fitted again."""

    model: Model

    @abstractmethod
    def refitted(self, features: Any, labels: Array, weights: Array | None = None) -> "Refittable":
        """The same encoding, of a new model. Raises ValueError if it cannot learn from these."""


def threshold_at(cut: float, scores: Array, *, wins_ties: bool) -> float:
    """A class's threshold, under a rule that gives the winner of ties from `cut` up."""
    if wins_ties:
        return cut
    # Only a model that counts votes or neighbours, and so has round scores, can land on the cut.
    can_tie = (scores.round(ROUND_DIGITS) == scores).any()
    return 1 - cut + (ABOVE_A_TIE if can_tie else 0)


def steady(scores: Any) -> Array:
    """Scores to 12 digits. A model's last bits vary with the batch, and decisions must not."""
    return np.array([float(f"{score:.12g}") for score in np.atleast_1d(scores).tolist()])
