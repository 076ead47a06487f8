"""The backdrop: the frame as it is without its glass, in ever more blurred levels for rough glass to read."""

import numpy as np

from render3d.image.packing import Color, faded, unpacked
from render3d.jit.lanes import (
    LANE_NUMBERS,
    LANES,
    Lanes,
    floats,
    from_bits,
    gather,
    gather_pairs,
    ints,
    mask_bits,
    store,
)
from render3d.raster.depth.records.job import Backdrop, Job
from render3d.raster.depth.records.tile import TILE_WIDTH
from render3d.raster.depth.samples import looked_up
from render3d.shading.vectors import Vector, added, saturate, scaled, splat

_ALTERNATE_BYTES = 0x00FF00FF
_TENT = (1, 3, 3, 1)


def blur_backdrop(backdrop: Backdrop) -> None:
    """Make each level from the one before, at half its size."""
    texels, width, height = backdrop.texels, backdrop.width, backdrop.height
    for level in range(1, backdrop.levels):
        source, target = backdrop.level_starts[level - 1], backdrop.level_starts[level]
        half_width, half_height = (width + 1) >> 1, (height + 1) >> 1
        for y in range(half_height):
            for x in range(0, half_width, LANES):
                red_blue = green_alpha = ints(0x00200020)
                for down in range(4):
                    row = source + min(max(2 * y + down - 1, 0), height - 1) * width
                    for across in range(4):
                        column = np.minimum(
                            np.maximum((ints(LANE_NUMBERS) + x) * 2 + (across - 1), 0), width - 1
                        )
                        texel, weight = gather(texels, column + row), _TENT[down] * _TENT[across]
                        red_blue += (texel & _ALTERNATE_BYTES) * weight
                        green_alpha += (texel >> 8 & _ALTERNATE_BYTES) * weight
                # The lanes past a row's end land where the next row, or the next level, is yet to be written.
                mean = red_blue >> 6 & _ALTERNATE_BYTES | (green_alpha >> 6 & _ALTERNATE_BYTES) << 8
                store(texels, target + y * half_width + x, mean)
        width, height = half_width, half_height


def backdrop_at(backdrop: Backdrop, x: Lanes, y: Lanes, blur: Lanes) -> Color:
    """Premultiplied sRGB levels at places in pixels. `blur` goes from 0, sharp, to 1."""
    place = np.minimum(saturate(blur) * backdrop.blur_levels, backdrop.levels - 1)
    level = ints(place)
    share = place - floats(level)
    color = _bilinear(backdrop, x, y, level, 1 - share)
    if mask_bits(share > 0):
        color = _sum(color, _bilinear(backdrop, x, y, np.minimum(level + 1, backdrop.levels - 1), share))
    return color


def nearness_at(job: Job, backdrop: Backdrop, x: Lanes, y: Lanes) -> Lanes:
    """The greatest among the four pixels that a sharp lookup reads."""
    nearest = ints(0)
    for corner in range(4):
        column, row = (
            _within(x + ((corner & 1) - 0.5), job.width - 1),
            _within(y + ((corner >> 1) - 0.5), job.height - 1),
        )
        index = ints(row) * (job.columns * TILE_WIDTH) + ints(column)
        nearest = np.maximum(nearest, gather(backdrop.nearness, index))
    return from_bits(nearest)


def overexposure_at(job: Job, backdrop: Backdrop, x: Lanes, y: Lanes, blur: Lanes) -> Vector:
    """The light beyond white. It has no blurred levels, so it fades as a blur would thin it out."""
    levels, size = saturate(blur) * backdrop.blur_levels, len(backdrop.overexposure) // 3
    x, y = _within(x - 0.5, job.width - 1), _within(y - 0.5, job.height - 1)
    right, lower, total = x - np.floor(x), y - np.floor(y), splat(floats(0))
    for corner in range(4):
        column = np.minimum(ints(x) + (corner & 1), job.width - 1)
        at = np.minimum(ints(y) + (corner >> 1), job.height - 1) * (job.columns * TILE_WIDTH) + column
        weight = (right if corner & 1 else 1 - right) * (lower if corner >> 1 else 1 - lower)
        planes = backdrop.overexposure
        light = gather(planes, at), gather(planes, at + size), gather(planes, at + 2 * size)
        total = added(total, scaled(light, weight))
    return scaled(total, 1 / (1 + levels * levels * levels))


def _within(values: Lanes, last: Lanes | int) -> Lanes:
    return np.minimum(np.maximum(values, 0), last)


def _bilinear(backdrop: Backdrop, x: Lanes, y: Lanes, level: Lanes, weight: Lanes) -> Color:
    last_x, last_y = ints(backdrop.width - 1) >> level, ints(backdrop.height - 1) >> level
    scale = from_bits(127 - level << 23)
    x, y = _within(x * scale - 0.5, floats(last_x)), _within(y * scale - 0.5, floats(last_y))
    column, row = ints(x), ints(y)
    start, right, lower = (
        looked_up(backdrop.level_starts, level) + column,
        x - floats(column),
        y - floats(row),
    )
    above = _pair(backdrop, start + row * (last_x + 1), right, weight - weight * lower)
    return _sum(
        above, _pair(backdrop, start + np.minimum(row + 1, last_y) * (last_x + 1), right, weight * lower)
    )


def _pair(backdrop: Backdrop, index: Lanes, right_share: Lanes, weight: Lanes) -> Color:
    left, right = gather_pairs(backdrop.texels, index)
    return _sum(
        faded(unpacked(left), weight - weight * right_share), faded(unpacked(right), weight * right_share)
    )


def _sum(a: Color, b: Color) -> Color:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]
