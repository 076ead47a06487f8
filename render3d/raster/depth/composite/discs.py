"""Discs, far to near. One in front of all else goes straight to the front layer, eight pixels at a time."""

import math

import numpy as np

from render3d.image.packing import Color, faded
from render3d.jit.lanes import (
    LANE_NUMBERS,
    LANES,
    Lanes,
    float_bits,
    floats,
    ints,
    load,
    mask_bits,
    prefetch,
    store,
)
from render3d.raster.depth.composite.layers import rank_of, unhidden
from render3d.raster.depth.composite.screen_shapes import add_colored_layer, premultiplied, span
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import (
    CLEAR,
    DEPTH_TIE,
    DISCS,
    FRONT_STRIDE,
    NEAREST_DEPTH,
    TILE_HEIGHT,
    TILE_HEIGHT_BITS,
    TILE_PIXELS,
    TILE_WIDTH,
    TILE_WIDTH_BITS,
    Tile,
)
from render3d.raster.depth.samples import per_pixel, store_at_samples
from render3d.raster.depth.visibility.binning import add_bin_entries, bin_of, row_limits
from render3d.raster.depth.visibility.coverage import bin_range
from render3d.shading.vectors import saturate

_AHEAD = 4  # discs between the one drawn and the one prefetched
_SMALLEST = 0.75  # pixels; a smaller disc is drawn this large and fainter, or it would twinkle


def _rim(radius: float) -> float:
    """Where coverage reaches 0. A ramp one pixel wide around radius r holds pi (r^2 + 1/12)."""
    return math.sqrt(max(radius * radius - 1 / 12, _SMALLEST**2)) + 0.5


def bin_discs(job: Job, _tile: Tile) -> None:
    count, (first_y, end_y) = job.entry_count, row_limits(job)
    for index in range(len(job.discs)):
        disc = job.discs[index]
        rim = _rim(disc.radius)
        left, right = span(disc.x - rim, disc.x + rim, 0, job.width)
        top, bottom = span(disc.y - rim, disc.y + rim, first_y, end_y)
        if left >= right or top >= bottom:
            continue
        left, right = left >> TILE_WIDTH_BITS, (right - 1) >> TILE_WIDTH_BITS
        top, bottom = top >> TILE_HEIGHT_BITS, (bottom - 1) >> TILE_HEIGHT_BITS
        # Eight tiles at a time: loops over one or two would be mispredicted for every other disc.
        for row in range(top, bottom + 1, 2):
            for column in range(left, right + 1, 4):
                columns, rows = (ints(LANE_NUMBERS) & 3) + column, (ints(LANE_NUMBERS) >> 2) + row
                touched, bins = (
                    mask_bits((columns <= right) & (rows <= bottom)),
                    bin_of(job, columns, rows, DISCS),
                )
                count = add_bin_entries(job, count, touched, bins, ints(index), ints(0))
    job.entry_count = count


def cover_discs(job: Job, tile: Tile) -> None:
    if not tile.only_discs:
        _measure_pixels(job, tile)
    first, end = bin_range(job, tile, DISCS)
    for entry in range(first, end):
        prefetch(job.discs, job.items[min(entry + _AHEAD, end - 1)])
        disc = job.discs[job.items[entry]]
        x, y, rim = disc.x - tile.left, disc.y - tile.top, _rim(disc.radius)
        strength = min(disc.radius * disc.radius / ((rim - 0.5) * (rim - 0.5) + 1 / 12), 1.0)
        color = premultiplied(
            job, disc.color, disc.additive, floats(disc.x), floats(disc.y), floats(disc.nearness)
        )
        color, depth = faded(color, floats(strength)), float_bits(floats(disc.nearness))
        left, right = span(x - rim, x + rim, 0, tile.width)
        top, bottom = span(y - rim, y + rim, 0, tile.height)
        if tile.only_discs:
            _cover_alone(tile, (x, y, rim), (left, right, top, bottom), color)
            continue
        for column in range(left & -LANES, right, LANES):
            across = floats(LANE_NUMBERS) + (column + 0.5 - x)
            for row in range(top, bottom):
                pixel, down = row * TILE_WIDTH + column, floats(row + 0.5 - y)
                coverage = saturate(rim - np.sqrt(across * across + down * down))
                # Only what is in layers reaches a frame's planes, or is kept out of a backdrop.
                in_front = depth - DEPTH_TIE > (
                    ints(NEAREST_DEPTH) if job.has_planes or tile.peeled else load(tile.nearest, pixel)
                )
                _add_to_front_layer(tile, pixel, color, np.where(in_front, coverage, 0))
                coverage = np.where(in_front, 0, coverage)
                if mask_bits((coverage > 0) & (depth + DEPTH_TIE >= load(tile.farthest, pixel))):
                    _add_layers(job, tile, pixel, coverage, depth, rank_of(disc.order, entry), color)


