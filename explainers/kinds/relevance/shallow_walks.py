"""Walks through a network with one hidden layer of rectifiers, scikit-learn's default.

With no product of matrices to leave to BLAS, nearly all the time goes into passing over the sums.
A compiled loop passes once.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from explainers.arrays import Array
from explainers.compiled import compiled_in_any_order
from explainers.kinds.relevance.walks import NetworkWalks


class ShallowWalks(NetworkWalks):
    def walk(self, firsts: Array, differences: Iterable[Array]) -> Iterator[Array]:
        weights = self.network.weights[1].ravel()
        for own in differences:
            outputs = np.empty(self.steps.shape, np.float32)
            _walk(firsts, own, np.asarray(own.any(axis=1)), self.steps, weights, outputs)
            outputs += self.network.offsets[1]
            yield self.network.end(outputs.reshape(-1, 1)).reshape(outputs.shape)


@compiled_in_any_order
def _walk(
    firsts: Array, differences: Array, moves: Array, steps: Array, weights: Array, outputs: Array
) -> None:
    sums, zero = np.empty_like(weights), np.float32(0)
    for walk in range(len(firsts)):
        total = zero
        for unit in range(len(sums)):
            sums[unit] = firsts[walk, unit]
            total += max(sums[unit], zero) * weights[unit]
        for step in range(len(steps) - 1):
            outputs[step, walk], pick = total, np.uint64(steps[step, walk])
            if moves[pick]:
                total = zero
                for unit in range(len(sums)):
                    sums[unit] += differences[pick, unit]
                    total += max(sums[unit], zero) * weights[unit]
        outputs[-1, walk] = total
