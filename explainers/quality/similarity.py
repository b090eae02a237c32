"""What counts as a similar candidate."""

from collections.abc import Collection
from dataclasses import dataclass, field

from explainers.errors import InputError

MOST_WEIGHT = 100


@dataclass(frozen=True)
class Similarity:
    """Weights for Gower's distance (1 where none is given), and how far "similar" reaches.

    Without a radius, it is the distance that the closest tenth of pairs lie within.
    """

    weights: dict[str, float] = field(default_factory=dict)
    radius: float | None = None

    def check(self, columns: Collection[str]) -> None:
        for name, weight in self.weights.items():
            if name not in columns:
                raise InputError(f'The model does not read "{name}". Weigh {", ".join(columns)}.')
            if not 0 <= weight <= MOST_WEIGHT:
                raise InputError(f'Give "{name}" a weight from 0 to {MOST_WEIGHT}.')
        if not any(self.weights.get(name, 1) for name in columns):
            raise InputError("Give at least one column a weight above 0.")
        if self.radius is not None and not 0 <= self.radius <= 1:
            raise InputError("Give a radius from 0 (identical) to 1 (anyone).")
