"""Loops that Numba compiles. Loading it takes a while, so only the models that gain import this.

Nothing checks their indices. An unsigned one also spares the test for counting from the end.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

BITS = 64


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


def instruction(typing: Callable[..., Any]) -> Callable[..., Any]:
    """For use in compiled loops. From its arguments' types, `typing` gives a signature and code."""
    return intrinsic(typing)


@instruction
def lowest_bit(_: Any, word: Any) -> Any:
    """Its place, in a word that is not 0."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return numba.uint64(numba.uint64), emit
