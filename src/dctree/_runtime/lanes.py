"""A vector of sixteen numbers for kernels, which LLVM lowers to whatever SIMD the CPU has.

Lanes add, subtract, multiply and compare with each other and with scalars. Each lane rounds as
a scalar would; only float32 lanes, which never decide a result, may fuse a multiply and an add.
Loads and stores do not check bounds.
"""

import inspect
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from dctree._runtime.jit import WIDTH as WIDTH

MODULE_CODE = getattr(inspect.currentframe(), "f_code", None)  # see ``fingerprint``


Lanes = Any  # what annotations call a value that exists only in compiled code


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Lanes({element})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        element = manager.lookup(kind.element).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, WIDTH))


_MASK = _LanesType(types.boolean)


def buffer(rows: int, kind: type) -> Any:
    """Return an empty matrix with a column for each lane, whose rows start on cache lines."""
    spare: Any = np.empty((rows + 1) * WIDTH, kind)
    skip = -spare.ctypes.data % 64 // spare.itemsize
    return spare[skip : skip + rows * WIDTH].reshape(rows, WIDTH)


def _intrinsic(function: Callable[..., Any]) -> Any:
    return intrinsic(function)


def _widened(context: Any, builder: Any, value: Any, kind: Any, wanted: _LanesType) -> Any:
    """Return lanes as they are, and a scalar in every lane."""
    if isinstance(kind, _LanesType):
        return value
    empty = ir.Constant(context.get_value_type(wanted), ir.Undefined)
    scalar = context.cast(builder, value, kind, wanted.element)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _lanes_among(*kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, _LanesType)), None)


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Return the address of ``array[row, column]`` from the first three arguments."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    row, column = (
        context.cast(builder, arguments[i], signature.args[i], types.intp) for i in (1, 2)
    )
    offset = builder.add(builder.mul(row, builder.extract_value(array.shape, 1)), column)
    return builder.gep(array.data, [offset])


@_intrinsic
def load(typing: Any, array: Any, row: Any, column: Any) -> Any:
    """Read the 16 numbers from ``array[row, column]`` on, of a C-ordered array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        pointer = _pointer(context, builder, signature, arguments)
        return builder.load(builder.bitcast(pointer, vector.as_pointer()), align=1)

    return _LanesType(array.dtype)(array, row, column), emit


@_intrinsic
def broadcast(typing: Any, array: Any, row: Any, column: Any) -> Any:
    """Read ``array[row, column]`` into every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        scalar = builder.load(_pointer(context, builder, signature, arguments))
        return _widened(context, builder, scalar, array.dtype, signature.return_type)

    return _LanesType(array.dtype)(array, row, column), emit


