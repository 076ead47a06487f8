"""Teaches numba the records of `pipeline/records.py` and the arrays in them.

A record is one pointer, and an array a pointer and a length. numba's own arrays carry shapes, strides and
reference counts through every call, which the kernels would pay for in compile time and in each inner loop.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, from_dtype, types
from numba.core import cgutils, imputils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import models, register_model

from render3d.jit.primitive import primitive
from render3d.jit.records import Member, Record

BYTE, WORD = ir.IntType(8), ir.IntType(64)


class RecordType(types.Type):
    def __init__(self, record: type[Record]) -> None:
        self.record = record
        super().__init__(f"{record.__module__}.{record.__name__}")  # numba takes types of one name for one


class ArrayType(types.Type):
    def __init__(self, element: Any) -> None:
        self.member = Member(element)
        super().__init__(f"{element.__module__}.{element.__name__}s")


register_model(RecordType)(models.OpaqueModel)


@register_model(ArrayType)
class _ArrayModel(models.PrimitiveModel):
    def __init__(self, manager: Any, array_type: ArrayType) -> None:
        super().__init__(manager, array_type, ir.LiteralStructType([BYTE.as_pointer(), WORD]))


def element_address(
    context: Any, builder: Any, array_type: ArrayType, array: Any, index: Any, span: int
) -> Any:
    """The address of `span` elements from `index`."""
    if config.BOUNDSCHECK:
        length = builder.extract_value(array, 1)
        beyond = builder.icmp_signed(">", builder.add(index, WORD(span)), length)
        with cgutils.if_unlikely(builder, builder.or_(builder.icmp_signed("<", index, WORD(0)), beyond)):
            context.call_conv.return_user_exc(builder, IndexError, ())
    offset = builder.mul(index, WORD(array_type.member.element_dtype.itemsize))
    return builder.gep(builder.extract_value(array, 0), [offset], inbounds=True)


def load_at(builder: Any, address: Any, value_type: Any) -> Any:
    return builder.load(builder.bitcast(address, value_type.as_pointer()), align=1)


def store_at(builder: Any, address: Any, value: Any) -> None:
    builder.store(value, builder.bitcast(address, value.type.as_pointer()), align=1)


def _value_type(member: Member) -> Any:
    if member.stored_elsewhere or member.count is not None:
        return ArrayType(member.element)
    if issubclass(member.element, Record):
        return RecordType(member.element)
    return types.int64 if issubclass(member.element, np.integer) else from_dtype(member.dtype)


def _read(context: Any, builder: Any, member: Member, address: Any) -> Any:
    value_type = _value_type(member)
    if isinstance(value_type, RecordType):
        return address
    if not isinstance(value_type, ArrayType):
        stored = from_dtype(member.dtype)
        return context.cast(
            builder, load_at(builder, address, context.get_data_type(stored)), stored, value_type
        )
    if member.count is not None:
        return cgutils.make_anonymous_struct(builder, [address, WORD(member.count)])
    parts = [
        load_at(builder, address, BYTE.as_pointer()),
        load_at(builder, builder.gep(address, [WORD(8)]), WORD),
    ]
    for part in parts:  # only Python sets pointers, so loops need not read them again after each store
        part.set_metadata("invariant.load", builder.module.add_metadata([]))
    return cgutils.make_anonymous_struct(builder, parts)


def _write(context: Any, builder: Any, member: Member, address: Any, value: Any, value_type: Any) -> None:
    store_at(builder, address, context.cast(builder, value, value_type, from_dtype(member.dtype)))


def _field_address(builder: Any, record_type: RecordType, record: Any, name: str) -> Any:
    fields: Any = record_type.record.dtype.fields
    return builder.gep(record, [WORD(fields[name][1])], inbounds=True)


@infer_getattr
class _Fields(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, record_type: RecordType, name: str) -> Any:
        return _value_type(record_type.record.members[name])


@imputils.lower_getattr_generic(RecordType)
def _get_field(context: Any, builder: Any, record_type: RecordType, record: Any, name: str) -> Any:
    address = _field_address(builder, record_type, record, name)
    return _read(context, builder, record_type.record.members[name], address)


@imputils.lower_setattr_generic(RecordType)
def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (record_type, value_type), (record, value) = signature.args, arguments
    address = _field_address(builder, record_type, record, name)
    _write(context, builder, record_type.record.members[name], address, value, value_type)


@primitive(operator.getitem, ArrayType, types.Integer)
def _get_element(array_type: ArrayType, _index: Any) -> Any:
    def generate(context: Any, builder: Any, array: Any, index: Any) -> Any:
        return _read(
            context,
            builder,
            array_type.member,
            element_address(context, builder, array_type, array, index, 1),
        )

    return _value_type(array_type.member)(array_type, types.int64), generate


@primitive(operator.setitem, ArrayType, types.Integer, types.Number)
def _set_element(array_type: ArrayType, _index: Any, value_type: Any) -> Any:
    def generate(context: Any, builder: Any, array: Any, index: Any, value: Any) -> None:
        address = element_address(context, builder, array_type, array, index, 1)
        _write(context, builder, array_type.member, address, value, value_type)

    return types.none(array_type, types.int64, value_type), generate


@primitive(len, ArrayType)
def _length(array_type: ArrayType) -> Any:
    return types.int64(array_type), lambda _context, builder, array: builder.extract_value(array, 1)
