"""Teaches numba the lanes of `lanes.py`, as portable LLVM vectors."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from render3d.jit import lanes
from render3d.jit.lanes import LANES
from render3d.jit.primitive import primitive
from render3d.jit.record_type import WORD

INT = ir.IntType(32)


class LanesType(types.Type):
    def __init__(self, element: Any, llvm_element: Any) -> None:
        self.element, self.llvm = element, ir.VectorType(llvm_element, LANES)
        super().__init__(f"{element}_lanes")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: LanesType) -> None:
        super().__init__(manager, lanes_type, lanes_type.llvm)


FLOATS = LanesType(types.float32, ir.FloatType())
DOUBLES = LanesType(types.float64, ir.DoubleType())
INTS = LanesType(types.int32, INT)
MASK = LanesType(types.boolean, ir.IntType(1))


def picked(builder: Any, first: Any, second: Any, picks: Sequence[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(INT, len(picks))(list(picks)))


def vector_of(builder: Any, values: Sequence[Any]) -> Any:
    vector = ir.VectorType(values[0].type, len(values))(ir.Undefined)
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, INT(lane))
    return vector


def _converted(context: Any, builder: Any, value: Any, given: Any, wanted: LanesType) -> Any:
    if given == wanted:
        return value
    if isinstance(given, LanesType):
        among_floats = builder.fpext if wanted == DOUBLES else builder.fptrunc
        convert = builder.sitofp if given == INTS else builder.fptosi if wanted == INTS else among_floats
        return convert(value, wanted.llvm)
    if isinstance(given, types.BaseTuple):
        items = zip(cgutils.unpack_tuple(builder, value), given, strict=True)
        return vector_of(builder, [context.cast(builder, item, kind, wanted.element) for item, kind in items])
    alone = vector_of(builder, [context.cast(builder, value, given, wanted.element)])
    return picked(builder, alone, alone, [0] * LANES)


def _common_type(*operands: Any) -> LanesType:
    kinds = {kind for kind in operands if isinstance(kind, LanesType)}
    if DOUBLES not in kinds and any(isinstance(kind, types.Float) for kind in operands):
        kinds.add(FLOATS)
    if len(kinds) > 1:
        raise TypeError(f"convert with floats() or ints() before mixing {operands}")
    return kinds.pop() if kinds else INTS


def _define_binary(function: Any, instruction: Callable[..., Any], result: LanesType | None = None) -> None:
    """`instruction(builder, is_float, left, right)` gets lanes of one type."""

    def definition(*operands: Any) -> Any:
        common = _common_type(*operands)

        def generate(context: Any, builder: Any, *values: Any) -> Any:
            pairs = zip(values, operands, strict=True)
            both = [_converted(context, builder, value, given, common) for value, given in pairs]
            return instruction(builder, common in (FLOATS, DOUBLES), *both)

        return (result or common)(*operands), generate

    for classes in ((LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)):
        primitive(function, *classes)(definition)


def _arithmetic(for_floats: str, for_ints: str) -> Callable[..., Any]:
    return lambda builder, is_float, *both: getattr(builder, for_floats if is_float else for_ints)(*both)


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, is_float, *both: (builder.fcmp_ordered if is_float else builder.icmp_signed)(
        symbol, *both
    )


def _extreme(symbol: str) -> Callable[..., Any]:
    """The left operand where it wins, else the right one: so a NaN on the left never comes out."""
    return lambda builder, is_float, *both: builder.select(
        _comparison(symbol)(builder, is_float, *both), *both
    )


for _name, _instructions in {
    "add": ("fadd", "add"),
    "sub": ("fsub", "sub"),
    "mul": ("fmul", "mul"),
    "truediv": ("fdiv", ""),
    "and": ("", "and_"),
    "or": ("", "or_"),
    "xor": ("", "xor"),
    "lshift": ("", "shl"),
    "rshift": ("", "ashr"),
}.items():
    for _spelling in (f"__{_name}__", f"__i{_name}__"):
        _define_binary(getattr(operator, _spelling), _arithmetic(*_instructions))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define_binary(getattr(operator, _name), _comparison(_symbol), MASK)
_define_binary(np.minimum, _extreme("<"))
_define_binary(np.maximum, _extreme(">"))


def _define_float_function(function: Any, name: str) -> None:
    def generate(_context: Any, builder: Any, value: Any) -> Any:
        function_type = ir.FunctionType(value.type, [value.type])
        full_name = f"llvm.{name}.v{LANES}f{32 if value.type == FLOATS.llvm else 64}"
        return builder.call(cgutils.get_or_insert_function(builder.module, function_type, full_name), [value])

    primitive(function, LanesType)(lambda kind: (kind(kind), generate))


for _function, _name in ((np.sqrt, "sqrt"), (np.floor, "floor"), (np.abs, "fabs")):
    _define_float_function(_function, _name)


@primitive(np.where, LanesType, types.Any, types.Any)
def _where(_mask: LanesType, *choices: Any) -> Any:
    common = _common_type(*choices)

    def generate(context: Any, builder: Any, mask: Any, *values: Any) -> Any:
        pairs = zip(values, choices, strict=True)
        return builder.select(mask, *(_converted(context, builder, *pair, common) for pair in pairs))

    return common(MASK, *choices), generate


@primitive(np.full_like, LanesType, types.Number)
def _full_like(like: LanesType, given: Any) -> Any:
    return like(like, given), lambda context, builder, _, value: _converted(
        context, builder, value, given, like
    )


def _define_conversion(function: Any, kind: LanesType) -> None:
    @primitive(function, types.Any)
    def definition(given: Any) -> Any:
        return kind(given), lambda context, builder, value: _converted(context, builder, value, given, kind)


for _conversion, _kind in ((lanes.floats, FLOATS), (lanes.doubles, DOUBLES), (lanes.ints, INTS)):
    _define_conversion(_conversion, _kind)


@primitive(lanes.float_bits, LanesType)
def _float_bits(_values: LanesType) -> Any:
    return INTS(FLOATS), lambda _context, builder, values: builder.bitcast(values, INTS.llvm)


@primitive(lanes.from_bits, LanesType)
def _from_bits(_bits: LanesType) -> Any:
    return FLOATS(INTS), lambda _context, builder, bits: builder.bitcast(bits, FLOATS.llvm)


@primitive(lanes.reversed_bits, LanesType)
def _reversed_bits(_bits: LanesType) -> Any:
    def generate(_context: Any, builder: Any, bits: Any) -> Any:
        function_type, name = ir.FunctionType(INTS.llvm, [INTS.llvm]), f"llvm.bitreverse.v{LANES}i32"
        return builder.call(cgutils.get_or_insert_function(builder.module, function_type, name), [bits])

    return INTS(INTS), generate


def _each_lane(value: int) -> Any:
    return INTS.llvm([value] * LANES)


@primitive(np.frexp, LanesType)
def _frexp(_values: LanesType) -> Any:
    """For float32 values that are normal."""

    def generate(context: Any, builder: Any, values: Any) -> Any:
        bits = builder.bitcast(values, INTS.llvm)
        biased = builder.and_(builder.lshr(bits, _each_lane(23)), _each_lane(255))
        exponent = builder.sub(biased, _each_lane(126))
        mantissa = builder.bitcast(builder.sub(bits, builder.shl(exponent, _each_lane(23))), FLOATS.llvm)
        return context.make_tuple(builder, types.Tuple((FLOATS, INTS)), [mantissa, exponent])

    return types.Tuple((FLOATS, INTS))(FLOATS), generate


@primitive(np.ldexp, LanesType, LanesType)
def _ldexp(_values: LanesType, _exponent: LanesType) -> Any:
    """For float32 values. It takes two steps, so that results may overflow and underflow."""

    def generate(_context: Any, builder: Any, values: Any, exponent: Any) -> Any:
        for symbol, limit in ((">", -252), ("<", 254)):
            exponent = _extreme(symbol)(builder, False, exponent, _each_lane(limit))
        half = builder.ashr(exponent, _each_lane(1))
        for part in (half, builder.sub(exponent, half)):
            factor = builder.shl(builder.add(part, _each_lane(127)), _each_lane(23))
            values = builder.fmul(values, builder.bitcast(factor, FLOATS.llvm))
        return values

    return FLOATS(FLOATS, INTS), generate


@primitive(operator.getitem, LanesType, types.Integer)
def _lane(kind: LanesType, _index: Any) -> Any:
    def generate(_context: Any, builder: Any, values: Any, index: Any) -> Any:
        value = builder.extract_element(values, index)
        return builder.sext(value, WORD) if kind == INTS else value

    return (types.int64 if kind == INTS else kind.element)(kind, types.int64), generate


@primitive(lanes.shuffle, LanesType, LanesType, types.UniTuple)
def _shuffle(kind: LanesType, _second: LanesType, picks_type: Any) -> Any:
    def generate(_context: Any, builder: Any, first: Any, second: Any, picks: Any) -> Any:
        both = picked(builder, first, second, range(2 * LANES))
        return vector_of(
            builder, [builder.extract_element(both, at) for at in cgutils.unpack_tuple(builder, picks)]
        )

    return kind(kind, kind, picks_type), generate


@primitive(lanes.permuted, LanesType, LanesType)
def _permuted(kind: LanesType, _picks: LanesType) -> Any:
    def generate(_context: Any, builder: Any, values: Any, picks: Any) -> Any:
        picks = builder.and_(picks, INTS.llvm([LANES - 1] * LANES))
        places = (builder.extract_element(picks, INT(lane)) for lane in range(LANES))
        return vector_of(builder, [builder.extract_element(values, at) for at in places])

    return kind(kind, INTS), generate


@primitive(lanes.set_lanes, types.Integer)
def _set_lanes(_bits: Any) -> Any:
    def generate(context: Any, builder: Any, bits: Any) -> Any:
        table = np.array([lanes.set_lanes(each) for each in range(lanes.ALL + 1)], np.uint8)
        row_type = ir.VectorType(ir.IntType(8), LANES)
        rows = builder.bitcast(
            context.insert_const_bytes(builder.module, table.tobytes()), row_type.as_pointer()
        )
        row = builder.load(builder.gep(rows, [builder.and_(bits, WORD(lanes.ALL))]), align=1)
        return builder.zext(row, INTS.llvm)

    return INTS(types.int64), generate


@primitive(lanes.mask_bits, LanesType)
def _mask_bits(_mask: LanesType) -> Any:
    return types.int64(MASK), lambda _, builder, mask: builder.zext(
        builder.bitcast(mask, ir.IntType(LANES)), WORD
    )


@primitive(lanes.lowest_bit, types.Integer)
def _lowest_bit(_bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, bits: builder.cttz(bits, ir.IntType(1)(True))


@primitive(lanes.bit_count, types.Integer)
def _bit_count(_bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, bits: builder.ctpop(bits)
