"""Teaches Numba ``_jit.prefetch``, for which it has no function of its own."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

_TO_WRITE, _ALL_LEVELS, _DATA = map(ir.IntType(32), (1, 3, 1))


def define(function: Any) -> None:
    """Make ``function(array, row)`` a prefetch in compiled code."""
    type_callable(function)(lambda context: lambda array, row: types.void)
    lower_builtin(function, types.Array, types.Integer)(_emit)


def _emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    offset = builder.mul(row, builder.extract_value(array.strides, 0))
    address = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [offset])
    operands = [address, _TO_WRITE, _ALL_LEVELS, _DATA]
    kind = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), operands)
    return context.get_dummy_value()
