"""Directional albedos: how much of the light from all around a BRDF reflects toward the eye.

Each table is integrated from its BRDF on first use. Its columns go by the square root of the eye's cosine,
its rows by roughness, and each word holds two values of 15 bits.
"""

import functools
import math
from collections.abc import Callable

import numpy as np

from render3d.jit.lanes import Lanes, floats, gather_pairs, ints
from render3d.numeric.arrays import Floats, Ints
from render3d.numeric.portable import sincos
from render3d.shading.microfacet import SMALLEST_ALPHA, ggx_visibility, schlick_weight
from render3d.shading.sheen import sheen_brdf
from render3d.shading.vectors import saturate

_CELLS = 15
_ONE = 2**15 - 1
_SAMPLES = 233


def look_up_albedo(table: Lanes, eye_cosine: Floats, roughness: Floats) -> tuple[Floats, Floats]:
    """Both values of a table, for arrays and lanes alike."""
    x, y = np.sqrt(saturate(eye_cosine)) * _CELLS, saturate(roughness) * _CELLS
    column, row = np.minimum(ints(x), _CELLS - 1), np.minimum(ints(y), _CELLS - 1)
    right, lower, index = x - floats(column), y - floats(row), row * (_CELLS + 1) + column
    (a, b), (c, d) = gather_pairs(table, index), gather_pairs(table, index + (_CELLS + 1))
    first = _bilinear(a & _ONE, b & _ONE, c & _ONE, d & _ONE, right, lower)
    return first, _bilinear(a >> 16, b >> 16, c >> 16, d >> 16, right, lower)


def _bilinear(a: Lanes, b: Lanes, c: Lanes, d: Lanes, right: Floats, lower: Floats) -> Floats:
    above, below = floats(a) + floats(b - a) * right, floats(c) + floats(d - c) * right
    return (above + (below - above) * lower) * (1 / _ONE)


@functools.cache
def ggx_albedo(fresnel: Callable[[Floats], Floats] = schlick_weight) -> Ints:
    """The split sum's scale and bias: the factors of the reflectances head on and at a grazing angle."""
    eye_sine, eye_cosine, roughness, quantile, turn = _grid()
    alpha = np.maximum(roughness * roughness, SMALLEST_ALPHA)
    # Halfway vectors are drawn from the distribution, which then cancels.
    squared = (1 - quantile) / (1 + (alpha * alpha - 1) * quantile)
    halfway_cosine = np.sqrt(squared)
    between = np.sqrt(1 - squared) * turn * eye_sine + halfway_cosine * eye_cosine
    light_cosine = np.maximum(2 * between * halfway_cosine - eye_cosine, 0)
    weight = 4 * ggx_visibility(light_cosine, eye_cosine, alpha) * light_cosine * between / halfway_cosine
    bias = (weight * fresnel(between)).mean(axis=2)
    return _packed(weight.mean(axis=2) - bias, bias)


@functools.cache
def sheen_albedo() -> Ints:
    eye_sine, eye_cosine, roughness, light_cosine, turn = _grid()
    between = np.sqrt(1 - light_cosine * light_cosine) * turn * eye_sine + light_cosine * eye_cosine
    halfway_cosine = (light_cosine + eye_cosine) / np.sqrt(2 + 2 * between)
    albedo = (2 * light_cosine * sheen_brdf(halfway_cosine, light_cosine, eye_cosine, roughness)).mean(axis=2)
    return _packed(albedo, 0 * albedo)


def _grid() -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """The eye's sine and cosine by column, roughness by row, and a Fibonacci lattice along the last axis."""
    steps, numbers = np.arange(_CELLS + 1) / _CELLS, np.arange(_SAMPLES)
    cosine = np.maximum(steps * steps, 1e-3)[:, None]
    turn = sincos((numbers * (math.sqrt(5) - 1) / 2 % 1) * 180)[1]
    return np.sqrt(1 - cosine * cosine), cosine, steps[:, None, None], (numbers + 0.5) / _SAMPLES, turn


def _packed(first: Floats, second: Floats) -> Ints:
    low, high = (np.rint(np.clip(values, 0, 1) * _ONE).astype(np.int32) for values in (first, second))
    return (low | high << 16).reshape(-1)
