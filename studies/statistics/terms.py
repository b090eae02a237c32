"""The main effects and interactions of a factorial design."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from math import prod

import numpy as np
from scipy.linalg import helmert


@dataclass(frozen=True)
class Term:
    shape: tuple[int, ...]
    axes: tuple[int, ...]

    @property
    def df(self) -> int:
        return prod(self.shape[axis] - 1 for axis in self.axes)

    def name(self, factors: Sequence[str]) -> str:
        return ":".join(factors[axis] for axis in self.axes)

    def contrasts(self) -> np.ndarray:
        """Orthonormal rows over the cells, the last factor changing fastest, that span the term."""
        parts = [
            helmert(levels) if axis in self.axes else np.full((1, levels), levels**-0.5)
            for axis, levels in enumerate(self.shape)
        ]
        return reduce(np.kron, parts)


def terms(shape: Sequence[int]) -> Iterator[Term]:
    """Main effects first. A factor with one level has no effect, and is in no term."""
    varying = [axis for axis, levels in enumerate(shape) if levels > 1]
    for order in range(1, len(varying) + 1):
        for axes in combinations(varying, order):
            yield Term(tuple(shape), axes)
