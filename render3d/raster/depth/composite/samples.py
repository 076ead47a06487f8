"""Moves colours between lanes of pixels and lanes of samples, and between packed bytes and floats."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from render3d.jit.lanes import LANE_BITS, LANES, Lanes, floats, ints, load, permuted, shuffle, store

Color: TypeAlias = tuple[Lanes, Lanes, Lanes, Lanes]
Combine: TypeAlias = Callable[[Lanes, Lanes], Lanes]

# A little over a half, so that an exact half rounds up whichever way its last bit fell.
_ROUNDING = 0.5 + 2.0**-9


def unpacked(packed: Lanes) -> Color:
    return (
        floats(packed & 255),
        floats((packed >> 8) & 255),
        floats((packed >> 16) & 255),
        floats((packed >> 24) & 255),
    )


def packed_bytes(color: Color) -> Lanes:
    """Takes levels from 0 to 255."""
    red, green, blue, alpha = color
    return (
        ints(red + _ROUNDING)
        | ints(green + _ROUNDING) << 8
        | ints(blue + _ROUNDING) << 16
        | ints(alpha + _ROUNDING) << 24
    )


def straightened(color: Color) -> Color:
    """Undo premultiplication. Added light needs some alpha to show in."""
    red, green, blue, alpha = color
    alpha = np.maximum(np.maximum(red, green), np.maximum(blue, alpha))
    scale = np.where(alpha >= 1 - _ROUNDING, 255 / alpha, 0)
    return red * scale, green * scale, blue * scale, alpha


def lanes_of_mask(bits: int) -> Lanes:
    mask: Lanes = (ints(LANE_BITS) & bits) != 0
    return mask


def looked_up(table: Lanes, index: Lanes) -> Lanes:
    """In a table of 16, which is quicker than a gather."""
    return np.where(index < LANES, permuted(load(table, 0), index), permuted(load(table, LANES), index))


def store_at_samples(samples: Lanes, start: int, pixels: Lanes) -> None:
    """Give all samples of eight pixels in a row their pixel's value."""
    store(samples, start, shuffle(pixels, pixels, (0, 0, 0, 0, 1, 1, 1, 1)))
    store(samples, start + LANES, shuffle(pixels, pixels, (2, 2, 2, 2, 3, 3, 3, 3)))
    store(samples, start + 2 * LANES, shuffle(pixels, pixels, (4, 4, 4, 4, 5, 5, 5, 5)))
    store(samples, start + 3 * LANES, shuffle(pixels, pixels, (6, 6, 6, 6, 7, 7, 7, 7)))


def faded(color: Color, share: Lanes) -> Color:
    return color[0] * share, color[1] * share, color[2] * share, color[3] * share


def paired(color: Color, lane: int) -> Lanes:
    """The RGBA of one lane, then that of the lane four further on: a layer's colour."""
    red, green, blue, alpha = color
    picks = (lane, lane + 8, lane, lane + 8, lane + 4, lane + 12, lane + 4, lane + 12)
    return shuffle(shuffle(red, green, picks), shuffle(blue, alpha, picks), (0, 1, 8, 9, 4, 5, 12, 13))


def per_pixel(samples: Lanes, start: int, combine: Combine) -> Lanes:
    """Combine the four samples of each of eight pixels in a row."""
    first, second = load(samples, start), load(samples, start + LANES)
    return combined(
        first, second, load(samples, start + 2 * LANES), load(samples, start + 3 * LANES), combine
    )


def combined(first: Lanes, second: Lanes, third: Lanes, fourth: Lanes, combine: Combine) -> Lanes:
    values = _in_pairs(_in_pairs(first, second, combine), _in_pairs(third, fourth, combine), combine)
    return shuffle(values, values, (0, 4, 1, 5, 2, 6, 3, 7))


def _in_pairs(a: Lanes, b: Lanes, combine: Combine) -> Lanes:
    return combine(shuffle(a, b, (0, 2, 8, 10, 4, 6, 12, 14)), shuffle(a, b, (1, 3, 9, 11, 5, 7, 13, 15)))
