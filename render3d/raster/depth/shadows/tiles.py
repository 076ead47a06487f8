"""Draws a shadow map: the nearness of whatever a sun meets first."""

import numpy as np

from render3d.jit.lanes import (
    LANES,
    call,
    floats,
    load,
    shuffle,
    store,
)
from render3d.raster.depth.composite.samples import lanes_of_mask, layer_color
from render3d.raster.depth.state import (
    ROW_SAMPLES,
    TILE_SAMPLES,
    TRANSLUCENT,
    Job,
    Tile,
)
from render3d.raster.depth.tiles import begin_layers, enter_next_tile, has_any

_EMPTY = -(2**23)  # the bits of minus infinity, which shades nothing
# Opacity above which a layer blocks a texel of a cell. The filter averages the pattern to a part shadow.
_DITHER = (1 / 16, 9 / 16, 13 / 16, 5 / 16, 3 / 16, 11 / 16, 15 / 16, 7 / 16)


def draw_shadow_tiles(job: Job, tile: Tile) -> None:
    """Like `draw_tiles`, but `job.pixels` gets the nearness at each sample."""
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
                left, right = np.where(left > 0, left, _EMPTY), np.where(right > 0, right, _EMPTY)
                at = 4 * (tile.top + y) * job.width + 2 * tile.left + x
                store(job.pixels, at, shuffle(left, right, (0, 1, 4, 5, 8, 9, 12, 13)))
                store(job.pixels, at + 2 * job.width, shuffle(left, right, (2, 3, 6, 7, 10, 11, 14, 15)))
        job.next_tile += 1


def _harden_layers(job: Job, tile: Tile) -> None:
    for cell in range(0, TILE_SAMPLES, LANES):
        index, nearest = tile.top_layer[cell // LANES], load(tile.depth, cell)
        while index >= 0:
            layer = job.layers[index]
            blocks = lanes_of_mask(layer.mask) & (layer_color(layer)[3] > floats(_DITHER))
            nearest = np.where(blocks, np.maximum(nearest, load(layer.depth, 0)), nearest)
            index = layer.below
        store(tile.depth, cell, nearest)
