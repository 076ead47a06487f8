"""Averages each pixel's samples and writes the tile into the frame."""

import numpy as np

from render3d.raster.depth.kernels.samples import Color, packed_bytes, pixel_sums, straightened, unpacked
from render3d.raster.depth.lanes import LANES, Lanes, floats, load, store
from render3d.raster.depth.state import TILE_PIXELS, TILE_WIDTH, Job, Tile

_ALTERNATE_BYTES = 0x00FF00FF


def background_at(job: Job, tile: Tile, x: int, y: int) -> Lanes:
    return load(
        job.background, (tile.top + y) * job.background_step_y + tile.left * job.background_step_x + x
    )


def write_background(job: Job, tile: Tile) -> None:
    for y in range(tile.height):
        for x in range(0, tile.width, LANES):
            packed = background_at(job, tile, x, y)
            _write(
                job, tile, x, y, packed_bytes(straightened(unpacked(packed))) if job.straighten else packed
            )


def resolve(job: Job, tile: Tile, blended: bool) -> None:
    """Reads `tile.blended` or `tile.packed`. With several patterns, the last one writes their mean."""
    patterns, straighten = len(job.patterns), job.straighten
    for y in range(tile.height):
        for x in range(0, tile.width, LANES):
            pixel = y * TILE_WIDTH + x
            sums = _blended_sums(tile, 16 * pixel) if blended else _packed_sums(tile, 4 * pixel)
            if patterns > 1:
                sums = _with_earlier_patterns(tile, pixel, sums)
            share = 0.25 / patterns
            color = sums[0] * share, sums[1] * share, sums[2] * share, sums[3] * share
            _write(job, tile, x, y, packed_bytes(straightened(color) if straighten else color))


def _packed_sums(tile: Tile, at: int) -> Color:
    a, b = load(tile.packed, at), load(tile.packed, at + LANES)
    c, d = load(tile.packed, at + 2 * LANES), load(tile.packed, at + 3 * LANES)
    keep = _ALTERNATE_BYTES
    red_blue = pixel_sums(a & keep, b & keep, c & keep, d & keep)
    green_alpha = pixel_sums((a >> 8) & keep, (b >> 8) & keep, (c >> 8) & keep, (d >> 8) & keep)
    return (
        floats(red_blue & 0xFFFF),
        floats(green_alpha & 0xFFFF),
        floats(red_blue >> 16),
        floats(green_alpha >> 16),
    )


def _blended_sums(tile: Tile, at: int) -> Color:
    return (
        _channel_sums(tile.blended, at),
        _channel_sums(tile.blended, at + LANES),
        _channel_sums(tile.blended, at + 2 * LANES),
        _channel_sums(tile.blended, at + 3 * LANES),
    )


def _channel_sums(blended: Lanes, at: int) -> Lanes:
    return pixel_sums(
        np.minimum(load(blended, at), 255),
        np.minimum(load(blended, at + 4 * LANES), 255),
        np.minimum(load(blended, at + 8 * LANES), 255),
        np.minimum(load(blended, at + 12 * LANES), 255),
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


def _write(job: Job, tile: Tile, x: int, y: int, packed: Lanes) -> None:
    at = (tile.top + y) * job.width + tile.left + x
    if x + LANES <= tile.width:
        store(job.pixels, at, packed)
    else:
        store(tile.colors, 0, packed)
        for lane in range(tile.width - x):
            job.pixels[at + lane] = tile.colors[lane]
