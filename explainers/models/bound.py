"""A model bound to a case's columns and favourable outcome: a function from rows to one score."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from explainers.arrays import Array
from explainers.errors import InputError
from explainers.models.interface import HIGHER, LOWER, Encoding, InputKind, Model, Refittable
from explainers.schema import Schema

logger = logging.getLogger(__name__)

YES = {"1", "1.0", "true", "yes"}


class BoundModel:
    """`inputs` are the columns that it must be handed, and `columns` those that it really reads."""

    def __init__(
        self, model: Model, data: pd.DataFrame, schema: Schema | None, favourable: Any = None
    ) -> None:
        self.model = model
        self.is_classifier = model.classes is not None
        self.favoured = None if model.classes is None else _favoured(model.classes, favourable)
        self.is_negated = not self.is_classifier and _prefers_lower(favourable)
        self.inputs = _inputs(model, data, schema)
        self._expected = model.reads(self.inputs)
        self.columns = list(self._expected)
        if absent := [name for name in self.columns if name not in data.columns]:
            raise InputError(f"The model reads {', '.join(absent)}, which the data lacks.")

    def treated_as(self, kind: InputKind) -> set[str]:
        return {name for name, one in self._expected.items() if kind in (one.kind, one.encoded_as)}

    @cached_property
    def encodings(self) -> Sequence[Encoding]:
        try:
            return self.model.encodings(self.inputs)
        except Exception:  # They are short cuts, and the model itself still answers.
            logger.debug("The model's encodings cannot be read", exc_info=True)
            return ()

    @property
    def refittable(self) -> Refittable | None:
        return next((one for one in self.encodings if isinstance(one, Refittable)), None)

    def feed(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The frame as the model takes it. Columns that it drops are left blank."""
        return frame.reindex(columns=self.inputs)

    def pick(self, predicted: Array) -> Array:
        """The one score of each row, out of what a model or an encoding predicted."""
        table = np.asarray(predicted, dtype=float)
        if self.is_classifier:
            return table[:, self.favoured]
        return -table.ravel() if self.is_negated else table.ravel()

    def remember(self, frame: pd.DataFrame, scores: Array) -> None:
        """Spare a costly model from scoring these rows again."""
        if self.model.is_costly and not self.is_classifier:
            self.model.remember(self.feed(frame), self.pick(scores))

    def agrees(self, scores: Array, own: Array) -> Array:
        """Whether `scores` equal the model's `own`, but for rounding."""
        return np.isclose(scores, own, rtol=self.model.rounding, atol=self.model.rounding)

    def score(self, frame: pd.DataFrame) -> Array:
        if frame.empty:
            return np.empty(0)
        try:
            scores = self.pick(self.model.predict(self.feed(frame)))
        except InputError:
            raise
        except (ValueError, TypeError) as error:
            raise InputError(f"The model cannot score these rows: {error}") from error
        if not np.isfinite(scores).all():
            raise InputError("The model gives no score for some rows. Check them for blanks.")
        return scores


def _inputs(model: Model, data: pd.DataFrame, schema: Schema | None) -> list[str]:
    if model.names is not None:
        return model.names
    if not schema:
        return list(data.columns)
    return list(schema.texts if model.reads_one_text else schema.names)


def _prefers_lower(favourable: Any) -> bool:
    if favourable not in (None, HIGHER, LOWER) and str(favourable).lower() not in YES:
        raise InputError(
            f'The model gives a score, so "{favourable}" cannot be its favourable class. '
            f'Give "{HIGHER}" or "{LOWER}".'
        )
    return bool(favourable == LOWER)


def _favoured(classes: list[Any], favourable: Any) -> int:
    wanted = YES if favourable is None else {str(favourable).lower()}
    found = [i for i, label in enumerate(classes) if label == favourable] or [
        i for i, label in enumerate(classes) if str(label).lower() in wanted
    ]
    if len(found) != 1 or (favourable is None and len(classes) > 2):
        labels = ", ".join(map(str, classes))
        raise InputError(f"Say which of the model's outcomes is favourable: {labels}.")
    return found[0]
