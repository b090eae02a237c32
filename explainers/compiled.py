"""Loops that Numba compiles. Loading it takes a while, so only the models that gain import this.

Nothing checks their indices. An unsigned one also spares the test for counting from the end.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

BITS = 64
# Times any lone bit, this has different top six bits (a de Bruijn sequence).
_SCATTER = np.uint64(0x03F79D71B4CB0A89)
_PLACES = np.argsort(_SCATTER << np.arange(BITS, dtype=np.uint64) >> np.uint64(58)).astype(np.uint8)


class KeptCode(FunctionCache):
    """A file that a crash cut short, or a full disk, costs only the time to compile again."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def compiled(function: Function) -> Function:
    return _kept(function, numba.njit(function, nogil=True))


def compiled_in_any_order(function: Function) -> Function:
    """Its sums of floats may be regrouped, as BLAS does, so that many terms are added at once."""
    return _kept(function, numba.njit(function, nogil=True, fastmath={"reassoc", "nsz"}))


def _kept(function: Function, loop: Any) -> Function:
    with suppress(RuntimeError):  # No folder can keep the code, so each process compiles its own.
        loop._cache = KeptCode(function)  # As `cache=True` does, with Numba's own class.
    return cast(Function, loop)


@compiled
def lowest_bit(word: np.uint64) -> np.uint64:
    """Its place, in a word that is not 0."""
    return np.uint64(_PLACES[(word & -word) * _SCATTER >> np.uint64(58)])
