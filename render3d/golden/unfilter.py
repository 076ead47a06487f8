"""Undoes the filters of a PNG's rows, in a loop that LLVM compiles on first use.

Most filters predict a pixel from the one to its left, which numpy cannot do and Pillow does slowly. numba
would take seconds to compile the loop, and `compare` often runs once on a machine with no cache. Built with
llvmlite alone, it is ready in a few hundredths of a second.
"""

import ctypes
import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import llvmlite.binding as llvm
from llvmlite import ir

from render3d.golden.scanlines import Filter, Scanlines
from render3d.raster.depth.jit.machine import target_machine

Builder: TypeAlias = Any
Value: TypeAlias = Any

_BYTE, _INDEX = ir.IntType(8), ir.IntType(64)
_PIXEL = ir.VectorType(_BYTE, 4)
_PIXELS_AT_ONCE = 8
_compiling = threading.Lock()


def unfilter(lines: Scanlines, guess: Scanlines | None = None) -> None:
    """Turn the lines, in place, into lines with no filter: the pixels themselves.

    `guess` is a picture that is already unfiltered. It changes only the speed: as far along each row as it is
    right, no pixel has to wait for the one before it.
    """
    height, width, channels = lines.shape
    assert len(lines.data) == height * (1 + width * channels)  # the loop checks no bounds
    if guess is None or (guess.shape, len(guess.data)) != (lines.shape, len(lines.data)):
        guess = lines
    with _compiling:
        kernel, _ = _compile(channels)
    buffers = lines.data, guess.data, bytearray(width * channels)
    kernel(*(ctypes.byref(ctypes.c_char.from_buffer(each)) for each in buffers), height, width * channels)


@functools.cache
def _compile(channels: int) -> tuple[Callable[..., None], object]:
    """The function, and the engine that owns its code."""
    machine, module = target_machine(), llvm.parse_assembly(str(_build(channels)))
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()  # puts the variables in registers
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    engine = llvm.create_mcjit_compiler(module, machine)
    prototype = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 3, ctypes.c_int64, ctypes.c_int64)
    return prototype(engine.get_function_address("unfilter")), engine


def _build(channels: int) -> Any:
    signature = ir.FunctionType(ir.VoidType(), [ir.PointerType()] * 3 + [_INDEX] * 2)
    function = ir.Function(ir.Module(), signature, "unfilter")
    lines, guesses, zeros, height, row_bytes = function.args
    b = ir.IRBuilder(function.append_basic_block())
    y, x, last_left, last_above = map(b.alloca, (_INDEX, _INDEX, _PIXEL, _PIXEL))
    stride = b.add(row_bytes, _INDEX(1))

    b.store(_INDEX(0), y)
    with _steps(b, y, 1, height):
        start = b.mul(b.load(y), stride)
        kind = b.load(_at(b, lines, start), typ=_BYTE)
        b.store(_BYTE(Filter.NONE.value), _at(b, lines, start))
        row, guessed_row = (_at(b, picture, b.add(start, _INDEX(1))) for picture in (lines, guesses))
        row_above = b.select(b.icmp_signed("==", start, _INDEX(0)), zeros, _at(b, row, b.neg(stride)))
        for variable in (x, last_left, last_above):
            b.store(variable.allocated_type(None), variable)

        # Many pixels a step until the guess proves wrong, and the rest of the row one by one.
        for pixels in (_PIXELS_AT_ONCE, 1):
            count = pixels * channels
            with _steps(b, x, count, row_bytes) as done:
                residuals, above, guess = (
                    _load(b, _at(b, source, b.load(x)), count, 4 * pixels)
                    for source in (row, row_above, guessed_row)
                )
                left = _shift_in(b, b.load(last_left), guess, channels)
                corner = _shift_in(b, b.load(last_above), above, channels)
                values = b.add(residuals, _predict(b, kind, left, above, corner))
                if pixels > 1:
                    needs_guess = b.icmp_signed("!=", kind, _BYTE(Filter.UP.value))
                    with b.if_then(b.and_(needs_guess, _differ(b, values, guess, count))):
                        b.branch(done)
                _store(b, values, _at(b, row, b.load(x)), count)
                # A left pixel taken from `values` makes each step wait for the one before.
                for variable, source in ((last_left, guess if pixels > 1 else values), (last_above, above)):
                    b.store(_pick(b, source, source, range(count - channels, count - channels + 4)), variable)
    b.ret_void()
    return function.module


