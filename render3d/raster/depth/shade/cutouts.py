"""Alpha masks: what is below a material's cutoff is cut away, with an antialiased edge."""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, call, floats, load, mask_bits, store
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.materials import PackedMaterial, PackedTexture
from render3d.raster.depth.records.tile import STRIDE, Queue, Tile
from render3d.raster.depth.shade.rows import ALPHA, SPARE
from render3d.shading.vectors import saturate

_STEP = 1 / 8  # in pixels, over which the slope of alpha is measured
_ROUNDING = 1e-4
_TEXEL_ALPHA = 3 * STRIDE
_OWN, _SQUARED_SLOPE, _PLACE = (SPARE + row * STRIDE for row in range(3))  # rows of Tile.shading


def cut_out(job: Job, tile: Tile, queue: Queue, material: PackedMaterial) -> None:
    """Turn each fragment's alpha into the share of its pixel in which alpha reaches the cutoff.

    `tile.texel` holds the colour map's texels.
    """
    image, cutoff, rows = material.color_map, material.alpha_cutoff, tile.shading
    smooth = job.shades_light and not job.hard_edges and image.used and not image.nearest_enlarged
    near_edge = 0
    for at in range(0, queue.count, LANES):
        store(rows, _OWN + at, load(tile.texel, _TEXEL_ALPHA + at))
        store(rows, _SQUARED_SLOPE + at, floats(0))
        near_edge |= mask_bits(_is_partial(load(rows, _OWN + at)))
    if smooth and near_edge:
        _add_slope(job, tile, queue, image, queue.x)
        _add_slope(job, tile, queue, image, queue.y)
    # However steep the slope, an alpha of 0 stays clear and one of 1 solid.
    widest = 2 * min(cutoff, 1 - cutoff)
    for at in range(0, queue.count, LANES):
        alpha, own = saturate(load(tile.main, ALPHA + at)), load(rows, _OWN + at)
        slope = np.sqrt(load(rows, _SQUARED_SLOPE + at)) * alpha / np.maximum(own, _ROUNDING)
        width = np.minimum(np.where(_is_partial(own), slope, 0), widest)
        store(tile.main, ALPHA + at, saturate((alpha - cutoff) / np.maximum(width, 1e-12) + 0.5))


def _is_partial(alpha: Lanes) -> Lanes:
    return (alpha > _ROUNDING) & (alpha < 1 - _ROUNDING)


def _add_slope(job: Job, tile: Tile, queue: Queue, image: PackedTexture, places: Lanes) -> None:
    """Along one axis of the frame: `places` is the queue's x or y."""
    rows = tile.shading
    for at in range(0, queue.count, LANES):
        store(rows, _PLACE + at, load(places, at))
        store(places, at, load(places, at) + _STEP)
    call(job.stages.sample_map, tile, queue, image)
    for at in range(0, queue.count, LANES):
        store(places, at, load(rows, _PLACE + at))
        slope = (load(tile.texel, _TEXEL_ALPHA + at) - load(rows, _OWN + at)) * (1 / _STEP)
        store(rows, _SQUARED_SLOPE + at, load(rows, _SQUARED_SLOPE + at) + slope * slope)
