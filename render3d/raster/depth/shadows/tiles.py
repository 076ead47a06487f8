"""Draws into a shadow map, tile by tile, the casters that are translucent, have holes or were clipped."""

import numpy as np

from render3d.jit.lanes import (
    LANES,
    Lanes,
    call,
    float_bits,
    floats,
    ints,
    load,
    mask_bits,
    shuffle,
    store,
)
from render3d.pipeline.shadows.geometry import GLASS_ORDER
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.shadows import DITHER, EMPTY
from render3d.raster.depth.records.tile import NEAREST_DEPTH, ROW_SAMPLES, TILE_SAMPLES, TRANSLUCENT, Tile
from render3d.raster.depth.samples import lanes_of_mask, layer_color
from render3d.raster.depth.tiles import begin_layers, enter_next_tile, has_any


def draw_shadow_tiles(job: Job, tile: Tile) -> None:
    """Like `draw_tiles`, but `job.pixels` gets the nearness at each sample."""
    empty = float_bits(floats(EMPTY))
    while enter_next_tile(job, tile):
        call(job.stages.cover_opaque, job, tile)
        if has_any(job, tile, TRANSLUCENT):
            begin_layers(tile)
            call(job.stages.cover_translucent, job, tile)
            if tile.layer_count > len(job.layers):
                return
            _harden_layers(job, tile)
        for y in range(tile.height):
            for x in range(0, 2 * tile.width, LANES):
                sample = y * ROW_SAMPLES + 2 * x
                left, right = load(tile.depth, sample), load(tile.depth, sample + LANES)
                left, right = np.where(left > 0, left, empty), np.where(right > 0, right, empty)
                at = 4 * (tile.top + y) * job.width + 2 * tile.left + x
                store(job.pixels, at, shuffle(left, right, (0, 1, 4, 5, 8, 9, 12, 13)))
                store(job.pixels, at + 2 * job.width, shuffle(left, right, (2, 3, 6, 7, 10, 11, 14, 15)))
        job.next_tile += 1


def _harden_layers(job: Job, tile: Tile) -> None:
    """Each sample is blocked from the depth at which the layers so far pass its threshold of opacity.

    That depth is found by bisection, so the layers need no sorting.
    """
    for cell in range(0, TILE_SAMPLES, LANES):
        top, low = tile.top_layer[cell // LANES], load(tile.depth, cell)
        high = _split_layers(job, top, ints(NEAREST_DEPTH))[2]
        while mask_bits(low < high):
            opacity, last, following = _split_layers(job, top, high - ((high - low) >> 1))
            blocks = opacity > floats(DITHER)
            low, high = np.where(blocks, np.maximum(low, last), low), np.where(blocks, high, following)
        store(tile.depth, cell, low)


def _split_layers(job: Job, index: int, limit: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The opacity of a cell's layers down to a depth, the depth of the last of them, and that of the next."""
    opacity, of_glass, last, following = floats(0), floats(0), ints(NEAREST_DEPTH), ints(0)
    while index >= 0:
        layer = job.layers[index]
        covered, depth = lanes_of_mask(layer.mask), load(layer.depth, 0)
        passed = covered & (depth >= limit)
        alpha = np.where(passed, layer_color(layer)[3], 0)
        if layer.rank >> 32 == GLASS_ORDER:
            of_glass = np.maximum(of_glass, alpha)
        else:
            opacity += (1 - opacity) * alpha
        last = np.where(passed, np.minimum(last, depth), last)
        following = np.where(covered & (depth < limit), np.maximum(following, depth), following)
        index = layer.below
    return np.maximum(opacity, of_glass), last, following