def _predict(b: Builder, kind: Value, left: Value, above: Value, corner: Value) -> Value:
    predictors: dict[Filter, Callable[[], Value]] = {
        Filter.NONE: lambda: left.type(0),
        Filter.SUB: lambda: left,
        Filter.UP: lambda: above,
        Filter.AVERAGE: lambda: b.add(b.and_(left, above), b.lshr(b.xor(left, above), left.type(1))),
        Filter.PAETH: lambda: _paeth(b, left, above, corner),
    }
    blocks, done = [b.append_basic_block() for _ in predictors], b.append_basic_block()
    switch = b.switch(kind, blocks[0])
    b.position_at_end(done)
    prediction = b.phi(left.type)
    for block, (number, predictor) in zip(blocks, predictors.items(), strict=True):
        switch.add_case(number.value, block)
        b.position_at_end(block)
        prediction.add_incoming(predictor(), block)
        b.branch(done)
    b.position_at_end(done)
    return prediction


def _paeth(b: Builder, left: Value, above: Value, corner: Value) -> Value:
    """A corner in the middle third between the other two picks itself, and any other the farther of them."""

    def larger(first: Value, second: Value) -> Value:
        return b.select(b.icmp_unsigned(">", first, second), first, second)

    def excess(first: Value, second: Value) -> Value:
        return b.sub(larger(first, second), second)

    def at_most_half(part: Value, whole: Value) -> Value:
        return b.icmp_unsigned("<=", part, excess(whole, part))

    low, high = b.select(b.icmp_unsigned("<", left, above), left, above), larger(left, above)
    from_low, to_high = excess(corner, low), excess(high, corner)
    upper = b.select(at_most_half(to_high, from_low), low, corner)
    return b.select(at_most_half(from_low, to_high), high, upper)


@contextmanager
def _steps(b: Builder, index: Value, step: int, end: Value) -> Iterator[Value]:
    """Loop while a whole step fits before `end`. Gives the block after the loop."""
    test, body, done = (b.append_basic_block() for _ in range(3))
    b.branch(test)
    b.position_at_end(test)
    following = b.add(b.load(index), _INDEX(step))
    b.cbranch(b.icmp_signed("<=", following, end), body, done)
    b.position_at_end(body)
    yield done
    b.store(following, index)
    b.branch(test)
    b.position_at_end(done)


def _at(b: Builder, start: Value, offset: Value) -> Value:
    return b.gep(start, [offset], source_etype=_BYTE)


def _load(b: Builder, address: Value, count: int, lanes: int) -> Value:
    """Exactly `count` bytes. RGB leaves lanes spare, since LLVM makes slow code of vectors of odd lengths."""
    number = b.zext(b.load(address, typ=ir.IntType(8 * count), align=1), ir.IntType(8 * lanes))
    return b.bitcast(number, ir.VectorType(_BYTE, lanes))


def _store(b: Builder, values: Value, address: Value, count: int) -> None:
    number = b.bitcast(values, ir.IntType(8 * values.type.count))
    b.store(b.trunc(number, ir.IntType(8 * count)), address, align=1)


def _differ(b: Builder, first: Value, second: Value, count: int) -> Value:
    bits = b.bitcast(b.icmp_signed("!=", first, second), ir.IntType(first.type.count))
    return b.icmp_signed("!=", b.trunc(bits, ir.IntType(count)), ir.IntType(count)(0))


def _shift_in(b: Builder, pixel: Value, values: Value, channels: int) -> Value:
    """`values` moved one pixel to the right, with `pixel` in front."""
    if values.type == _PIXEL:
        return pixel
    lanes = values.type.count
    repeated = _pick(b, pixel, pixel, [lane % 4 for lane in range(lanes)])
    return _pick(b, repeated, values, [*range(channels), *range(lanes, 2 * lanes - channels)])


def _pick(b: Builder, first: Value, second: Value, lanes: Sequence[int]) -> Value:
    """The lanes of `second` are numbered on from those of `first`."""
    return b.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(lanes))(list(lanes)))
