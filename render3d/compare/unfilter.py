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

from render3d.compare.scanlines import Filter, Scanlines
from render3d.jit.machine import target_machine

Builder: TypeAlias = Any
Value: TypeAlias = Any

_BYTE, _INDEX = ir.IntType(8), ir.IntType(64)
_PIXEL = ir.VectorType(_BYTE, 4)
_PIXELS_AT_ONCE = 8
_PIXELS_AFTER_A_MISS = 32
_compiling = threading.Lock()


def unfilter(lines: Scanlines, guess: bytearray | None = None) -> bytearray:
    """The RGBA pixels of RGB or RGBA lines.

    `guess` is another picture's pixels, and without one each row is guessed to be like the row above. It
    changes only the speed: wherever it is right, no pixel has to wait for the one before it.
    """
    height, width, channels = lines.shape
    # The loop checks no bounds.
    if min(height, width) < 1 or channels not in (3, 4) or len(lines.data) != height * (1 + width * channels):
        raise ValueError(f"{len(lines.data)} bytes are not lines of shape {lines.shape}")
    pixels, zeros = bytearray(4 * height * width), bytearray(4 * width)
    guessed = _address(guess) if guess and len(guess) == len(pixels) else None
    with _compiling:
        kernel, _ = _compile(channels)
    kernel(_address(lines.data), _address(pixels), guessed, _address(zeros), height, width)
    return pixels


def _address(buffer: bytearray) -> object:
    return ctypes.byref(ctypes.c_char.from_buffer(buffer))


@functools.cache
def _compile(channels: int) -> tuple[Callable[..., None], object]:
    """The function, and the engine that owns its code."""
    machine, module = target_machine(), llvm.parse_assembly(str(_build(channels)))
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()  # puts the variables in registers
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    engine = llvm.create_mcjit_compiler(module, machine)
    prototype = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 4, ctypes.c_int64, ctypes.c_int64)
    return prototype(engine.get_function_address("unfilter")), engine


def _build(channels: int) -> Any:
    signature = ir.FunctionType(ir.VoidType(), [ir.PointerType()] * 4 + [_INDEX] * 2)
    function = ir.Function(ir.Module(), signature, "unfilter")
    lines, pixels, guesses, zeros, height, width = function.args
    b = ir.IRBuilder(function.append_basic_block())
    y, x, last_left, last_above = map(b.alloca, (_INDEX, _INDEX, _PIXEL, _PIXEL))

    b.store(_INDEX(0), y)
    with _steps(b, y, 1, height):
        line = _at(b, lines, b.mul(b.load(y), b.add(b.mul(width, _INDEX(channels)), _INDEX(1))))
        kind = b.load(line, typ=_BYTE)
        row, guessed_row = (_at(b, picture, b.mul(b.load(y), width), 4) for picture in (pixels, guesses))
        row_above = b.select(b.icmp_signed("==", b.load(y), _INDEX(0)), zeros, _at(b, row, b.neg(width), 4))
        guessed_row = b.select(b.icmp_unsigned("==", guesses, guesses.type(None)), row_above, guessed_row)
        needs_left = b.and_(*(b.icmp_signed("!=", kind, _BYTE(f.value)) for f in (Filter.NONE, Filter.UP)))
        for variable in (x, last_left, last_above):
            b.store(variable.allocated_type(None), variable)

        def decode(count: int, end: Value) -> None:
            """`count` pixels a step. Several take their left neighbours from the guess, until it errs."""
            with _steps(b, x, count, end) as done:
                residuals = _load(b, _at(b, _at(b, line, _INDEX(1)), b.load(x), channels), count, channels)
                above, guess = (_load(b, _at(b, r, b.load(x), 4), count, 4) for r in (row_above, guessed_row))
                left, corner = _shift_in(b, b.load(last_left), guess), _shift_in(b, b.load(last_above), above)
                values = b.add(residuals, _predict(b, kind, left, above, corner))
                rgba = b.or_(values, values.type([0, 0, 0, 255 if channels == 3 else 0] * count))
                if count > 1:
                    with b.if_then(b.and_(needs_left, _differ(b, rgba, guess))):
                        b.branch(done)
                b.store(rgba, _at(b, row, b.load(x), 4), align=1)
                # A left pixel taken from `values` makes each step wait for the one before.
                for variable, source in ((last_left, guess if count > 1 else values), (last_above, above)):
                    b.store(_pick(b, source, source, range(4 * count - 4, 4 * count)), variable)

        with _while(b, lambda: b.icmp_signed("<", b.load(x), width)):
            decode(_PIXELS_AT_ONCE, width)
            retry = b.add(b.load(x), _INDEX(_PIXELS_AFTER_A_MISS))
            decode(1, b.select(b.icmp_signed("<", retry, width), retry, width))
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
def _while(b: Builder, condition: Callable[[], Value]) -> Iterator[Value]:
    """Gives the block after the loop."""
    test, body, done = (b.append_basic_block() for _ in range(3))
    b.branch(test)
    b.position_at_end(test)
    b.cbranch(condition(), body, done)
    b.position_at_end(body)
    yield done
    b.branch(test)
    b.position_at_end(done)


@contextmanager
def _steps(b: Builder, index: Value, step: int, end: Value) -> Iterator[Value]:
    """Loop while a whole step fits before `end`."""
    with _while(b, lambda: b.icmp_signed("<=", b.add(b.load(index), _INDEX(step)), end)) as done:
        yield done
        b.store(b.add(b.load(index), _INDEX(step)), index)


def _at(b: Builder, start: Value, index: Value, item_bytes: int = 1) -> Value:
    return b.gep(start, [index], source_etype=ir.ArrayType(_BYTE, item_bytes))


def _load(b: Builder, address: Value, count: int, channels: int) -> Value:
    """Exactly `count` pixels, in four lanes each. The fourth lane of RGB holds nothing of use."""
    # By way of a number, since LLVM makes slow code of vectors of odd lengths.
    number = b.zext(b.load(address, typ=ir.IntType(8 * channels * count), align=1), ir.IntType(32 * count))
    packed = b.bitcast(number, ir.VectorType(_BYTE, 4 * count))
    return _pick(b, packed, packed, [lane // 4 * channels + lane % 4 for lane in range(4 * count)])


def _differ(b: Builder, first: Value, second: Value) -> Value:
    bits = b.bitcast(b.icmp_signed("!=", first, second), ir.IntType(first.type.count))
    return b.icmp_signed("!=", bits, bits.type(0))


def _shift_in(b: Builder, pixel: Value, values: Value) -> Value:
    """`values` moved one pixel to the right, with `pixel` in front."""
    lanes = values.type.count
    repeated = _pick(b, pixel, pixel, [lane % 4 for lane in range(lanes)])
    return _pick(b, repeated, values, [*range(4), *range(lanes, 2 * lanes - 4)])


def _pick(b: Builder, first: Value, second: Value, lanes: Sequence[int]) -> Value:
    """The lanes of `second` are numbered on from those of `first`."""
    return b.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(lanes))(list(lanes)))