@_intrinsic
def store(typing: Any, array: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Write 16 numbers from ``array[row, column]`` on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = _pointer(context, builder, signature, arguments)
        builder.store(
            arguments[3], builder.bitcast(pointer, arguments[3].type.as_pointer()), align=1
        )

    return types.void(array, row, column, _LanesType(array.dtype)), emit


@_intrinsic
def splat(typing: Any, scalar: Any) -> Any:
    """Put ``scalar`` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _widened(context, builder, arguments[0], scalar, signature.return_type)

    return _LanesType(scalar)(scalar), emit


@_intrinsic
def where(typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    """Take each lane from ``yes`` or from ``no``, one of which may be a scalar."""
    kind = _lanes_among(yes, no)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a = _widened(context, builder, arguments[1], yes, kind)
        return builder.select(arguments[0], a, _widened(context, builder, arguments[2], no, kind))

    return kind(mask, yes, no), emit


@_intrinsic
def single(typing: Any, lanes: Any) -> Any:
    """Round float64 or integer lanes to float32."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        convert = builder.fptrunc if lanes.element == types.float64 else builder.sitofp
        return convert(arguments[0], context.get_value_type(signature.return_type))

    return _LanesType(types.float32)(lanes), emit


@_intrinsic
def dot(typing: Any, a: Any, b: Any) -> Any:
    """Take each int32 lane as two int16, and return their dot products. x86 has one step for it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        short, wide = (ir.VectorType(ir.IntType(size), 2 * WIDTH) for size in (16, 32))
        terms = builder.mul(*(builder.sext(builder.bitcast(it, short), wide) for it in arguments))
        halves = (arguments[0].type([*range(at, 2 * WIDTH, 2)]) for at in (0, 1))
        return builder.add(*(builder.shuffle_vector(terms, terms, it) for it in halves))

    return a(a, b), emit


@_intrinsic
def blend_bits(typing: Any, lanes: Any, mask: Any, others: Any) -> Any:
    """Replace the bits of ``mask`` in each float64 lane with the integer ``others``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        whole = _LanesType(types.int64)
        cleared = _widened(context, builder, builder.not_(arguments[1]), types.int64, whole)
        raw = builder.and_(builder.bitcast(arguments[0], cleared.type), cleared)
        raw = builder.or_(raw, _widened(context, builder, arguments[2], types.int64, whole))
        return builder.bitcast(raw, arguments[0].type)

    return lanes(lanes, types.int64, types.int64), emit


@_intrinsic
def bits(typing: Any, mask: Any) -> Any:
    """Return an integer with a bit set for each lane that is true."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(builder.bitcast(arguments[0], ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(mask), emit


@_intrinsic
def lowest(typing: Any, number: Any) -> Any:
    """Return the place of the lowest bit that is set."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.uint64(number), emit


def _folded(combine: Callable[[Any, Any, Any], Any]) -> Callable[..., Any]:
    """Return code that combines half of the lanes with the other half, until one is left."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes, index = arguments[0], ir.IntType(32)
        while half := lanes.type.count // 2:
            places = (ir.VectorType(index, half)([*range(at, at + half)]) for at in (0, half))
            lanes = combine(builder, *(builder.shuffle_vector(lanes, lanes, it) for it in places))
        return builder.extract_element(lanes, index(0))

    return emit


@_intrinsic
def total(typing: Any, lanes: Any) -> Any:
    """Add up the floats of all lanes."""
    return lanes.element(lanes), _folded(ir.IRBuilder.fadd)


@_intrinsic
def largest(typing: Any, lanes: Any) -> Any:
    """Return the largest float of all lanes. None may be NaN."""
    return lanes.element(lanes), _folded(_extremum("maxnum"))


def _define(function: Any, emit: Callable[[Any, Any, Any], Any], gives_mask: bool = False) -> None:
    """Make ``function`` of two operands work on lanes."""

    def typer(a: Any, b: Any) -> Any:
        kind = _lanes_among(a, b)
        return _MASK if kind and gives_mask else kind

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = _lanes_among(*signature.args)
        operands = zip(arguments, signature.args, strict=True)
        return emit(builder, *(_widened(context, builder, *operand, kind) for operand in operands))

    type_callable(function)(lambda context: typer)
    for kinds in (_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType):
        lower_builtin(function, *kinds)(lower)


def _arithmetic(name: str) -> Callable[[Any, Any, Any], Any]:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        if isinstance(a.type.element, ir.IntType):
            return getattr(builder, name)(a, b)
        rough = isinstance(a.type.element, ir.FloatType)
        return getattr(builder, f"f{name}")(a, b, flags=("contract",) if rough else ())

    return emit


def _comparison(symbol: str) -> Callable[[Any, Any, Any], Any]:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        whole = isinstance(a.type.element, ir.IntType)
        return (builder.icmp_signed if whole else builder.fcmp_ordered)(symbol, a, b)

    return emit


def _extremum(name: str) -> Callable[[Any, Any, Any], Any]:
    # A compare and a select would do, but LLVM turns those into masked stores, which are slow.
    def emit(builder: Any, a: Any, b: Any) -> Any:
        kind = ir.FunctionType(a.type, [a.type, a.type])
        full_name = f"llvm.{name}.v{a.type.count}{a.type.element.intrinsic_name}"
        function = cgutils.get_or_insert_function(builder.module, kind, full_name)
        return builder.call(function, [a, b], fastmath=("nnan", "nsz"))

    return emit


def minimum(a: Lanes, b: Lanes) -> Lanes:
    """Take the smaller float in each lane. Neither may be NaN."""


def maximum(a: Lanes, b: Lanes) -> Lanes:
    """Take the larger float in each lane. Neither may be NaN."""


_define(operator.add, _arithmetic("add"))
_define(operator.sub, _arithmetic("sub"))
_define(operator.mul, _arithmetic("mul"))
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.lt, _comparison("<"), gives_mask=True)
_define(operator.le, _comparison("<="), gives_mask=True)
_define(operator.ne, _comparison("!="), gives_mask=True)
_define(operator.eq, _comparison("=="), gives_mask=True)
_define(minimum, _extremum("minnum"))
_define(maximum, _extremum("maxnum"))
