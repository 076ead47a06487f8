"""Reads a texture at queued fragments, filtering colours in linear light."""

import numpy as np

from render3d.image.packing import Color
from render3d.image.texels import DATA, ROOTS, SRGB, as_texel, empty_sum, mean_of, with_texel
from render3d.jit.lanes import (
    LANES,
    Lanes,
    floats,
    gather,
    gather_pairs,
    ints,
    load,
    mask_bits,
    prefetch,
    store,
)
from render3d.raster.depth.records.materials import MIRROR, REPEAT, PackedTexture
from render3d.raster.depth.records.tile import STRIDE, Queue, Tile
from render3d.raster.depth.samples import looked_up
from render3d.raster.depth.shade.footprints import (
    FRACTION,
    LEVEL,
    LEVEL_BITS,
    PROBES,
    SQUARED_LENGTH,
    STEP_U,
    STEP_V,
    find_footprints,
    probe_place,
)
from render3d.raster.depth.shade.interpolation import interpolate
from render3d.raster.depth.shade.rows import load_vector, store_vector
from render3d.shading.vectors import saturate

# Rows of Tile.extra, once `sample_map` has run.
U, V, DU_DX, DV_DX, DU_DY, DV_DY = (row * STRIDE for row in range(1, 7))
_UPPER, _LOWER = 0, STRIDE  # rows of Tile.taps
_PROBE_U, _PROBE_V, _WEIGHT = (row * STRIDE for row in range(4, 7))  # rows of Tile.footprints
_REDUCED = 1.02  # a footprint's squared length in texels, past which rounding cannot be the cause


def sample_map(tile: Tile, queue: Queue, image: PackedTexture) -> None:
    """Leaves straight RGBA from 0 to 1 in `tile.texel`. Colours are linear light."""
    interpolate(tile, queue, image.group, tile.extra)
    _find_coordinates(tile.extra, queue.count, image)
    if image.nearest_enlarged and image.nearest_reduced:
        _read_nearest(tile, queue.count, image)
    else:
        _read_filtered(tile, queue.count, image)


def _read_filtered(tile: Tile, count: int, image: PackedTexture) -> None:
    probes, between_levels = find_footprints(tile, count, image, DU_DX)
    # Short loops, one a step, let the CPU wait for many texels at once.
    for probe in range(probes):
        _place_probe(tile, count, image, probe)
        for coarser in range(2 if between_levels else 1):
            _find_taps(tile, count, image, probe, coarser)
            first = probe == 0 and coarser == 0
            # The common forms each get a loop of their own, without branches.
            if len(image.bare_pixels) and _has_bare_taps(tile, count, probe):
                _add_bare_taps(tile, count, image, probe, first)
            elif image.form == ROOTS:
                _add_taps(tile, count, image, probe, first, ROOTS)
            elif image.form == DATA:
                _add_taps(tile, count, image, probe, first, DATA)
            else:
                _add_taps(tile, count, image, probe, first, image.form)
    for at in range(0, count, LANES):
        _store_color(tile.texel, at, mean_of(_load_color(tile.texel, at), image.form))


def _find_coordinates(rows: Lanes, count: int, image: PackedTexture) -> None:
    matrix = image.transform
    turns = matrix[0] != 1 or matrix[1] != 0 or matrix[3] != 0 or matrix[4] != 1
    for at in range(0, count, LANES):
        scale = 1 / load(rows, at)
        u, v = _turned(rows, U + at, scale, matrix, turns)
        store(rows, U + at, u + matrix[2])
        store(rows, V + at, v + matrix[5])
        for row in (DU_DX, DU_DY):
            du, dv = _turned(rows, row + at, scale * scale, matrix, turns)
            store(rows, row + at, du)
            store(rows, row + STRIDE + at, dv)


def _turned(rows: Lanes, at: int, scale: Lanes, matrix: Lanes, turns: bool) -> tuple[Lanes, Lanes]:
    u, v = load(rows, at) * scale, load(rows, at + STRIDE) * scale
    return (u * matrix[0] + v * matrix[1], u * matrix[3] + v * matrix[4]) if turns else (u, v)


def _wrapped(coordinate: Lanes, wrap: int) -> Lanes:
    """Always from 0 to 1, whatever comes in: this is what keeps every read inside the texture."""
    if wrap == REPEAT:
        coordinate -= np.floor(coordinate)
    elif wrap == MIRROR:
        coordinate = np.abs(coordinate - 2 * np.floor(coordinate * 0.5 + 0.5))
    return saturate(coordinate)


def _read_nearest(tile: Tile, count: int, image: PackedTexture) -> None:
    for at in range(0, count, LANES):
        u, v = (
            _wrapped(load(tile.extra, U + at), image.wrap_u),
            _wrapped(load(tile.extra, V + at), image.wrap_v),
        )
        x = np.minimum(ints(u * image.width), image.width - 1)
        y = np.minimum(ints(v * image.height), image.height - 1)
        if len(image.bare_pixels):
            texel = _bare_texel(image, x, y)
        else:
            texel = gather(image.texels, (y + 1) * (image.width + 2) + x + 1)
        _store_color(
            tile.texel, at, mean_of(with_texel(empty_sum(), texel, floats(1), image.form), image.form)
        )


def _needs(tile: Tile, at: int, probe: int) -> bool:
    """Whether any of eight fragments has this probe. The others then add exactly nothing."""
    return probe == 0 or mask_bits(load(tile.footprints, PROBES + at) > probe) != 0


