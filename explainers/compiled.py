"""Loops that Numba compiles. Loading it takes a while, so only large forests import this.

Nothing checks their indices. An unsigned one also spares the test for counting from the end.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

BITS = 64
# Times any lone bit, this has different top six bits (a de Bruijn sequence).
_SCATTER = np.uint64(0x03F79D71B4CB0A89)
_PLACES = np.argsort(_SCATTER << np.arange(BITS, dtype=np.uint64) >> np.uint64(58)).astype(np.uint8)


def compiled(function: Function) -> Function:
    try:
        return cast(Function, numba.njit(function, cache=True, nogil=True))
    except RuntimeError:  # No folder can keep the code, so each process compiles its own.
        return cast(Function, numba.njit(function, nogil=True))


@compiled
def lowest_bit(word: np.uint64) -> np.uint64:
    """Its place, in a word that is not 0."""
    return np.uint64(_PLACES[(word & -word) * _SCATTER >> np.uint64(58)])
