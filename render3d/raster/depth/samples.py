"""Moves colours between lanes of pixels and lanes of samples."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from render3d.image.packing import Color
from render3d.jit.lanes import LANE_BITS, LANES, Lanes, ints, load, permuted, shuffle, store
from render3d.raster.depth.records.job import Layer

Combine: TypeAlias = Callable[[Lanes, Lanes], Lanes]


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


def paired(color: Color, lane: int) -> Lanes:
    """The RGBA of one lane, then that of the lane four further on: a layer's colour."""
    red, green, blue, alpha = color
    picks = (lane, lane + 8, lane, lane + 8, lane + 4, lane + 12, lane + 4, lane + 12)
    return shuffle(shuffle(red, green, picks), shuffle(blue, alpha, picks), (0, 1, 8, 9, 4, 5, 12, 13))


def store_in_pairs(pairs: Lanes, color: Color) -> None:
    """Eight fragments, as the colours of four layers."""
    apart = _pairs_apart(color[0]), _pairs_apart(color[1]), _pairs_apart(color[2]), _pairs_apart(color[3])
    for pair in range(4):
        store(pairs, pair * LANES, paired(apart, pair))


def _pairs_apart(values: Lanes) -> Lanes:
    return shuffle(values, values, (0, 2, 4, 6, 1, 3, 5, 7))


def layer_color(layer: Layer) -> Color:
    """At each sample of its cell."""
    return unpaired(load(layer.color, 0))


def unpaired(pairs: Lanes) -> Color:
    """The inverse of `paired`: the values of two pixels, at each of their samples."""
    return (
        shuffle(pairs, pairs, (0, 0, 0, 0, 4, 4, 4, 4)),
        shuffle(pairs, pairs, (1, 1, 1, 1, 5, 5, 5, 5)),
        shuffle(pairs, pairs, (2, 2, 2, 2, 6, 6, 6, 6)),
        shuffle(pairs, pairs, (3, 3, 3, 3, 7, 7, 7, 7)),
    )


def per_pixel(samples: Lanes, start: int, combine: Combine) -> Lanes:
    """Combine the four samples of each of eight pixels in a row."""
    first, second = load(samples, start), load(samples, start + LANES)
    return combined(
        first, second, load(samples, start + 2 * LANES), load(samples, start + 3 * LANES), combine
    )


def combined(first: Lanes, second: Lanes, third: Lanes, fourth: Lanes, combine: Combine) -> Lanes:
    values = _in_pairs(_in_pairs(first, second, combine), _in_pairs(third, fourth, combine), combine)
    return shuffle(values, values, (0, 4, 1, 5, 2, 6, 3, 7))


def across_lanes(values: Lanes, combine: Combine) -> Lanes:
    """All eight combined, in every lane."""
    values = combine(values, shuffle(values, values, (4, 5, 6, 7, 0, 1, 2, 3)))
    values = combine(values, shuffle(values, values, (2, 3, 0, 1, 6, 7, 4, 5)))
    return combine(values, shuffle(values, values, (1, 0, 3, 2, 5, 4, 7, 6)))


def _in_pairs(a: Lanes, b: Lanes, combine: Combine) -> Lanes:
    return combine(shuffle(a, b, (0, 2, 8, 10, 4, 6, 12, 14)), shuffle(a, b, (1, 3, 9, 11, 5, 7, 13, 15)))