def _place_probe(tile: Tile, count: int, image: PackedTexture, probe: int) -> None:
    rows = tile.footprints
    for at in range(0, count, LANES):
        if _needs(tile, at, probe):
            u, v, weight = load(tile.extra, U + at), load(tile.extra, V + at), floats(1)
            if _needs(tile, at, 1):
                distance, weight = probe_place(load(rows, PROBES + at), probe)
                u, v = u + load(rows, STEP_U + at) * distance, v + load(rows, STEP_V + at) * distance
            store_vector(rows, _PROBE_U + at, (_wrapped(u, image.wrap_u), _wrapped(v, image.wrap_v), weight))


def _find_taps(tile: Tile, count: int, image: PackedTexture, probe: int, coarser: int) -> None:
    """Where a probe's four texels lie in one of its two levels, and their weights."""
    snaps = image.nearest_enlarged or image.nearest_reduced
    for at in range(0, count, LANES):
        if not _needs(tile, at, probe):
            continue
        level = load(tile.taps, LEVEL + at)
        u, v, weight = load_vector(tile.footprints, _PROBE_U + at)
        share = floats(level & FRACTION) * (1 / (FRACTION + 1))
        weight *= share if coarser else 1 - share
        level = np.minimum((level >> LEVEL_BITS) + coarser, image.last_level)
        width, height = np.maximum(ints(image.width) >> level, 1), np.maximum(ints(image.height) >> level, 1)
        x, y = u * floats(width) + 0.5, v * floats(height) + 0.5
        column, row = ints(x), ints(y)
        start = looked_up(image.level_starts, level)
        stride = np.where(start < 0, ints(1 << image.bare_row_bits), width + 2)
        index = start + row * stride + column
        store(tile.taps, _UPPER + at, index)
        store(tile.taps, _LOWER + at, index + stride)
        for lane in range(1, LANES, 2):  # the row above was mostly read for the pixels above
            prefetch(image.texels, max(tile.taps[_LOWER + at + lane], 0))
        right, lower = x - floats(column), y - floats(row)
        if snaps:
            length = load(tile.footprints, SQUARED_LENGTH + at)
            nearest = length > _REDUCED if image.nearest_reduced else length <= _REDUCED
            right, lower = (
                np.where(nearest, np.floor(right + 0.5), right),
                np.where(nearest, np.floor(lower + 0.5), lower),
            )
        lower *= weight
        upper = weight - lower
        _store_color(
            tile.tap_weights, at, (upper - upper * right, upper * right, lower - lower * right, lower * right)
        )


def _add_taps(tile: Tile, count: int, image: PackedTexture, probe: int, first: bool, form: int) -> None:
    for at in range(0, count, LANES):
        if _needs(tile, at, probe):
            total = empty_sum() if first else _load_color(tile.texel, at)
            for row in range(2):
                left, right = gather_pairs(image.texels, load(tile.taps, _UPPER + row * STRIDE + at))
                total = with_texel(total, left, load(tile.tap_weights, 2 * row * STRIDE + at), form)
                total = with_texel(total, right, load(tile.tap_weights, (2 * row + 1) * STRIDE + at), form)
            _store_color(tile.texel, at, total)


def _has_bare_taps(tile: Tile, count: int, probe: int) -> bool:
    found = 0
    for at in range(0, count, LANES):
        if _needs(tile, at, probe):
            found |= mask_bits(load(tile.taps, _UPPER + at) < 0)
    return found != 0


def _add_bare_taps(tile: Tile, count: int, image: PackedTexture, probe: int, first: bool) -> None:
    """Like `_add_taps`, where some lie in the texture's own pixels, which have no border."""
    for at in range(0, count, LANES):
        if _needs(tile, at, probe):
            total = empty_sum() if first else _load_color(tile.texel, at)
            for tap in range(4):
                index = load(tile.taps, _UPPER + (tap >> 1) * STRIDE + at) + (tap & 1)
                place, bits = index & 0x7FFFFFFF, image.bare_row_bits
                x = _inside((place & ((1 << bits) - 1)) - 1, image.width, image.wrap_u)
                y = _inside((place >> bits) - 1, image.height, image.wrap_v)
                texel = _bare_texel(image, x, y)
                if mask_bits(index >= 0):
                    texel = np.where(index < 0, texel, gather(image.texels, np.maximum(index, 0)))
                total = with_texel(total, texel, load(tile.tap_weights, tap * STRIDE + at), image.form)
            _store_color(tile.texel, at, total)


def _inside(place: Lanes, size: int, wrap: int) -> Lanes:
    """The row or column that stands for one of the border."""
    before, after = (size - 1, 0) if wrap == REPEAT else (0, size - 1)
    return np.where(place < 0, ints(before), np.where(place >= size, ints(after), place))


def _bare_texel(image: PackedTexture, x: Lanes, y: Lanes) -> Lanes:
    """In the form of the other levels."""
    texel = gather(image.bare_pixels, y * image.width + x)
    if image.form == ROOTS:
        texel = as_texel(with_texel(empty_sum(), texel, floats(1), SRGB), ROOTS)
    return texel


def _load_color(rows: Lanes, at: int) -> Color:
    red, green, blue = load_vector(rows, at)
    return red, green, blue, load(rows, 3 * STRIDE + at)


def _store_color(rows: Lanes, at: int, color: Color) -> None:
    store_vector(rows, at, (color[0], color[1], color[2]))
    store(rows, 3 * STRIDE + at, color[3])
