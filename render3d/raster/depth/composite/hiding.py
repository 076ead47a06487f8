"""Early termination: layers that together are all but opaque hide what lies behind, as an opaque face does.

A sample's depth moves up to the farthest of them, so the usual depth tests spare the rest its shading.
"""

import numpy as np

from render3d.jit.lanes import LANES, floats, ints, load, mask_bits, store
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import (
    DEPTH_TIE,
    DISCS,
    NEAREST_DEPTH,
    STROKES,
    TILE_SAMPLES,
    TRANSLUCENT,
    Tile,
)
from render3d.raster.depth.samples import lanes_of_mask, layer_color
from render3d.raster.depth.visibility.coverage import bin_range
from render3d.raster.depth.visibility.hierarchical_z import measure_blocks

_UNSEEN = 0.12 / 255  # so little of a level that even a dithered alpha still rounds to opaque
_UNSEEN_GLOW = _UNSEEN / 1000  # light beyond white may be 64 times white, and sRGB is steep near black
_FEWEST_FACES = 24  # in a tile; with fewer, keeping count costs more than it saves
_CELLS_BETWEEN_MEASURES = 4 * TILE_SAMPLES // LANES


def begin_hiding(job: Job, tile: Tile) -> None:
    """Not for shadow maps, passes or a plane of nearness, which read the depths of opaque faces."""
    first, end = bin_range(job, tile, TRANSLUCENT)
    tile.layers_hide = end - first >= _FEWEST_FACES and job.shades_light and len(job.nearness_plane) == 0
    if tile.layers_hide and _adds_light(job, tile):
        tile.layers_hide = False
    if tile.layers_hide:
        for cell in range(0, TILE_SAMPLES, LANES):
            store(tile.transmittance, cell, floats(1))
            store(tile.farthest_layer, cell, ints(NEAREST_DEPTH))


def _adds_light(job: Job, tile: Tile) -> bool:
    """Added light has no upper bound, so enough of it shows through anything."""
    starts, found = tile.first_bin, False
    for entry in range(job.bin_starts[starts + TRANSLUCENT], job.bin_starts[starts + STROKES]):
        found |= job.materials[job.runs[job.item_runs[entry]].material].additive != 0
    for entry in range(job.bin_starts[starts + STROKES], job.bin_starts[starts + DISCS]):
        found |= job.strokes[job.items[entry]].additive != 0
    for entry in range(job.bin_starts[starts + DISCS], job.bin_starts[starts + DISCS + 1]):
        found |= job.discs[job.items[entry]].additive != 0
    return found


def hide_behind_layers(job: Job, tile: Tile) -> None:
    """Count in the listed layers, which have been shaded."""
    moved, unseen = 0, _UNSEEN_GLOW if len(job.overexposure_plane) else _UNSEEN
    for index in range(tile.queued_layers, tile.layer_count):
        layer, cell = job.layers[index], (tile.fragments.place[index - tile.queued_layers] >> 9) * LANES
        alpha = np.where(lanes_of_mask(layer.mask), layer_color(layer)[3], 0)
        clear, farthest = load(tile.transmittance, cell) * (1 - alpha), load(tile.farthest_layer, cell)
        farthest = np.where(alpha > 0, np.minimum(farthest, load(layer.depth, 0)), farthest)
        opaque = clear < unseen
        if mask_bits(opaque):
            # Clear of ties, which are decided by the opaque face.
            limit = np.where(opaque, farthest - 3 * DEPTH_TIE, 0)
            store(tile.depth, cell, np.maximum(load(tile.depth, cell), limit))
            # Where faces cross, nearer ones are yet to come, and may move the depth again.
            clear, farthest = np.where(opaque, 1, clear), np.where(opaque, NEAREST_DEPTH, farthest)
            moved += 1
        store(tile.transmittance, cell, clear)
        store(tile.farthest_layer, cell, farthest)
    if moved and tile.cells_walked >= _CELLS_BETWEEN_MEASURES:
        measure_blocks(tile)
