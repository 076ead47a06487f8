"""Draws into a shadow map, tile by tile, the casters that have holes or had to be clipped."""

import numpy as np

from render3d.jit.lanes import (
    LANES,
    call,
    float_bits,
    floats,
    load,
    shuffle,
    store,
)
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.shadows import DITHER, EMPTY
from render3d.raster.depth.records.tile import ROW_SAMPLES, TILE_SAMPLES, TRANSLUCENT, Tile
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
    for cell in range(0, TILE_SAMPLES, LANES):
        index, nearest = tile.top_layer[cell // LANES], load(tile.depth, cell)
        while index >= 0:
            layer = job.layers[index]
            blocks = lanes_of_mask(layer.mask) & (layer_color(layer)[3] > floats(DITHER))
            nearest = np.where(blocks, np.maximum(nearest, load(layer.depth, 0)), nearest)
            index = layer.below
        store(tile.depth, cell, nearest)
