"""What each step of a program computes, on arrays, with the same bits on every CPU."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from render3d.numeric import elementary
from render3d.numeric.arrays import Floats
from render3d.numeric.portable import round_to_32_bits, sincos
from render3d.scene.colormaps import COLORMAPS, named_channel

_DEGREES = 180 / np.pi


def _power(base: Floats, exponent: Floats) -> Floats:
    # Small whole powers are products, which are exact where the user expects them to be.
    size = np.abs(exponent)
    small = (size <= 4) & (size == np.floor(size))
    result: Any = 1.0
    for factor in range(1, 5):
        result = np.where(size >= factor, result * base, result)
    result = np.where(exponent < 0, 1 / result, result)
    return np.where(small, result, 0.0 if small.all() else _any_power(base, exponent))


def _any_power(base: Floats, exponent: Floats) -> Floats:
    """A power rounded to 32 bits, as are the results below, so that pow(10, 5) and acos(0.5) are whole."""
    size = round_to_32_bits(elementary.power(np.abs(base), exponent))
    size = np.where(np.isinf(base) | (base == 0), np.where((base == 0) == (exponent < 0), np.inf, 0), size)
    parity = np.mod(exponent, 2)
    sign = np.where(base >= 0, 1, np.where(parity == 0, 1, np.where(parity == 1, -1, np.nan)))
    return np.where(np.isnan(base) | np.isnan(exponent), np.nan, sign * size)


def _log(value: Floats) -> Floats:
    result = np.where(value == np.inf, np.inf, round_to_32_bits(elementary.log(value)))
    return np.where(value > 0, result, np.where(value == 0, -np.inf, np.nan))


def _angle(y: Floats, x: Floats) -> Floats:
    """atan2 in degrees. The sign of a zero counts, as in C."""
    y, x = np.clip(y, -1e300, 1e300), np.clip(x, -1e300, 1e300)
    angle = np.where((y == 0) & np.signbit(x), np.pi, elementary.atan2(np.abs(y), x))
    return round_to_32_bits(np.copysign(angle, y) * _DEGREES)


def _tan(angle: Floats) -> Floats:
    sine, cosine = sincos(angle)
    return sine / cosine


def _smoothstep(low: Floats, high: Floats, value: Floats) -> Floats:
    part = np.where(low == high, value >= high, np.clip((value - low) / (high - low), 0, 1))
    result: Floats = part * part * (3 - 2 * part)
    return result


def _random(*keys: Floats) -> Floats:
    """Hash the bits of the keys to [0, 1), with the mixing step of SplitMix64."""
    state: Any = np.uint64(len(keys))
    for key in keys:
        # Adding zero turns -0.0 into 0.0. The bits of a computed NaN vary by CPU.
        bits = np.where(np.isnan(key), np.inf, key + 0.0).view(np.uint64)
        state = (state ^ bits) + np.uint64(0x9E3779B97F4A7C15)
        state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        state = state ^ (state >> np.uint64(31))
    result: Floats = (state >> np.uint64(11)) * 2.0**-53
    return result


def _noise(seed: Floats, *point: Floats) -> Floats:
    """Value noise from -1 to 1: random at whole coordinates, and smooth between them."""
    cells = [np.floor(axis) for axis in point]
    parts = [axis - cell for axis, cell in zip(point, cells, strict=True)]
    fades = [part * part * part * (10 + part * (6 * part - 15)) for part in parts]
    total: Any = 0.0
    for corner in product((0, 1), repeat=len(point)):
        value = _random(seed, *(cell + side for cell, side in zip(cells, corner, strict=True)))
        for fade, side in zip(fades, corner, strict=True):
            value = value * (fade if side else 1 - fade)
        total = total + value
    result: Floats = 2 * total - 1
    return result


def _hsl_channel(offset: Floats, hue: Floats, saturation: Floats, lightness: Floats) -> Floats:
    """One channel of an HSL colour. The offsets of red, green and blue are 0, 8 and 4 twelfths of a turn."""
    place = np.mod(offset + hue / 30, 12)
    lightness = np.clip(lightness, 0, 1)
    reach = np.clip(saturation, 0, 1) * np.minimum(lightness, 1 - lightness)
    result: Floats = lightness - reach * np.clip(np.minimum(place - 3, 9 - place), -1, 1)
    return result


def _least(first: Floats, second: Floats) -> Floats:
    """The minimum, never -0.0: CPUs disagree on which zero is less, and atan2 would show it."""
    result: Floats = np.minimum(first, second) + 0.0
    return result


def _greatest(first: Floats, second: Floats) -> Floats:
    result: Floats = np.maximum(first, second) + 0.0
    return result


def _place(index: Floats, length: int) -> Floats:
    """As in Python, -1 is the last."""
    return np.where(index < 0, np.floor(index) + length, np.floor(index))


def _item(values: Floats, index: Floats) -> Floats:
    place = _place(index, len(values))
    within = (place >= 0) & (place < len(values))
    return np.where(within, values[np.where(within, place, 0).astype(np.intp)], np.nan)


def _pick(index: Floats, *items: Floats) -> Floats:
    place, result = _place(index, len(items)), np.array(np.nan)
    for number, item in enumerate(items):
        result = np.where(place == number, item, result)
    return result


def _as_number(test: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: test(*values).astype(np.float64)


# Scenes call these by name, with this many arguments.
FUNCTIONS: dict[str, tuple[int, Callable[..., Any]]] = {
    "sin": (1, lambda angle: sincos(angle)[0]),
    "cos": (1, lambda angle: sincos(angle)[1]),
    "tan": (1, _tan),
    "asin": (1, lambda value: round_to_32_bits(elementary.asin(value) * _DEGREES)),
    "acos": (1, lambda value: round_to_32_bits(elementary.acos(value) * _DEGREES)),
    "atan": (1, lambda value: _angle(value, np.ones(()))),
    "atan2": (2, _angle),
    "sqrt": (1, np.sqrt),
    "pow": (2, _power),
    "exp": (1, lambda value: round_to_32_bits(elementary.exp(value))),
    "log": (1, _log),
    "abs": (1, np.abs),
    "sign": (1, np.sign),
    "floor": (1, np.floor),
    "ceil": (1, np.ceil),
    "round": (1, lambda value: np.floor(value + 0.5)),
    "fract": (1, lambda value: value - np.floor(value)),
    "mod": (2, np.mod),
    "clamp": (3, lambda value, low, high: _least(np.maximum(value, low), high)),
    "mix": (3, lambda start, end, part: start * (1 - part) + end * part),
    "step": (2, _as_number(np.less_equal)),
    "smoothstep": (3, _smoothstep),
}

OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: function for name, (_, function) in FUNCTIONS.items()},
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "//": np.floor_divide,
    "negate": np.negative,
    "<": _as_number(np.less),
    "<=": _as_number(np.less_equal),
    ">": _as_number(np.greater),
    ">=": _as_number(np.greater_equal),
    "==": _as_number(np.equal),
    "!=": _as_number(np.not_equal),
    "and": _as_number(np.logical_and),
    "or": _as_number(np.logical_or),
    "not": _as_number(np.logical_not),
    "if": lambda test, chosen, otherwise: np.where(test != 0, chosen, otherwise),
    "item": _item,
    "pick": _pick,
    "min": _least,
    "max": _greatest,
    "random": _random,
    "noise": _noise,
    "hsl": _hsl_channel,
    **{f"{name}.{c}": partial(named_channel, name, n) for name in COLORMAPS for n, c in enumerate("rgb")},
}
