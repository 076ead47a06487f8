"""Averages each pixel's samples and writes the tile into the frame."""

import operator

import numpy as np

from render3d.image.dithering import dithered, is_gentle
from render3d.image.packing import Color, faded, packed_bytes, straightened, unpacked
from render3d.jit.lanes import LANES, Lanes, floats, ints, load, store
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import (
    CLEAR,
    FRONT_STRIDE,
    TILE_PIXELS,
    TILE_WIDTH,
    TILE_WIDTH_BITS,
    Tile,
)
from render3d.raster.depth.samples import combined, store_at_samples

_ALTERNATE_BYTES = 0x00FF00FF
_HALVES = 0x00020002  # rounds two sums of four


def background_at(job: Job, tile: Tile, pixel: int) -> Lanes:
    return _background(job, tile.left + (pixel & (TILE_WIDTH - 1)), tile.top + (pixel >> TILE_WIDTH_BITS))


def _background(job: Job, x: int, y: int) -> Lanes:
    return load(job.background, y * job.background_step_y + x * job.background_step_x)


def put_span(job: Job, tile: Tile, pixel: int, packed: Lanes) -> None:
    """Eight pixels whose samples are all alike."""
    if tile.plain:
        _write(job, tile, pixel, packed)
    else:
        store_at_samples(tile.packed, 4 * pixel, packed)


def write_background(job: Job, tile: Tile) -> None:
    """Over the tile's whole row of tiles. Memory takes long runs faster, and tiles then find it cached."""
    pixels, width = job.pixels, job.width
    even = 0 if job.background_step_x or job.straighten else width & -LANES  # of each row, in one colour
    for y in range(tile.top, tile.top + tile.height):
        packed = _background(job, 0, y)
        for at in range(y * width, y * width + even, LANES):
            store(pixels, at, packed)
        for x in range(even, width, LANES):
            packed = _background(job, x, y)
            if job.straighten:
                packed = packed_bytes(straightened(unpacked(packed)))
            _write_at(job, tile, x, y, packed)


def resolve(job: Job, tile: Tile, translucent: bool) -> None:
    if tile.plain:
        for index in range(tile.mixed_count):
            pixel = tile.mixed_spans[index]
            red_blue, green_alpha = _sums(tile, 4 * pixel, 0) + _HALVES, _sums(tile, 4 * pixel, 8) + _HALVES
            _write(
                job,
                tile,
                pixel,
                red_blue >> 2 & _ALTERNATE_BYTES | (green_alpha >> 2 & _ALTERNATE_BYTES) << 8,
            )
        return
    for row in range(0, tile.height * TILE_WIDTH, TILE_WIDTH):
        for pixel in range(row, row + tile.width, LANES):
            _write(job, tile, pixel, packed_bytes(_finished(job, tile, pixel, translucent)))


def _finished(job: Job, tile: Tile, pixel: int, translucent: bool) -> Color:
    """With several patterns, the last one gives their mean."""
    color = unpacked(background_at(job, tile, pixel)) if tile.only_discs else _mean(tile, pixel)
    if translucent:
        color = _under_front_layer(tile, pixel, color)
    if len(job.patterns) > 1:
        color = faded(_with_earlier_patterns(tile, pixel, color), floats(1 / len(job.patterns)))
    if job.straighten:
        color = straightened(color)
    if translucent and is_gentle(_front_levels(tile, pixel), _front_levels(tile, pixel ^ TILE_WIDTH)[0]):
        color = dithered(color, ints(pixel >> TILE_WIDTH_BITS), floats(1))
    return color


def _front_levels(tile: Tile, pixel: int) -> Lanes:
    """The sum of the channels of what is translucent, as it would show over white."""
    red, green, blue = (
        load(tile.front_layer, pixel),
        load(tile.front_layer, FRONT_STRIDE + pixel),
        load(tile.front_layer, 2 * FRONT_STRIDE + pixel),
    )
    levels: Lanes = red + green + blue + load(tile.front_layer, CLEAR + pixel) * (3 * 255)
    return levels


def _mean(tile: Tile, pixel: int) -> Color:
    red_blue, green_alpha = _sums(tile, 4 * pixel, 0), _sums(tile, 4 * pixel, 8)
    sums = (
        floats(red_blue & 0xFFFF),
        floats(green_alpha & 0xFFFF),
        floats(red_blue >> 16),
        floats(green_alpha >> 16),
    )
    return faded(sums, floats(0.25))


def _sums(tile: Tile, at: int, shift: int) -> Lanes:
    """Of two channels at once, over each pixel's samples."""
    return combined(
        load(tile.packed, at) >> shift & _ALTERNATE_BYTES,
        load(tile.packed, at + LANES) >> shift & _ALTERNATE_BYTES,
        load(tile.packed, at + 2 * LANES) >> shift & _ALTERNATE_BYTES,
        load(tile.packed, at + 3 * LANES) >> shift & _ALTERNATE_BYTES,
        operator.add,
    )


def _under_front_layer(tile: Tile, pixel: int, color: Color) -> Color:
    clear = load(tile.front_layer, CLEAR + pixel)
    red, green, blue, _ = faded(color, clear)
    return (
        np.minimum(red + load(tile.front_layer, pixel), 255),
        np.minimum(green + load(tile.front_layer, FRONT_STRIDE + pixel), 255),
        np.minimum(blue + load(tile.front_layer, 2 * FRONT_STRIDE + pixel), 255),
        np.maximum(255 - (255 - color[3]) * clear - load(tile.front_layer, 3 * FRONT_STRIDE + pixel), 0),
    )


def _with_earlier_patterns(tile: Tile, pixel: int, sums: Color) -> Color:
    for channel in range(4):
        at = channel * TILE_PIXELS + pixel
        store(tile.totals, at, sums[channel] + (load(tile.totals, at) if tile.pattern else floats(0)))
    return (
        load(tile.totals, pixel),
        load(tile.totals, TILE_PIXELS + pixel),
        load(tile.totals, 2 * TILE_PIXELS + pixel),
        load(tile.totals, 3 * TILE_PIXELS + pixel),
    )


def _write(job: Job, tile: Tile, pixel: int, packed: Lanes) -> None:
    _write_at(
        job, tile, tile.left + (pixel & (TILE_WIDTH - 1)), tile.top + (pixel >> TILE_WIDTH_BITS), packed
    )


def _write_at(job: Job, tile: Tile, x: int, y: int, packed: Lanes) -> None:
    at = y * job.width + x
    if x + LANES <= job.width:
        store(job.pixels, at, packed)
    else:
        store(tile.colors, 0, packed)
        for lane in range(job.width - x):
            job.pixels[at + lane] = tile.colors[lane]
