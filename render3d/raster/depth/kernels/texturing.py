"""Reads a texture at queued fragments: nearest, or trilinear between two mipmap levels."""

import numpy as np

from render3d.pipeline.lighting import saturate, scaled
from render3d.raster.depth.kernels.rows import store_vector
from render3d.raster.depth.kernels.samples import Color, unpacked
from render3d.raster.depth.kernels.surfaces import interpolate
from render3d.raster.depth.lanes import (
    ALL,
    LANES,
    Lanes,
    float_bits,
    floats,
    gather,
    gather_pairs,
    ints,
    load,
    mask_bits,
    store,
)
from render3d.raster.depth.state import MIRROR, REPEAT, STRIDE, Map, Queue, Tile

# Rows of Tile.extra, once `sample_map` has run.
U, V, DU_DX, DV_DX, DU_DY, DV_DY = (row * STRIDE for row in range(1, 7))
_LEVEL_BITS = 6  # of the fraction between two levels


def sample_map(tile: Tile, queue: Queue, image: Map) -> None:
    """Leaves straight RGBA from 0 to 1 in `tile.texel`."""
    interpolate(tile, queue, image.group, tile.extra)
    _find_coordinates(tile.extra, queue.count, image)
    for at in range(0, queue.count, LANES):
        u, v = load(tile.extra, U + at), load(tile.extra, V + at)
        if image.nearest:
            color = _nearest(image, u, v)
        else:
            color = _trilinear(image, u, v, _level(tile.extra, at, image))
        store_vector(tile.texel, at, scaled((color[0], color[1], color[2]), 1 / 255))
        store(tile.texel, 3 * STRIDE + at, color[3] * (1 / 255))


def _find_coordinates(rows: Lanes, count: int, image: Map) -> None:
    matrix = image.transform
    for at in range(0, count, LANES):
        scale = 1 / load(rows, at)
        u, v = _turned(rows, U + at, scale, matrix)
        store(rows, U + at, _wrapped(u + matrix[2], image.wrap_u))
        store(rows, V + at, _wrapped(v + matrix[5], image.wrap_v))
        for row in (DU_DX, DU_DY):
            du, dv = _turned(rows, row + at, scale * scale, matrix)
            store(rows, row + at, du)
            store(rows, row + STRIDE + at, dv)


def _turned(rows: Lanes, at: int, scale: Lanes, matrix: Lanes) -> tuple[Lanes, Lanes]:
    u, v = load(rows, at) * scale, load(rows, at + STRIDE) * scale
    return u * matrix[0] + v * matrix[1], u * matrix[3] + v * matrix[4]


def _wrapped(coordinate: Lanes, wrap: int) -> Lanes:
    """Always from 0 to 1, whatever comes in: this is what keeps every read inside the texture."""
    if wrap == REPEAT:
        coordinate -= np.floor(coordinate)
    elif wrap == MIRROR:
        coordinate = np.abs(coordinate - 2 * np.floor(coordinate * 0.5 + 0.5))
    return saturate(coordinate)


def _level(rows: Lanes, at: int, image: Map) -> Lanes:
    """The base-2 logarithm of a pixel's size in texels, in fixed point."""
    width, height = floats(image.width), floats(image.height)
    ux, vx = load(rows, DU_DX + at) * width, load(rows, DV_DX + at) * height
    uy, vy = load(rows, DU_DY + at) * width, load(rows, DV_DY + at) * height
    squared = np.maximum(np.maximum(ux * ux + vx * vx, uy * uy + vy * vy), 1)
    # A float's bits are a piecewise-linear logarithm of it, and the same on every CPU.
    level: Lanes = np.minimum(
        (float_bits(squared) - (127 << 23)) >> (24 - _LEVEL_BITS), image.last_level << _LEVEL_BITS
    )
    return level


def _nearest(image: Map, u: Lanes, v: Lanes) -> Color:
    x, y = (
        np.minimum(ints(u * image.width), image.width - 1),
        np.minimum(ints(v * image.height), image.height - 1),
    )
    return unpacked(gather(image.texels, (y + 1) * (image.width + 2) + x + 1))


def _trilinear(image: Map, u: Lanes, v: Lanes, level: Lanes) -> Color:
    finer, fraction = level >> _LEVEL_BITS, level & ((1 << _LEVEL_BITS) - 1)
    share = floats(fraction) * (1 / (1 << _LEVEL_BITS))
    total = _add_bilinear((floats(0), floats(0), floats(0), floats(0)), image, u, v, finer, 1 - share)
    if mask_bits(fraction != 0):
        total = _add_bilinear(total, image, u, v, np.minimum(finer + 1, image.last_level), share)
    red, green, blue, alpha = total
    if not image.weigh_by_alpha:
        return red, green * 2.0**-8, blue * 2.0**-16, floats(255)
    scale = 1 / np.maximum(alpha, 1e-6)
    return red * scale, green * scale * 2.0**-8, blue * scale * 2.0**-16, alpha


def _add_bilinear(total: Color, image: Map, u: Lanes, v: Lanes, level: Lanes, weight: Lanes) -> Color:
    if mask_bits(level == level[0]) == ALL:
        start = ints(image.level_starts[level[0]])
    else:
        start = gather(image.level_starts, level)
    width, height = np.maximum(ints(image.width) >> level, 1), np.maximum(ints(image.height) >> level, 1)
    x, y = u * floats(width) + 0.5, v * floats(height) + 0.5
    column, row = ints(x), ints(y)
    right, lower = x - floats(column), (y - floats(row)) * weight
    index = start + row * (width + 2) + column
    total = _add_pair(total, image, index, right, weight - lower)
    return _add_pair(total, image, index + width + 2, right, lower)


def _add_pair(total: Color, image: Map, index: Lanes, right_share: Lanes, weight: Lanes) -> Color:
    left, right = gather_pairs(image.texels, index)
    right_weight = weight * right_share
    left_weight = weight - right_weight
    red, green, blue, alpha = total
    if image.weigh_by_alpha:  # so that the colour of what is invisible never shows
        left_weight *= floats((left >> 24) & 255)
        right_weight *= floats((right >> 24) & 255)
        alpha += left_weight + right_weight
    # Channels stay where they lie in the word, and are scaled once at the end.
    red += floats(left & 0xFF) * left_weight + floats(right & 0xFF) * right_weight
    green += floats(left & 0xFF00) * left_weight + floats(right & 0xFF00) * right_weight
    blue += floats(left & 0xFF0000) * left_weight + floats(right & 0xFF0000) * right_weight
    return red, green, blue, alpha