def _cover_alone(
    tile: Tile, circle: tuple[float, float, float], box: tuple[int, int, int, int], color: Color
) -> None:
    """Where there is nothing but discs. One loop walks all columns, since each loop's end is mispredicted."""
    (x, y, rim), (left, right, top, bottom) = circle, box
    width = right - left + LANES - 1 & -LANES
    left = min(left, TILE_WIDTH - width)
    first, end = top * TILE_WIDTH + left, bottom * TILE_WIDTH + left
    across, downs, pixel, column = floats(LANE_NUMBERS) + (left + 0.5 - x), tile.square, first, 0
    for row in range(0, TILE_HEIGHT, LANES):
        down = floats(LANE_NUMBERS) + (row + 0.5 - y)
        store(downs, row, down * down)
    for _ in range((bottom - top) * (width >> 3)):
        coverage = saturate(rim - np.sqrt(across * across + downs[pixel >> TILE_WIDTH_BITS]))
        _add_to_front_layer(tile, pixel + column, color, coverage)
        pixel += TILE_WIDTH
        turns = pixel == end
        pixel, column = first if turns else pixel, column + LANES * turns
        across += floats(LANES * turns)


def _measure_pixels(job: Job, tile: Tile) -> None:
    """For each pixel, the depths behind which all is hidden, and in front of which nothing is drawn yet."""
    for pixel in range(0, TILE_PIXELS, LANES):
        for cell in range(4):
            nearest, index = load(tile.depth, 4 * pixel + cell * LANES), tile.top_layer[(pixel >> 1) + cell]
            while index >= 0:
                nearest, index = (
                    np.maximum(nearest, load(job.layers[index].depth, 0)),
                    job.layers[index].below,
                )
            store(tile.masks, cell * LANES, nearest)
        store(tile.nearest, pixel, per_pixel(tile.masks, 0, np.maximum))
        store(tile.farthest, pixel, per_pixel(tile.depth, 4 * pixel, np.minimum))


def _add_to_front_layer(tile: Tile, pixel: int, color: Color, coverage: Lanes) -> None:
    kept = 1 - color[3] * coverage
    # A trace of each channel stays, or deep stacks would make it denormal, where arithmetic is slow.
    for channel in range(3):
        at = channel * FRONT_STRIDE + pixel
        store(
            tile.front_layer, at, load(tile.front_layer, at) * kept + (color[channel] * 255 + 1e-9) * coverage
        )
    store(tile.front_layer, CLEAR + pixel, load(tile.front_layer, CLEAR + pixel) * kept + 1e-12)


def _add_layers(
    job: Job, tile: Tile, pixel: int, coverage: Lanes, depth: Lanes, rank: int, color: Color
) -> None:
    store_at_samples(tile.square, 0, coverage)
    for at in range(0, 4 * LANES, LANES):
        cell, share = 4 * pixel + at, load(tile.square, at)
        mask = unhidden(job, tile, cell, share > 0, depth, rank)
        add_colored_layer(job, tile, cell, depth, mask, rank, faded(color, share))
