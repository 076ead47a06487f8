"""Teaches numba the functions of `lanes.py` that reach memory."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from render3d.jit import lanes
from render3d.jit.lane_type import DOUBLES, FLOATS, INT, INTS, MASK, LanesType, picked, vector_of
from render3d.jit.lanes import LANES
from render3d.jit.primitive import primitive
from render3d.jit.record_type import WORD, ArrayType, element_address, load_at, store_at

_STORED_AS = {np.float32: FLOATS, np.float64: DOUBLES, np.int32: INTS}
_BYTES = ir.VectorType(ir.IntType(8), LANES)


@primitive(lanes.load, ArrayType, types.Integer)
def _load(array_type: ArrayType, _start: Any) -> Any:
    narrow = array_type.member.element is np.uint8
    kind = INTS if narrow else _STORED_AS[array_type.member.element]

    def generate(context: Any, builder: Any, array: Any, start: Any) -> Any:
        address = element_address(context, builder, array_type, array, start, LANES)
        if narrow:
            return builder.zext(load_at(builder, address, _BYTES), kind.llvm)
        return load_at(builder, address, kind.llvm)

    return kind(array_type, types.int64), generate


@primitive(lanes.store, ArrayType, types.Integer, LanesType)
def _store(array_type: ArrayType, _start: Any, _values: LanesType) -> Any:
    narrow = array_type.member.element is np.uint8

    def generate(context: Any, builder: Any, array: Any, start: Any, values: Any) -> None:
        if narrow:
            values = builder.trunc(values, _BYTES)
        store_at(builder, element_address(context, builder, array_type, array, start, LANES), values)

    return types.none(
        array_type, types.int64, INTS if narrow else _STORED_AS[array_type.member.element]
    ), generate


def _disguised(builder: Any, address: Any) -> Any:
    """The same address, but LLVM no longer knows that."""
    return builder.asm(
        ir.FunctionType(address.type, [address.type]), "", "=r,0", [address], side_effect=False
    )


@primitive(lanes.store_where, ArrayType, types.Integer, LanesType, LanesType)
def _store_where(array_type: ArrayType, _start: Any, _mask: LanesType, kind: LanesType) -> Any:
    def generate(context: Any, builder: Any, array: Any, start: Any, mask: Any, values: Any) -> None:
        address = element_address(context, builder, array_type, array, start, LANES)
        # Or LLVM makes it a masked store, which on AMD takes several times as long as load, blend and store.
        store_at(
            builder,
            _disguised(builder, address),
            builder.select(mask, values, load_at(builder, address, kind.llvm)),
        )

    return types.none(array_type, types.int64, MASK, kind), generate


def _gathered(
    context: Any, builder: Any, array_type: ArrayType, array: Any, index: Any, span: int
) -> list[Any]:
    """For each lane, `span` elements as one integer. Plain loads beat most CPUs' gathers."""
    starts = (builder.zext(builder.extract_element(index, INT(lane)), WORD) for lane in range(LANES))
    bits = 8 * array_type.member.element_dtype.itemsize * span
    addresses = (element_address(context, builder, array_type, array, start, span) for start in starts)
    return [load_at(builder, address, ir.IntType(bits)) for address in addresses]


@primitive(lanes.gather, ArrayType, LanesType)
def _gather(array_type: ArrayType, _index: LanesType) -> Any:
    kind = _STORED_AS[array_type.member.element]

    def generate(context: Any, builder: Any, array: Any, index: Any) -> Any:
        return builder.bitcast(
            vector_of(builder, _gathered(context, builder, array_type, array, index, 1)), kind.llvm
        )

    return kind(array_type, INTS), generate


