"""Reads a texture at queued fragments: nearest, or trilinear between two mipmap levels."""

import numpy as np

from render3d.image.color import to_linear
from render3d.image.packing import Color, faded, unpacked
from render3d.jit.lanes import (
    LANES,
    Lanes,
    float_bits,
    floats,
    gather,
    gather_pairs,
    ints,
    load,
    mask_bits,
    prefetch,
    store,
)
from render3d.raster.depth.composite.samples import looked_up
from render3d.raster.depth.shade.interpolation import interpolate
from render3d.raster.depth.shade.rows import load_vector, store_vector
from render3d.raster.depth.state import MIRROR, REPEAT, STRIDE, PackedTexture, Queue, Tile
from render3d.shading.vectors import saturate

# Rows of Tile.extra, once `sample_map` has run.
U, V, DU_DX, DV_DX, DU_DY, DV_DY = (row * STRIDE for row in range(1, 7))
_LEVEL_BITS = 6  # of the fraction between two levels
_FRACTION = (1 << _LEVEL_BITS) - 1
# Rows of Tile.taps.
_UPPER, _LOWER, _LEVEL = 0, STRIDE, 2 * STRIDE


def sample_map(tile: Tile, queue: Queue, image: PackedTexture) -> None:
    """Leaves straight RGBA from 0 to 1 in `tile.texel`. Colours are linear light."""
    interpolate(tile, queue, image.group, tile.extra)
    _find_coordinates(tile.extra, queue.count, image)
    if image.nearest:
        _read_nearest(tile, queue.count, image)
    else:
        _read_trilinear(tile, queue, image)
    if image.srgb:
        for row in range(0, 3 * STRIDE, STRIDE):
            for at in range(row, row + queue.count, LANES):
                store(tile.texel, at, to_linear(load(tile.texel, at)))


def _read_trilinear(tile: Tile, queue: Queue, image: PackedTexture) -> None:
    # Short loops, one a step, let the CPU wait for many texels at once.
    between_levels = _find_levels(tile, queue.count, image)
    for coarser in range(2 if between_levels else 1):
        _find_taps(tile, queue.count, image, coarser)
        _add_taps(tile, queue.count, image, coarser == 0)
    _normalize(tile.texel, queue.count, image)


def _find_coordinates(rows: Lanes, count: int, image: PackedTexture) -> None:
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


def _read_nearest(tile: Tile, count: int, image: PackedTexture) -> None:
    for at in range(0, count, LANES):
        x = np.minimum(ints(load(tile.extra, U + at) * image.width), image.width - 1)
        y = np.minimum(ints(load(tile.extra, V + at) * image.height), image.height - 1)
        color = unpacked(gather(image.texels, (y + 1) * (image.width + 2) + x + 1))
        _store_color(tile.texel, at, faded(color, floats(1 / 255)))


def _find_levels(tile: Tile, count: int, image: PackedTexture) -> bool:
    """The base-2 logarithm of each pixel's size in texels, in fixed point. True if any has a fraction."""
    rows, width, height, all_bits = tile.extra, floats(image.width), floats(image.height), ints(0)
    for at in range(0, count, LANES):
        ux, vx = load(rows, DU_DX + at) * width, load(rows, DV_DX + at) * height
        uy, vy = load(rows, DU_DY + at) * width, load(rows, DV_DY + at) * height
        squared = np.maximum(np.maximum(ux * ux + vx * vx, uy * uy + vy * vy), 1)
        # A float's bits are a piecewise-linear logarithm of it, and the same on every CPU.
        level = (float_bits(squared) - (127 << 23)) >> (24 - _LEVEL_BITS)
        level = np.minimum(level, image.last_level << _LEVEL_BITS)
        store(tile.taps, _LEVEL + at, level)
        all_bits |= level
    return mask_bits((all_bits & _FRACTION) != 0) != 0


def _find_taps(tile: Tile, count: int, image: PackedTexture, coarser: int) -> None:
    """Where each fragment's four texels lie in one of its two levels, and their weights."""
    for at in range(0, count, LANES):
        level = load(tile.taps, _LEVEL + at)
        share = floats(level & _FRACTION) * (1 / (_FRACTION + 1))
        weight = share if coarser else 1 - share
        level = np.minimum((level >> _LEVEL_BITS) + coarser, image.last_level)
        width, height = np.maximum(ints(image.width) >> level, 1), np.maximum(ints(image.height) >> level, 1)
        x, y = load(tile.extra, U + at) * floats(width) + 0.5, load(tile.extra, V + at) * floats(height) + 0.5
        column, row = ints(x), ints(y)
        index = looked_up(image.level_starts, level) + row * (width + 2) + column
        store(tile.taps, _UPPER + at, index)
        store(tile.taps, _LOWER + at, index + width + 2)
        for lane in range(1, LANES, 2):  # the row above was mostly read for the pixels above
            prefetch(image.texels, tile.taps[_LOWER + at + lane])
        right, lower = x - floats(column), (y - floats(row)) * weight
        upper = weight - lower
        _store_color(
            tile.tap_weights, at, (upper - upper * right, upper * right, lower - lower * right, lower * right)
        )


def _add_taps(tile: Tile, count: int, image: PackedTexture, first: bool) -> None:
    for at in range(0, count, LANES):
        total = floats(0), floats(0), floats(0), floats(0)
        if not first:
            (red, green, blue), alpha = load_vector(tile.texel, at), load(tile.texel, 3 * STRIDE + at)
            total = red, green, blue, alpha
        for row in range(2):
            left, right = gather_pairs(image.texels, load(tile.taps, _UPPER + row * STRIDE + at))
            total = _with_tap(total, left, load(tile.tap_weights, 2 * row * STRIDE + at), image)
            total = _with_tap(total, right, load(tile.tap_weights, (2 * row + 1) * STRIDE + at), image)
        _store_color(tile.texel, at, total)


def _with_tap(total: Color, texel: Lanes, weight: Lanes, image: PackedTexture) -> Color:
    red, green, blue, alpha = total
    if image.alpha_is_data:
        alpha += floats((texel >> 24) & 255) * weight
    elif image.weigh_by_alpha:  # so that the colour of what is invisible never shows
        weight *= floats((texel >> 24) & 255)
        alpha += weight
    # Channels stay where they lie in the word, and are scaled once at the end.
    red += floats(texel & 0xFF) * weight
    green += floats(texel & 0xFF00) * weight
    return red, green, blue + floats(texel & 0xFF0000) * weight, alpha


def _normalize(rows: Lanes, count: int, image: PackedTexture) -> None:
    for at in range(0, count, LANES):
        scale, alpha = floats(1 / 255), floats(1)
        if image.alpha_is_data:
            alpha = load(rows, 3 * STRIDE + at) * scale
        elif image.weigh_by_alpha:
            alpha = load(rows, 3 * STRIDE + at)
            scale, alpha = scale / np.maximum(alpha, 1e-6), alpha * scale
        red, green, blue = load_vector(rows, at)
        _store_color(rows, at, (red * scale, green * (scale * 2.0**-8), blue * (scale * 2.0**-16), alpha))


def _store_color(rows: Lanes, at: int, color: Color) -> None:
    store_vector(rows, at, (color[0], color[1], color[2]))
    store(rows, 3 * STRIDE + at, color[3])
