"""Sines, cosines and random numbers that give the same bits on every CPU.

IEEE 754 fixes the result of + - * / and sqrt, but not of sin, exp, log or pow, and BLAS sums in an order
of its own. Whatever decides a pixel comes from here, or from `elementary.py`, instead.
"""

import hashlib
import math

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from render3d.numeric.arrays import Floats

_SINE_SERIES = [(-1) ** k / math.factorial(2 * k + 1) for k in reversed(range(8))]
_AT_ONCE = 1 << 17  # with more, each of thirty passes would miss the CPU's cache


def sincos(degrees: ArrayLike, dtype: DTypeLike = np.float64) -> tuple[Floats, Floats]:
    """Sine and cosine to about the last bit of `dtype`, exact at multiples of 90 degrees."""
    angle = np.asarray(degrees, dtype=np.float64)
    if angle.size > _AT_ONCE:
        blocks = np.array_split(angle.reshape(-1), -(-4 * angle.size // _AT_ONCE))
        sines, cosines = zip(*(sincos(block, dtype) for block in blocks), strict=True)
        return np.concatenate(sines).reshape(angle.shape), np.concatenate(cosines).reshape(angle.shape)
    quarters = np.rint(angle / 90)
    radians = (angle - 90 * quarters).astype(dtype, copy=False).clip(-45, 45) * (math.pi / 180)
    square, series = radians * radians, _SINE_SERIES[-radians.itemsize :]  # a term for each byte
    sine = square * series[0]
    for coefficient in series[1:-1]:
        sine += coefficient
        sine *= square
    sine *= radians
    sine += radians
    cosine = np.sqrt(1 - sine * sine)
    # Turn by the whole quarters, whose own sine and cosine are 0, 1 or -1.
    quadrant = (quarters - 4 * np.floor(quarters * 0.25)).astype(dtype, copy=False)
    quarter_sine, quarter_cosine = 1 - np.abs(quadrant - 1), np.abs(quadrant - 2) - 1
    return sine * quarter_cosine + cosine * quarter_sine, cosine * quarter_cosine - sine * quarter_sine


def round_to_32_bits(values: ArrayLike) -> Floats:
    """Keep 32 bits of each float64's mantissa."""
    mantissa, exponent = np.frexp(np.asarray(values, dtype=np.float64))
    rounded: Floats = np.ldexp(np.rint(mantissa * 2.0**32), exponent - 32)
    return rounded


def uniform(key: tuple[int | str, ...], *shape: int) -> Floats:
    """Random values in [0, 1) that depend on `key` alone. A longer first axis keeps the earlier values."""
    seed = int.from_bytes(hashlib.sha256(repr(key).encode()).digest())
    # numpy guarantees the raw stream of a bit generator, but not its distributions.
    bits = np.random.PCG64(seed).random_raw(shape)
    values: Floats = (bits >> np.uint64(11)) * 2.0**-53
    return values
