"""Exponentials, logarithms and inverse trigonometry that give the same bits on every CPU.

IEEE 754 leaves the system's own functions free to differ, so these are polynomials of exact operations. They
take float arrays or the lanes of a kernel, and are good to a few units in the last place. Angles are radians.
"""

import math

import numpy as np

from render3d.jit.lanes import floats, ints
from render3d.numeric.arrays import Floats

_LN2 = 0.6931471805599453
_LN2_HIGH, _LN2_LOW = 0.693359375, -2.1219444005469057e-4  # whole multiples of the first are exact
_EXP_SERIES = tuple(1 / math.factorial(k) for k in reversed(range(14)))
_ATANH_SERIES = tuple(1 / (2 * k + 1) for k in reversed(range(11)))
_SINE_SERIES = tuple((-1) ** k / math.factorial(2 * k + 1) for k in reversed(range(11)))
_ATAN_SERIES = tuple((-1) ** k / (2 * k + 1) for k in reversed(range(11)))


def polynomial(coefficients: tuple[float, ...], x: Floats) -> Floats:
    """By Horner's rule, from the highest power down."""
    total = np.full_like(x, 0.0)
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


def exp(x: Floats) -> Floats:
    x = np.minimum(np.maximum(x, -1000.0), 1000.0)
    doublings = np.floor(x * (1 / _LN2) + 0.5)
    rest = x - doublings * _LN2_HIGH - doublings * _LN2_LOW
    result: Floats = np.ldexp(polynomial(_EXP_SERIES, rest), ints(doublings))
    return result


def log(x: Floats) -> Floats:
    """The natural logarithm of positive, finite numbers."""
    mantissa, exponent = np.frexp(x)
    low = mantissa < 0.7071067811865476
    mantissa = np.where(low, mantissa + mantissa, mantissa)
    doublings = floats(np.where(low, exponent - 1, exponent)) + np.full_like(x, 0.0)
    ratio = (mantissa - 1) / (mantissa + 1)
    result: Floats = doublings * _LN2_HIGH + (
        doublings * _LN2_LOW + 2 * ratio * polynomial(_ATANH_SERIES, ratio * ratio)
    )
    return result


def power(base: Floats, exponent: Floats) -> Floats:
    """For a base from 0 up; a base of 0 gives 0."""
    positive = base > 0
    return np.where(positive, exp(exponent * log(np.where(positive, base, 1.0))), 0.0)


def cos_of_turns(turns: Floats) -> Floats:
    """The cosine of an angle in whole turns."""
    quarter = (0.25 - np.abs(turns - np.floor(turns + 0.5))) * math.tau
    return quarter * polynomial(_SINE_SERIES, quarter * quarter)


def atan2(y: Floats, x: Floats) -> Floats:
    """The angle of a finite point, from -pi to pi; 0 at the origin."""
    across, up = np.abs(x), np.abs(y)
    larger = np.maximum(across, up)
    slope = np.minimum(across, up) / np.where(larger > 0, larger, 1.0)
    # Halving the angle twice brings it to where the series is short.
    slope = slope / (1 + np.sqrt(1 + slope * slope))
    slope = slope / (1 + np.sqrt(1 + slope * slope))
    angle = 4 * slope * polynomial(_ATAN_SERIES, slope * slope)
    angle = np.where(up > across, math.pi / 2 - angle, angle)
    angle = np.where(x < 0, math.pi - angle, angle)
    return np.where(y < 0, 0 - angle, angle)


def asin(x: Floats) -> Floats:
    return atan2(x, np.sqrt((1 - x) * (1 + x)))


def acos(x: Floats) -> Floats:
    return atan2(np.sqrt((1 - x) * (1 + x)), x)
