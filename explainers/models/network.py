"""A neural network of dense layers, as plain arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy import special

from explainers.arrays import Array


@lru_cache(maxsize=8)
def _zeros(shape: tuple[int, ...], precision: np.dtype[np.floating]) -> Array:
    """NumPy compares with a whole table of zeros four times as fast as with one zero."""
    return np.zeros(shape, precision)


ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "identity": lambda sums: sums,
    "relu": lambda sums: np.maximum(sums, _zeros(sums.shape, sums.dtype)),
    "tanh": np.tanh,
    # By way of tanh, which NumPy works out several times as fast as SciPy does `expit`.
    "logistic": lambda sums: (1 + np.tanh(sums / 2)) / 2,
}
ENDINGS: dict[str, Callable[[Array], Array]] = {
    "identity": lambda sums: sums,
    "logistic": special.expit,
    "softmax": lambda sums: special.softmax(sums, axis=1),
    "exp": np.exp,
}


@dataclass(frozen=True)
class Network:
    """`activation` follows each layer but the last, and `ending` that one.

    The score is the output at `place`, times `sign`.
    """

    weights: Sequence[Array]
    offsets: Sequence[Array]
    activation: str
    ending: str
    place: int
    sign: float = 1.0

    @property
    def is_shallow(self) -> bool:
        """Whether it has one hidden layer of rectifiers, and one output."""
        return self.activation == "relu" and [len(one) for one in self.offsets[1:]] == [1]

    def negated(self) -> "Network":
        return replace(self, sign=-self.sign)

    def in_precision(self, precision: type) -> "Network":
        return replace(
            self,
            weights=[layer.astype(precision) for layer in self.weights],
            offsets=[layer.astype(precision) for layer in self.offsets],
        )

    def finish(self, sums: Array) -> Array:
        """The score of each row of the first layer's sums."""
        for weights, offsets in zip(self.weights[1:], self.offsets[1:], strict=True):
            sums = ACTIVATIONS[self.activation](sums) @ weights
            sums += offsets
        return self.end(sums)

    def end(self, sums: Array) -> Array:
        """The score of each row of the last layer's sums."""
        return self.sign * ENDINGS[self.ending](sums)[:, self.place]
