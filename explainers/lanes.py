"""Sixteen numbers that a compiled loop treats as one, in the processor's vector registers.

Numba finds vectors by itself only in long loops. A *line* is a row of so many, in a table
without gaps.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from explainers.arrays import Array
from explainers.compiled import instruction

LANES = 16
CACHE_LINE = 64


def lines(count: int, dtype: type) -> Array:
    """A table of zeros whose lines do not straddle those of the cache."""
    size = count * LANES * np.dtype(dtype).itemsize
    room = np.zeros(size + CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % CACHE_LINE :][:size].view(dtype).reshape(count, LANES)


class Lanes(types.Type):
    def __init__(self, dtype: types.Number) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


@register_model(Lanes)
class _Vector(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        number = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number, LANES))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table = context.make_array(signature.args[0])(context, builder, arguments[0])
    vector = context.get_value_type(Lanes(signature.args[0].dtype))
    return builder.gep(builder.bitcast(table.data, vector.as_pointer()), [arguments[1]])


@instruction
def read(_: Any, table: Any, line: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=1)

    return Lanes(table.dtype)(table, types.intp), emit


@instruction
def write(_: Any, table: Any, line: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=1)

    return types.void(table, types.intp, Lanes(table.dtype)), emit


@instruction
def plus(_: Any, lanes: Any, others: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        add = builder.fadd if isinstance(lanes.dtype, types.Float) else builder.add
        return add(*arguments)

    return lanes(lanes, lanes), emit


@instruction
def times(_: Any, wholes: Any, factor: Any) -> Any:
    """Whole numbers times a float, or times a whole number of their own type."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.get_value_type(Lanes(factor))
        factors = vector(ir.Undefined)
        for lane in range(LANES):
            factors = builder.insert_element(factors, arguments[1], ir.IntType(32)(lane))
        if isinstance(factor, types.Float):
            return builder.fmul(builder.sitofp(arguments[0], vector), factors)
        return builder.mul(arguments[0], factors)

    return Lanes(factor)(wholes, factor), emit