@primitive(lanes.gather_squares, ArrayType, types.Integer, types.Integer, ArrayType, types.Integer)
def _gather_squares(
    array_type: ArrayType, _start: Any, _width: Any, indices_type: ArrayType, _at: Any
) -> Any:
    def generate(
        context: Any, builder: Any, array: Any, start: Any, width: Any, indices: Any, at: Any
    ) -> Any:
        pairs = []
        for lane in range(LANES):
            place = element_address(context, builder, indices_type, indices, builder.add(at, WORD(lane)), 1)
            index = builder.zext(load_at(builder, place, INT), WORD)
            for row in (start, builder.add(start, width)):
                address = element_address(context, builder, array_type, array, builder.add(row, index), 2)
                pairs.append(load_at(builder, address, ir.IntType(16)))
        return builder.bitcast(vector_of(builder, pairs), INTS.llvm)

    return INTS(array_type, types.int64, types.int64, indices_type, types.int64), generate


@primitive(lanes.gather_pairs, ArrayType, LanesType)
def _gather_pairs(array_type: ArrayType, _index: LanesType) -> Any:
    kind = _STORED_AS[array_type.member.element]

    def generate(context: Any, builder: Any, array: Any, index: Any) -> Any:
        pairs = _gathered(context, builder, array_type, array, index, 2)
        # Grouped so that the shuffles stay within each half of the register.
        low, high = (
            builder.bitcast(vector_of(builder, [pairs[lane] for lane in group]), kind.llvm)
            for group in ((0, 1, 4, 5), (2, 3, 6, 7))
        )
        halves = [
            picked(builder, low, high, [at + side for at in (0, 2, 8, 10, 4, 6, 12, 14)]) for side in (0, 1)
        ]
        return cgutils.pack_array(builder, halves)

    return types.UniTuple(kind, 2)(array_type, INTS), generate


@primitive(lanes.prefetch, ArrayType, types.Integer)
def _prefetch(array_type: ArrayType, _index: Any) -> Any:
    def generate(context: Any, builder: Any, array: Any, index: Any) -> None:
        address = element_address(context, builder, array_type, array, index, 1)
        function_type = ir.FunctionType(ir.VoidType(), [address.type, INT, INT, INT])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        builder.call(function, [address, INT(0), INT(3), INT(1)])  # to read, into every level, as data

    return types.none(array_type, types.int64), generate


@primitive(lanes.store_columns, ArrayType, types.Integer, types.Integer, ArrayType)
def _store_columns(array_type: ArrayType, _start: Any, _stride: Any, _square: ArrayType) -> Any:
    rounds = (  # (distance between the rows of a pair, picks for its first row, step to those for its second)
        (1, (0, 8, 1, 9, 4, 12, 5, 13), 2),
        (2, (0, 1, 8, 9, 4, 5, 12, 13), 2),
        (4, (0, 1, 2, 3, 8, 9, 10, 11), 4),
    )

    def generate(context: Any, builder: Any, array: Any, start: Any, stride: Any, square: Any) -> None:
        rows = [
            load_at(
                builder, element_address(context, builder, array_type, square, WORD(at), LANES), FLOATS.llvm
            )
            for at in range(0, LANES * LANES, LANES)
        ]
        for distance, picks, step in rounds:
            rows = [
                picked(
                    builder,
                    rows[row & ~distance],
                    rows[row | distance],
                    [pick + step * bool(row & distance) for pick in picks],
                )
                for row in range(LANES)
            ]
        for column, values in zip((0, 2, 1, 3, 4, 6, 5, 7), rows, strict=True):
            at = builder.add(start, builder.mul(stride, WORD(column)))
            store_at(builder, element_address(context, builder, array_type, array, at, LANES), values)

    return types.none(array_type, types.int64, types.int64, array_type), generate


def _call(_address: Any, *argument_types: Any) -> Any:
    def generate(context: Any, builder: Any, address: Any, *arguments: Any) -> None:
        function_type = context.call_conv.get_function_type(types.none, argument_types)
        stage = builder.inttoptr(address, function_type.as_pointer())
        status, _ = context.call_conv.call_function(builder, stage, types.none, argument_types, arguments)
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)

    return types.none(types.int64, *argument_types), generate


for _count in (2, 3):
    primitive(lanes.call, types.Integer, *[types.Any] * _count)(_call)
